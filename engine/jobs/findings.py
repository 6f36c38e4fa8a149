"""What the stored sessions hold that is worth the person's look, across projects."""

from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.projects import Project, list_projects
from hardwon.engine.memories.proposals import review_queue
from hardwon.engine.recipes.cookbook import Cookbook
from hardwon.engine.sessions.browsing import session_endings
from hardwon.engine.store.store import Store


@dataclass(frozen=True, slots=True)
class Discovery:
    # Of a recipe, a chain or a candidate.
    id: str
    text: str
    project: Project
    # How many sessions made a slip.
    sessions: int = 0


@dataclass(frozen=True, slots=True)
class Findings:
    sessions: int
    projects: int
    slips: tuple[Discovery, ...]
    reverted: tuple[Discovery, ...]
    candidates: tuple[Discovery, ...]


def read_findings(store: Store, caller: Caller) -> Findings:
    """In each group, those of the caller's project come first."""
    everywhere, own = caller.in_all_projects(), caller.project(store)
    latest_first = (project for project in list_projects(store, caller) if not project.archived)
    projects = {one.name: one for one in sorted(latest_first, key=lambda one: one.seq != own)}
    reverted = tuple(
        Discovery(chain.id, next(iter(chain.errors), chain.command), projects[chain.project])
        for chain in list_chains(store, everywhere, status="reverted")
        if chain.project in projects and not chain.rejected
    )
    candidates = tuple(
        Discovery(note.id, note.headline, projects[note.project])
        for note in review_queue(store, everywhere)
        if note.project in projects
    )
    slips = _recurring_slips(store, list(projects.values()))
    groups = (tuple(sorted(group, key=lambda one: one.project.seq != own)) for group in (slips, reverted, candidates))
    used = sum(project.used_at is not None for project in projects.values())
    return Findings(len(session_endings(store, everywhere)), used, *groups)


def _recurring_slips(store: Store, projects: list[Project]) -> tuple[Discovery, ...]:
    """Return those of two sessions or more, the commonest first. One that is about the machine is listed once."""
    found: dict[str, Discovery] = {}
    with store.reading() as db:
        for project in projects:
            for recipe in Cookbook(db, store.home.key, project.seq, "1").recipes():
                if recipe.is_own and recipe.may_be_told and recipe.cured_sessions > 1:
                    slip = Discovery(recipe.id, recipe.advice.sentence, project, recipe.cured_sessions)
                    found.setdefault(recipe.id, slip)
    return tuple(sorted(found.values(), key=lambda slip: -slip.sessions))
