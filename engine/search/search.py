"""Answers a query with what an agent would be given, and says what was withheld."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardwon.engine.dates import parse_date
from hardwon.engine.faults import HardwonError, StoreBusyError
from hardwon.engine.notes.draft import KINDS
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.chains import chains_by_id
from hardwon.engine.reads.events import events_by_seq
from hardwon.engine.reads.memories import Memory, kind_of
from hardwon.engine.reads.notes import notes_by_seq, replacement_of
from hardwon.engine.reads.records import NoteRecord, RecallRecord
from hardwon.engine.search.index import index_new_events
from hardwon.engine.search.keyword import FLOOR, Match, match_rows
from hardwon.engine.search.quoting import hit_text, tokens
from hardwon.engine.search.terms import query_terms
from hardwon.engine.store.store import Store
from hardwon.engine.text import one_line

SEARCH_KINDS = ("note", *KINDS, "chain", "command", "edit")
DEFAULT_BUDGET = 500
# What the person has accepted outranks what merely happened.
_WEIGHTS = {"note": 1.5, "chain": 1.25, "event": 1.0}


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    score: float
    # Exactly what an agent is given for it.
    text: str

    @property
    def project(self) -> str:
        return "" if isinstance(self.memory, RecallRecord) else self.memory.project


@dataclass(frozen=True, slots=True)
class Withheld:
    # Left out for an agent, which learns only how many there are.
    id: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Answer:
    hits: tuple[Hit, ...]
    # Nothing stored is relevant.
    declined: bool
    withheld: tuple[Withheld, ...]


def search(
    store: Store,
    caller: Caller,
    query: str,
    *,
    kinds: Sequence[str] = (),
    as_of: str = "",
    budget: int = DEFAULT_BUDGET,
    limit: int = 0,
    explain: bool = False,
) -> Answer:
    """`budget` is in tokens, and `as_of` a date or time by which a memory must have been recorded."""
    for kind in kinds:
        if kind not in SEARCH_KINDS:
            raise HardwonError(f"There is no kind {one_line(kind, 40)!r}. Use {', '.join(SEARCH_KINDS)}.")
    try:
        index_new_events(store)
    except StoreBusyError:
        pass  # What is indexed can still answer.
    cutoff = parse_date(as_of, end_of_day=True) if as_of else None
    finder = _Finder(store, caller, query_terms(query), tuple(kinds), cutoff)
    with store.reading():
        found = sorted([*finder.notes(), *finder.events()], key=lambda hit: -hit.score)
        withheld = finder.withheld_notes() if explain else []
    unique = list({hit.memory.id: hit for hit in reversed(found)}.values())
    unique.sort(key=lambda hit: -hit.score)
    hits = _pack(unique[: limit or None], budget)
    given = {hit.memory.id for hit in hits}
    withheld += [Withheld(hit.memory.id, "budget") for hit in unique if explain and hit.memory.id not in given]
    return Answer(tuple(hits), not unique, tuple(replace(w, id=None) if caller.is_agent else w for w in withheld))


def similar_notes(store: Store, caller: Caller, text: str, *, other_than: str = "") -> list[NoteRecord]:
    """Return the few notes that the caller may see and that say most nearly the same."""
    with store.reading() as db:
        condition = f"{caller.notes(store)} AND notes.status != 'archived'"
        matches = [m for m in match_rows(db, query_terms(text), "notes", condition) if m.coverage >= FLOOR * 0.7]
        notes = notes_by_seq(store, caller, [match.seq for match in matches[:4]])
    return [notes[match.seq] for match in matches[:4] if notes[match.seq].id != other_than][:3]


def _pack(hits: list[Hit], budget: int) -> list[Hit]:
    packed = []
    for hit in hits:
        if tokens(hit.text) > budget:
            hit = replace(hit, text=hit.text.partition("\n")[0])
        if tokens(hit.text) > budget:
            break
        budget -= tokens(hit.text)
        packed.append(hit)
    return packed


class _Finder:
    def __init__(
        self, store: Store, caller: Caller, terms: list[str], kinds: tuple[str, ...], cutoff: int | None
    ) -> None:
        self.store = store
        self.terms = terms
        self.kinds = kinds or SEARCH_KINDS
        # Only for telling why a note is withheld, or what replaced it.
        self.unbarred = Caller(caller.place, is_agent=False, all_projects=True)
        # The person is shown what an agent would be, unless they ask for every project.
        self.caller = caller if caller.all_projects else caller.as_agent()
        self.cutoff = cutoff

    def notes(self) -> list[Hit]:
        kinds = [kind for kind in KINDS if kind in self.kinds or "note" in self.kinds]
        wanted = f"notes.content ->> 'kind' IN ({', '.join(map(repr, kinds))}) AND {self._by('notes.accepted_at')}"
        served = f"notes.status = 'active' AND {self.caller.notes(self.store)}"
        reached = "1" if self.caller.all_projects else self.caller.reached_notes(self.store)
        matches = self._relevant("notes", f"{wanted} AND ({served} OR notes.status = 'superseded' AND {reached})")
        seqs = [match.seq for match in matches]
        active = notes_by_seq(self.store, self.caller, seqs, "status = 'active'")
        superseded = notes_by_seq(self.store, self.unbarred, seqs, "status = 'superseded'")
        hits = []
        for match in matches:
            note = active.get(match.seq) or replacement_of(self.store, self.caller, superseded[match.seq].id)
            if note is not None and (self.cutoff is None or note.created_at.timestamp() * 1000 <= self.cutoff):
                is_strong = match.headline_coverage > 0.99 and len(self.terms) >= 3
                hits.append(self._hit(note, match, "note", expand=is_strong or (note.kind == "todo" and not note.done)))
        return hits

    def events(self) -> list[Hit]:
        kinds = [kind for kind in ("command", "edit") if kind in self.kinds]
        failures = "events.outcome = 'failed'" if "chain" in self.kinds else "0"
        wanted = f"(events.kind IN ({', '.join(map(repr, kinds))}) OR {failures}) AND {self._by('events.recorded_at')}"
        matches = self._relevant("events", f"{self.caller.events(self.store)} AND {wanted}")
        events = events_by_seq(self.store, self.caller, [match.seq for match in matches])
        failed = [event.chain for event in events.values() if event.chain and event.outcome == "failed"]
        # A chain holds all that happened since, so it cannot answer for an earlier date.
        chains = chains_by_id(self.store, self.caller, failed) if "chain" in self.kinds and not self.cutoff else {}
        hits, lines = [], set()
        for match in matches:
            event = events[match.seq]
            if event.outcome == "failed" and event.chain in chains:
                hits.append(self._hit(chains[event.chain], match, "chain"))
            elif kind_of(event) in kinds and (line := (event.command, event.outcome, event.change)) not in lines:
                lines.add(line)
                hits.append(self._hit(event, match, "event"))
        return hits

    def withheld_notes(self) -> list[Withheld]:
        matches = self._relevant("notes", f"NOT (notes.status = 'active' AND {self.caller.notes(self.store)})")
        notes = notes_by_seq(self.store, self.unbarred, [match.seq for match in matches])
        reached = notes_by_seq(self.store, self.unbarred, list(notes), self.caller.reached_notes(self.store))
        return [
            Withheld(note.id, note.status if note.status != "active" else "policy" if seq in reached else "reach")
            for seq, note in notes.items()
        ]

    def _relevant(self, table: str, condition: str) -> list[Match]:
        with self.store.reading() as db:
            return [match for match in match_rows(db, self.terms, table, condition) if match.coverage >= FLOOR]

    def _by(self, column: str) -> str:
        return "1" if self.cutoff is None else f"{column} <= {self.cutoff:d}"

    def _hit(self, memory: Memory, match: Match, weight: str, *, expand: bool = False) -> Hit:
        # In a small index BM25 is near zero for everything, so it only orders rows that cover as much.
        score = (match.coverage + 0.5 * match.headline_coverage + match.score / (match.score + 20)) * _WEIGHTS[weight]
        return Hit(memory, score, hit_text(memory, expand=expand))
