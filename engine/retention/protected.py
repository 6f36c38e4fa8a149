"""What eviction leaves alone: whatever a fix or a note rests on, so that a rebuild derives the same chains."""

from itertools import pairwise

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.clock import END_OF_TIME
from hardwon.engine.base.events import MAY_CHANGE
from hardwon.engine.base.text import to_json
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.eviction import IS_CITED

_HAS_FIX = "json_array_length(state, '$.fixes')"
# A quick look, since few fixes were ever undone.
_WAS_UNDONE = """(instr(state, '"undone":["') OR instr(state, '"role":"undone"'))"""


class ProtectedEvents:
    """For one project's events before a time. A chain is kept or evicted whole."""

    def __init__(self, db: Database, project: int | None, before: int) -> None:
        self._db = db
        self.events = self._numbers("SELECT seq FROM links CROSS JOIN events ON id = target")
        # The chains that may go, once their last run does.
        self.evictable_chains: list[Chain] = []
        fixed = []
        sql = f"SELECT id, iif({_HAS_FIX} AND NOT {_WAS_UNDONE}, NULL, state), {IS_CITED} FROM chains WHERE project = ?"
        for chain_id, state, is_cited in rows(db, sql, project):
            chain = None if state is None else chain_from_json(state)
            if chain is None:
                fixed.append(chain_id)
            elif chain.fixes or is_cited or chain.last_at >= before:
                self._keep(chain)
            else:
                self.evictable_chains.append(chain)
        self.events |= self._numbers(f"SELECT event FROM chain_events WHERE chain {IN_JSON_LIST}", to_json(fixed))
        # A run that stays would start its chain again at the next rebuild, but only half of it.
        while tied := [
            chain for chain in self.evictable_chains if any(mark.seq in self.events for mark in chain.marks)
        ]:
            ids = {chain.id for chain in tied}
            self.evictable_chains = [chain for chain in self.evictable_chains if chain.id not in ids]
            for chain in tied:
                self._keep(chain)

    def _keep(self, chain: Chain) -> None:
        self.events |= events_of(chain)
        if chain.status == "resolved" and not chain.fixes:
            # Only these, which might have changed something, keep it from counting as flaky.
            sql = "SELECT seq FROM events WHERE worktree = ? AND changes AND changes = ? AND at BETWEEN ? AND ?"
            for earlier, later in pairwise(chain.marks):
                self.events |= self._numbers(sql, chain.worktree, MAY_CHANGE, earlier.at, later.at)
        # A fix may be undone a piece at a time, and its chain lists only the edit that took out the last.
        for fix in chain.fixes:
            sql = "SELECT seq, path, body FROM events WHERE project = ? AND at BETWEEN ? AND ? AND kind = 'edit' AND "
            end = END_OF_TIME if fix.undone and fix.undone_at is None else max(chain.last_at, fix.undone_at or 0)
            for seq, path, diff in rows(
                self._db, f"{sql} path {IN_JSON_LIST}", chain.project, fix.at, end, to_json([*fix.files])
            ):
                if not _changed_lines(diff).isdisjoint(_changed_lines(fix.files[path])):
                    self.events.add(seq)

    def _numbers(self, sql: str, *values: str | int) -> set[int]:
        return {seq for (seq,) in self._db.execute(sql, values)}


def events_of(chain: Chain) -> set[int]:
    return {seq for mark in chain.marks for seq in (mark.seq, *mark.attempts)}


def _changed_lines(diff: str) -> set[str]:
    return {line[1:].strip() for line in diff.split("\n") if line[:1] in ("+", "-")} - {""}
