"""The titles and plans in Claude Code's transcripts, which are spread over several records."""

from typing import Any

from hardwon.engine.clients.fields import table, tables, text
from hardwon.engine.clients.plans import checklist, is_finished

# By the type of a record: the field that has its title, and whether the person chose it.
_TITLES = {"custom-title": ("customTitle", True), "ai-title": ("aiTitle", False)}
NEW_TASK = b'"task"'


class Titles:
    """Older versions title a conversation by one of its records, and write other sessions' titles too."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._early: dict[str, str] = {}

    def read(self, record: dict[str, Any]) -> tuple[str, bool]:
        """Return the title that this record gives its own session, if any, and whether the person chose it."""
        kind = text(record.get("type"))
        if kind in _TITLES:
            field, by_person = _TITLES[kind]
            return text(record.get(field)), by_person
        if kind == "summary":
            leaf, title = text(record.get("leafUuid")), text(record.get("summary"))
            if leaf in self._seen:
                return title, False
            self._early[leaf] = title
        elif uuid := text(record.get("uuid")):
            self._seen.add(uuid)
            return self._early.pop(uuid, ""), False
        return "", False


class Plans:
    """Newer versions change their list one task at a time, so it can only be read from its first task on."""

    def __init__(self) -> None:
        self._tasks: dict[str, dict[str, Any]] = {}
        self._began_at = 0

    @property
    def resume_at(self) -> int | None:
        """The offset of the list's first task, while the list may still change."""
        return None if all(map(is_finished, self._tasks.values())) else self._began_at

    def after_call(self, block: dict[str, Any]) -> str:
        """Return the plan as a call of a tool leaves it, or nothing if the call is not about that."""
        tool, arguments = block.get("name"), table(block.get("input"))
        if tool == "ExitPlanMode":
            return text(arguments.get("plan"))
        if tool == "TodoWrite":
            return checklist(tables(arguments.get("todos")))
        if tool == "TaskUpdate" and (task := self._tasks.get(str(arguments.get("taskId")))):
            task |= {name: arguments[name] for name in ("subject", "status") if name in arguments}
            return checklist(list(self._tasks.values()))
        return ""

    def after_result(self, block: dict[str, Any], result: object, offset: int) -> str:
        """The same for a call's result, which alone has the number of a new task."""
        task = table(table(result).get("task"))
        if not (task and text(block.get("content")).startswith(f"Task #{task.get('id')} created")):
            return ""
        if self.resume_at is None:
            self._tasks, self._began_at = {}, offset
        self._tasks[str(task.get("id"))] = {"subject": task.get("subject")}
        return checklist(list(self._tasks.values()))
