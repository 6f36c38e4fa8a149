"""Finds the edits that a committed change came from. Content decides, so a rebase or a squash changes nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from hardwon.engine.base.clock import DAY, HOUR
from hardwon.engine.base.text import to_json
from hardwon.engine.git.changes import FileDiff
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows

# A shorter line, such as `return nil`, could be anyone's.
_SHORTEST = 8
_LOOK_BACK_MS = 30 * DAY
_MOST_EDITS = 500
# Two changes to one file share some boilerplate by chance, but seldom this much of either.
_SAME_CHANGE = 1 / 3
_FEWEST_LINES = 3
# A session with less of a commit than this counts only if it was at work just before.
_FAIR_SHARE = 0.3
_JUST_BEFORE_MS = 6 * HOUR


@dataclass(frozen=True, slots=True)
class PastEdit:
    id: str
    session: str
    agent: str
    at: int
    lines: frozenset[str]


def line_key(line: str) -> str:
    """Return what stays of a line through a change of spacing, or "" if that is too little to go by."""
    key = "".join(line.split())
    return key if len(key) >= _SHORTEST else ""


def changed_lines(diff: str) -> frozenset[str]:
    """Return the lines that a change adds or removes, each after its sign. One that only moved is neither."""
    added, removed = (Counter(line_key(line[1:]) for line in diff.split("\n") if line[:1] == sign) for sign in "+-")
    signed = [*(f"+{line}" for line in added - removed), *(f"-{line}" for line in removed - added)]
    return frozenset(signed) - {"+", "-"}


class EditFinder:
    """Looks among the edits of one project that meet `condition`."""

    def __init__(self, db: Database, project: int, condition: str = "1") -> None:
        self._db = db
        self._sql = (
            "SELECT id, session, agent, at, body FROM events INDEXED BY edits_by_path "
            f"WHERE project = {project:d} AND kind = 'edit' AND path {IN_JSON_LIST} AND at BETWEEN ? AND ? "
            f"AND session != '' AND {condition} ORDER BY at DESC, seq DESC LIMIT {_MOST_EDITS}"
        )
        self._read: dict[str, PastEdit] = {}

    def edits_of(self, paths: Iterable[str], since: int, until: int) -> list[PastEdit]:
        """Return the latest, oldest first."""
        found = rows(self._db, self._sql, to_json(list(paths)), since, until)
        for edit_id, session, agent, at, diff in found:
            if edit_id not in self._read:
                self._read[edit_id] = PastEdit(edit_id, session, agent, at, changed_lines(diff))
        return [self._read[edit_id] for edit_id, *_ in reversed(found)]

    def has_added(self, edit: PastEdit, line: str) -> bool:
        """Whether an edit added this very line, however short."""
        diff = self._db.execute("SELECT body FROM events WHERE id = ?", (edit.id,)).get
        return bool(line.strip()) and f"+{line.rstrip()}" in map(str.rstrip, diff.split("\n"))

    def authors_of_lines(self, change: FileDiff, made_at: int, until: int) -> dict[str, PastEdit]:
        """Return the edit behind each line of a file's change that has one. `until` is when it was last amended."""
        lines, authors = changed_lines(change.diff), dict[str, PastEdit]()
        edits = self.edits_of({change.path, change.old_path}, made_at - _LOOK_BACK_MS, until) if lines else []
        for edit in edits:
            shared = lines & edit.lines
            is_much_of_edit = len(shared) >= _SAME_CHANGE * len(edit.lines)
            is_much_of_change = len(shared) >= max(_FEWEST_LINES, _SAME_CHANGE * len(lines))
            if is_much_of_edit or is_much_of_change:
                # The last edit before the commit wins. One after it can only have been amended in.
                authors |= {line: edit for line in shared if edit.at <= made_at or line not in authors}
        return authors

    def authors_of_commit(self, changes: list[FileDiff], made_at: int, until: int) -> Counter[PastEdit]:
        """Return the edits behind a commit, each with how many of its lines it wrote."""
        by_edit = Counter(edit for one in changes for edit in self.authors_of_lines(one, made_at, until).values())
        by_session: Counter[str] = Counter()
        for edit, lines in by_edit.items():
            by_session[edit.session] += lines
        fair_share = _FAIR_SHARE * count_lines(changes)
        sessions = {session for session, lines in by_session.items() if lines >= fair_share}
        sessions |= {edit.session for edit in by_edit if made_at - edit.at <= _JUST_BEFORE_MS}
        return Counter({edit: lines for edit, lines in by_edit.items() if edit.session in sessions})


def count_lines(changes: list[FileDiff]) -> int:
    return sum(len(changed_lines(change.diff)) for change in changes)
