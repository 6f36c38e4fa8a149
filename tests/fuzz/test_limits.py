"""What happens past each limit of docs/reference/limits.md."""

import gzip
import json
import os
from functools import reduce

import pytest
from textual.events import Paste

from hardwon.engine.base.errors import ConfigError, HardwonError
from hardwon.engine.base.settings import load_settings
from hardwon.engine.sharing.note_file import RefusedError, parse
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.toolchains.read import read_output
from hardwon.hooks.setup.claude import plan_claude
from hardwon.hooks.setup.toml_file import TomlServers
from tests.console.driver import running
from tests.support.agent import run_hook
from tests.support.cli import ask, refusal, run
from tests.support.packing import compress
from tests.support.recorded import transcript

MIB = 1 << 20
DEEP = "[" * 100_000 + "]" * 100_000


@pytest.mark.parametrize(
    ("spell", "limit"),
    [
        (lambda size: "a; b ".ljust(size, "c"), 100_000),
        (lambda depth: "(" * depth + "a; b" + ")" * depth, 32),
        (lambda depth: "a; b " + "$(" * depth + ")" * depth, 32),
        (lambda count: "a;" * count, 1_000),
        (lambda depth: reduce(lambda line, _: f"bash -c {json.dumps(line)}", range(depth), "a; b"), 3),
    ],
    ids=["length", "groups", "substitutions", "commands", "shells"],
)
def test_a_line_past_a_limit_is_one_execution(spell, limit):
    assert len(reduce_line(spell(limit), "/")[1]) > 1
    assert len(reduce_line(spell(limit + 1), "/")[1]) == 1


def test_a_huge_call_is_stored_small_with_its_first_errors_and_its_end(agent, repo):
    errors = [f"a{number}.py:1: error: no {'x' * 5000 * (number == 0)}" for number in range(30)]
    assert len(read_output("\n".join(errors)).errors) == 20
    agent.report("mypy " + "a " * 5000, 1, "\n".join([*errors, "noise\n" * 100_000, "the end"]))
    agent.write("big.txt", "line\n" * 10_000)
    edit, command = (ask(repo, "show", event["id"]) for event in ask(repo, "log")["events"][:2])
    assert len(command["command"]) == 4000 and len(command["excerpt"]) <= 4000
    assert "a1.py" in command["excerpt"] and command["excerpt"].endswith("the end")
    assert 11_000 < len(edit["diff"]) < 12_100 and edit["diff"].endswith("the rest was cut\n")


@pytest.mark.parametrize(
    ("client", "spell", "reason"),
    [
        ("claude", lambda: b" " * (32 * MIB + 1), "over 32 MiB"),
        ("claude", lambda: f'{{"a":{DEEP}}}'.encode(), "not a JSON object"),
        ("shell", lambda: b" " * (4 * MIB + 1), "over 4 MiB"),
    ],
    ids=["huge", "deep", "shell"],
)
def test_a_payload_past_a_limit_is_dropped_and_counted(repo, client, spell, reason):
    assert run_hook(spell(), client) is None
    assert ask(repo, "status")["drops"] == 1 and reason in run(repo, "status").stdout


@pytest.mark.parametrize(
    ("spell", "reason"),
    [
        (lambda text: f"{' ' * 16 * MIB}x\n{text}".encode(), "line too long"),
        (lambda text: f'{text}{{"type":"tool_use","name":"Bash","a":{DEEP}}}\n'.encode(), "broken line"),
        (lambda text: compress(text.encode() + b"\n" * 8 * MIB), "file unpacks too far"),
        (
            lambda text: compress(text.encode()) + compress(bytes(MIB)) * 1000,
            "file unpacks too far",
        ),
    ],
    ids=["huge", "deep", "bomb of lines", "bomb of bytes"],
)
def test_a_transcript_past_a_limit_loses_only_that_part(repo, tmp_path, spell, reason):
    text = transcript("session", repo.path)
    (tmp_path / "odd.jsonl").write_bytes(spell(text))
    (tmp_path / "whole.jsonl").write_text(text)
    found = ask(repo, "import", str(tmp_path / "odd.jsonl"))
    assert found["skipped"][reason] == 1 and found["added"]["command"]
    assert not any(ask(repo, "import", str(tmp_path / "whole.jsonl"))["added"].values())


def test_a_huge_line_of_history_is_skipped_and_counted(repo, tmp_path):
    (tmp_path / ".bash_history").write_text(f"ls\n{'a' * MIB}\nmake\n")
    found = ask(repo, "import", str(tmp_path / ".bash_history"))
    assert (found["added"]["command"], found["skipped"]) == (2, {"line too long": 1})


def test_a_huge_doc_and_a_commits_further_files_are_skipped_and_counted(repo):
    for number in range(101):
        repo.write(f"part{number}.py", f"n = {number}\n")
    repo.write("huge.md", "word\n" * (MIB // 5 + 1))
    repo.commit("Add much")
    skipped = ask(repo, "sync", "--no-embed")["skipped"]
    assert (skipped["too many files"], skipped["doc over 1 MiB"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "spell", "cause"),
    [
        ("a.hardwon", lambda: gzip.compress(b"\n" * 2 * MIB), "unpacks to over 200 times its size"),
        ("a.hardwon", lambda: gzip.compress(b" " * MIB) * 200, "unpacks to over 200 times its size"),
        ("a.hardwon", lambda: b'{"a":"' + b"a" * 32 * MIB + b'"}', "line 1 is no record"),
        ("a.hardwon", lambda: f'{{"a":{DEEP}}}'.encode(), "line 1 is no record"),
        ("a.md", lambda: b"a" * 400_001, "over 400,000 bytes"),
    ],
    ids=["bomb of lines", "bomb of bytes", "huge", "deep", "memory"],
)
def test_a_bundle_or_a_memory_past_a_limit_is_refused(repo, tmp_path, name, spell, cause):
    (tmp_path / name).write_bytes(spell())
    assert cause in refusal(repo, "import", str(tmp_path / name))


@pytest.mark.parametrize(
    ("spell", "limit", "cause"),
    [
        (lambda size: "a: ".ljust(size - 1, "b"), 64_000, "over 64,000 characters"),
        (lambda depth: "a: " + "[" * (depth - 1) + "]" * (depth - 1), 8, "nested too deeply"),
        (lambda count: "a: &a b\nc: [" + "*a," * count + "]", 6, "too many aliases"),
    ],
    ids=["size", "depth", "aliases"],
)
def test_front_matter_past_a_limit_is_refused(spell, limit, cause):
    assert parse(f"---\n{spell(limit)}\n---\nA claim".encode(), "0" * 16).draft.headline == "A claim"
    with pytest.raises(RefusedError, match=cause):
        parse(f"---\n{spell(limit + 1)}\n---\nA claim".encode(), "0" * 16)


def test_a_note_or_a_value_past_a_limit_is_refused(repo):
    assert "at most 200 characters" in refusal(repo, "note", "add", "--headline", "a " * 101)
    assert "at most 8,000 characters" in refusal(repo, "note", "add", "A claim\n" + "a" * 8001)
    assert "at most 20 tags" in refusal(repo, "note", "add", "A claim", *(f"--tag=t{n}" for n in range(21)))
    assert "over 1 MiB" in refusal(repo, "note", "add", "-", input="a" * (MIB + 1))
    assert "over 4,000 characters" in refusal(repo, "forget", "a" * 4001)


@pytest.mark.parametrize("rest", [" cents" * 100_000, "".join(f" w{n}" for n in range(32))], ids=["length", "words"])
def test_a_long_query_goes_by_its_start_and_says_so(repo, rest):
    ask(repo, "note", "add", "Prices are in cents", "--headline", " ".join(f"w{n}" for n in range(30)))
    result = run(repo, "search", "--keyword", f"prices{rest}")
    assert "w0 w1" in result.stdout
    assert "Only the start of the query" in result.stderr and not run(repo, "search", "--keyword", "prices").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (256 << 10) + "\n", "over 256 KB"),
        ("a." * 100_000 + "a = 1", "more than 32 deep"),
        ("b = {" + '"a".' * 50_000 + "a = 1}", "more than 32 deep"),
        (f"platforms = {DEEP}", "more than 32 deep"),
        ("platforms = " + "[" * 32 + "]" * 32, "more than 32 deep"),
        (None, "not a file"),
    ],
    ids=["size", "dotted key", "inline key", "arrays", "just past", "pipe"],
)
def test_a_repositorys_configuration_past_a_limit_is_refused(repo, store, text, cause):
    (repo.path / ".hardwon").mkdir()
    file = repo.path / ".hardwon/config.toml"
    os.mkfifo(file) if text is None else file.write_text(text)
    with pytest.raises(ConfigError, match=cause):
        load_settings(store.home, str(repo.path))


@pytest.mark.parametrize("depth", [101, 100_000])
def test_a_clients_json_that_nests_too_deeply_is_left_untouched(throwaway_home, depth):
    (throwaway_home / ".claude").mkdir()
    (throwaway_home / ".claude/settings.json").write_text('{"a":' + "[" * depth + "]" * depth + "}")
    with pytest.raises(HardwonError, match=r"nested too deeply.*left untouched"):
        plan_claude()


@pytest.mark.parametrize("text", [f"a = {DEEP}", "a." * 5000 + "a = 1", "a = " + "{a = " * 5000], ids=list("123"))
def test_a_clients_toml_that_nests_too_deeply_is_left_untouched(tmp_path, text):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(HardwonError, match="left untouched"):
        TomlServers(str(tmp_path / "config.toml"))


async def test_the_console_takes_only_the_start_of_a_long_paste_and_says_what_a_search_used(store, person):
    async with running(store, person, view="search") as ui:
        await ui.press("/")
        ui.app.post_message(Paste(" ".join(f"w{number}" for number in range(100_000))))
        await ui.until("Only the start of the query")
        assert "w76" in ui.text and "w78" not in ui.text
