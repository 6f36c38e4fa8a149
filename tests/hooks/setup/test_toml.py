import tomllib

import pytest

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.plan import Plan, apply_plan
from hardwon.hooks.setup.toml_file import TomlHooks, TomlServers

HOOK = {"command": "/bin/hardwon-hook kimi", "timeout": 5}
EVENTS = {"PostToolUse": "^(Bash|Edit)$", "Stop": None}
OURS = [{"event": "PostToolUse", "matcher": "^(Bash|Edit)$", **HOOK}, {"event": "Stop", **HOOK}]
SERVER = {"command": "/bin/hardwon", "args": ["mcp"], "env": {"HARDWON_HOME": "/hôme"}}
THEIRS = '[[hooks]]\nevent = "Stop"\ncommand = "say"\n'
ANY = {
    "a header inside a string": "notes = '''\n[[hooks]]\n\n[mcp_servers.hardwon]\n'''\n",
    "arrays over lines": 'grid = [\n  [1],\n  # Next.\n  [2]\n]\n"a=b" = nan\n',
    "only white space": " \n\t\n",
    "the same names deeper": "[profile]\nhooks = []\nmcp_servers = {}\n",
}
HOOKS = ANY | {
    "empty array": 'hooks = []\nmodel = "k2"\n',
    "inline array": 'hooks = [{ event = "Stop", command = "say" }] # Mine.',
    "array over lines": 'hooks = [\r\n  # Mine.\r\n  {event="Stop", command="say"},\r\n]\r\n',
    "scattered tables": f"{THEIRS}\n[a]\nb = 1\n\n{THEIRS}\n[c]\n",
}
SERVERS = ANY | {
    "bare table": "[mcp_servers]\n",
    "dotted keys": 'mcp_servers.docs.command = "docs"\n',
    "entries on one line": '[mcp_servers]\ndocs = { command = "docs" }\n',
    "empty inline table": "mcp_servers = {}\n",
    "inline table": 'mcp_servers = { docs = { command = "docs" } }\n',
    "scattered tables": '[mcp_servers.a]\ncommand = "a"\n[tui]\n[mcp_servers.b]\ncommand = "b"\n',
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.toml"


def make(change):
    apply_plan(Plan((change,)))


@pytest.mark.parametrize("name", HOOKS)
def test_hooks_are_added_and_taken_out_without_trace(file, name):
    file.write_bytes(HOOKS[name].encode())
    make(TomlHooks(str(file), "kimi").adding(EVENTS, HOOK))
    hooks = tomllib.loads(file.read_text())["hooks"]
    assert sorted((hook for hook in hooks if hook["command"] != "say"), key=lambda hook: hook["event"]) == OURS
    assert TomlHooks(str(file), "kimi").adding(EVENTS, HOOK) is None
    make(TomlHooks(str(file), "kimi").removing())
    assert file.read_bytes() == HOOKS[name].encode()


@pytest.mark.parametrize("name", SERVERS)
def test_a_server_is_added_and_taken_out_without_trace(file, name):
    file.write_text(SERVERS[name])
    make(TomlServers(str(file)).adding(SERVER))
    assert tomllib.loads(file.read_text())["mcp_servers"]["hardwon"] == SERVER
    make(TomlServers(str(file)).removing())
    assert file.read_text() == SERVERS[name]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            "a = 1\n\n[mcp_servers.hardwon]\ncommand = 'hardwon'\nargs = [\n  'mcp',\n]\n\n# Mine.\n[tui]\n\n"
            '[mcp_servers."hardwon".env]\nTZ = "UTC"\n',
            "a = 1\n\n# Mine.\n[tui]\n",
        ),
        ('[mcp_servers]\nhardwon = { command = "hardwon", args = ["mcp"] }\nb = {}\n', "[mcp_servers]\nb = {}\n"),
        ('mcp_servers.hardwon.command = "hardwon"\nmcp_servers.hardwon.args = ["mcp"]\nb = 1\n', "b = 1\n"),
        ('mcp_servers = { a = {}, hardwon = { command = "hardwon", args = ["mcp"] } }', "mcp_servers = { a = {} }"),
    ],
)
def test_an_entry_that_was_reformatted_is_still_removed(file, text, left):
    file.write_text(text)
    make(TomlServers(str(file)).removing())
    assert file.read_text() == left


def test_only_our_hooks_go_from_among_the_persons(file):
    ours = '[[hooks]]\nevent = "Stop"\ncommand = "/old/hardwon-hook kimi || true"\n'
    file.write_text(f"{ours}{THEIRS}\n{ours}\n# Mine.\n{THEIRS}")
    make(TomlHooks(str(file), "kimi").removing())
    assert file.read_text() == f"{THEIRS}\n# Mine.\n{THEIRS}"


def test_what_the_client_saves_while_the_person_reads_the_preview_is_kept(file):
    change = TomlServers(str(file)).adding(SERVER)
    file.write_text("a = 1\n")
    make(change)
    assert tomllib.loads(file.read_text()) == {"a": 1, "mcp_servers": {"hardwon": SERVER}}


def test_a_server_of_the_persons_own_under_our_name_is_left_alone(file):
    file.write_text('[mcp_servers.hardwon]\ncommand = "ssh"\nargs = ["box", "hardwon", "mcp"]\n')
    servers = TomlServers(str(file))
    assert (servers.is_taken, servers.adding(SERVER), servers.removing()) == (True, None, None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a = 'caf\xe9'", r"not UTF-8 \(byte 9\)"),
        (b"a = 1\na = 2", "not valid TOML"),
        (b"[hooks]", '"hooks" that is not a list'),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(file, data, cause):
    file.write_bytes(data)
    with pytest.raises(HardwonError, match=cause):
        TomlHooks(str(file), "kimi")
