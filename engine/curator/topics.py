"""Groups a project's failures by what went wrong, and says which of them hold a lesson."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import Chain, ChainError, Fix, TimelineMark
from hardwon.engine.base.similarity import stems
from hardwon.engine.chains.attempts import Attempts, is_sure_change
from hardwon.engine.chains.relevance import is_related
from hardwon.engine.curator.silencing import is_silencing_fix
from hardwon.engine.recipes.safety import may_suggest
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events
from hardwon.engine.store.store import Store

_NEWEST_CHAINS = 1_000
_OCCASIONS = 2
_FAILED_ATTEMPTS, _UNSOLVED_ATTEMPTS, _LONG_CHAIN = 2, 3, 4
_VALUE = re.compile(r""""[^"]*"|\b\w*\d\w*""")
# Such a message is about its own test's values, so the same words in another test mean nothing.
_COMPARISON = re.compile(r"(?i)\b(?:assert\w*|expect\w*|want|got|should)\b")


@dataclass(frozen=True, slots=True)
class ErrorCase:
    """One error in one chain."""

    chain: Chain
    error: ChainError
    # The sessions in which it arose or came back; days, where there was no session.
    occasions: frozenset[str]

    @property
    def fix(self) -> Fix | None:
        fix = self.chain.fix_of(self.error)
        return fix if fix and fix.undone_at is None and fix.stale_at is None else None

    @property
    def message(self) -> str:
        """The error's text, without the file or test that it starts with."""
        own = self.error.path if self.error.kind == "diagnostic" else self.test
        return self.error.text.removeprefix(f"{own}: ") if own else self.error.text

    @property
    def test(self) -> str:
        return self.error.text.partition(": ")[0].removesuffix(" failed") if self.error.kind == "test" else ""

    @property
    def topic(self) -> str:
        shape = _VALUE.sub("_", self.message)
        is_general = self.test and len(stems(shape)) >= 4 and not (self.error.is_vague or _COMPARISON.search(shape))
        return shape if is_general else self.error.key

    def is_hard_won(self, store: Store) -> bool:
        """Whether it still failed after several attempts: before a fix that held, or with no fix yet."""
        tried = len(self.error.tried)
        if self.fix is None:
            return self.chain.status == "open" and self.error.gone is None and tried >= _UNSOLVED_ATTEMPTS
        is_long = sum(mark.role == "fail" for mark in self.chain.marks) >= _LONG_CHAIN
        return (tried > 0 and is_long) or self.failed_attempts(store) >= _FAILED_ATTEMPTS

    def failed_attempts(self, store: Store) -> int:
        return len(self.error.tried) + self._attempts_in_fix(store)

    def _attempts_in_fix(self, store: Store) -> int:
        """Count the attempts that it still failed after, and that were not taken back."""
        error, found = self.error, 0
        dead_ends = {position for first, last in error.tried for position in range(first, last + 1)}
        for position in set(range(error.since + 1, (error.shown or 0) + 1)) - dead_ends:
            with store.reading() as db:
                events = load_events(db, self.chain.marks[position].attempts)
            attempt = Attempts([event for event in events if is_sure_change(event)], self.chain)
            files, fixed = attempt.files(), self.fix.files if self.fix else {}
            is_aimed = any(path in fixed and is_related(error, path, diff) for path, diff in files.items())
            found += is_aimed or bool(attempt.commands(files))
        return found


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    # Oldest first, and one for each chain.
    cases: tuple[ErrorCase, ...]

    @property
    def occasions(self) -> int:
        return len({occasion for case in self.cases for occasion in case.occasions})

    @property
    def flakes(self) -> int:
        return sum(case.chain.status == "flaky" for case in self.cases)

    @property
    def is_recurring(self) -> bool:
        """Failing again and again teaches nothing until something is known to end it."""
        return self.occasions >= _OCCASIONS and (self.flakes >= _OCCASIONS or any(case.fix for case in self.cases))


def read_topics(store: Store, caller: Caller) -> list[Topic]:
    cases: dict[str, dict[str, ErrorCase]] = defaultdict(dict)
    with store.reading() as db:
        visible = caller.visible_chains(store)
        sql = f"SELECT state FROM chains WHERE {visible} ORDER BY last_at DESC LIMIT {_NEWEST_CHAINS}"
        for chain in (chain_from_json(state) for (state,) in reversed(rows(db, sql))):
            for error in sorted(chain.errors, key=lambda error: -len(error.tried)):
                if _may_teach(chain, error):
                    case = ErrorCase(chain, error, _occasions(db, chain, error))
                    cases[case.topic].setdefault(chain.id, case)
    return [Topic(name, tuple(found.values())) for name, found in cases.items()]


def _may_teach(chain: Chain, error: ChainError) -> bool:
    """A linter explains its own rules, and the brief names those that keep failing."""
    fix = chain.fix_of(error)
    if error.routine or error.rule or (fix and is_silencing_fix(fix)):
        return False
    # Another way to launch the command is a recipe's to tell.
    return fix is None or bool(fix.files) or (bool(fix.commands) and all(map(may_suggest, fix.commands)))


def _occasions(db: Database, chain: Chain, error: ChainError) -> frozenset[str]:
    def shows(mark: TimelineMark) -> bool:
        return any(error.is_same(shown) for event in load_events(db, [mark.seq]) for shown in event.run.errors)

    pairs = pairwise(chain.marks)
    returns = [mark for before, mark in pairs if mark.role == "fail" and before.role != "fail" and shows(mark)]
    first = next((mark for mark in chain.marks if mark.at >= error.first_at), chain.marks[0])
    return frozenset(
        mark.observer.rpartition("/")[0] or str(date.fromtimestamp(mark.at // 1000)) for mark in (first, *returns)
    )
