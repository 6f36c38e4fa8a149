"""Answers a query with what an agent would be given, and says what was withheld."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.dates import parse_end, to_milliseconds
from hardwon.engine.base.drafts import NOTE_KINDS
from hardwon.engine.base.errors import HardwonError, StoreBusyError
from hardwon.engine.base.terms import is_too_long, query_terms
from hardwon.engine.base.text import SHORT_ID, one_line
from hardwon.engine.memories.chains import chains_by_id
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.lookup import Memory
from hardwon.engine.memories.notes import notes_by_seq, replacement_of
from hardwon.engine.memories.records import EVENT_KINDS, ChainRecord, EventRecord, NoteRecord, RecallRecord
from hardwon.engine.search.candidates import Scope, Scored, score_candidates
from hardwon.engine.search.conversations import judge_by_sessions
from hardwon.engine.search.keyword import QueryWords, match_rows
from hardwon.engine.search.links import possibly_discussed, session_of_commit
from hardwon.engine.search.meaning import QueryVector
from hardwon.engine.search.quoting import estimate_tokens, hit_text
from hardwon.engine.search.scoring import RELATIVE_FLOOR, Score, floor_for
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter
from hardwon.engine.sessions.ownership import short_session_id
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events

SEARCH_KINDS = ("note", *NOTE_KINDS, "chain", *EVENT_KINDS)
DEFAULT_BUDGET = 500
# One long session or document would otherwise fill the answer.
_MOST_FROM_ONE_SOURCE = 2
_MOST_BELOW_FLOOR = 5
_READ_AT_ONCE = 20
_SIMILAR = 0.35
_Found = tuple[Scored, Memory]


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    score: Score
    # Exactly what an agent is given for it.
    text: str
    # The file that matters most, if any does.
    path: str
    # The agent's session that it comes from, if any.
    session: str = ""
    # It has little of the query, and is given because nothing better is stored.
    weak: bool = False

    @property
    def project(self) -> str:
        return "" if isinstance(self.memory, RecallRecord) else self.memory.project


@dataclass(frozen=True, slots=True)
class Withheld:
    # `reach`, `policy`, `budget`, `relevance`, or the status that keeps it from agents.
    reason: str
    # Both None for an agent, which learns only how many there are.
    memory: Memory | None
    score: Score | None

    @property
    def id(self) -> str | None:
        return self.memory.id if self.memory else None


@dataclass(frozen=True, slots=True)
class Answer:
    hits: tuple[Hit, ...]
    # Nothing stored is relevant.
    declined: bool
    withheld: tuple[Withheld, ...]
    # Why only words were matched, where meaning was wanted too.
    notice: str
    # Says so, where the query was too long to be used whole.
    cut: str = ""

    @property
    def is_weak(self) -> bool:
        return any(hit.weak for hit in self.hits)


def search(
    store: Store,
    caller: Caller,
    query: str,
    *,
    kinds: Sequence[str] = (),
    keyword: bool = False,
    as_of: str = "",
    wanted: SessionFilter = NO_FILTER,
    budget: int = DEFAULT_BUDGET,
    limit: int = 0,
    explain: bool = False,
) -> Answer:
    """`budget` is in tokens, `as_of` a date by which a memory must have been recorded, and `keyword` loads no model."""
    for kind in kinds:
        if kind not in SEARCH_KINDS:
            raise HardwonError(f"There is no kind {one_line(kind, 40)!r}. Use {', '.join(SEARCH_KINDS)}.")
    cutoff = to_milliseconds(parse_end(as_of)) if as_of else None
    # What is indexed can still answer.
    with suppress(StoreBusyError):
        index_new_events(store)
    meaning = QueryVector(store, query, wanted=not keyword)
    with store.reading():
        finder = _Finder(store, caller, query, meaning, tuple(kinds), cutoff, wanted)
        relevant, below_floor = finder.ranked(_MOST_BELOW_FLOOR if explain else 0)
        # Most do not fit the budget, and are neither read nor worded.
        read = list(relevant) if explain else list(islice(relevant, 1))
        in_order = islice(chain(read, relevant), limit or None)
        hits = _pack((finder.hit(*found, is_first=not place) for place, found in enumerate(in_order)), budget)
        withheld: list[Withheld] = []
        if explain:
            withheld += finder.withheld_by_gate()
            withheld += [Withheld("budget", memory, item.score) for item, memory in read[len(hits) :]]
            withheld += [Withheld("relevance", memory, item.score) for item, memory in below_floor]
    if caller.is_agent:
        withheld = [Withheld(item.reason, None, None) for item in withheld]
    cut = "Only the start of the query was used. Give its most telling words." * is_too_long(query)
    return Answer(tuple(hits), not read, tuple(withheld), meaning.missing, cut)


def similar_notes(store: Store, caller: Caller, text: str, *, other_than: str = "") -> list[NoteRecord]:
    """Return the few notes that the caller may see and that say most nearly the same."""
    with store.reading() as db:
        condition = f"{caller.visible_notes(store)} AND notes.status != 'archived'"
        seqs = [m.seq for m in match_rows(db, query_terms(text), "notes", condition) if m.coverage >= _SIMILAR][:4]
        notes = notes_by_seq(store, caller, seqs)
    return [notes[seq] for seq in seqs if notes[seq].id != other_than][:3]


def _pack(hits: Iterable[Hit], budget: int) -> list[Hit]:
    packed = []
    for hit in hits:
        if estimate_tokens(hit.text) > budget:
            hit = replace(hit, text=hit.text.partition("\n")[0])
        if estimate_tokens(hit.text) > budget:
            break
        budget -= estimate_tokens(hit.text)
        packed.append(hit)
    return packed


def _few_of_each_source(found: Iterable[_Found]) -> Iterator[_Found]:
    sources = Counter[tuple[str, str]]()
    for item, memory in found:
        if isinstance(memory, EventRecord) and memory.kind in ("doc", "turn", "edit"):
            source = (memory.kind, memory.path or memory.session)
            sources[source] += 1
            if sources[source] > _MOST_FROM_ONE_SOURCE:
                continue
        yield item, memory


class _Finder:
    def __init__(
        self,
        store: Store,
        caller: Caller,
        query: str,
        meaning: QueryVector,
        kinds: tuple[str, ...],
        cutoff: int | None,
        wanted: SessionFilter,
    ) -> None:
        self.store = store
        self.query = query
        self.words = QueryWords(store.connection(), query_terms(query), respell=True)
        self.meaning = meaning
        self.kinds = kinds or SEARCH_KINDS
        self.cutoff = cutoff
        self.wanted = wanted
        # The person is shown what an agent would be, unless they ask for every project.
        self.caller = caller if caller.all_projects else caller.as_agent()
        # Only for telling why something is withheld, or what replaced it.
        self.unrestricted = Caller(caller.place, is_agent=False, all_projects=True)
        self.project = None if caller.all_projects else self.caller.project(store)
        self._served = f"notes.status = 'active' AND {self.caller.visible_notes(store)}"
        self._reached = "1" if caller.all_projects else self.caller.reached_notes(store)

    def ranked(self, most_below: int) -> tuple[Iterator[_Found], list[_Found]]:
        """Return the memories that are relevant, and a few that fall below the floor; each best first."""
        notes = f"({self._served} OR notes.status = 'superseded' AND {self._reached})"
        # A note that was edited since did not then say what it says now.
        written = self._by("(SELECT max(notes.accepted_at, max(at)) FROM note_versions WHERE note = notes.seq)")
        scored = self._score(f"{notes} AND {written}", self.caller.visible_events(self.store))
        floor = RELATIVE_FLOOR * max((item.score.relevance for item in scored if item.is_relevant), default=0)
        if any(item.is_weak for item in scored):
            floor = 0
        above = [item for item in scored if item.is_relevant and item.score.relevance >= floor]
        below = [item for item in scored if not item.is_relevant or item.score.relevance < floor]
        if not most_below:
            return _few_of_each_source(self._memories(above, self.caller)), []
        # Some of those below may turn out to be one memory.
        found = list(self._memories(above + below[: 3 * most_below], self.caller))
        relevant = [(item, memory) for item, memory in found if item.is_relevant and item.score.relevance >= floor]
        return _few_of_each_source(relevant), found[len(relevant) :][:most_below]

    def withheld_by_gate(self) -> list[Withheld]:
        """Return the relevant memories that the gate keeps from an agent here."""
        own = Caller(self.caller.place, is_agent=False).visible_events(self.store)
        events = None if self.caller.all_projects else f"{own} AND NOT ({self.caller.visible_events(self.store)})"
        scored = [item for item in self._score(f"NOT ({self._served})", events) if item.is_relevant]
        reached = notes_by_seq(self.store, self.unrestricted, [-item.candidate.rowid for item in scored], self._reached)
        withheld = []
        for item, memory in self._memories(scored, self.unrestricted, as_served=False):
            if isinstance(memory, NoteRecord):
                is_reached = -item.candidate.rowid in reached
                reason = memory.status if memory.status != "active" else "policy" if is_reached else "reach"
            else:
                reason = "rejected" if isinstance(memory, EventRecord) and memory.rejected else "policy"
            withheld.append(Withheld(reason, memory, item.score))
        return withheld

    def _score(self, notes: str, events: str | None) -> list[Scored]:
        note_kinds = [kind for kind in NOTE_KINDS if kind in self.kinds or "note" in self.kinds]
        # A commit is found through its patches too, and a chain through its failures.
        event_kinds = [k for k in EVENT_KINDS if k in self.kinds or (k == "patch" and "commit" in self.kinds)]
        failures = "events.outcome = 'failed'" if "chain" in self.kinds else "0"
        of_kind = "1" if self.kinds == SEARCH_KINDS else f"(events.kind IN ({_listed(event_kinds)}) OR {failures})"
        wants_events = events is not None and (event_kinds or "chain" in self.kinds)
        notes = f"notes.content ->> 'kind' IN ({_listed(note_kinds)}) AND {_notes_within(self.wanted)} AND {notes}"
        events = f"{self.wanted.events()} AND {events} AND {of_kind} AND {self._by('events.recorded_at')}"
        scope = Scope(notes if note_kinds else None, events if wants_events else None, self.project)
        with self.store.reading() as db:
            scored = score_candidates(db, self.words, self.meaning, scope)
            floor = floor_for(self.meaning.population("events", self.project), self.meaning.thresholds)
            return judge_by_sessions(db, self.query, self.words, events, scored, floor)

    def _memories(self, scored: list[Scored], caller: Caller, *, as_served: bool = True) -> Iterator[_Found]:
        """Yield each candidate's memory once. `as_served` gives a failure's chain, and a note's replacement."""
        seen = set()
        for start in range(0, len(scored), _READ_AT_ONCE):
            for item, memory in self._read(scored[start : start + _READ_AT_ONCE], caller, as_served):
                if memory.id not in seen:
                    seen.add(memory.id)
                    yield item, memory

    def _read(self, scored: list[Scored], caller: Caller, as_served: bool) -> Iterator[_Found]:
        rowids = [item.candidate.rowid for item in scored]
        found: dict[int, Memory | None] = dict(events_by_seq(self.store, caller, rowids))
        found |= {
            -seq: note
            for seq, note in notes_by_seq(self.store, self.unrestricted, [-r for r in rowids if r < 0]).items()
        }
        failed = {
            r: m.chain for r, m in found.items() if isinstance(m, EventRecord) and m.outcome == "failed" and m.chain
        }
        # A chain holds all that happened since, so it cannot answer for an earlier date.
        if as_served and "chain" in self.kinds and self.cutoff is None:
            chains = chains_by_id(self.store, caller, list(failed.values()))
            found |= {rowid: chains[own] for rowid, own in failed.items() if own in chains}
        for item in scored:
            memory = found.get(item.candidate.rowid)
            if as_served and isinstance(memory, NoteRecord) and memory.status == "superseded":
                memory = self._replacement(memory)
            if memory and (not isinstance(memory, EventRecord) or memory.kind in self.kinds):
                yield item, memory

    def _replacement(self, note: NoteRecord) -> NoteRecord | None:
        replacement = replacement_of(self.store, self.caller, note.id)
        return (
            replacement
            if replacement and (self.cutoff is None or replacement.created_at.timestamp() * 1000 <= self.cutoff)
            else None
        )

    def hit(self, item: Scored, memory: Memory, *, is_first: bool) -> Hit:
        path, expand = item.candidate.path, False
        if isinstance(memory, NoteRecord):
            path = next(iter(memory.paths), "")
            expand = (memory.kind == "todo" and not memory.done) or self._is_strong(item)
        elif isinstance(memory, ChainRecord):
            path, expand = next(iter(memory.paths), ""), is_first
        elif isinstance(memory, EventRecord):
            path = path or memory.path
        session = item.candidate.session or session_of_commit(self.store, self.caller, memory.id)
        short_id = session and short_session_id(self.store.connection(), session)
        text = hit_text(memory, expand=expand, session=short_id, weak=item.is_weak)
        if isinstance(memory, ChainRecord) and (conversations := possibly_discussed(self.store, self.caller, memory)):
            text += "\n  possibly discussed in " + ", ".join(f"[{event.id[:SHORT_ID]}]" for event in conversations)
        return Hit(memory, item.score, text, path, session, item.is_weak)

    def _is_strong(self, item: Scored) -> bool:
        """Whether the headline alone has every word of a query that has several."""
        if item.score.coverage < 0.99 or len(self.words.terms) < 3:
            return False
        rowid = item.candidate.rowid
        return len(self.words.held_by([rowid], column="headline")[rowid]) == len(self.words.terms)

    def _by(self, column: str) -> str:
        return "1" if self.cutoff is None else f"{column} <= {self.cutoff:d}"


def _listed(kinds: list[str]) -> str:
    return ", ".join(map(repr, kinds))


def _notes_within(wanted: SessionFilter) -> str:
    """Return the SQL condition for the notes that pass. A note has a time, but belongs to no client or session."""
    if wanted.client or wanted.session:
        return "0"
    bounds = {">=": wanted.since, "<": wanted.until}
    tests = [f"notes.created_at {sign} {at.timestamp() * 1000:.0f}" for sign, at in bounds.items() if at]
    return " AND ".join(tests) or "1"
