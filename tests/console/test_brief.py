"""The next session's brief, and the briefs that were given."""

from hardwon.engine.capture.pausing import pause
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.recall.preview import session_brief
from tests.support.sessions import say, start


async def test_one_key_shows_the_next_brief_with_its_size_from_any_view(console, fixed, write, store, person):
    write("Drop the [bold]coupon[/] table", kind="todo")
    brief = session_brief(store, person)
    async with console(size=(80, 24)) as ui:
        await ui.press("3", "B")
        await ui.until(f"{len(brief.encode())} of 1,600 bytes")
        assert "Drop the [bold]coupon[/] table" in ui.text
        await ui.press("y")
        assert ui.app.clipboard == brief
        await ui.press("B")
        assert "1,600 bytes" not in ui.text


async def test_the_dialog_follows_the_store_and_says_why_it_is_empty(console, agent, write, store, person):
    agent.report("ls")
    pinned = write("Totals are in cents")
    async with console() as ui:
        await ui.press("B")
        await ui.until("There is nothing to say yet.")
        change_notes(store, person, "pin", [pinned])
        await ui.until("Totals are in cents")
        pause(store, person, project_only=True)
        await ui.until("Paused in this project")


async def test_live_lists_a_brief_and_a_prompts_recall_with_their_exact_text(console, fixed, agent, write):
    note = write("Refunds reuse their key", tags=("payments",), triggers=("partial refund",))
    start(second := agent.other("second"))
    say(second, "Payments needs a partial refund")
    async with console(size=(100, 30)) as ui:
        assert f"1 note for the prompt: {note[:8]} by trigger and words" in ui.cursor
        await ui.press("up", "enter")
        await ui.until("Last session, just now on main")
        assert "brief: the last session, 1 chain" in ui.text
        assert "reject" not in ui.footer
