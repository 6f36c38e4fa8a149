"""Reads what the person has approved in Codex. Nothing here writes, and Codex is not started, since it would."""

import hashlib
import json
import os
import re
from typing import Any, Literal

from hardwon.engine.api.setup import find_checkout
from hardwon.hooks.setup.checks import setting
from hardwon.hooks.setup.hook_settings import HookSettings

Approval = Literal["trusted", "untrusted", "modified", "disabled"]

_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")


def approvals(hooks: HookSettings, config: dict[str, Any]) -> dict[str, Approval]:
    """Return how our hook stands for each event. An approval names a place in a file, and what stood there."""
    found: dict[str, Approval] = {}
    for (_, event, group, _, number), matcher, hook in hooks.registered():
        label = _WORD_START.sub("_", str(event)).lower()
        keys = (f"{path}:{label}:{group}:{number}" for path in _spellings(hooks.path))
        state = next((state for key in keys if (state := setting(config, "hooks", "state", key))), None)
        saved = setting(state, "trusted_hash")
        if setting(state, "enabled") is False:
            found[str(event)] = "disabled"
        elif saved is None:
            found[str(event)] = "untrusted"
        else:
            found[str(event)] = "trusted" if saved == _fingerprint(label, matcher, hook) else "modified"
    return found


def displaces_others(hooks: HookSettings) -> bool:
    """Say whether removing our hook moves one of the person's, which costs it its approval."""
    for (_, event, group, _, number), _, _ in hooks.registered():
        groups = hooks.values["hooks"][event]
        beside = len(groups[group]["hooks"])
        if number != beside - 1 or (beside == 1 and group != len(groups) - 1):
            return True
    return False


def is_project_trusted(config: dict[str, Any], directory: str) -> bool:
    folders = (find_checkout(directory).root, find_checkout(directory).main_root)
    levels = (setting(config, "projects", folder, "trust_level") for folder in folders)
    return next(filter(None, levels), None) == "trusted"


def _spellings(path: str) -> list[str]:
    folder, name = os.path.split(path)
    return [path, os.path.join(os.path.realpath(folder), name)]


def _fingerprint(label: str, matcher: str | None, hook: dict[str, Any]) -> str:
    identity = {"event_name": label, "hooks": [{"async": False, "timeout": 600, **hook}]}
    if matcher is not None:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
