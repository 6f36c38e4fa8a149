"""Codex's transcripts: which calls their lines hold. They are read back to version 0.25, with or without code mode."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.engine.base.calls import Call, Compaction, Origin, ShellCall
from hardwon.engine.clients.call_keys import with_call_key
from hardwon.engine.clients.codex import patches, results, tools
from hardwon.engine.clients.codex.folders import thread_name
from hardwon.engine.clients.fields import folder, parse_object, path, status, table, tables, text
from hardwon.engine.clients.plans import checklist
from hardwon.engine.clients.reading import Opening, Reader
from hardwon.engine.clients.words import own_words

_TOOLS = (
    "shell",
    "shell_command",
    "container.exec",
    "local_shell",
    "exec_command",
    "apply_patch",
    "write_stdin",
    "exec",
)
_HINTS = re.compile(
    rb'call_id"|"(?:CommandExecution|FileChange|turn_context|compacted|task_complete|turn_aborted|agent_message)"'
)
_STATED_DIRECTORY = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)")
_SPEAKERS = {"UserMessage": True, "user_message": True, "AgentMessage": False, "agent_message": False}
_MAX_POLLED = 400_000


def is_own(record: dict[str, Any]) -> bool:
    is_oldest = "type" not in record and {"id", "timestamp", "instructions"}.issubset(record)
    return is_oldest or (record.get("type") in ("session_meta", "turn_context") and "payload" in record)


def opening(file: str, records: Iterator[dict[str, Any]], near: Sequence[str]) -> Opening:
    header = next(records)
    meta = table(header.get("payload", header))
    launch, thread = results.directory(meta.get("cwd")), text(meta.get("id"))
    # The oldest versions tell only the model where it is.
    for record in () if launch else records:
        if stated := _STATED_DIRECTORY.search(text(table(record.get("payload", record)).get("content"))):
            launch = path((stated[1] or stated[2]).strip())
            break
    spawn = table(table(table(meta.get("source")).get("subagent")).get("thread_spawn"))
    session = text(meta.get("session_id") or spawn.get("parent_thread_id")) or thread
    branch, forked_from = text(table(meta.get("git")).get("branch")), text(meta.get("forked_from_id"))
    remote = text(table(meta.get("git")).get("repository_url"))
    agent = "" if thread == session else thread
    return Opening(launch, session, agent, branch, forked_from, remote=remote, had_no_branch=not branch)


@dataclass(slots=True)
class _PendingCall:
    tool: str
    # A command line, a patch or a script; for a poll, the id of its process.
    text: str
    origin: Origin
    # For a command that outlasted its call: the id that polls give, and what it has printed.
    process: str = ""
    output: str = ""
    is_reported: bool = False
    # For a script: the commands that the transcript has itself reported since.
    seen: set[str] = field(default_factory=set)


class TranscriptReader(Reader[_PendingCall]):
    """Takes Codex's own account of a call where there is one, and else what the model was given."""

    client = "codex"

    def __init__(self, path: str, opening: Opening, skipped: Counter[str], *, with_turns: bool = False) -> None:
        super().__init__(path, opening, skipped, with_turns=with_turns)
        self._directory = folder(opening.launch)
        # The offset of the line that moved the session from where it started.
        self._moved_at: int | None = None

    @property
    def resume_at(self) -> int | None:
        waiting = super().resume_at
        return self._moved_at if waiting is None else waiting

    def _may_matter(self, line: bytes) -> bool:
        return self.with_turns or not self._at or _HINTS.search(line) is not None

    def _calls(self, record: dict[str, Any], offset: int) -> Iterator[Call]:
        self._time(record.get("timestamp"))
        for call in self._read(record, offset):
            origin, parent = call.origin, self.opening.forked_from
            if parent and not origin.aliases and origin.key.startswith(origin.session):
                origin.aliases = [parent + origin.key.removeprefix(origin.session)]
            yield call

    def _read(self, record: dict[str, Any], offset: int) -> list[Call]:
        payload, item = table(record.get("payload", record)), tools.extract_completed_item(record)
        kind = text(item.get("type") or payload.get("type"))
        if record.get("type") == "turn_context":
            self._directory = folder(self.opening.launch, results.directory(payload.get("cwd")))
            self._moved_at = None if self._directory == folder(self.opening.launch) else offset
        elif record.get("type") == "compacted":
            return [Compaction(self._origin(None))]
        elif kind in ("CommandExecution", "FileChange"):
            return self._completed(item)
        elif kind == "Plan":
            return self._plan(self._origin(None), text(item.get("text")))
        elif kind == "function_call" and payload.get("name") == "update_plan":
            steps = tables(parse_object(text(payload.get("arguments"))).get("plan"))
            return self._plan(self._origin(None, text(payload.get("call_id"))), checklist(steps))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            self._ask(payload, offset if self._moved_at is None else self._moved_at)
        elif kind.endswith("_call_output"):
            return self._answer(text(payload.get("call_id")), payload.get("output"))
        elif kind in ("task_complete", "turn_aborted"):
            name = thread_name(self.path, self.opening.session) if self.with_turns else ""
            return self._left_running() + self._title(name)
        # Only the oldest versions have messages that no event repeats.
        elif (kind in _SPEAKERS and record.get("type") == "event_msg") or (kind == "message" and payload is record):
            said = text(item.get("content") or payload.get("message") or payload.get("content"))
            by_person = _SPEAKERS.get(kind, payload.get("role") == "user")
            words = own_words(tools.own_request(said)) if payload.get("role") not in ("developer", "system") else ""
            # Older versions mark the end of a turn only by the agent's message.
            running = self._left_running() if kind == "agent_message" else []
            return running + self._turns(None, words, by_person=by_person, within=self.opening.session)
        return []

    def _origin_in(self, directory: object, call_id: str) -> Origin:
        return self._origin(None, call_id).copy_with(directory=folder(self._directory, results.directory(directory)))

    def _completed(self, item: dict[str, Any]) -> list[Call]:
        call_id, command = text(item.get("id")), results.command_line(item.get("command"))
        if item.get("source") == "unified_exec_interaction":
            return []
        self._take_pending(call_id)
        origin = self._origin_in(item.get("cwd"), call_id)
        if item["type"] == "FileChange":
            is_done = item.get("status", "completed") == "completed"
            return patches.from_changes(origin, table(item.get("changes"))) if is_done else self._unless_never_ran(None)
        if item.get("status") == "declined" or not command.strip():
            return self._unless_never_ran(None)
        if call_id.startswith(tools.SCRIPTED):
            scripts = {name: asked for name, (_, asked) in self._pending.items() if asked.tool == "exec"}
            origin.aliases = [tools.scripted_key(origin, name, command) for name in scripts]
            for script in scripts.values():
                script.seen.add(command)
        return [tools.finished_shell(with_call_key(origin), command, item)]

    def _ask(self, payload: dict[str, Any], offset: int) -> None:
        tool = text(payload.get("name")) or "local_shell"
        arguments = table(payload.get("action")) or parse_object(text(payload.get("arguments")))
        if tool in _TOOLS:
            given = arguments.get("cmd") or arguments.get("command") or arguments.get("input") or payload.get("input")
            what = str(arguments.get("session_id")) if tool == "write_stdin" else results.command_line(given)
            call_id = text(payload.get("call_id") or payload.get("id"))
            origin = self._origin_in(arguments.get("workdir") or arguments.get("working_directory"), call_id)
            self._add_pending(call_id, offset, _PendingCall(tool, what, origin))

    def _answer(self, call_id: str, given: object) -> list[Call]:
        if call_id not in self._pending:
            return []
        asked, result = self._pending[call_id][1], results.read_result(given)
        if asked.tool == "write_stdin":
            self._take_pending(call_id)
            polled = (other for _, other in self._pending.values() if other.process == asked.text)
            if (running := next(polled, None)) is None:
                return []
            asked, call_id = running, running.origin.call_id
        asked.output = (asked.output + result.output)[-_MAX_POLLED:]
        if result.process or (asked.process and result.code is None):
            asked.process = result.process or asked.process
            return []
        self._take_pending(call_id)
        origin = asked.origin.copy_with(at=self._at)
        if asked.tool == "exec":
            return self._scripted(asked, given)
        patched_in = "" if asked.tool == "apply_patch" else results.patch_folder(asked.text)
        if patched_in is not None:
            is_done = result.code == 0 or "Success. Updated the following files" in result.output[:200]
            origin.directory = folder(origin.directory, patched_in)
            return patches.from_patch(origin, asked.text) if is_done else self._unless_never_ran(None)
        if not asked.text.strip() or (result.code is None and not result.remark):
            return self._unless_never_ran(None)
        call = tools.ended(with_call_key(origin), asked.text, result.code, asked.output)
        call.duration_ms = None if asked.process else result.duration_ms
        call.remark = result.remark or call.remark
        call.is_middle_cut |= len(asked.output) == _MAX_POLLED
        return [call]

    def _scripted(self, asked: _PendingCall, given: object) -> list[Call]:
        """Return the commands of a script that have no record of their own, such as those that a sandbox denied."""
        calls: list[Call] = []
        for command, result in results.scripted_commands(asked.text, given):
            if command not in asked.seen:
                origin = self._origin_in(results.scripted_folder(asked.text), asked.origin.call_id)
                origin.key = tools.scripted_key(origin, origin.call_id, command)
                calls.append(tools.ended(origin, command, status(result["exit_code"]), text(result.get("output"))))
        return calls

    def _left_running(self) -> list[Call]:
        """They go on waiting, since a later turn may yet tell how they ended."""
        running = [asked for _, asked in self._pending.values() if asked.process and not asked.is_reported]
        for asked in running:
            asked.is_reported = True
        return [
            ShellCall(with_call_key(asked.origin.copy_with()), asked.text, None, remark="in the background")
            for asked in running
        ]
