"""Exactly what a forget would change. The preview shows it, and the erasure carries it out."""

from collections import Counter
from dataclasses import dataclass, field

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.forget.selectors import ByExpression, ByValue, Selector
from hardwon.engine.privacy.masking import rewrite_event
from hardwon.engine.store.admitted import AdmittedDraft, AdmittedEvent, AdmittedText

MAX_MATCHES = 200
_MIN_WORD, _MIN_WITH_DIGIT = 8, 6


@dataclass(slots=True)
class ForgetPlan:
    selector: Selector
    # By number: each event as it is, and what takes its place; None to erase it.
    events: dict[int, tuple[AdmittedEvent, AdmittedEvent | None]] = field(default_factory=dict)
    # Chains that will be derived again from what is left.
    chains: dict[str, Chain] = field(default_factory=dict)
    # By id: each note's words as it is, and what takes its place.
    notes: dict[str, tuple[AdmittedDraft, AdmittedDraft | None]] = field(default_factory=dict)
    # By note and revision: what takes the place of an earlier version.
    versions: dict[tuple[str, int], AdmittedDraft | None] = field(default_factory=dict)
    # Notes that stay, but lose a link.
    unlinked: set[str] = field(default_factory=set)
    # By id: each recall's session and text, and the summary and text that take its place.
    recalls: dict[str, tuple[str, str, tuple[AdmittedText, AdmittedText] | None]] = field(default_factory=dict)
    # By id: the title of a goal's milestone or item, and what takes its place.
    work: dict[str, tuple[str, AdmittedText | None]] = field(default_factory=dict)
    # By table, row and column: a name or a path as it is, and with the match blanked.
    names: dict[tuple[str, int, str], tuple[str, AdmittedText]] = field(default_factory=dict)
    # Worktrees whose snapshot is dropped.
    trees: set[int] = field(default_factory=set)
    # For a scrub: the ids of what is stored here, though another machine forgot it.
    forgotten_elsewhere: set[str] = field(default_factory=set)
    scanned_to: int = 0

    @property
    def erased_events(self) -> set[int]:
        return {seq for seq, (_, new) in self.events.items() if new is None}

    @property
    def erased_chains(self) -> set[str]:
        erased = self.erased_events
        return {c.id for c in self.chains.values() if all(m.seq in erased for m in c.marks if m.role == "fail")}

    @property
    def erased_ids(self) -> set[str]:
        events = {old.id for old, new in self.events.values() if new is None}
        notes = {note for note, (_, new) in self.notes.items() if new is None}
        others = {i for table in (self.recalls, self.work) for i, change in table.items() if change[-1] is None}
        return events | notes | self.erased_chains | others

    @property
    def counts(self) -> Counter[str]:
        """How many memories of each kind are erased or rewritten."""
        counts = Counter(old.kind for old, _ in self.events.values())
        counts.update(chain=sum(bool(chain.status) for chain in self.chains.values()), note=len(self.notes))
        counts.update(version=len(self.versions), recall=len(self.recalls), item=len(self.work))
        counts.update(project=len({row for table, row, _ in self.names if table == "worktrees"}))
        counts.update(project=int(self.selector.project is not None))
        return +counts

    @property
    def is_empty(self) -> bool:
        return not (self.counts or self.names)

    @property
    def discards_damaged_stores(self) -> bool:
        """One may hold anything that is erased here, and a match that the new store never had."""
        return not self.is_empty or isinstance(self.selector, ByValue | ByExpression)

    def is_same(self, other: "ForgetPlan") -> bool:
        """Whether a person who agreed to one has agreed to the other."""

        def shown(plan: ForgetPlan) -> tuple[object, ...]:
            chains = {chain.id for chain in plan.chains.values() if chain.status}
            return set(plan.events), chains, plan.notes, plan.versions, plan.unlinked, plan.recalls, plan.work

        return shown(self) == shown(other)


def matched_texts(plan: ForgetPlan) -> list[str]:
    """Return the distinct matches of the plan's expression, leaving out those too short to stand for one thing."""
    selector = plan.selector
    found: set[str] = set()

    def note_matches(text: str) -> str:
        found.update(text[start:end] for start, end in selector.find(text))
        return text

    if isinstance(selector, ByExpression):
        for old, _ in plan.events.values():
            rewrite_event(old, note_matches)
        for draft, _ in plan.notes.values():
            note_matches(f"{draft.headline}\n{draft.body}")
    telling = (text for text in found if len(text) >= (_MIN_WITH_DIGIT if any(map(str.isdigit, text)) else _MIN_WORD))
    return sorted(telling)[:MAX_MATCHES]


def values_for_rules(plan: ForgetPlan) -> list[ByValue]:
    """Return the values that get a rule. A match is only masked from then on, so a loose expression loses no event."""
    if isinstance(plan.selector, ByValue):
        return [plan.selector]
    values = []
    for text in matched_texts(plan):
        try:
            value = ByValue(text, mask=True)
        except HardwonError:
            continue  # It is too long, or mostly white space.
        # A rule for part of a project's own path would stop capture there.
        if not any(value.find(old) for old, _ in plan.names.values()):
            values.append(value)
    return values
