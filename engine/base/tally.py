"""What a sync or an import did, and how far it has got."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

# Takes how much is done, and how much there is in all.
Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Tally:
    added: Counter[str] = field(default_factory=Counter)
    # By kind: what its source has deleted, or folded into another commit.
    dropped: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    # By source: why it could not be read.
    failed: dict[str, str] = field(default_factory=dict)
    # Sentences for the person: where things went, and what to do next.
    remarks: list[str] = field(default_factory=list)
