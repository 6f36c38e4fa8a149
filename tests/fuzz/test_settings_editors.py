"""The editors of other programs' JSON, TOML and git hooks."""

import json
import tomllib

import pytest
from hypothesis import strategies as st

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup import git_scripts
from hardwon.hooks.setup.json_edit import JsonText
from hardwon.hooks.setup.json_file import JsonFile, put_in, take_out
from hardwon.hooks.setup.json_tree import parse
from hardwon.hooks.setup.receipts import Receipt
from hardwon.hooks.setup.toml_file import TomlHooks, TomlServers
from tests.fuzz.making import encoded, holds, mutants, texts

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)
JSON = (
    '{\n  // mine\n  "model": "a//b", /* so */\n  "hooks": {"Stop": [1, 2.5e3,],},\n  "env": {}\n}\n',
    '\ufeff{\r\n\t"a": [null, true] // last\r\n}',
    '{"a":{"b":"\\u00e9\\""}}',
)
TOML = (
    '# mine\nmodel = "a=b" # [x]\ntext = """\n[mcp_servers.x]\n\\""""\nraw = \'\'\'\n"\'\'\'\n\n[mcp_servers.other]\n'
    'args = [\n  "a", # ]\n  ["b"],\n]\n"k=.y".z = { a = 1 }\n\n[[hooks]]\nevent = "Stop"\ncommand = "true"\n',
    "mcp_servers = { other = { command = 'x' } }\r\nhooks = [{ event = 'Stop' }]\r\n",
)
SERVER = {"command": "/bin/hardwon", "args": ["mcp"], "env": {"HARDWON_HOME": "/h"}}


@holds(value=VALUES, indent=st.sampled_from([None, 2, "\t"]), only_ascii=st.booleans())
def test_json_is_read_as_the_standard_library_reads_it(value, indent, only_ascii):
    assert parse(json.dumps(value, indent=indent, ensure_ascii=only_ascii)).value == value


@holds(text=mutants(JSON, "//", "/*", "*/", "/**/", "// c\n", '"k": 1,', " ", "\n"), value=VALUES, examples=80)
def test_a_json_file_is_refused_or_gets_one_member_and_loses_it_again(tmp_path, text, value):
    (tmp_path / "settings.json").write_bytes(encoded(text))
    try:
        file = JsonFile(str(tmp_path / "settings.json"))
    except HardwonError as error:
        assert "left untouched" in str(error) and str(error).isprintable()
        return
    if text.strip(" \t\r\n\ufeff"):
        document = JsonText(text)
        receipt = put_in(document, (), value, "ours", Receipt())
        assert parse(document.text).value == file.values | {"ours": value}
        take_out(document, ("ours",), receipt)
        assert document.text == text


@holds(text=mutants(TOML, '"""', "'''", "\n[a]\n", "\nb = 1\n", "# c", " ", "\n"), hooks=st.booleans(), examples=48)
def test_a_toml_file_is_refused_or_gets_one_entry_and_loses_it_again(tmp_path, text, hooks):
    file = tmp_path / "config.toml"
    file.write_bytes(encoded(text))
    try:
        if hooks:
            change = TomlHooks(str(file), "kimi").adding({"Stop": None}, {"command": "/bin/hardwon-hook kimi"})
        else:
            change = TomlServers(str(file)).adding(SERVER)
    except HardwonError as error:
        assert "left untouched" in str(error) and str(error).isprintable()
        return
    file.write_bytes(change.after)
    assert change.after.count(b"/bin/hardwon") == 1
    assert (TomlHooks(str(file), "kimi") if hooks else TomlServers(str(file))).removing().after == encoded(text)


@pytest.mark.parametrize("text", TOML, ids=["tables", "inline"])
def test_the_samples_themselves_are_edited(tmp_path, text):
    (tmp_path / "config.toml").write_bytes(text.encode())
    after = tomllib.loads(TomlServers(str(tmp_path / "config.toml")).adding(SERVER).after.decode())
    assert after["mcp_servers"].pop("hardwon") == SERVER and after == tomllib.loads(text)


@holds(
    text=texts("#!/bin/sh\n", ". x/_/husky.sh", "exit 0", "\n", "# >>> other >>>\n"), last=st.booleans(), examples=40
)
def test_a_git_hook_gets_its_lines_and_loses_them_again(text, last):
    added = (git_scripts.appended if last else git_scripts.inserted)(text, git_scripts.call("pre-commit"))
    assert git_scripts.calls(added, "pre-commit") and git_scripts.removed(added) == text
