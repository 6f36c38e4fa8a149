from hardwon.engine.base.events import Event, RunDetail
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.events import find_event, insert_event
from hardwon.engine.sync.reconcile import complete_from_transcript


def test_a_late_exit_code_keeps_what_the_hook_saw_of_the_working_tree(store, person):
    seen = RunDetail(tree="1a", head="2b", fixes_present={"3c": False})
    seen.fix_commits = {"3c": ["4d", ""]}
    live, read = (Event("0" * 16, "command", 1_000) for _ in "12")
    live.outcome, live.detail = "failed", seen
    read.outcome, read.exit_code = "failed", 1
    with store.writing() as db:
        live.project, live.worktree = get_or_create_project(db, person.place)
        insert_event(db, live)
        assert complete_from_transcript(db, read)
        stored = find_event(db, live.id)
    assert (stored.exit_code, stored.detail) == (1, seen)
