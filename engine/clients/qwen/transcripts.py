"""Qwen Code's transcripts: Claude Code's records, around Gemini CLI's messages.

They hold a plan only where the client's `tools.todoWrite.enabled` is set.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.engine.base.calls import Call, Compaction, Origin
from hardwon.engine.clients.fields import folder, path, table, tables, text
from hardwon.engine.clients.gemini.tools import own_request
from hardwon.engine.clients.plans import checklist
from hardwon.engine.clients.qwen import tools
from hardwon.engine.clients.qwen.forks import parent_named_in
from hardwon.engine.clients.reading import Opening, Reader
from hardwon.engine.clients.words import own_words

_PLAN_TOOL = "todo_write"
_HINTS = (b'"functionCall"', b'"functionResponse"', b'"chat_compression"', b"<task-notification>")
# Messages that the client sends in the person's role.
_MADE = ("notification", "cron", "goal_runtime")


def is_own(record: dict[str, Any]) -> bool:
    return "sessionId" in record and ("systemPayload" in record or "parts" in table(record.get("message")))


def opening(file: str, records: Iterator[dict[str, Any]], near: Sequence[str]) -> Opening:
    first = next(records)
    agent = text(first.get("agentId")) if first.get("isSidechain") else ""
    branch = text(first.get("gitBranch"))
    return Opening(
        path(first.get("cwd")),
        text(first["sessionId"]),
        agent,
        branch,
        parent_named_in(first),
        had_no_branch=not branch,
    )


class TranscriptReader(Reader[dict[str, Any]]):
    """A transcript is a tree, and every branch of it really ran. A call waits with its name and arguments."""

    client = "qwen"

    def _may_matter(self, line: bytes) -> bool:
        return self.with_turns or any(hint in line for hint in _HINTS)

    def _calls(self, record: dict[str, Any], offset: int) -> Iterator[Call]:
        kind, stamp, about = record.get("subtype"), record.get("timestamp"), table(record.get("systemPayload"))
        parts = tables(table(record.get("message")).get("parts"))
        # A hook is given a prompt's parts with nothing between them.
        said = "".join(text(part.get("text")) for part in parts if not part.get("thought"))
        if kind == "chat_compression":
            yield Compaction(self._origin(stamp))
        elif kind == "custom_title":
            self._time(stamp)
            yield from self._title(text(about.get("customTitle")), by_person=about.get("titleSource") != "auto")
        elif kind == "notification":
            for notification in said.split("<task-notification>")[1:]:
                yield from tools.background_result(self._origin(stamp), notification)
        elif record.get("type") == "assistant":
            yield from self._turns(stamp, own_words(said), by_person=False)
        elif record.get("type") == "user" and kind not in _MADE and record.get("provenance") in (None, "real_user"):
            yield from self._turns(stamp, own_words(own_request(said)), by_person=True)
        for part in parts:
            call, response = table(part.get("functionCall")), table(part.get("functionResponse"))
            if call.get("name") in (*tools.TOOLS, _PLAN_TOOL):
                self._add_pending(text(call.get("id")), offset, call)
            elif response and (asked := self._take_pending(text(response.get("id")))):
                yield from self._answer(record, asked, table(response.get("response")))

    def _answer(self, record: dict[str, Any], asked: dict[str, Any], response: dict[str, Any]) -> list[Call]:
        origin, arguments = self._origin_of(record, text(asked.get("id"))), table(asked.get("args"))
        if asked["name"] == _PLAN_TOOL:
            return [] if "error" in response else self._plan(origin, checklist(tables(arguments.get("todos"))))
        display = table(table(record.get("toolCallResult")).get("resultDisplay"))
        if display.get("truncatedForSession"):
            # Of a large edit it keeps only a preview.
            display = {}
        result_text = text(response.get("output") or response.get("error"))
        return self._unless_never_ran(
            tools.finished(origin, asked["name"], arguments, result_text, display, is_error="error" in response)
        )

    def _origin_of(self, record: dict[str, Any], call_id: str) -> Origin:
        origin = self._origin(record.get("timestamp"), call_id)
        origin.directory, origin.branch = folder(origin.directory, record.get("cwd")), text(record.get("gitBranch"))
        return origin
