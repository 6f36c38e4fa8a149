import re

import pytest
from textual import events

from hardwon.console.actions import ACTIONS, VIEWS
from hardwon.console.app import ConsoleApp
from hardwon.engine.api.handle import Handle
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.goals.planning import add_goal
from hardwon.engine.notes.write import add_note
from tests.console.driver import configure


async def test_a_remapped_key_acts_and_shows_in_the_footer_and_help(console, store, fixed):
    configure(store, '[console.keys]\n"find.start" = "ctrl+f, slash"\nview.chains = "f2"\n"copy.text" = ""\n')
    async with console() as ui:
        assert "ctrl+f filter" in ui.footer
        assert "copy" not in ui.footer
        await ui.press("3", "y")
        assert "Live: all sessions" in ui.text
        assert ui.app.clipboard == ""
        await ui.press("f2", "?", "/", *"filter a list")
        assert re.search(r"ctrl\+f  / +Filter a list", ui.text)


async def test_keys_that_were_chosen_before_a_view_was_added_keep_their_actions(console, store, fixed):
    configure(store, '[console.keys]\n"view.chains" = "2"\n"view.health" = "9"\n"live.follow" = "s"\n')
    async with console() as ui:
        await ui.press("s")
        assert "paused" in ui.text
        await ui.press("2")
        assert ui.app.main.view.NAME == "chains"
        await ui.press("9")
        assert ui.app.main.view.NAME == "health"
        await ui.click("Live")
        assert ui.app.main.view.NAME == "live"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('"live.folow" = "F"', 'is not an action. Did you mean "live.follow"'),
        ('"live.follow" = "q"', 'gives "q" to both live.follow and app.quit'),
        ('"live.follow" = "c"', 'gives "c" to both live.follow and live.chain'),
        ('"live.follow" = "hyper-f"', 'unknown key "hyper-f"'),
        ('"live.follow" = "ctrl+m"', "reaches the console as enter"),
    ],
)
def test_a_bad_remapping_names_the_file_and_the_cause(store, person, agent, line, complaint):
    agent.report("ls")
    configure(store, f"[console.keys]\n{line}\n")
    with pytest.raises(ConfigError, match=re.escape(complaint)) as raised:
        ConsoleApp(Handle(store, person))
    assert store.home.config_file in str(raised.value)


async def test_every_action_has_a_binding_and_a_method_somewhere(console, fixed, agent, store, person):
    agent.report("python seed.py", 127, "bash: line 1: python: command not found")
    agent.report("python3 seed.py")
    add_note(store, person.as_agent(), Draft("Prices are in cents"))
    add_goal(store, person, "Ship coupons")

    def working(screen):
        screen.restore_focus()
        bound = {binding.id for node in screen.focused.ancestors_with_self for _, binding in node._bindings}
        return {action for action in ACTIONS if action.id in bound and screen.target_of(action)}

    handled = set()
    async with console() as ui:
        main = ui.app.main
        handled |= working(await main.welcome())
        await ui.press("escape")
        for view in VIEWS:
            await main.show_view(view)
            main.pane.search("cost" if view == "search" else "")
            await ui.wait_until_idle()
            for index in range(len(main.view.panes)):
                main.view.activate(index)
                handled |= working(main)
        await ui.press("5", "e")
        handled |= working(ui.app.screen)
    assert handled == set(ACTIONS)


async def test_keys_can_be_swapped_given_to_an_action_without_one_or_taken_from_the_editor(
    console, store, fixed, write, note
):
    written = write("Use tabs")
    keys = '"move.up" = "j"\n"move.down" = "k"\n"pause.machine" = ","\n"editor.save" = "ctrl+x"\n"live.chain" = "x"'
    configure(store, f"[console.keys]\n{keys}\n")
    async with console() as ui:
        await ui.press("j")
        assert "cart.py" in ui.cursor and "edit" in ui.cursor
        await ui.press("k", ",")
        assert "pass" in ui.cursor and "machine paused" in ui.lines[0]
        await ui.press(",", "x")
        assert "first failure" in ui.text
        await ui.press("5", "e", *", always", "ctrl+x")
    assert note(written).headline == "Use tabs, always"


async def test_keys_still_reach_the_pane_after_the_terminal_lost_the_focus(console, fixed):
    async with console() as ui:
        await ui.press("/", *"car")
        ui.app.post_message(events.AppBlur())
        await ui.press("t", "enter", "k")
        assert "/cart " in ui.text and "edit" in ui.cursor


async def test_a_paste_into_the_filter_is_one_printable_line(console, agent):
    agent.report("echo one two")
    async with console() as ui:
        await ui.press("/")
        ui.app.post_message(events.Paste("one\ntwo"))
        await ui.press()
        assert "/ one two" in ui.footer and "1 of 1 match" in ui.text
        ui.app.post_message(events.Paste("\x1b[2J"))
        await ui.press()
        assert "two␛[2J" in ui.footer


async def test_help_starts_with_the_view_and_can_be_searched(console, fixed):
    async with console(size=(80, 24)) as ui:
        await ui.press("3", "f1")
        assert "Show the previous attempt" in ui.cursor
        assert "chains.previous_attempt" in ui.text
        await ui.press("/", *"flaky", "enter")
        assert ui.cursor == "± flaky It passed with nothing changed"
        await ui.press("escape", "q")
        assert "resolved" in ui.cursor


async def test_the_palette_runs_what_is_typed_however_fast(console, fixed):
    async with console() as ui:
        await ui.press(":", *"show chains", "enter", "ctrl+p", *"markdwn", "enter")
        assert ui.app.clipboard.startswith("**Chain")
        await ui.press(":", *"follow", "enter")
        assert "is for Live" in ui.footer


async def test_the_footer_drops_whole_hints_and_keeps_help(console, fixed):
    async with console(size=(60, 16)) as ui:
        await ui.press("3", "enter")
        assert " ".join(ui.footer.split()) == "esc back [ ] attempt v all edits ? help : commands"
