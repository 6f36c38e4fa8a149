"""Kimi Code's transcripts: which calls their lines hold."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from hardwon.engine.base.calls import Call, Compaction, ShellCall
from hardwon.engine.clients.fields import number, path, table, tables, text
from hardwon.engine.clients.kimi import tools
from hardwon.engine.clients.plans import checklist
from hardwon.engine.clients.reading import Opening, Reader
from hardwon.engine.clients.tails import read_object
from hardwon.engine.clients.words import own_words

_HINTS = (b'"tool.call"', b'"tool.result"', b"task.terminated", b"context.apply_compaction")
_TURN_HINTS = (b'"context.append_message"', b'"content.part"', b'"turn.ended"')


def is_own(record: dict[str, Any]) -> bool:
    is_header = record.get("type") == "metadata" and "protocol_version" in record and "created_at" in record
    return is_header or record.get("type") == "context.append_loop_event"


def opening(file: str, records: Iterator[dict[str, Any]], near: Sequence[str]) -> Opening:
    """Only the folders that hold a transcript name its session."""
    first, agent = next(records), Path(file).absolute().parent
    found = Opening(session=f"wire-{number(first.get('created_at') or first.get('time'))}", is_nameless=True)
    if agent.parent.name == "agents":
        session = agent.parent.parent
        state = read_object(str(session / "state.json"))
        launch = path(state.get("cwd") or state.get("workDir"))
        found = Opening(launch, text(state.get("id")) or session.name, "" if agent.name == "main" else agent.name)
        found = replace(found, forked_from=text(state.get("forkedFrom")))
    if found.launch:
        return found
    has_calls = False
    for record in chain([first], records):
        event = table(record.get("event"))
        has_calls = has_calls or event.get("type") == "tool.call"
        # A command that names no folder runs in the session's.
        shown = {} if "cwd" in table(event.get("args")) else table(event.get("display"))
        environment = table(record.get("environmentDisclosure"))
        if launch := path(environment.get("cwd") or record.get("cwd") or shown.get("cwd")):
            return replace(found, launch=launch)
    return replace(found, is_blank=not has_calls)


class TranscriptReader(Reader[dict[str, Any]]):
    """A call waits as its event, which gains `ended` if its background task ends before the launch is written."""

    client = "kimi"

    def _may_matter(self, line: bytes) -> bool:
        return any(hint in line for hint in (_HINTS + _TURN_HINTS if self.with_turns else _HINTS))

    def _calls(self, record: dict[str, Any], offset: int) -> Iterator[Call]:
        event, message, stamp = table(record.get("event")), table(record.get("message")), record.get("time")
        kind, call_id = text(event.get("type") or record.get("type")), text(event.get("toolCallId"))
        if kind == "tool.call" and event.get("name") in tools.TOOLS:
            self._add_pending(call_id, offset, event)
        elif kind == "tool.call" and event.get("name") in ("TodoList", "ExitPlanMode"):
            todos, shown = tables(table(event.get("args")).get("todos")), table(event.get("display"))
            yield from self._plan(self._origin(stamp, call_id), checklist(todos) or text(shown.get("plan")))
        elif kind == "turn.ended":
            self._time(stamp)
            yield from self._own_title()
        elif kind == "tool.result" and (asked := self._take_pending(call_id)):
            result, arguments = table(event.get("result")), table(asked.get("args"))
            result_text, is_error = text(result.get("output")), bool(result.get("isError"))
            call = tools.finished(
                self._origin(stamp, call_id), asked["name"], arguments, result_text, is_error=is_error
            )
            if isinstance(call, ShellCall):
                call.duration_ms = number(result.get("durationMs"))
            yield from self._unless_never_ran(call)
            yield from self._task_ends(table(asked.get("ended")))
        elif kind.endswith("task.terminated"):
            if launch := self._pending.get(text(table(record.get("info")).get("parentToolCallId"))):
                launch[1]["ended"] = record
            else:
                yield from self._task_ends(record)
        elif kind == "context.apply_compaction":
            yield Compaction(self._origin(stamp))
        elif kind == "content.part":
            yield from self._turns(stamp, own_words(text([event.get("part")])), by_person=False)
        elif message.get("role") == "user" and table(message.get("origin")).get("kind", "user") == "user":
            yield from self._turns(stamp, own_words(text(message.get("content"))), by_person=True)

    def _own_title(self) -> list[Call]:
        """Until it has a better one, the client takes the first prompt for the title, whatever that says."""
        state = read_object(os.path.join(os.path.dirname(self.path), "..", "..", "state.json"))
        by_person = bool(state.get("isCustomTitle")) or state.get("titleKind") == "custom"
        is_chosen = by_person or state.get("titleKind") == "generated"
        return self._title(text(state.get("title")), by_person=by_person) if is_chosen else []

    def _task_ends(self, record: dict[str, Any]) -> Iterator[Call]:
        task = table(record.get("info"))
        if "command" in task and task.get("detached") is not False:
            about = path(task.get("taskId")), text(task.get("status")), task.get("exitCode")
            result = tools.task_result(self._origin(record.get("time")), *about, os.path.dirname(self.path))
            if result.output is None:
                result.output, result.is_middle_cut = text(record.get("outputTail")), True
            yield result
