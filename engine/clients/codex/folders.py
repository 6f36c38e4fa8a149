"""Where Codex keeps its files."""

import os
from pathlib import Path

_ENDINGS = (".jsonl", ".jsonl.zst")


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


def transcript_files() -> list[str]:
    folders = (Path(config_folder(), name) for name in ("sessions", "archived_sessions"))
    return sorted(str(file) for top in folders for file in top.rglob("*.jsonl*") if file.name.endswith(_ENDINGS))
