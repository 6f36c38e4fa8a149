import json
import subprocess
import sys

import pytest
from mcp import types

from hardwon.engine.base.drafts import CONFIDENCES, NOTE_KINDS, REACHES
from hardwon.engine.search.search import SEARCH_KINDS
from hardwon.hooks.mcp.arguments import read_arguments
from hardwon.hooks.mcp.tools import TOOLS
from tests.hooks.mcp.client import serving
from tests.support.cart import solve
from tests.support.isolation import BIN
from tests.support.repos import Repo

ARGUMENTS = {
    "search": "query kind as_of budget explain",
    "get": "ids",
    "sessions": "query path line since limit",
    "how": "query",
    "failures": "error command path",
    "recent": "kind around limit",
    "brief": "task paths symbols",
    "remember": "headline body kind confidence reach projects platforms tags paths triggers replaces evidence "
    "approach symptom cause retry_when",
    "work": "action id title body items lease minutes",
    "status": "",
}
BAD_CALLS = [
    ("search", {}, "needs `query`"),
    ("search", {"query": " "}, "needs `query`"),
    ("search", {"query": {"a": 1}}, "`query` must be a string"),
    ("search", {"query": "a", "kind": "rumour"}, "`kind` must be one of note, decision"),
    ("search", {"query": "a", "as_of": "01/02"}, "is not a time"),
    ("search", {"query": "a", "budget": -1}, "`budget` must be a whole number"),
    ("search", {"query": "a", "explain": "perhaps"}, "`explain` must be true or false"),
    ("search", {"query": "a", "all_projects": True}, "has no argument 'all_projects'"),
    ("get", {"ids": []}, "needs `ids`"),
    ("get", {"ids": [["a"]]}, "`ids` must be a list of strings"),
    ("get", {"ids": "[1,2]"}, "No memory has the id '1'"),
    ("get", {"ids": list(range(30))}, "from 1 to 20 ids"),
    ("failures", {"error": 3}, "`error` must be a string"),
    ("recent", {"limit": 0}, "`limit` must be a whole number"),
    ("recent", {"limit": True}, "`limit` must be a whole number"),
    ("recent", {"around": "2026-13-45"}, "is not a time"),
    ("recent", {"around": "noon"}, "No memory has the id"),
    ("remember", {"body": "No claim"}, "needs `headline`"),
    ("remember", {"headline": "x" * 300}, "at most 200 characters"),
    ("remember", {"headline": "a", "status": "active"}, "has no argument 'status'"),
    ("remember", {"headline": "a", "reach": "platform"}, "would reach nobody"),
    ("remember", {"headline": "a", "replaces": "ffff"}, "No note has the id"),
    ("remember", {"headline": "a", "cause": "b"}, "lacks: approach, symptom, evidence, retry-when"),
    ("status", {"project": "other"}, "It takes none"),
    ("accept", {"id": "ffff"}, "There is no tool 'accept'"),
]


async def test_the_tools_are_flat_typed_small_and_marked(repo):
    async with serving(repo.path) as tools:
        listed = (await tools.client.list_tools()).tools
        instructions = tools.client.instructions
    assert {tool.name: " ".join(tool.input_schema["properties"]) for tool in listed} == ARGUMENTS
    assert [tool.name for tool in listed if not tool.annotations.read_only_hint] == ["remember", "work"]
    for schema in (schema for tool in listed for schema in tool.input_schema["properties"].values()):
        assert set(schema) <= {"type", "description", "enum", "minimum", "items"}
        assert schema["type"] in ("string", "integer", "boolean") or schema["items"] == {"type": "string"}
    wire = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in listed]
    assert len("".join(wire).encode()) <= 4800
    assert len(instructions) < 600
    assert "`search`" in instructions


def test_the_choices_are_the_engines():
    choices = {(tool.name, name): s.get("enum") for tool in TOOLS.values() for name, s in tool.properties.items()}
    assert {name: tuple(values) for name, values in choices.items() if values} == {
        ("search", "kind"): SEARCH_KINDS,
        ("recent", "kind"): SEARCH_KINDS,
        ("remember", "kind"): NOTE_KINDS,
        ("remember", "confidence"): CONFIDENCES,
        ("remember", "reach"): REACHES,
        ("work", "action"): ("list", "propose", "add", "claim", "release", "done"),
    }


async def test_bad_arguments_get_a_clear_error_and_the_server_stays_up(repo):
    async with serving(repo.path) as tools:
        for tool, arguments, cause in BAD_CALLS:
            assert cause in await tools.refusal(tool, **arguments)
        for odd in ('"a" NOT (b* -', "\0", "'; DROP TABLE notes; --", "((" * 5000, "错误"):
            assert (await tools.ask("search", query=odd))["declined"]
            assert (await tools.ask("failures", error=odd, command=odd, path=f"/{odd}"))["chains"] == []
        assert (await tools.ask("status"))["pending"] == 0


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("[1,2]", ("1", "2")),
        ('["a, b", "c"]', ("a, b", "c")),
        ("['a', 'b']", ("a", "b")),
        ("[1234e567]", ("1234e567",)),
        ("one, whole", ("one, whole",)),
        ("[slug]", ("[slug]",)),
        (12345678, ("12345678",)),
        ("[]", ()),
    ],
)
def test_a_list_may_arrive_as_a_string_or_a_bare_value(given, read):
    assert read_arguments(TOOLS["remember"], {"headline": "a", "paths": given})["paths"] == read


def test_numbers_and_booleans_may_arrive_as_strings_and_null_is_left_out():
    given = {"query": "a", "budget": "300", "explain": "false", "kind": None, "as_of": ""}
    assert read_arguments(TOOLS["search"], given) == {"query": "a", "budget": 300, "explain": False}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_project_is_the_chosen_folder_then_the_roots_then_the_working_directory(repo, tmp_path, mode):
    root, chosen = (Repo.create(tmp_path / name).path for name in ("my café", "chosen"))
    for options, roots, project in (
        (["-C", str(chosen)], [root], "chosen"),
        ([], [tmp_path / "gone", root, chosen], "my café"),
        ([], [root, repo.path], "shop"),
        ([], [], "shop"),
    ):
        async with serving(repo.path, *options, roots=roots, mode=mode) as tools:
            assert (await tools.ask("status"))["project"] == project
            roots[:] = [tmp_path]
            assert (await tools.text("recent")).startswith(f"Project: {project}\n")


async def test_a_client_that_cannot_list_its_roots_gets_the_working_directory(repo):
    async with serving(repo.path, roots=types.ErrorData(code=-32603, message="no"), mode="legacy") as tools:
        assert (await tools.ask("status"))["project"] == "shop"


def test_stdout_is_only_protocol_and_the_end_of_stdin_ends_the_server(repo, throwaway_home):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-X", "importtime", BIN / "hardwon", "mcp"]
    imports = throwaway_home / "imports"
    with (
        imports.open("w") as log,
        subprocess.Popen(command, cwd=repo.path, stdin=-1, stdout=-1, stderr=log, text=True) as server,
    ):

        def send(method, **fields):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in fields else None

        assert send("initialize", id=1, params=hello)["serverInfo"]["name"] == "hardwon"
        send("notifications/initialized")
        assert len(send("tools/list", id=2)["tools"]) == len(ARGUMENTS)
        assert "hardwon.engine.search" not in imports.read_text()
        assert not (throwaway_home / "hardwon").exists()
        assert send("tools/call", id=3, params={"name": "status"})["structuredContent"]["project"] == "shop"
        assert "hardwon.engine.search" in imports.read_text()
        server.stdin.close()
        assert (server.stdout.read(), server.wait(30)) == ("", 0)


async def test_an_idle_server_does_not_hold_the_store(agent, store, repo):
    solve(agent)
    async with serving(repo.path) as tools:
        assert (await tools.ask("search", query="KeyError cost"))["hits"]
        # Only a connection that is alone with the file may leave WAL mode.
        assert store.connection().pragma("journal_mode", "delete") == "delete"


async def test_a_damaged_store_is_an_error_until_it_is_moved_away(repo, throwaway_home):
    file = throwaway_home / "hardwon" / "hardwon.db"
    file.parent.mkdir()
    file.write_bytes(b"not a database" * 100)
    async with serving(repo.path) as tools:
        assert "is damaged" in await tools.refusal("status")
        file.unlink()
        assert (await tools.ask("status"))["pending"] == 0
