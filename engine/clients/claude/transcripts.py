"""Claude Code's transcripts: where they are, and which calls their lines hold."""

import os
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hardwon.engine.clients.claude import tools
from hardwon.engine.clients.claude.folders import config_folder
from hardwon.engine.clients.claude.turns import spoken
from hardwon.engine.clients.fields import path, table, tables, text
from hardwon.engine.quick import loads
from hardwon.engine.sources.calls import Call, Compaction, Origin, Turn

_TOOLS = (tools.SHELL_TOOL, *tools.EDIT_TOOLS)
_TOOL_NAMES = tuple(f'"{name}"'.encode() for name in _TOOLS)
_NOTIFICATION = tools.NOTIFICATION[1:-1].encode()
# A call whose result has not come after this many later ones has none coming.
_MAX_UNANSWERED = 100


def transcript_files() -> list[str]:
    """Return every transcript on this machine, those of subagents too."""
    return sorted(str(file) for file in Path(config_folder(), "projects").glob("*/**/*.jsonl"))


def launch_directory(record: dict[str, Any]) -> str | None:
    """Return where the session started, if this is the first record of a transcript that says so."""
    is_ours = "type" in record and ("sessionId" in record or "uuid" in record or "message" in record)
    return path(record["cwd"]) if is_ours and isinstance(record.get("cwd"), str) else None


def is_bookkeeping(record: dict[str, Any]) -> bool:
    """Whether this record could open a transcript in which nothing has happened yet."""
    return "type" in record and not {"sessionId", "leafUuid", "messageId"}.isdisjoint(record)


class TranscriptReader:
    """Pairs each call with its result. Feed it the lines of one file, in order."""

    def __init__(self, launch: str, skipped: Counter[str], *, with_turns: bool = False) -> None:
        self.with_turns = with_turns
        self.launch = launch
        self.skipped = skipped
        self._unanswered: dict[str, tuple[int, dict[str, Any], str]] = {}
        self._at = 0

    @property
    def resume_at(self) -> int | None:
        """The offset of the first call that still waits for its result."""
        return next((offset for offset, _, _ in self._unanswered.values()), None)

    def read(self, line: bytes, offset: int) -> Iterator[Call]:
        if not (self._may_matter(line) or self._may_be_turn(line)):
            return
        try:
            record = table(loads(line.decode("utf-8", "replace")))
        except (ValueError, RecursionError):
            self.skipped["broken line"] += 1
            return
        content = table(record.get("message")).get("content")
        kind = record.get("type")
        if self.with_turns and kind in ("user", "assistant", "attachment") and (words := spoken(record)):
            # A subagent's prompt was written by its parent.
            by_person = kind != "assistant" and not record.get("isSidechain")
            yield Turn(self._origin(record, text(record.get("uuid"))), words, by_person=by_person)
        if kind == "assistant":
            self._note_calls(tables(content), record, offset)
        elif kind == "user":
            for block in tables(content):
                if block.get("type") == "tool_result" and (call := self._answer(block, record)):
                    yield call
            if tools.NOTIFICATION in (prompt := text(content)):
                yield from tools.background_results(self._origin(record), prompt)
        elif kind == "attachment":
            prompt = text(table(record.get("attachment")).get("prompt"))
            yield from tools.background_results(self._origin(record), prompt)
        elif record.get("subtype") == "compact_boundary":
            yield Compaction(self._origin(record))

    def _may_matter(self, line: bytes) -> bool:
        """Most lines hold talk or the files that were read, and parsing those would be most of the work."""
        for call_id in self._unanswered:
            if call_id.encode("utf-8", "replace") in line:
                return True
        if b'"tool_use"' in line:
            return any(name in line for name in _TOOL_NAMES)
        return _NOTIFICATION in line or b"compact_boundary" in line

    def _may_be_turn(self, line: bytes) -> bool:
        return self.with_turns and bool(line) and b'"tool_use_id"' not in line

    def _note_calls(self, blocks: list[dict[str, Any]], record: dict[str, Any], offset: int) -> None:
        for block in blocks:
            if block.get("type") == "tool_use" and block.get("name") in _TOOLS:
                self._unanswered[text(block.get("id"))] = (offset, block, path(record.get("cwd")))
        while len(self._unanswered) > _MAX_UNANSWERED:
            del self._unanswered[next(iter(self._unanswered))]
            self.skipped["no result"] += 1

    def _answer(self, block: dict[str, Any], record: dict[str, Any]) -> Call | None:
        call_id = text(block.get("tool_use_id"))
        if call_id not in self._unanswered:
            return None
        _, use, started_in = self._unanswered.pop(call_id)
        arguments, shown = table(use.get("input")), text(block.get("content"))
        origin = self._origin(record, call_id)
        call: Call | None
        if use["name"] != tools.SHELL_TOOL:
            response = record.get("toolUseResult")
            call = None if block.get("is_error") else tools.finished_edit(origin, arguments, response)
        elif block.get("is_error"):
            origin.directory = started_in or origin.directory
            call = tools.failed_shell(origin, arguments, shown)
        else:
            call = tools.finished_shell(origin, arguments, record.get("toolUseResult"), shown)
        if call is None:
            self.skipped["never ran"] += 1
        return call

    def _origin(self, record: dict[str, Any], call_id: str = "") -> Origin:
        try:
            stamp = datetime.fromisoformat(text(record.get("timestamp")))
            self._at = round(stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp() * 1000)
        except (ValueError, OverflowError):
            pass  # The record before it is the best clue to its time.
        branch = text(record.get("gitBranch"))
        return Origin(
            "claude",
            text(record.get("sessionId")),
            self._at,
            os.path.abspath(path(record.get("cwd")) or self.launch),
            call_id=call_id,
            agent=text(record.get("agentId")) if record.get("isSidechain") is not False else "",
            live=False,
            launch=self.launch,
            branch="" if branch == "HEAD" else branch,
        )
