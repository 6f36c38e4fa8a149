"""The clients that Hardwon knows. Each one's formats live in the package of its name."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from hardwon.engine.clients.reading import TranscriptFormat
    from hardwon.engine.sources.calls import Call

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
    module: PayloadFormat = __import__(f"hardwon.engine.clients.{client}.payloads", fromlist=["reply"])
    return module


def transcript_format(client: str) -> TranscriptFormat:
    module: TranscriptFormat = __import__(f"hardwon.engine.clients.{client}.transcripts", fromlist=["opening"])
    return module


def transcript_files(client: str) -> list[str]:
    """Return every transcript of a client on this machine, those of subagents too, without loading their reader."""
    module: Folders = __import__(f"hardwon.engine.clients.{client}.folders", fromlist=["transcript_files"])
    return module.transcript_files()
