"""The clients that Hardwon knows. Each one's formats live in the package of its name."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from hardwon.engine.base.calls import Call

if TYPE_CHECKING:
    from hardwon.engine.clients.reading import TranscriptFormat


class PayloadFormat(Protocol):
    EVENTS: dict[str, str | None]

    def read_payload(self, payload: dict[str, Any], at: int) -> list[Call]: ...

    def reply(self, payload: dict[str, Any], recall: str) -> str: ...

    def notice(self, text: str) -> str: ...


class Folders(Protocol):
    def transcript_files(self) -> list[str]: ...


# By the name that its hook, its events and its source have: what people call it.
TITLES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "kimi": "Kimi Code", "pi": "Pi"}
CLIENTS = tuple(TITLES)


def payload_format(client: str) -> PayloadFormat | None:
    if client not in CLIENTS:
        return None
    module: PayloadFormat = import_module(f"hardwon.engine.clients.{client}.payloads")
    return module


def transcript_format(client: str) -> TranscriptFormat:
    module: TranscriptFormat = import_module(f"hardwon.engine.clients.{client}.transcripts")
    return module


def transcript_files(client: str) -> list[str]:
    """Return every transcript of a client on this machine, those of subagents too, without loading their reader."""
    module: Folders = import_module(f"hardwon.engine.clients.{client}.folders")
    return module.transcript_files()
