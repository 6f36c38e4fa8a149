"""Adds to a plan the notes, versions and work that a selector picks, and the notes that lose a link."""

from hardwon.engine.base.text import to_json
from hardwon.engine.forget.plan import ForgetPlan
from hardwon.engine.forget.selectors import Scrub
from hardwon.engine.privacy.note_gate import rewrite_draft
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.notes import stored_draft


def plan_notes(db: Database, plan: ForgetPlan) -> None:
    selector = plan.selector
    sql = (
        "SELECT id, v.revision, v.revision = notes.revision, v.content, "
        "(SELECT max(seq) FROM worktrees WHERE project = notes.project) FROM note_versions v JOIN notes ON note = seq"
    )
    for note, revision, is_current, stored, worktree in rows(db, sql + " ORDER BY 3 DESC"):
        if isinstance(selector, Scrub):
            selector.gate = selector.gate_of(worktree)
        if note not in selector.ids and not selector.may_hold(stored):
            continue
        old = stored_draft(stored)
        new = rewrite_draft(old, selector.rewrite)
        must_erase = selector.must_erase([old.headline, old.body, *old.tags, *old.triggers], old.paths)
        kept = new if selector.mask and not must_erase else None
        if is_current and (must_erase or new != old or note in selector.ids):
            plan.notes[note] = (old, kept)
        elif not is_current and (must_erase or new != old) and plan.notes.get(note, (old, old))[1] is not None:
            plan.versions[note, revision] = kept
    for note, stored in rows(
        db, f"SELECT id, content FROM notes WHERE id {IN_JSON_LIST}", to_json(list(plan.forgotten_elsewhere))
    ):
        plan.notes[note] = (stored_draft(stored), None)
    _plan_links(db, plan)


def _plan_links(db: Database, plan: ForgetPlan) -> None:
    erased = plan.erased_ids
    if not erased:
        return
    sql = "SELECT id, status, content, type, target FROM links JOIN notes ON source = id"
    links = [row for row in rows(db, sql) if row[0] not in erased]
    supported = {note for note, _, _, kind, target in links if kind == "evidence" and target not in erased}
    for note, status, content, kind, target in links:
        if target in erased and status == "pending" and kind == "evidence" and note not in supported:
            # A candidate that rests on nothing else is only a retelling of what is erased.
            plan.notes[note] = (stored_draft(content), None)
        elif target in erased:
            plan.unlinked.add(note)
    # The curator's drafts quote each piece of their evidence.
    drafts = (
        "SELECT id, content FROM links JOIN notes ON source = id "
        f"WHERE author = 'curator' AND accepted_at IS NULL AND type = 'evidence' AND target {IN_JSON_LIST}"
    )
    losing = list(plan.chains) if plan.erased_events else []
    plan.notes |= {
        note: (stored_draft(content), None) for note, content in rows(db, drafts, to_json([*erased, *losing]))
    }
    linked = f"SELECT id FROM links JOIN notes ON target = id WHERE source {IN_JSON_LIST}"
    erased = plan.erased_ids  # It now has those candidates too.
    plan.unlinked |= {note for (note,) in rows(db, linked, to_json(list(erased)))}
    plan.unlinked -= erased
    plan.versions = {version: new for version, new in plan.versions.items() if version[0] not in erased}


def plan_work(db: Database, plan: ForgetPlan) -> None:
    selector, erased = plan.selector, plan.erased_ids
    sql = (
        "SELECT work.id, title, notes.id, (SELECT max(seq) FROM worktrees WHERE project = notes.project) "
        "FROM work JOIN notes ON goal = notes.seq"
    )
    for work, title, goal, worktree in rows(db, sql):
        if isinstance(selector, Scrub):
            selector.gate = selector.gate_of(worktree)
        if goal in erased or work in selector.ids or selector.must_erase([title]):
            plan.work[work] = (title, None)
        elif (new := selector.rewrite(title)) != title:
            plan.work[work] = (title, new if selector.mask else None)
