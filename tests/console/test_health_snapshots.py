"""How Health looks. Its checks are given, since real ones name this machine's paths and free space."""

from datetime import timedelta

import pytest

from hardwon.engine.health.check import Check, fail, ok, warn
from hardwon.hooks import doctor
from tests.console.test_snapshots import LARGE, NOW, SMALL, built_once, fixed_clock, looks_right, report_folder  # noqa: F401

_FACTS = {"registered": True, "trusted": None, "last_event": NOW - timedelta(minutes=2), "drops": 0, "backlog": 0}
_CHECKS = (
    Check("claude", "Claude Code", (ok("Working."),), _FACTS),
    Check(
        "codex",
        "Codex",
        (fail("Codex skips the hook until you approve it.", "Start `codex`, and approve the hooks."),),
        _FACTS | {"trusted": False, "last_event": None},
    ),
    Check("zsh", "zsh", (warn("Registered, but no event has arrived yet.", "Open a new shell."),)),
    Check("git", "Git hooks", (ok("Not connected.", "Run `hardwon setup git --apply`."),), is_idle=True),
    Check("integrity", "Integrity", (ok("Every page and index is sound."),)),
)


@pytest.fixture(autouse=True)
def given_checks(monkeypatch):
    monkeypatch.setattr(doctor, "run_checks", lambda *_, **__: iter(_CHECKS))


@pytest.mark.parametrize("theme", ["dark", "light", "colourless"])
@pytest.mark.parametrize("size", [SMALL, LARGE], ids=lambda size: "{}x{}".format(*size))
def test_health(looks_right, size, theme):  # noqa: F811
    assert looks_right(size, "8", theme=theme)


def test_usage(looks_right):  # noqa: F811
    assert looks_right(SMALL, "8", "v")
