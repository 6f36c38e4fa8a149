"""A task of Cline's older extension: the list of all that its panel showed. That includes each request to the model.

This follows the source of version 3.89.2, which has not been run.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from hardwon.engine.clients.cline import FACTS
from hardwon.engine.clients.documents import UnreadableSessionError, file_version, read_head, read_json, written_at
from hardwon.engine.clients.edits import hunks_of_replacements
from hardwon.engine.clients.fields import instant, number, parse_object, path, status, tables, text
from hardwon.engine.clients.reading import Opening, StoredSession, UnknownVersionError
from hardwon.engine.clients.search_replace import replacements
from hardwon.engine.clients.steps import Step, SteppedSession

_MESSAGE = re.compile(r'\s*\[\s*\{.*?"(?:ts|type|say)"\s*:', re.DOTALL)
_TIME = re.compile(r'"ts"\s*:\s*(\d{10,13})\b')
_FOLDER = re.compile(r"# Current Working Directory \((/.*?|[A-Za-z]:/.*?)\) Files")
# The first request, which names the folder, is within this many bytes.
_OPENING_BYTES = 1 << 20
_PROMPTS = ("task", "user_feedback")
_ANSWERS = ("text", "completion_result", "followup", "plan_mode_respond", "act_mode_respond")
_EDITS = ("editedExistingFile", "newFileCreated", "fileDeleted")
# What may follow a tool's result in a request.
_AFTER_RESULT = re.compile(
    r"\n\n(?:\[Tool\]\n)?(?:\[\w+(?: for [^\n]*)?\] Result:|<environment_details>|#+ (?:TODO LIST|task_progress)"
    r"|The user provided the following feedback:)"
)
_EXITED = re.compile(r"Command (?:executed successfully \(exit code (0)\)|failed with exit code (-?\d+))\.")
_REMARKS = {
    "Command execution timed out": "timed out",
    "Command was cancelled": "interrupted",
    "Command terminated by signal": "stopped",
}
_CUT_NOTICE = re.compile(r"(?m)^\.\.\. \((?:output truncated|\d+ lines written to .*)\) \.\.\.$")
_SAVED = ("The content was successfully saved", "The user made the following updates", "Successfully applied patch")


def stored_sessions(file: str) -> list[StoredSession]:
    """Raises `UnknownVersionError` and `OSError`."""
    head = read_head(file)
    if "".join(head.split()) == "[]":
        return []
    if not _MESSAGE.match(head):
        raise UnknownVersionError(FACTS.title)
    folder = os.path.dirname(os.path.abspath(file))
    task = os.path.basename(folder)
    launch = path(task_index(os.path.dirname(os.path.dirname(folder))).get(task, {}).get("cwdOnTaskInitialization"))
    if not (launch and task.isdecimal()):
        head = read_head(file, _OPENING_BYTES)
        stated, first = _FOLDER.search(head), _TIME.search(head)
        launch = launch or (path(stated[1]) if stated else "")
        # A task's id is the time at which it began. A copy may have left the folder of that name.
        task = task if task.isdecimal() or not first else str(instant(first[1]))
    created_at = int(task) if task.isdecimal() else 0
    version, steps = partial(file_version, file), partial(_read, file)
    return [SteppedSession(Opening(launch, path(task)), created_at, version, steps, active_at=written_at(file))]


def task_index(storage: str) -> dict[str, dict[str, Any]]:
    """Return what the extension whose folder is `storage` lists of each task, by its id."""
    file = os.path.join(storage, "state", "taskHistory.json")
    try:
        return _read_index(file, file_version(file))
    except OSError:
        return {}


@lru_cache(1)
def _read_index(file: str, version: tuple[int, ...]) -> dict[str, dict[str, Any]]:
    return {text(task.get("id")): task for task in tables(read_json(file))}


def _read(file: str) -> list[Step]:
    messages = tables(read_json(file))
    if not all(number(message.get("ts")) and message.get("type") in ("ask", "say") for message in messages[:1]):
        raise UnreadableSessionError(UnknownVersionError(FACTS.title).reason)
    dated = (message for message in messages if instant(message.get("ts")))
    return list(_steps([message for message in dated if not message.get("partial")]))


def _steps(messages: list[dict[str, Any]]) -> Iterator[Step]:
    """A call's result is in the next request. Until that has been made, the call is left out."""
    waiting: list[Step] = []
    for position, message in enumerate(messages):
        kind, said, at = (
            message.get("say") or message.get("ask"),
            text(message.get("text")),
            instant(message["ts"]) or 0,
        )
        # A task that is moved to another editor keeps its times.
        key = f"task\0{at}\0{kind}"
        if kind in _PROMPTS or (position == 0 and kind == "text"):
            yield Step("prompt", said, key, at)
        elif kind in _ANSWERS:
            fields = parse_object(said) if kind != "text" else {}
            words = text(fields.get("response") or fields.get("question")) if fields else said
            yield Step("answer", words.removesuffix("HAS_CHANGES"), key, at)
        elif kind == "command":
            waiting.append(Step("command", said.removesuffix("REQ_APP"), key, at))
        elif kind == "tool" and (edit := parse_object(said)).get("tool") in _EDITS:
            waiting.append(Step("edit", _hunks(edit), key, at, path=path(edit.get("path"))))
        elif kind == "api_req_started" and (request := text(parse_object(said).get("request"))):
            for step in waiting:
                # It may have waited for the person's approval.
                step.latest_at = at
                yield from _ended_command(step, request) if step.kind == "command" else _saved_edit(step, request)
            waiting = []


def _hunks(edit: dict[str, Any]) -> str:
    """Of a file that is written whole, the old text is known only if there was none."""
    content = text(edit.get("content") or edit.get("diff"))
    if edit["tool"] == "newFileCreated" and not any(replacements(content)):
        return hunks_of_replacements([("", content)])
    return hunks_of_replacements([(block.old, block.new) for block in replacements(content)])


def _result(request: str, heading: str) -> str:
    return _AFTER_RESULT.split(request.partition(f"{heading}] Result:")[2].lstrip("\n"), maxsplit=1)[0]


def _ended_command(step: Step, request: str) -> list[Step]:
    result = _result(request, f"[execute_command for '{step.text}'")
    if not result.startswith("Command "):
        return []  # It was refused.
    # Earlier versions kept no status.
    if exited := _EXITED.match(result):
        step.status, step.output = status(exited[1] or exited[2]), result.partition("\nOutput:\n")[2]
        step.is_middle_cut = bool(_CUT_NOTICE.search(step.output))
    step.remark = next((remark for start, remark in _REMARKS.items() if result.startswith(start)), "")
    return [step]


def _saved_edit(step: Step, request: str) -> list[Step]:
    # The panel shows a path from the project, where the model may have given a whole one.
    results = (_result(request, f"{step.path}'"), _result(request, "[apply_patch for patch application"))
    return [step] if any(result.startswith(_SAVED) for result in results) else []
