"""Stored text stays text in the command line, the console, SQL, the full-text index and git's arguments."""

import json
import time

from hardwon.console.actions import VIEWS
from hardwon.engine.access.caller import Caller
from tests.console.driver import running
from tests.fuzz.planted import CODE, CONTROLS, FILES, FOLDER, MARKUP, TEXT, obeyed_lines
from tests.support.cli import ask, run
from tests.support.repos import Repo

# Those that must show the planted markup, then those that show only names and counts.
QUOTING = ("log", "chains", "note list", "review list", "goal list", "brief", "search needle --keyword --explain")
OTHERS = (
    *("status", "audit", "doctor", "capacity", "gc", "precheck", "project list", "share status", "share", "scrub"),
    *("sync --no-embed --rebuild", "consolidate", "curate", "forget needle", "forget --list", "project forget"),
    *("project export out.hardwon", "project archive", "share remove team", "share trust team", "review accept --all"),
    *("setup git", "setup claude --project", "pause --project", "resume --project", "import missing"),
)
# The keys that open each view's dialogs, and then those of every view.
KEYS = {"chains": "v L", "review": "e c", "notes": "e L", "search": "v", "goals": "e a x", "health": "v"}
KEYS["sessions"] = "C enter v G"


def test_every_command_prints_it_as_it_is_and_no_control(hostile):
    repo, faults = hostile.repo, {}

    def printed(*words, **options):
        result = run(repo, *words, color=True, **options)
        assert result.exit_code in (0, 1), result.output
        if found := obeyed_lines(result.output):
            faults[" ".join(words)] = found[0]
        return result.output

    for command in QUOTING:
        assert MARKUP in printed(*command.split())
        assert MARKUP in json.dumps(ask(repo, *command.split()))
        printed(*command.split(), env={"CLAUDECODE": "1"})
    for command in (*OTHERS, *(f"{listing} --all-projects" for listing in ("audit", *QUOTING) if listing != "brief")):
        printed(*command.split())
    notes = ask(repo, "note", "list")["notes"] + ask(repo, "review", "list")["candidates"]
    events = {event["kind"]: event for event in ask(repo, "log", "--limit", "0")["events"]}
    assert set(events) == {"command", "edit", "commit", "patch", "doc", "turn"}
    for memory in (*notes, *events.values(), *ask(repo, "chains")["chains"]):
        printed("show", memory["id"], "--history")
    for note in notes:
        printed("note", "publish", note["id"])
    assert MARKUP in printed("goal", "show", ask(repo, "goal", "list")["goals"][0]["id"])
    for words in (["show"], ["project", "alias"], ["share", "remove"], ["import"], ["note", "pin"], ["goal", "show"]):
        printed(*words, "--", TEXT)
    (repo.path / "memories").mkdir()
    (repo.path / "memories" / FILES[1]).write_bytes(b"\0")
    assert "is not text" in printed("import", str(repo.path / "memories"))
    printed("brief", f"--for={TEXT}", f"--symbol={TEXT}", *(f"--path={name}" for name in FILES))
    assert not faults, "\n".join(map(ascii, faults.items()))


def test_sql_the_index_and_git_take_it_as_data(hostile):
    repo = hostile.repo
    before = ask(repo, "status")["counts"]
    for query in (TEXT, CODE, MARKUP, "needle NEAR(touch", 'needle:"touch*'):
        assert json.loads(run(repo, "search", "--keyword", "--json", "--", query).stdout)["hits"], query
    assert ask(repo, "project", "alias", "[b]'; DROP TABLE notes; --", "--yes")
    assert ask(repo, "status")["project"] == "[b]'; DROP TABLE notes; --"
    assert ask(repo, "status")["counts"] == before
    patches = [event for event in ask(repo, "log", "--limit", "0")["events"] if event["kind"] == "patch"]
    assert {FILES[0], FILES[1].replace(CONTROLS, "2J")} <= {patch["path"] for patch in patches}
    assert FILES[0] in run(repo, "precheck").output
    assert CODE in ask(repo, "note", "list", "--kind", "finding")["notes"][0]["body"]
    assert ask(repo, "forget", CODE, "--yes")["erased"] and not ask(repo, "note", "list")["notes"]


async def test_every_view_and_dialog_draws_it_as_it_is_and_no_control(hostile, store):
    time.tzset()
    async with running(store, hostile.person, size=(160, 40)) as ui:
        faults, quoting = {}, set()

        async def press(place, *keys):
            await ui.press(*keys)
            if found := obeyed_lines(ui.text):
                faults[place] = found[0]
            if MARKUP in ui.text:
                quoting.add(place)

        async def visit(place, key):
            await press(place, key)
            if len(ui.app.screen_stack) > 1:
                await ui.press("escape")
            assert len(ui.app.screen_stack) == 1, ui.text

        for number, view in enumerate(VIEWS, 1):
            await press(view, str(number), *([*"needle", "enter"] if view == "search" else []))
            for key in (*KEYS.get(view, "").split(), "d"):
                await visit(f"{view} {key}", key)
            for row in range({"live": 9, "search": 6}.get(view, 1)):
                await press(f"{view} row {row}", "up" if view == "live" else "down")
        await ui.press("2")
        for key in "BHWCI?:tPpp":
            await visit(key, key)
        await press("filter", "/", *MARKUP, "enter")
        assert faults == {}
        views = set(VIEWS) - {"health", "recipes"}
        assert quoting >= {*views, "notes e", "review e", "goals e", "notes L", "notes d", "B", "filter"}


async def test_the_first_run_draws_a_folders_name_as_it_is_and_no_control(store, tmp_path):
    person = Caller.at(str(Repo.create(tmp_path / FOLDER).path))
    async with running(store, person, size=(160, 40)) as ui:
        assert len(ui.app.screen_stack) == 2 and not obeyed_lines(ui.text)
        await ui.press("escape")
        assert "[b]shop" in ui.text and not obeyed_lines(ui.text)
