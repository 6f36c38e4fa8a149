"""The commands, flags, JSON and exit statuses that scripts are written against."""

import json
import os
import re
import subprocess

import pytest

from hardwon.engine.base.home import Home
from hardwon.engine.store.store import Store
from tests.console.terminal import Terminal
from tests.contract.surface import commands
from tests.support.agent import Agent
from tests.support.cli import ask, refusal, run
from tests.support.hooked import picture
from tests.support.isolation import BIN

_NOTE = "id kind headline body status reach"
# A command line, its fields, and those of the items of its lists.
ANSWERS = {
    "setup claude codex gemini kimi pi bash zsh fish pwsh git all": ("", {}),
    "setup claude --project --apply --yes": ("", {}),
    "setup claude --undo --yes": ("", {}),
    "sync --source git --no-embed --dry-run": ("added skipped", {}),
    "sync --rebuild --no-embed --yes": ("added skipped", {}),
    "import {folder}/user/talk.jsonl {files}/shop.hardwon --here": ("added skipped", {}),
    "log": ("", {"events": "id kind at client session call_id command outcome basis exit_code path chain"}),
    "chains --status resolved": ("", {"chains": "id status command errors failures fix"}),
    "show {active} --history": (f"{_NOTE} links history", {}),
    "show {resolved}": ("id status fix links", {}),
    "search money --kind decision --kind doc --keyword --as-of 2999-01-01 --budget 900": (
        "declined",
        {"hits": "id kind headline project at commit path"},
    ),
    "search staging --keyword --explain": ("hits declined", {"withheld": "id reason"}),
    "brief": ("text", {}),
    "brief --for refunds --path tax.py --path docs --symbol tax --symbol total --bytes 900": ("text", {}),
    "precheck --strict": ("warnings", {}),
    "note add Body --kind todo --headline Head --reach project --project shop --project billing --tag a --tag b "
    "--path tax.py --path docs --trigger one --trigger two --replaces {todo}": ("id status reach claimed_reach", {}),
    "note add Wide --platform python --platform aws": ("id status reach claimed_reach", {}),
    "note list": ("", {"notes": _NOTE}),
    "note edit {todo} Reworded": ("", {"notes": _NOTE}),
    **{f"note {action} {{todo}}": ("", {"notes": _NOTE}) for action in ("archive", "promote", "pin", "done")},
    "note demote {general}": ("", {"notes": _NOTE}),
    "note restore {archived}": ("", {"notes": _NOTE}),
    "note link {todo} relates {general}": ("", {"notes": _NOTE}),
    "note publish {todo} --yes": ("", {}),
    "review": ("", {"candidates": _NOTE}),
    "review list": ("", {"candidates": _NOTE}),
    "review accept {pending} --yes": ("", {"candidates": _NOTE}),
    "review reject {pending} --yes": ("", {"candidates": _NOTE}),
    "reject {resolved}": ("", {}),
    "reject {withheld} --undo": ("", {}),
    **{
        f"forget {how} --yes": ("erased counts", {})
        for how in ("Gi.t --regex --mask", "--id {todo}", "--session second", "--source git", "--before 2999-01-01")
    },
    "forget --list": ("", {}),
    "forget --export {folder}/rules": ("", {}),
    "forget --import {files}/rules.json": ("", {}),
    "scrub --yes": ("erased counts", {}),
    "audit": ("", {"entries": "at"}),
    **dict.fromkeys(("pause", "resume", "curate", "consolidate", "goal list", "gc --yes", "capacity"), ("", {})),
    "share add more {folder}/more.git --accepts project --accepts general": ("", {}),
    "share --if-due --yes": ("pushed pulled quarantined", {}),
    "share status": ("quarantined", {}),
    **{f"project {action}": ("", {}) for action in ("list", "alias store", "archive billing", "unarchive billing")},
    **{f"project {action} --yes": ("", {}) for action in ("merge billing shop", "export {folder}/out", "forget")},
    "status": ("project counts pending", {}),
    "eval --k 1,5,10 --keyword": ("", {}),
}
# Each asks first, and this field says whether it went ahead.
CONFIRMED = {
    "setup git --apply": "applied",
    "setup claude --undo": "applied",
    "sync --rebuild --no-embed": "rebuilt",
    "review accept {pending}": "decided",
    "review reject --all": "decided",
    "forget Gift": "erased",
    "forget --session second": "erased",
    "note publish {todo}": "published",
    "share add more {folder}/team.git/../more.git": "declared",
    "share": "shared",
    "share remove team": "removed",
    "share trust team": "trusted",
    "share delete {general}": "deleted",
    "project merge billing shop": "merged",
    "project export {folder}/out": "exported",
    "project forget billing": "erased",
    "gc": "evicted",
}
LISTINGS = {
    "log": "events",
    "chains": "chains",
    "search test --keyword --budget 9000": "hits",
    "note list": "notes",
    "review list": "candidates",
    "goal list": "goals",
    "audit": "entries",
    "project list": "projects",
    "forget --list": "rules",
    "share status": "held",
}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")


def pairs(value):
    for name, item in value.items() if isinstance(value, dict) else ((None, item) for item in value):
        yield name, item
        yield from pairs(item) if isinstance(item, dict | list) else ()


@pytest.mark.parametrize("line", ANSWERS, ids=lambda line: line[:40])
def test_a_command_prints_one_object_with_its_fields(world, line, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    answer, (fields, lists) = ask(world.shop, *world.words(line)), ANSWERS[line]
    assert isinstance(answer, dict)
    assert answer.keys() >= set(fields.split())
    for name, inner in lists.items():
        assert answer[name]
        assert all(item.keys() >= set(inner.split()) for item in answer[name])
    for name, value in ((name, value) for name, value in pairs(answer) if name and value is not None):
        if name == "at" or (name.endswith(("_at", "_until")) and name != "hit_at"):
            assert _TIME.fullmatch(value), name
        assert name != "id" or isinstance(value, str)
        assert name != "path" or line.startswith("setup") or "export" in line or not os.path.isabs(value)


def test_a_chain_gives_its_errors_as_text_and_its_fix_or_null(world):
    chains = {chain["id"]: chain for chain in ask(world.shop, "chains")["chains"]}
    solved = chains[world.ids["resolved"]]
    assert (solved["failures"], solved["fix"]["files"], solved["fix"]["commands"]) == (1, ["tax.py"], [])
    assert "+    return order.new_tax" in solved["fix"]["diff"]
    assert "the tax is wrong" in solved["errors"][0]
    assert chains[world.ids["open"]]["fix"] is None


@pytest.mark.parametrize("name", ["log", "chains"])
def test_the_newest_comes_first(world, name):
    times = [item["at"] for item in ask(world.shop, name)[LISTINGS[name]] if item["at"]]
    assert times == sorted(times, reverse=True) != sorted(times)


def test_a_note_is_a_finding_for_this_project_and_may_come_from_stdin(world):
    note = ask(world.shop, "show", ask(world.shop, "note", "add", "-", input="Carts expire\n")["id"][:7])
    assert [note[name] for name in ("headline", "kind", "status", "projects")] == [
        "Carts expire",
        "finding",
        "active",
        ["shop"],
    ]


def test_a_value_may_come_from_stdin_and_its_rule_be_lifted(world):
    assert ask(world.shop, "forget", "-", "--yes", input="Gift cards\n")["counts"] == {"note": 1}
    assert refusal(world.shop, "note", "add", "Gift cards are back")
    for rule in ask(world.shop, "forget", "--list")["rules"]:
        ask(world.shop, "forget", "--lift", rule["id"][:8])
    assert ask(world.shop, "note", "add", "Gift cards are back")["status"] == "active"


def test_doctor_exits_1_only_if_a_check_fails(world):
    for expected in (1, 0):
        result = run(world.shop, "doctor", "--json")
        checks = json.loads(result.stdout)["checks"]
        assert all(check.keys() >= {"name", "state", "detail", "remedy"} for check in checks)
        assert {check["state"] for check in checks} <= {"ok", "warn", "fail"}
        assert result.exit_code == expected == any(check["state"] == "fail" for check in checks)
        # The hooks name an install that is not here.
        ask(world.shop, "setup", "all", "--undo", "--yes")


def test_precheck_warns_and_only_strict_fails(world):
    world.undo_the_fix()
    assert ask(world.shop, "precheck")["warnings"]
    assert run(world.shop, "precheck", "--strict").exit_code == 1


def contents(world):
    store = Store(Home.locate())
    with store.reading() as db:
        tables = ("events", "chains", "notes", "stores", "projects", "tombstones", "audit")
        rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    store.close()
    return rows, picture(world.folder, without=("hardwon", "index")), (world.home / "forgotten.json").read_bytes()


@pytest.mark.parametrize("line", CONFIRMED)
def test_without_a_terminal_only_yes_goes_past_the_plan(world, line):
    world.shop.git("init", "-q", "--bare", "--template=", str(world.folder / "more.git"))
    ask(world.shop, "note", "add", "This waits to be pushed", "--reach", "general")
    words, before = world.words(line), contents(world)
    plan = run(world.shop, *words, input="y\n")
    assert plan.exit_code == 0
    assert "--yes" in plan.stderr
    assert plan.output.count("\n") > 1
    assert ask(world.shop, *words)[CONFIRMED[line]] is False
    assert contents(world) == before
    assert ask(world.shop, *words, "--yes")[CONFIRMED[line]] is True


@pytest.mark.parametrize(("answer", "status"), [("n", "pending"), ("y", "active")])
def test_at_a_terminal_the_person_answers(world, answer, status):
    command = [BIN / "hardwon", "review", "accept", world.ids["pending"]]
    # An editor sets CLAUDECODE in the person's own terminal too.
    with Terminal(command, cwd=world.shop.path, env={**os.environ, "CLAUDECODE": "1"}) as terminal:
        terminal.expect("[y/N]")
        terminal.send(f"{answer}\n")
        assert terminal.finish() == 0
    assert ask(world.shop, "show", world.ids["pending"])["status"] == status


@pytest.mark.parametrize("line", LISTINGS)
def test_a_listing_takes_a_limit_and_all_projects(world, line, monkeypatch):
    ask(world.billing, "resume")
    for number, repo in enumerate((world.shop, world.shop, world.billing)):
        monkeypatch.chdir(repo.path)
        ask(repo, "goal", "add", f"Goal {number}")
        ask(repo, "note", "add", f"The test host is 10.1.2.{number}", "--reach", "general")
        ask(repo, "note", "add", f"Proposal {number}", env={"AI_AGENT": "1"})

    def listed(*flags):
        return ask(world.shop, *line.split(), *flags)[LISTINGS[line]]

    own, every = listed("--limit", "0"), listed("--limit", "0", "--all-projects")
    assert len(own) > 1 == len(listed("--limit", "1")) == len(listed("--all-projects", "--limit", "1"))
    is_of_the_machine = LISTINGS[line] in ("projects", "rules", "held")
    assert len(every) == len(own) if is_of_the_machine else len(every) > len(own)
    assert run(world.shop, *line.split(), "--limit", "-1").exit_code == 2


def test_a_limit_of_0_passes_the_default(world):
    ask(world.shop, "import", "--here", str(_history(world)))
    assert len(ask(world.shop, "log")["events"]) < 120 < len(ask(world.shop, "log", "--limit", "0")["events"])


def _history(world):
    file = world.user / ".bash_history"
    file.write_text("".join(f"make target{number}\n" for number in range(120)))
    return file


def test_every_command_takes_json_and_yes():
    for path, command in commands():
        if path and getattr(command, "invoke_without_command", True) and path[0] not in ("demo", "mcp"):
            assert {flag for parameter in command.params for flag in parameter.opts} >= {"--json", "--yes", "-y"}, path


def test_the_project_is_that_of_the_working_directory_or_of_dash_c(world):
    def printed(*words):
        options = {"cwd": world.shop.path / "docs", "stdin": subprocess.DEVNULL, "text": True}
        return subprocess.check_output([BIN / "hardwon", *words], **options)

    assert json.loads(printed("status", "--json"))["project"] == "shop"
    assert json.loads(printed("-C", "../../billing", "status", "--json"))["project"] == "billing"
    assert printed() == run(world.shop, "status").stdout


@pytest.mark.parametrize(("words", "shown"), [([], "make spooled"), (["demo"], "sample"), (["review"], "Skip the")])
def test_at_a_terminal_the_console_opens(world, words, shown):
    with Terminal([BIN / "hardwon", *words], cwd=world.shop.path, env=os.environ) as terminal:
        terminal.expect(shown)
        terminal.send("\x11")
        assert terminal.finish() == 0


def test_log_follows(world):
    with Terminal([BIN / "hardwon", "log", "--follow"], cwd=world.shop.path, env=os.environ) as follower:
        follower.expect("make spooled")
        Agent(world.shop, session="new").report("make followed")
        follower.expect("make followed")
        assert follower.process.poll() is None


@pytest.mark.parametrize(
    "line", [*LISTINGS, "status", "brief", "precheck", "capacity", "curate", "consolidate", "scrub"]
)
def test_nothing_needs_initialising_and_finding_nothing_is_success(repo, throwaway_home, line):
    assert not ask(repo, *line.split()).get(LISTINGS.get(line))
    assert [path.name for path in throwaway_home.iterdir()] == ["hardwon"]
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    "line",
    [
        *(f"{command} ffffffff" for command in ("show", "reject", "note pin", "note publish", "review accept")),
        *(f"{command} ffffffff" for command in ("forget --id", "forget --lift", "goal show", "share delete")),
        *(f"{command} absent" for command in ("import", "eval", "forget --import", "share remove", "project archive")),
        "search money --as-of never",
        "forget ( --regex",
        "note add ''",
    ],
)
def test_a_refusal_is_one_line_and_status_1(world, line):
    assert refusal(world.shop, *world.words(line), "--json").startswith("hardwon: ")


@pytest.mark.parametrize(
    "line",
    [
        *("nonsense", "log --nonsense", "show", "search", "import", "setup", "setup nonsense", "note nonsense"),
        *("chains --status nonsense", "eval --k x", "setup claude --apply --undo", "forget a --session b"),
        *("-C absent status", "--json status", "share --yes remove team", "review --all-projects list"),
    ],
)
def test_wrong_usage_is_status_2(repo, line):
    result = run(repo, *line.split())
    assert (result.exit_code, result.stdout) == (2, "")
