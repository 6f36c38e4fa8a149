"""Pi's transcripts: which calls their lines hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.engine.base.calls import Call, Compaction
from hardwon.engine.clients.fields import parse_object, path, table, tables, text
from hardwon.engine.clients.pi import tools
from hardwon.engine.clients.pi.forks import parent_named_in
from hardwon.engine.clients.reading import Opening, Reader
from hardwon.engine.clients.words import own_words


def is_own(record: dict[str, Any]) -> bool:
    return record.get("type") == "session" and "id" in record and "cwd" in record


def opening(file: str, records: Iterator[dict[str, Any]], near: Sequence[str]) -> Opening:
    header = next(records)
    return Opening(path(header["cwd"]), text(header["id"]), forked_from=parent_named_in(header))


class TranscriptReader(Reader[dict[str, Any]]):
    """A transcript is a tree, and every branch of it really ran. A call waits with its arguments."""

    client = "pi"

    def _may_matter(self, line: bytes) -> bool:
        if b'"toolResult"' in line:
            return any(f'"{name}"'.encode() in line for name in tools.TOOLS)
        return self.with_turns or b'"toolCall"' in line or b'"compaction"' in line

    def _calls(self, record: dict[str, Any], offset: int) -> Iterator[Call]:
        message, stamp = table(record.get("message")), record.get("timestamp")
        role, call_id = message.get("role"), text(message.get("toolCallId"))
        if record.get("type") == "compaction":
            yield Compaction(self._origin(stamp))
        elif record.get("type") == "session_info":
            self._time(stamp)
            yield from self._title(text(record.get("name")), by_person=True)
        elif role == "toolResult" and (arguments := self._take_pending(call_id)) is not None:
            yield from self._unless_never_ran(tools.finished(self._origin(stamp, call_id), arguments, message))
        elif role in ("user", "assistant"):
            yield from self._turns(stamp, own_words(text(message.get("content"))), by_person=role == "user")
            # Pi runs none of the calls of an answer that broke off.
            if message.get("stopReason") in ("aborted", "error"):
                return
            for block in tables(message.get("content")):
                if block.get("type") == "toolCall" and block.get("name") in tools.TOOLS:
                    given = block.get("arguments")
                    self._add_pending(text(block.get("id")), offset, table(given) or parse_object(text(given)))
