"""Tells an agent how things run here: in its brief, and when it makes a slip that is known."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.events import Event
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import (
    MAX_RECALL,
    RecallLine,
    RecallMessage,
    Section,
    clip,
    pack_sections,
    redact_for_recall,
)
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recipes.advice import without_timeout
from hardwon.engine.recipes.cookbook import Cookbook, Recipe, is_slip
from hardwon.engine.recipes.evidence import learn_before
from hardwon.engine.recipes.habits import failing_rules, usual_commands
from hardwon.engine.recipes.invocations import invocations_of
from hardwon.engine.recipes.learning import slipped_in
from hardwon.engine.store.database import Database, rows

_MOST_SLIPS = 4
_MOST_RULES = 5
_RECENT_SESSIONS = 10
_INSTALLS = pattern(r"\b(?:install|add|sync|get|ci|i)\b")
_HABITS_BYTES = 240
_FOUND_BY = (
    "SELECT 1 FROM recipe_evidence CROSS JOIN events ON id = failure "
    "WHERE recipe_evidence.project = ? AND recipe = ? AND session = ? AND agent = ? AND at > ?"
)


def how_section(visibility: AgentVisibility) -> Section:
    """Slips that two sessions made come first, then the usual commands, slips seen once, and lint rules."""
    sql = "SELECT started_at FROM sessions WHERE project = ? ORDER BY started_at DESC LIMIT 1 OFFSET ?"
    lately = visibility.db.execute(sql, (visibility.project, _RECENT_SESSIONS)).get or 0
    recipes = [recipe for recipe in _tellable(visibility) if _is_worth_a_line(recipe, lately)][:_MOST_SLIPS]
    repeated = [_recipe_line(recipe, visibility.gate) for recipe in recipes if len(recipe.sessions) > 1]
    once = [_recipe_line(recipe, visibility.gate) for recipe in recipes if len(recipe.sessions) == 1]
    lines = [*repeated, *once[:1], *_habits_line(visibility), *once[1:2], *_rules_line(visibility)]
    section = Section("How things run here", lines)
    section.reserved = len(repeated) + len(once[:1]) + 1
    return section


def recall_slip(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    """Tell of the recipe for a slip that has just been made, once, unless this agent has heard it or found it."""
    failed = slipped_in(invocations_of(event)) if origin.reads_reply else None
    if failed is None:
        return None
    learn_before(db, gate.home.key, event, failed.words[0])
    visibility, listener = AgentVisibility(db, gate, event.project), Listener(db, gate, origin)
    for recipe in _tellable(visibility, [failed.words[0], without_timeout(failed.words)[0]]):
        if is_slip(recipe.advice, recipe.errors, failed) and recipe.id not in listener.quoted_ids():
            if rows(db, _FOUND_BY, event.project, recipe.id, listener.session, listener.agent, listener.since):
                return None
            text, quoted = pack_sections([Section("", [_recipe_line(recipe, gate)])], MAX_RECALL)
            return listener.tell(
                event, None, RecallMessage("recipe", recipe.advice.sentence.replace("`", ""), text, quoted)
            )
    return None


def _tellable(visibility: AgentVisibility, programs: list[str] | None = None) -> list[Recipe]:
    gate = visibility.gate
    found = Cookbook(visibility.db, gate.home.key, visibility.project, visibility.events()).recipes(programs)
    return [
        one for one in found if one.may_be_told and not gate.withholds(one.advice.sentence, command=one.advice.command)
    ]


def _is_worth_a_line(recipe: Recipe, lately: int) -> bool:
    """A slip that one session made is news until several more have gone by without it, or without its cure."""
    # What one session had to install has most likely stayed installed.
    is_news = recipe.last_passed >= lately and not _INSTALLS.search(recipe.advice.first)
    return recipe.standing == "sound" and (len(recipe.sessions) > 1 or is_news)


def _recipe_line(recipe: Recipe, gate: Gate) -> RecallLine:
    sentence = redact_for_recall(recipe.advice.sentence, gate)
    doubt = ", though not every time since" if recipe.standing == "weak" else ""
    text = f"[{recipe.id[:SHORT_ID]}] {sentence} ({counted(recipe.cured_sessions, 'session')}{doubt})."
    return RecallLine(text, [recipe.id, *recipe.evidence])


def _habits_line(visibility: AgentVisibility) -> list[RecallLine]:
    parts, quoted = list[str](), []
    for habit in usual_commands(visibility.db, visibility.gate.home.key, visibility.project, visibility.events()):
        where = f" in {habit.directory}/" if habit.directory else ""
        part = f"{habit.purpose} `{clip(redact_for_recall(habit.command, visibility.gate), 90)}`{where}"
        if habit.sessions > 1 and not habit.is_rejected and len("; ".join([*parts, part]).encode()) <= _HABITS_BYTES:
            parts.append(part)
            quoted.append(habit.event)
    return [RecallLine(f"Usually: {'; '.join(parts)}.", quoted)] if parts else []


def _rules_line(visibility: AgentVisibility) -> list[RecallLine]:
    rules = failing_rules(visibility.db, visibility.project, visibility.events())[:_MOST_RULES]
    names = redact_for_recall(", ".join(rule.name for rule in rules), visibility.gate)
    return [RecallLine(f"Lint rules that keep failing: {names}.", [rule.event for rule in rules])] if rules else []
