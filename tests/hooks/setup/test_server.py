import json
import sys
import sysconfig

import pytest

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.claude import plan_claude
from hardwon.hooks.setup.launcher import is_server_entry, server_entry
from hardwon.hooks.setup.plan import apply_plan
from tests.support.isolation import BIN

THEIRS = {"type": "stdio", "command": "docs-server", "args": []}
USUAL = {"numStartups": 3, "mcpServers": {"docs": THEIRS}, "projects": {"/elsewhere": {"mcpServers": {}}}}
FILES = {
    "usual": json.dumps(USUAL, indent=2),
    "one line": json.dumps(USUAL),
    "no servers": '{\n  "numStartups": 3\n}',
    "empty parts": '{\n  "mcpServers": {},\n  "projects": { }\n}\n',
    "known project": '{\n  "projects": {\n    "ROOT": {\n      "mcpServers": {}\n    }\n  }\n}',
    "empty object": "{}",
    "empty file": "",
}


@pytest.fixture
def state(throwaway_home):
    return throwaway_home / ".claude.json"


def setup(undo=False, project=None):
    apply_plan(plan_claude(undo, project and str(project)))


def servers(file, root=None):
    values = json.loads(file.read_text())
    return (values["projects"][str(root)] if root else values)["mcpServers"]


def test_the_entry_names_the_installed_script_and_the_store(state, throwaway_home, monkeypatch):
    setup()
    entry = servers(state)["hardwon"]
    assert [entry["command"], *entry["args"]][-2:] == [str(BIN / "hardwon"), "mcp"]
    assert entry["env"] == {"HARDWON_HOME": str(throwaway_home / "hardwon")}
    assert state.stat().st_mode & 0o777 == 0o600

    monkeypatch.delenv("HARDWON_HOME")
    setup()
    assert servers(state)["hardwon"]["env"] == {}


def test_a_stable_link_is_preferred_and_the_module_is_the_last_resort(throwaway_home, monkeypatch):
    link = throwaway_home / ".local/bin/hardwon"
    link.parent.mkdir(parents=True)
    link.symlink_to(BIN / "hardwon")
    assert str(link) in [server_entry()["command"], *server_entry()["args"]]

    monkeypatch.setattr(sysconfig, "get_path", lambda *_: str(throwaway_home / "nothing"))
    entry = server_entry()
    assert [entry["command"], *entry["args"]] == [sys.executable, "-P", "-m", "hardwon", "mcp"]
    assert is_server_entry(entry)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("is_user_undone_first", [True, False])
def test_both_scopes_apply_once_and_undo_restores_every_byte(state, repo, name, is_user_undone_first):
    before = FILES[name].replace("ROOT", str(repo.path))
    state.write_text(before)
    setup()
    setup(project=repo.path)
    assert servers(state)["hardwon"] == servers(state, repo.path)["hardwon"] == server_entry()
    assert not plan_claude().changes
    assert not plan_claude(project=str(repo.path)).changes

    first, second = (None, repo.path) if is_user_undone_first else (repo.path, None)
    setup(undo=True, project=first)
    assert "hardwon" in servers(state, second)
    setup(undo=True, project=second)
    assert state.read_text() == before


def test_a_project_is_listed_under_its_main_root_alone(state, repo, tmp_path):
    setup(project=repo.add_worktree(tmp_path / "feature", "feature").path)
    assert json.loads(state.read_text()) == {"projects": {str(repo.path): {"mcpServers": {"hardwon": server_entry()}}}}


def test_the_file_is_the_one_that_the_client_reads(state, throwaway_home, monkeypatch):
    folder = throwaway_home / "work"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    setup()
    assert "hardwon" in servers(folder / ".claude.json")
    (folder / ".config.json").write_text("{}")
    setup()
    assert "hardwon" in servers(folder / ".config.json")
    assert not state.exists()


def test_undo_after_the_client_rewrote_the_file_removes_only_our_entry(state):
    setup()
    state.write_text(json.dumps({**USUAL, "mcpServers": {**servers(state), "docs": THEIRS}}, indent=2))
    setup(undo=True)
    assert state.read_text() == FILES["usual"]


def test_what_the_client_writes_while_the_person_reads_the_preview_is_kept(state):
    plan = plan_claude()
    state.write_text(FILES["usual"])
    apply_plan(plan)
    assert list(servers(state)) == ["docs", "hardwon"]

    plan = plan_claude(undo=True)
    state.write_text(state.read_text().replace(": 3", ": 4"))
    apply_plan(plan)
    assert state.read_text() == FILES["usual"].replace(": 3", ": 4")


def test_an_older_entry_is_updated_and_keeps_what_the_person_added(state):
    older = {"command": "/old/bin/hardwon", "args": ["mcp"], "env": {"HARDWON_HOME": "/old", "TZ": "UTC"}, "timeout": 9}
    state.write_text(json.dumps({"mcpServers": {"hardwon": older}}))
    setup()
    entry = server_entry()
    assert servers(state)["hardwon"] == {**entry, "env": {"TZ": "UTC", **entry["env"]}, "timeout": 9}


@pytest.mark.parametrize("undo", [False, True])
@pytest.mark.parametrize("entry", [THEIRS, {"command": "hardwon", "args": ["-C", "/shop", "mcp"]}, None])
def test_a_command_of_the_persons_own_under_our_name_is_left_alone(state, undo, entry):
    before = json.dumps({"mcpServers": {"hardwon": entry}})
    state.write_text(before)
    assert "a command of your own" in plan_claude(undo).warnings[0]
    setup(undo)
    assert state.read_text() == before


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "not valid JSON"), ('{"mcpServers": []}', '"mcpServers" that is not an object')]
)
def test_a_broken_file_is_refused_before_anything_is_written(state, throwaway_home, text, cause):
    state.write_text(text)
    with pytest.raises(HardwonError, match=cause):
        setup()
    assert list(throwaway_home.iterdir()) == [state]
