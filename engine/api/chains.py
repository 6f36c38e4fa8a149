"""Chains: each problem, what was tried, and what ended it."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.memories.chains import CHAIN_IS_ROUTINE, chain_history, count_routine_chains, list_chains
from hardwon.engine.memories.records import ChainRecord
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter

__all__ = ["Chains"]


class Chains(Subject):
    history = bound(chain_history)
    count_routine = bound(count_routine_chains)

    def check_fixes(self) -> None:
        """Notice the fixes that have been undone, or put back, in the caller's working tree."""
        check_fixes(self._store, self._caller.place)

    def newest(
        self, *, status: str | None = None, limit: int = 0, wanted: SessionFilter = NO_FILTER, with_routine: bool = True
    ) -> list[ChainRecord]:
        """List chains, with their statuses brought up to date."""
        self.check_fixes()
        condition = wanted.chains() if with_routine else f"{wanted.chains()} AND NOT {CHAIN_IS_ROUTINE}"
        return list_chains(self._store, self._caller, status=status, limit=limit, condition=condition)
