"""Tells the sessions that run in Codex's daemon."""

from typing import Any

from hardwon.engine.clients.fields import path, table
from hardwon.engine.clients.tails import first_record


def runs_in_daemon(payload: dict[str, Any]) -> bool:
    meta = table(first_record(path(payload.get("transcript_path"))).get("payload"))
    # The daemon files a terminal's session under the source that it gives an editor's.
    return (meta.get("originator"), meta.get("source")) == ("codex-tui", "vscode")
