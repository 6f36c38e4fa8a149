"""What can be observed to have come of recalls. It shows what an agent did next, and not why it did."""

from collections import Counter
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import Chain
from hardwon.engine.base.events import Event
from hardwon.engine.chains.relevance import is_part_of
from hardwon.engine.recipes.cookbook import Cookbook, Recipe, is_slip
from hardwon.engine.recipes.invocations import invocations_of
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import select_events
from hardwon.engine.store.store import Store

FOLLOWED, SLIPPED, UNKNOWN = "followed", "slipped", "unknown"
_MOST_RECALLS = 100
# A fix that is made long after its recall may as well have been found again.
_NEXT_CALLS = 6
_REST_OF_SESSION = 40
_LATER = (
    "seq IN (SELECT seq FROM events INDEXED BY events_by_session WHERE session = ? AND at > ? AND agent = ? AND {} "
    "ORDER BY at LIMIT {}) ORDER BY at, seq"
)


@dataclass(frozen=True, slots=True)
class RecallOutcomes:
    """Of a project's latest recalls."""

    recalls: int
    characters: int
    # The agent then did as the recall said had worked.
    followed: int
    # It made the slip, or repeated the dead end, all the same.
    slipped: int
    unknown: int

    def __str__(self) -> str:
        spent = f"{self.characters:,} characters in the last {self.recalls:,}"
        return f"{self.followed} followed, {self.slipped} with the slip made anyway, {self.unknown} unknown; {spent}"


def count_outcomes(store: Store, caller: Caller) -> RecallOutcomes:
    sql = "SELECT seq, session, agent, at, chain, length(text) FROM recalls WHERE project = ? ORDER BY at DESC LIMIT ?"
    with store.reading() as db:
        project = caller.project(store) or 0
        recalls = rows(db, sql, project, _MOST_RECALLS)
        cookbook = Cookbook(db, store.home.key, project, "1").recipes() if recalls else []
        counts = Counter(_outcome(db, cookbook, *recall[:-1]) for recall in recalls)
    characters = sum(recall[-1] for recall in recalls)
    return RecallOutcomes(len(recalls), characters, counts[FOLLOWED], counts[SLIPPED], counts[UNKNOWN])


def _outcome(
    db: Database, recipes: list[Recipe], seq: int, session: str, agent: str, at: int, chain: str | None
) -> str:
    if chain is not None:
        state = db.execute("SELECT state FROM chains WHERE id = ?", (chain,)).get
        changes = select_events(db, _LATER.format("(changes OR outcome = 'passed')", _NEXT_CALLS), session, at, agent)
        return _after_history(chain_from_json(state), list(changes), at) if state else UNKNOWN
    quoted = {memory for (memory,) in rows(db, "SELECT memory FROM recall_quotes WHERE recall = ?", seq)}
    outcomes = {_after_recipe(db, recipe, session, agent, at) for recipe in recipes if recipe.id in quoted}
    return next((outcome for outcome in (SLIPPED, FOLLOWED) if outcome in outcomes), UNKNOWN)


def _after_history(chain: Chain, changes: list[Event], told_at: int) -> str:
    # The same fix, made again, takes the place and the time of its earlier self. A new one comes after it.
    had_passed = any(mark.role == "pass" and mark.at <= told_at for mark in chain.marks)
    told = [fix for position, fix in enumerate(chain.fixes) if fix.at <= told_at or (had_passed and position == 0)]
    dead_ends = {key for key, mark in chain.failed_edits.items() if chain.marks[mark].at <= told_at}
    for change in changes:
        ran = {step.text for step in change.run.steps}
        for fix in told:
            if is_part_of(change.path, change.body, fix) or not ran.isdisjoint([*fix.commands, fix.invocation]):
                return FOLLOWED
        if change.key in dead_ends:
            return SLIPPED
    return UNKNOWN


def _after_recipe(db: Database, recipe: Recipe, session: str, agent: str, at: int) -> str:
    advice = recipe.advice
    # A remedy is for a failure that cannot be foreseen, so that failure is no slip.
    shapes = [advice.cure] if advice.first else [advice.cure, advice.slip]
    mentions = " OR ".join("instr(command, ?)" for _ in shapes)
    clause = _LATER.format(f"kind = 'command' AND ({mentions})", _REST_OF_SESSION)
    for event in select_events(db, clause, session, at, agent, *(shape.head[-1] for shape in shapes)):
        for run in invocations_of(event):
            if not advice.first and is_slip(advice, recipe.errors, run):
                return SLIPPED
            # Leaving a flag out is what nearly every use of the program does.
            if advice.cure.fits(run) and (advice.cure.having or not advice.cure.lacking):
                return FOLLOWED
    return UNKNOWN
