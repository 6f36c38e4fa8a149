"""Gemini CLI's transcripts: which calls their lines hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from hardwon.engine.base.calls import Call, Compaction
from hardwon.engine.clients.call_keys import timed_keys, with_call_key
from hardwon.engine.clients.fields import instant, table, tables, text
from hardwon.engine.clients.gemini import tools
from hardwon.engine.clients.gemini.launch import launch_directory
from hardwon.engine.clients.plans import checklist
from hardwon.engine.clients.reading import MAX_PENDING, Opening, Reader
from hardwon.engine.clients.words import own_words

_HINTS = tuple(
    name.encode() for name in (*(f'"{tool}"' for tool in tools.TOOLS), "state_snapshot", '"result"', "functionResponse")
)
_CANNED = ("Got it. Thanks for the", "Binary content of type")
# Older versions date a message by the end of its calls. A hook ran within this time before that.
_HOOK_MS = 10_000
# Calls that were made together are all dated within this time, when the last has ended.
_BATCH_MS = 1000


def is_own(record: dict[str, Any]) -> bool:
    return "sessionId" in record and "projectHash" in record


def opening(file: str, records: Iterator[dict[str, Any]], near: Sequence[str]) -> Opening:
    header, kinds = next(records), set[str]()

    def messages() -> Iterator[dict[str, Any]]:
        for record in chain([header], records):
            for message in _messages(record):
                kinds.add(text(message.get("type")))
                yield message

    launch, session = launch_directory(file, header, messages(), near), text(header["sessionId"])
    parent = Path(file).absolute().parent
    if header.get("kind") == "subagent":
        # Hooks report its calls under its parent's session, whose id names its folder.
        return Opening(launch, parent.name if parent.parent.name == "chats" else session, session)
    return Opening(launch, session, is_blank=not (launch or "gemini" in kinds))


def _messages(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A record is a message, or a whole conversation, or a change that replaces or patches some messages."""
    patch = table(record.get("$patch"))
    several = record.get("messages") or table(record.get("$set")).get("messages") or patch.get("updates")
    return tables(several) or [patch or record]


class TranscriptReader(Reader[dict[str, Any]]):
    """What `$rewindTo` or a `$patch` takes out of the model's history still ran, so nothing is taken back."""

    client = "gemini"

    def __init__(self, path: str, opening: Opening, skipped: Counter[str], *, with_turns: bool = False) -> None:
        super().__init__(path, opening, skipped, with_turns=with_turns)
        # A message is written again whenever any part of it changes.
        self._finished: dict[str, None] = {}
        self._batch_ends = (0, 0)

    def _may_matter(self, line: bytes) -> bool:
        return self.with_turns or any(hint in line for hint in _HINTS)

    def _calls(self, record: dict[str, Any], offset: int) -> Iterator[Call]:
        for message in _messages(record):
            stamp = message.get("timestamp")
            yield from self._said(message)
            for call in tables(message.get("toolCalls")):
                call_id = text(call.get("id"))
                if call.get("name") in tools.TOOLS and call_id not in self._finished:
                    self._add_pending(call_id, offset, call | {"since": stamp})
                if call.get("name") == "write_todos":
                    plan = checklist(tables(table(call.get("args")).get("todos")))
                    yield from self._plan(self._origin(stamp, call_id), plan)
                if call.get("result") or call.get("status") in ("success", "error", "cancelled"):
                    yield from self._answer(call_id, call.get("result"), call.get("timestamp") or stamp)
            # A session that was cut short may have a result only where the model was given it.
            for part in tables(message.get("content")):
                yield from self._answer(text(table(part.get("functionResponse")).get("id")), [part], stamp)
        yield from self._title(text(table(record.get("$set", record)).get("summary")))

    def _said(self, message: dict[str, Any]) -> list[Call]:
        kind, stamp = message.get("type"), message.get("timestamp")
        said = tools.words_of(message)
        if tools.is_summary(message):
            return [Compaction(self._origin(stamp))]
        if kind not in ("user", "gemini") or said.startswith(_CANNED) or not self.with_turns:
            return []
        # A compaction writes the turns that it keeps again, with new ids and times.
        words = own_words(tools.own_request(said))
        return self._turns(stamp, words, by_person=kind == "user", within=self.opening.session)

    def _answer(self, call_id: str, parts: object, stamp: object) -> list[Call]:
        if (asked := self._take_pending(call_id)) is None:
            return []
        self._finished[call_id or "none"] = None
        if len(self._finished) > MAX_PENDING:
            del self._finished[next(iter(self._finished))]
        # A patch gives each call of a batch the results of them all.
        answers = [table(part.get("functionResponse")) for part in tables(parts) or [table(parts)]]
        response = table(next((one for one in answers if one.get("id", call_id) == call_id), {}).get("response"))
        result_text, origin = text(response.get("output") or response.get("error")), self._origin(stamp, call_id)
        is_error = "error" in response or asked.get("status") in ("error", "cancelled")
        arguments, display = table(asked.get("args")), asked.get("resultDisplay")
        call, content = tools.finished(origin, asked["name"], arguments, result_text, display, is_error=is_error)
        if origin.at - self._batch_ends[1] > _BATCH_MS:
            self._batch_ends = (self._batch_ends[1], origin.at)
        # Its hook ran after its message began, and after the batch before it ended.
        since = max(instant(asked["since"]) or origin.at, self._batch_ends[0])
        with_call_key(origin, content)
        origin.aliases = timed_keys(origin.session, content, min(since, origin.at - _HOOK_MS), origin.at)
        return self._unless_never_ran(call)
