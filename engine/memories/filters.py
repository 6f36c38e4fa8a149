"""Reads a filter as the person types it, and turns its terms into SQL for each kind of row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hardwon.engine.base.drafts import NOTE_KINDS
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text_matching import comparable, needle_of
from hardwon.engine.memories.records import CHAIN_STATUSES, NOTE_STATUSES
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_Sql = tuple[str, list[str]]

EVENT_FIELDS = ("status", "file", "client", "session", "chain")
NOTE_FIELDS = ("status", "kind", "tag", "file")

_TERM = r'(!?)(?:({}):)?(?:"([^"]*)"?|(\S*))'
_ROW_STATUSES = {
    "pass": "events.outcome IS 'passed'",
    "fail": "events.outcome IS 'failed'",
    "ran": "(events.kind = 'command' AND ifnull(events.outcome, '') NOT IN ('passed', 'failed'))",
    "edit": "events.kind = 'edit'",
    "told": "0",
    "gap": "0",
}
_IS_NOT_ASCII = "length({0}) != octet_length({0})"
# In UTF-8, each full-width letter starts with this byte.
_MAY_BE_FULL_WIDTH = "instr(CAST({0} AS BLOB), x'EF')"
_OTHER_SPELLINGS = {"passed": "pass", "failed": "fail", "unknown": "ran"}
_IN_CHAIN = (
    "EXISTS (SELECT 1 FROM chain_events CROSS JOIN chains ON chains.id = chain_events.chain "
    "WHERE chain_events.event = events.seq AND chains.status IS NOT NULL AND {})"
)
_OF_CHAIN = "EXISTS (SELECT 1 FROM chains WHERE chains.id = recalls.chain AND {})"
_HAS_EVENT = (
    "EXISTS (SELECT 1 FROM chain_events CROSS JOIN events ON events.seq = chain_events.event "
    "WHERE chain_events.chain = chains.id AND {})"
)


class FilterError(HardwonError):
    """A filter asks for something that no row can have."""


@dataclass(frozen=True, slots=True)
class Term:
    # One of the list's fields, or empty for a plain word.
    field: str
    value: str
    negated: bool


@dataclass(frozen=True, slots=True)
class Filter:
    terms: tuple[Term, ...] = ()

    @classmethod
    def parse(cls, text: str, fields: Sequence[str] = EVENT_FIELDS) -> "Filter":
        """Read a filter as it is being typed: a term with no value yet is left out."""
        found = re.findall(_TERM.format("|".join(fields)), text)
        return cls(tuple(Term(field, a or b, bool(bang)) for bang, field, a, b in found if a or b))

    def __bool__(self) -> bool:
        return bool(self.terms)


def filter_sql(store: Store, wanted: Filter, condition: Callable[[Term], _Sql]) -> _Sql:
    """The SQL is for this thread's connection."""
    db = store.connection()
    if wanted and not rows(db, "SELECT 1 FROM pragma_function_list WHERE name = 'comparable'"):
        db.create_scalar_function("comparable", lambda *values: comparable(str(values[0])), 1, deterministic=True)
    parts, values = ["1"], []
    for term in wanted.terms:
        sql, more = condition(term)
        parts.append(f"{'NOT ' if term.negated else ''}({sql})")
        values += more
    return " AND ".join(parts), values


def statuses_of(term: Term, known: tuple[str, ...] = (*_ROW_STATUSES, *CHAIN_STATUSES)) -> list[str]:
    """Return the statuses that start with any of the term's comma-separated words."""
    found = []
    for word in filter(None, term.value.lower().split(",")):
        starts = [status for status in known if status.startswith(word)]
        starts = starts or [s for other, s in _OTHER_SPELLINGS.items() if other.startswith(word) and s in known]
        if not starts:
            raise FilterError(f'There is no {term.field} "{word}" here. Use {", ".join(known)}.')
        found += starts
    return found


def _status_in(statuses: list[str]) -> str:
    return "chains.status IN ({})".format(", ".join(f"'{status}'" for status in statuses))


def _contains(value: str, *columns: str, at_start: bool = False) -> _Sql:
    """Match `value` as plain text, in any case or form."""
    needle = needle_of(value)
    escaped = re.sub(r"[\\%_]", r"\\\g<0>", needle)
    # LIKE is quick, but folds only ASCII's case. Python compares the few texts that could match in another form.
    may_match = _MAY_BE_FULL_WIDTH if value.isascii() else _IS_NOT_ASCII
    place = "= 1" if at_start else "> 0"
    test = f"{{0}} LIKE ? ESCAPE '\\' OR iif({may_match}, instr(comparable({{0}}), ?) {place}, 0)"
    values = [f"{escaped}%" if at_start else f"%{escaped}%", needle]
    return " OR ".join(test.format(column) for column in columns), values * len(columns)


def event_condition(term: Term) -> _Sql:
    if term.field == "status":
        statuses = statuses_of(term)
        parts = [_ROW_STATUSES[status] for status in statuses if status in _ROW_STATUSES]
        of_chains = [status for status in statuses if status in CHAIN_STATUSES]
        return " OR ".join([*parts, _IN_CHAIN.format(_status_in(of_chains)) if of_chains else "0"]), []
    if term.field in ("client", "session"):
        return _contains(term.value, f"events.{term.field}", at_start=True)
    if term.field == "chain":
        sql, values = _contains(term.value, "chains.id", at_start=True)
        return _IN_CHAIN.format(sql), values
    edited, output = (
        "iif(events.kind = 'edit', events.path, '')",
        "iif(events.kind = 'edit', '', events.body)",
    )
    if term.field == "file":
        named = "(SELECT group_concat(value ->> 'path') FROM json_each(events.detail, '$.errors'))"
        return _contains(
            term.value,
            edited,
            f"iif(events.outcome IS 'failed' AND events.detail != '', ifnull({named}, ''), '')",
        )
    return _contains(term.value, "events.command", edited, output)


def recall_condition(term: Term) -> _Sql:
    if term.field == "status":
        statuses = statuses_of(term)
        return "1" if "told" in statuses else _OF_CHAIN.format(_status_in(statuses)), []
    if term.field == "client":
        sql, values = event_condition(term)
        return f"EXISTS (SELECT 1 FROM events WHERE events.seq = recalls.event AND {sql})", values
    if term.field in ("session", "chain"):
        return _contains(term.value, f"ifnull(recalls.{term.field}, '')", at_start=True)
    return _contains(term.value, "recalls.summary", *(() if term.field else ("recalls.text",)))


def chain_condition(term: Term) -> _Sql:
    if term.field == "status":
        return _status_in(statuses_of(term, CHAIN_STATUSES)), []
    if term.field == "chain":
        return _contains(term.value, "chains.id", at_start=True)
    sql, values = event_condition(term)
    return _HAS_EVENT.format(f"({sql})"), values


def note_condition(term: Term) -> _Sql:
    if term.field in ("status", "kind"):
        column, known = (
            ("notes.status", NOTE_STATUSES) if term.field == "status" else ("content ->> 'kind'", NOTE_KINDS)
        )
        found = statuses_of(term, known)
        return f"{column} IN ({', '.join('?' * len(found))})", found
    if term.field == "tag":
        sql, values = _contains(term.value, "value", at_start=True)
        return f"EXISTS (SELECT 1 FROM json_each(content, '$.tags') WHERE {sql})", values
    lists = ("paths",) if term.field else ("paths", "tags", "triggers")
    columns = [f"ifnull((SELECT group_concat(value, char(10)) FROM json_each(content, '$.{n}')), '')" for n in lists]
    return _contains(term.value, *columns, *(() if term.field else ("content ->> 'headline'", "content ->> 'body'")))
