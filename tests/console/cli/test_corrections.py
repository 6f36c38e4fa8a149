from hardwon.engine.base.drafts import Draft
from hardwon.engine.notes.write import add_note
from tests.support.cli import run


def test_the_queue_says_which_note_a_correction_would_replace(repo, store, person):
    old = add_note(store, person, Draft("Retries are capped at 3")).id
    add_note(store, person.as_agent(), Draft("Retries are capped at 5"), replaces=old)
    add_note(store, person.as_agent(), Draft("Deploys need a tag"))
    listed = run(repo, "review", "list").stdout
    assert listed.count("replaces") == listed.count(f"Accepting it replaces note {old[:8]}.") == 1
