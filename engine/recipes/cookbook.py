"""A project's recipes as they stand now: what each rests on, and whether recent commands still bear it out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from hardwon.engine.access.visibility import EVENT_IS_REJECTED
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import to_json
from hardwon.engine.recipes.advice import Advice
from hardwon.engine.recipes.evidence import program_key, recipe_id, root_of
from hardwon.engine.recipes.invocations import Invocation, invocations_of
from hardwon.engine.recipes.learning import learn_from
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.events import load_events, select_events

RECENT_COMMANDS = 1_500
_MOST_EVIDENCE = 600
_MOST_RECIPES = 30
_MOST_CHECKED = 8
# How many times in a row a recipe must turn out wrong to retire. A remedy is not expected to mend every failure.
_RETIRING, _RETIRING_REMEDY = 2, 4


class Recipe(NamedTuple):
    id: str
    advice: Advice
    # The sessions that made the slip.
    sessions: frozenset[str]
    # In how many of them this very cure then worked. Only that number may be shown beside the advice.
    cured_sessions: int
    last_passed: int
    # `sound`, `weak` or `retired`.
    standing: str
    is_rejected: bool
    # The events that its words are drawn from, and the errors that it has mended.
    evidence: tuple[str, ...]
    errors: frozenset[str]
    # Whether those events are this project's.
    is_own: bool

    @property
    def may_be_told(self) -> bool:
        return self.standing != "retired" and not self.is_rejected


class _Row(NamedTuple):
    recipe: str
    variant: str
    followers: str
    seq: int
    session: str
    at: int
    project: int


class Cookbook:
    """`visible` is the read gate's condition for the project's events. What is about the machine needs none."""

    def __init__(self, db: Database, key: bytes, project: int, visible: str) -> None:
        self._db = db
        self._key = key
        self._project = project
        self._visible = visible
        self._parsed: dict[int, list[Invocation]] = {}

    def recipes(self, programs: Sequence[str] | None = None) -> list[Recipe]:
        """Return those with the most sessions first, and then the latest. `programs` are first words of slips."""
        by_recipe: dict[str, list[_Row]] = {}
        for row in self._evidence(programs):
            by_recipe.setdefault(row.recipe, []).append(row)
        likeliest = sorted(by_recipe.values(), key=lambda found: -len({row.session for row in found}))
        recipes = filter(None, map(self._recipe, likeliest[:_MOST_RECIPES]))
        return sorted(recipes, key=lambda recipe: (-len(recipe.sessions), -recipe.last_passed))

    def _evidence(self, programs: Sequence[str] | None) -> list[_Row]:
        is_own = f"evidence.project = {self._project:d} AND +({self._visible})"
        is_general = f"is_about_machine AND evidence.project != {self._project:d} AND NOT {EVENT_IS_REJECTED}"
        is_wanted = "?" if programs is None else f"program {IN_JSON_LIST}"
        sql = (
            "SELECT recipe, variant, followers, seq, session, at, evidence.project FROM recipe_evidence AS evidence "
            f"CROSS JOIN events ON events.id = failure WHERE {is_wanted} AND ({is_own} OR {is_general}) "
            f"ORDER BY at DESC LIMIT {_MOST_EVIDENCE}"
        )
        wanted = 1 if programs is None else to_json([program_key(word, self._key) for word in programs])
        return [_Row(*row) for row in rows(self._db, sql, wanted)]

    def _recipe(self, found: list[_Row]) -> Recipe | None:
        """`found` is its evidence, the latest first. Its words are those of the way that it was most often mended."""
        times = Counter(row.variant for row in found)
        for row in sorted(found, key=lambda row: (-times[row.variant], row.project != self._project))[:3]:
            [failure] = load_events(self._db, [row.seq])
            visible = self._visible if row.project == self._project else f"NOT {EVENT_IS_REJECTED}"
            clause = f"id {IN_JSON_LIST} AND +({visible}) ORDER BY at, seq"
            followers = select_events(self._db, clause, to_json(row.followers.split()))
            finding = learn_from(failure, followers, root_of(self._db, failure))
            # An event may since have been masked, erased or withheld.
            if finding and self._ids_of(finding.advice, row.project) == (row.recipe, row.variant):
                cured = {other.session for other in found if other.variant == row.variant}
                return self._judge(finding.advice, found, [failure, *followers], cured)
        return None

    def _ids_of(self, advice: Advice, project: int) -> tuple[str, str]:
        return recipe_id(advice, project, self._key), digest(advice.command, key=self._key)

    def _judge(self, advice: Advice, found: list[_Row], evidence: list[Event], cured: set[str]) -> Recipe:
        sessions, last_passed = {row.session for row in found}, max(found[0].at, evidence[-1].at)
        failures = load_events(self._db, [row.seq for row in found[:_MOST_CHECKED]])
        errors = frozenset(error.key for failure in failures for error in failure.run.errors)
        wrong, is_latest = 0, True
        worked_later: set[str] = set()
        for run in self._runs_of(advice):
            verdict = _verdict(advice, errors, run)
            if verdict == "worked":
                worked_later.add(run.event.session)
            elif verdict == "slipped":
                sessions.add(run.event.session)
                cured = cured | ({run.event.session} & worked_later)
            last_passed = max(last_passed, run.event.at) if verdict == "worked" else last_passed
            # A slip that fails again, or a remedy that works again, outweighs all that came before.
            is_latest &= verdict != ("worked" if advice.first else "slipped") and run.event.at > found[0].at
            is_latest &= not (verdict == "worked" and run.event.id == evidence[-1].id)
            wrong += is_latest and verdict == "wrong"
        limit = _RETIRING_REMEDY if advice.first else _RETIRING
        return Recipe(
            id=found[0].recipe,
            advice=advice,
            sessions=frozenset(sessions),
            cured_sessions=len(cured),
            last_passed=last_passed,
            standing="retired" if wrong >= limit else "weak" if wrong >= limit // 2 else "sound",
            is_rejected=bool(rows(self._db, "SELECT 1 FROM rejections WHERE memory = ?", found[0].recipe)),
            evidence=tuple(event.id for event in evidence),
            errors=errors,
            is_own=evidence[0].project == self._project,
        )

    def _runs_of(self, advice: Advice) -> Iterator[Invocation]:
        """Yield the latest runs of its slip and of its cure, the latest first."""
        seqs = set()
        for shape in (advice.cure,) if advice.first else (advice.slip, advice.cure):
            parts = [" ".join(shape.head[:2]), *shape.head[2:], *shape.having]
            fitting = (seq for seq, command in self._recent_commands if all(part in command for part in parts))
            seqs |= {seq for seq, _ in zip(fitting, range(_MOST_CHECKED), strict=False)}
        for event in reversed(load_events(self._db, list(seqs))):
            if event.seq not in self._parsed:
                self._parsed[event.seq] = invocations_of(event)
            yield from reversed(self._parsed[event.seq])

    @cached_property
    def _recent_commands(self) -> list[tuple[int, str]]:
        sql = (
            "SELECT seq, substr(command, 1, 400) FROM events INDEXED BY activity WHERE project = ? "
            f"AND kind IN ('command', 'edit') AND command != '' ORDER BY at DESC LIMIT {RECENT_COMMANDS}"
        )
        return rows(self._db, sql, self._project)


def is_slip(advice: Advice, errors: frozenset[str], run: Invocation) -> bool:
    """Whether a run is this slip again, and not the same command failing for another reason."""
    if run.outcome != "failed" or not advice.slip.fits(run):
        return False
    if advice.was_refused and not advice.slip.having[1:] and "" not in advice.slip.lacking:
        return run.refusal is not None
    own = {error.key for error in run.event.run.errors}
    # What a linter can rewrite differs each time.
    return not (own or errors) or not own.isdisjoint(errors) or (run.role == "lint" and bool(advice.first))


def _verdict(advice: Advice, errors: frozenset[str], run: Invocation) -> str:
    """Return `slipped`, `worked` or `wrong`, or "" if a run says nothing of the advice."""
    if advice.first:
        return {"passed": "worked", "failed": "wrong"}.get(run.outcome, "") if advice.cure.fits(run) else ""
    if is_slip(advice, errors, run):
        return "slipped"
    if advice.slip.fits(run):
        return "wrong" if run.outcome == "passed" or (advice.was_refused and run.did_run) else ""
    if not advice.cure.fits(run):
        return ""
    has_same_error = not errors.isdisjoint(error.key for error in run.event.run.errors) and run.outcome == "failed"
    is_refused = run.refusal is not None and run.refusal.word < len(advice.cure.head)
    return "wrong" if is_refused or has_same_error else "worked" if run.outcome == "passed" else ""
