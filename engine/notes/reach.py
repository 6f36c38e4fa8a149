"""Who a note may reach. A claim is narrowed by what it names, and never widened."""

import os

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import REACHES, Draft, Reach
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.git.remote_names import normalise_remote
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.store import Store


def resolve_reach(store: Store, caller: Caller, draft: Draft, own: int | None) -> Reach:
    """`own` is the project that a note reaches if it names none."""
    claimed = draft.reach or ("platform" if draft.platforms and not draft.projects else "project")
    if claimed not in REACHES:
        raise HardwonError(f"A note's reach cannot be {one_line(claimed, 40)!r}. Use {', '.join(REACHES)}.")
    if draft.projects:
        return Reach(claimed, "project", tuple({project_named(store, caller, plain(name)) for name in draft.projects}))
    if claimed == "project":
        if own is None:
            raise HardwonError(
                "This note would reach nobody, since this folder is no project. "
                "Name one (`--project NAME`), or give it the reach general (`--reach general`) for every project."
            )
        return Reach(claimed, "project", (own,))
    if draft.platforms:
        return Reach(claimed, "platform", tuple({plain(name).strip().casefold() for name in draft.platforms}))
    if claimed == "platform":
        raise HardwonError("This note would reach nobody, since it names no platform. Name one, such as python.")
    return Reach(claimed, "general", ())


def project_named(store: Store, caller: Caller, name: str) -> int:
    """Return the project with this name, remote or folder."""
    with store.writing() as db:
        found: int | None = db.execute(
            "SELECT coalesce((SELECT seq FROM projects WHERE name = ?1), "
            "(SELECT project FROM worktrees WHERE remote IN (?1, ?2) AND remote != ''))",
            (name, normalise_remote(name)),
        ).get
        if found is not None:
            return found
        folder = os.path.join(caller.place.root, os.path.expanduser(name))
        if (os.sep in name or name in (".", "..")) and os.path.isdir(folder):
            return get_or_create_project(db, Caller.at(folder).admit_place(store))[0]
    raise HardwonError(
        f"This note would reach nobody: there is no project {one_line(name, 60)!r}. Give its name or its folder."
    )
