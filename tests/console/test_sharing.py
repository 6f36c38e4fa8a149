from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.selectors import ByValue
from hardwon.engine.sharing.declaring import add_store, describe_store
from tests.engine.sharing.machines import Hub


async def test_the_dialog_lists_the_stores_and_what_is_held_until_it_is_forgotten(
    console, store, person, write, tmp_path
):
    add_store(store, person, describe_store(store, person, "team", str(Hub(tmp_path / "n.git").path)))
    write("Clean", reach="general")
    write("[b]Staging[/] is slow", body="Use 10.4.7.1", reach="general")
    async with console(size=(80, 24), view="notes") as ui:
        await ui.press("H")
        await ui.until("private address in line 1 of the body")
        for text in ("1 store, 1 held", "team", "1 to send", "[b]Staging[/] is slow"):
            assert text in ui.text
        plan = make_plan(store, person, ByValue("staging"))
        await ui.app.context.backend.write(erase, store, person, plan)
        await ui.until("Nothing is held")
        await ui.press("H")
        assert "Sharing" not in ui.text


async def test_without_a_store_it_says_how_to_declare_one(console):
    async with console(view="notes") as ui:
        await ui.press("H")
        await ui.until("hardwon share add")
