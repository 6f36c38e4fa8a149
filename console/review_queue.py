"""The order of the candidates under review, and what was decided on each."""

from collections import Counter
from collections.abc import Sequence

VERDICTS = ("accepted", "rejected", "skipped")


class ReviewQueue:
    def __init__(self) -> None:
        # Ids. The first is the one on screen.
        self.ids: list[str] = []
        # One of `VERDICTS` for each that was passed, in order.
        self.decisions: dict[str, str] = {}

    @property
    def skipped(self) -> list[str]:
        return [note for note, verdict in self.decisions.items() if verdict == "skipped"]

    def update(self, pending: Sequence[str], *, keep_first: bool) -> None:
        """Drop what was decided elsewhere, and put what is new at the end."""
        waiting = set(pending)
        # A skip holds while its note is pending, and a decision while its note is not.
        self.decisions = {
            note: verdict for note, verdict in self.decisions.items() if (note in waiting) == (verdict == "skipped")
        }
        on_screen = self.ids[:1] if keep_first else []
        kept = [note for note in self.ids if note in waiting]
        undecided = [note for note in pending if note not in self.decisions]
        self.ids = list(dict.fromkeys([*on_screen, *kept, *undecided]))

    def bring_forward(self, note: str) -> None:
        self.ids.sort(key=lambda other: other != note)

    def advance(self, verdict: str) -> None:
        self.decisions[self.ids.pop(0)] = verdict

    def step_back(self) -> None:
        self.ids.insert(0, self.decisions.popitem()[0])

    def revisit_skipped(self) -> None:
        for note in self.skipped:
            self.ids.append(note)
            del self.decisions[note]

    def tally(self) -> list[str]:
        counts = Counter(self.decisions.values())
        return [f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]]
