import os
import time

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.api.review import Review
from hardwon.engine.base.drafts import Draft
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.review import reject
from hardwon.engine.notes.write import add_note, edit_note
from tests.console.driver import configure
from tests.console.terminal import Terminal
from tests.support.cli import run
from tests.support.isolation import BIN
from tests.support.repos import Repo

SMALL = (80, 24)


@pytest.fixture
def reviewing(console):
    return lambda size=SMALL: console(size=size, view="review")


@pytest.fixture
def three(propose):
    return [propose(headline) for headline in ("Alpha first", "Beta second", "Gamma third")]


@pytest.fixture
def statuses(note):
    return lambda ids: [note(note_id).status for note_id in ids]


@pytest.mark.parametrize("delay", [0, 0.3], ids=["quick store", "slow store"])
async def test_twenty_keys_at_once_decide_twenty_each_after_it_was_drawn(
    reviewing, propose, statuses, monkeypatch, delay
):
    ids = [propose(f"Claim number {n:02}") for n in range(20)]
    keys, last_frame, decided = "aarararrraaarraarara", [""], []

    def watched(decide):
        def run(review, notes):
            decided.append((notes[0].id, notes[0].headline in last_frame[0]))
            time.sleep(delay)
            decide(review, notes)

        return run

    monkeypatch.setattr(Review, "accept", watched(Review.accept))
    monkeypatch.setattr(Review, "reject", watched(Review.reject))
    async with reviewing() as ui:
        assert "Review(20)" in ui.lines[0]
        last_frame[0] = ui.text
        monkeypatch.setattr(ui.app, "post_display_hook", lambda: last_frame.__setitem__(0, ui.text))
        await ui.press(*keys, "a")
        await ui.until("Review(", gone=True)
        assert "11 accepted, 9 rejected." in ui.text
    assert decided == [(note_id, True) for note_id in ids]
    assert statuses(ids) == [{"a": "active", "r": "rejected"}[key] for key in keys]


async def test_keys_typed_with_the_digit_wait_for_the_view(console, fixed, three, statuses):
    async with console(size=SMALL) as ui:
        await ui.press(*"4ra")
        assert "Gamma third" in ui.text
    assert statuses(three) == ["rejected", "active", "pending"]


async def test_a_candidate_is_shown_with_its_reach_evidence_and_similar_notes(
    reviewing, fixed, store, person, propose, write
):
    write("Cart items carry a price in cents")
    chain = list_chains(store, person)[0].id
    propose("Cart items carry a price", reach="general", projects=("shop",), evidence=(chain,), confidence="low")
    async with reviewing() as ui:
        for words in ("(low confidence)", "the agent", "project shop (claimed: general)", "price in cents", "KeyError"):
            assert words in ui.text
        await ui.press("c")
        assert f"Chain {chain[:8]}" in ui.text


async def test_a_small_terminal_shows_the_body_before_the_labels_and_gives_the_focus_room(
    reviewing, fixed, store, person, propose
):
    chain = list_chains(store, person)[0].id
    body = "\n".join(f"Step {number} matters." for number in range(20))
    propose("Cart items carry a price", body=body, tags=("money",), paths=("cart.py",), evidence=(chain,))
    async with reviewing() as ui:
        assert "Heard" in ui.text and "Step 8 matters." in ui.text and "pgdn more" in ui.footer
        await ui.press("pagedown")
        assert "money" in ui.text and "cart.py  +" not in ui.text and "pgdn" not in ui.footer
        await ui.press("tab")
        assert "cart.py  +" in ui.text


async def test_only_what_was_on_screen_is_marked_as_shown(console, fixed, store, three):
    def shown():
        with store.reading() as db:
            return [row[0] for row in db.execute("SELECT id FROM notes WHERE shown_at ORDER BY seq")]

    async with console() as ui:
        assert shown() == []
        await ui.press("4", "s")
        assert shown() == three[:2]


async def test_undo_goes_back_over_every_step(reviewing, three, statuses):
    async with reviewing() as ui:
        await ui.press(*"asr")
        assert "1 accepted, 1 rejected, 1 skipped." in ui.text
        await ui.press(*"uuu")
        assert statuses(three) == ["pending"] * 3
        assert "Candidate 1 of 3" in ui.text
        await ui.press("u")
        assert "nothing to undo" in ui.footer
        await ui.press(*"rsaSa")
    assert statuses(three) == ["rejected", "active", "active"]


async def test_a_step_that_cannot_be_undone_does_not_block_earlier_ones(reviewing, store, person, three, statuses):
    async with reviewing() as ui:
        await ui.press(*"aa")
        change_notes(store, person, "archive", [three[1]])
        await ui.press("u")
        assert "cannot be undone" in ui.text
        await ui.press("u")
    assert statuses(three) == ["pending", "archived", "pending"]


async def test_new_candidates_join_the_end_and_leaving_keeps_the_place(reviewing, three, propose):
    async with reviewing() as ui:
        await ui.press("s", "2")
        propose("Delta fourth")
        await ui.until("Review(4)")
        await ui.press("4")
        assert "Candidate 2 of 4" in ui.text
        await ui.press("s", "s")
        assert "Delta fourth" in ui.text


async def test_a_candidate_that_arrives_in_an_empty_queue_can_be_decided(reviewing, propose, note):
    async with reviewing() as ui:
        assert "All reviewed." in ui.text
        late = propose("Late arrival")
        await ui.until("Late arrival")
        await ui.press("a")
    assert note(late).status == "active"


async def test_a_key_typed_before_an_arrival_does_not_decide_it(reviewing, propose, note):
    async with reviewing() as ui:
        early = ui.key("a")
        late = propose("Late arrival")
        await ui.until("Late arrival")
        ui.app.post_message(early)
        await ui.press()
    assert note(late).status == "pending"


async def test_a_candidate_decided_elsewhere_stays_and_takes_its_own_key(
    reviewing, store, person, three, note, statuses
):
    async with reviewing() as ui:
        reject(store, person, [note(three[0])])
        await ui.until("decided or removed elsewhere")
        await ui.press("a", "r")
    assert statuses(three) == ["rejected", "rejected", "pending"]


async def test_a_candidate_changed_elsewhere_is_not_accepted_unread(reviewing, store, person, three, statuses):
    async with reviewing() as ui:
        edit_note(store, person, three[0], Draft("Alpha reworded"))
        await ui.press("a", "a")
        assert "changed since you saw it" in ui.text
        assert "Alpha reworded" in ui.text
    assert statuses(three) == ["pending"] * 3


async def test_nothing_is_decided_out_of_sight(reviewing, three, statuses):
    async with reviewing() as ui:
        await ui.press("tab", "z", "a")
        assert "not in sight" in ui.footer
        await ui.press("z")
        await ui.resize(40, 10)
        await ui.press("a")
    assert statuses(three) == ["pending"] * 3


async def test_a_changed_target_refuses_drops_later_keys_and_is_answered_by_an_edit(
    reviewing, store, person, propose, write, statuses
):
    target = write("Retry 3 times")
    ids = [target, propose("Retry 5 times", replaces=target), propose("Another claim")]
    async with reviewing() as ui:
        assert "- Retry 3 times" in ui.text
        assert "+ Retry 5 times" in ui.text
        edit_note(store, person, target, Draft("Retry 4 times"))
        await ui.press("a", "r")
        assert "which has changed" in ui.text
        assert "- Retry 4 times" in ui.text
        assert statuses(ids) == ["active", "pending", "pending"]
        await ui.press("e", "ctrl+s")
    assert statuses(ids) == ["superseded", "active", "pending"]


async def test_a_target_that_changes_during_an_edit_refuses_and_keeps_the_text(
    reviewing, store, person, propose, write, note
):
    target = write("Retry 3 times")
    correction = propose("Retry 5 times", replaces=target)
    async with reviewing() as ui:
        await ui.press("e", *" at most")
        edit_note(store, person, target, Draft("Retry 4 times"))
        await ui.press("ctrl+s")
        assert "has changed" in ui.text
        assert note(correction).headline == "Retry 5 times"
        await ui.press("escape", "e", "ctrl+s")
    assert (note(correction).status, note(correction).headline) == ("active", "Retry 5 times at most")


async def test_editing_takes_fast_typing_and_the_next_key_goes_to_the_next_candidate(reviewing, three, note, statuses):
    async with reviewing() as ui:
        await ui.press("e", *" junk", "escape", "e", *" [b]q?", "enter", *"Why: 1", "ctrl+s", "r")
    assert (note(three[0]).headline, note(three[0]).body) == ("Alpha first [b]q?", "Why: 1")
    assert statuses(three) == ["active", "rejected", "pending"]


async def test_the_policy_refuses_an_edit_and_loses_no_typing(reviewing, store, three, note):
    configure(store, '[privacy]\ndeny_terms = ["zebra"]\n')
    async with reviewing() as ui:
        await ui.press("e", *" of the zebra", "ctrl+s", "a")
        assert "deny_terms" in ui.text
        await ui.press("ctrl+c", "ctrl+w", *"horse", "ctrl+s")
    assert (note(three[0]).status, note(three[0]).headline) == ("active", "Alpha first of the horse")


async def test_the_reach_key_steps_through_the_reaches(reviewing, repo, three, note):
    (repo.path / ".hardwon").mkdir()
    (repo.path / ".hardwon" / "config.toml").write_text('platforms = ["python"]\n')
    async with reviewing() as ui:
        await ui.press(*"wa", *"wwa", *"wwwa")
    reaches = [(note(n).status, note(n).reach, note(n).platforms) for n in three]
    assert reaches == [("active", "platform", ("python",)), ("active", "general", ()), ("active", "project", ())]


def test_the_command_opens_review_over_all_projects_and_hands_over_to_an_editor(store, repo, tmp_path, note):
    other = Caller.at(str(Repo.create(tmp_path / "other").path), is_agent=True)
    ids = [add_note(store, other, Draft(headline)).id for headline in ("Use tabs", "Never rebase")]
    environment = {**os.environ, "EDITOR": "sed -i.bak s/tabs/spaces/"}
    with Terminal([BIN / "hardwon", "review", "--all-projects"], cwd=repo.path, env=environment) as terminal:
        terminal.expect("Use tabs")
        terminal.send("E")
        terminal.expect("Never rebase")
        terminal.send("rq")
        assert terminal.finish() == 0
    assert [(note(n).headline, note(n).status) for n in ids] == [("Use spaces", "active"), ("Never rebase", "rejected")]


def test_an_editor_that_fails_gives_the_terminal_back(repo, propose, note):
    candidate = propose("Use tabs")
    with Terminal([BIN / "hardwon", "review"], cwd=repo.path, env={**os.environ, "EDITOR": "false"}) as terminal:
        terminal.expect("Use tabs")
        terminal.send("E")
        terminal.expect("status 1")
        terminal.send("\x13q")
        assert terminal.finish() == 0
    assert note(candidate).status == "active"


async def test_review_says_when_a_note_would_be_heard_and_follows_an_edit(console, propose, repo):
    propose("Never edit src/client.py")
    assert "when they read or edit src/client.py." in run(repo, "review", "list").stdout
    async with console(size=(120, 36)) as ui:
        await ui.press("4")
        assert "Heard    when a prompt is about it" in ui.text
        await ui.press("e", *["backspace"] * len("src/client.py"), *"api.md")
        assert "edit api.md." in ui.text and "client.py" not in ui.text
        await ui.press("ctrl+s")
        assert "Agents hear it when a prompt is about it, and when they read or edit api.md." in ui.text
