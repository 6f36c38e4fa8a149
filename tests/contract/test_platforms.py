"""What is known to differ on macOS and Windows, imitated here. None of this has run on either."""

import ntpath
import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import DEFAULT, Mock

import pytest

from hardwon.console import editors
from hardwon.engine.base import home
from hardwon.engine.base.config_parser import DEFAULTS
from hardwon.engine.privacy import policy
from hardwon.engine.toolchains import normalising as steady
from hardwon.engine.toolchains import report as scan
from hardwon.engine.toolchains import verdicts as judge
from hardwon.engine.toolchains.read import read_output
from hardwon.hooks.setup import launcher
from tests.support.agent import Agent
from tests.support.cart import BROKEN, FIXED, TEST, solve

_WITHOUT_UNIX = """
import os, signal, _signal, sys
for name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"):
    sys.modules[name] = None
for name in "chown fchmod fork getpgid killpg nice posix_spawn posix_spawnp setsid statvfs".split():
    delattr(os, name)
for name in ("SIGALRM", "SIGHUP", "SIGKILL", "setitimer"):
    delattr(signal, name), delattr(_signal, name)
"""
_WINDOWS = SimpleNamespace(platform="win32", executable=sys.executable, prefix=sys.prefix)


def test_every_module_loads_without_what_only_unix_has():
    # The libraries choose by the platform's name, so they load first.
    libraries = "import asyncio, click, mcp.server.stdio, textual.app, textual.widgets, pkgutil, hardwon"
    load = (
        "[__import__(m.name) for m in pkgutil.walk_packages(hardwon.__path__, 'hardwon.') if '__main__' not in m.name]"
    )
    subprocess.run([sys.executable, "-c", f"{libraries}\n{_WITHOUT_UNIX}\n{load}"], check=True)


def test_a_fix_is_recalled_without_what_only_unix_has(repo, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(f"import subprocess\n{_WITHOUT_UNIX}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    agent = Agent(repo)
    solve(agent)
    repo.write("cart.py", repo.read("cart.py").replace(FIXED, BROKEN))
    assert FIXED in agent.other("second").run(TEST)


@pytest.mark.parametrize(("platform", "is_excluded"), [("linux", False), ("darwin", True), ("win32", True)])
def test_an_excluded_folder_ignores_case_where_file_names_do(monkeypatch, platform, is_excluded):
    monkeypatch.setattr(policy, "sys", SimpleNamespace(platform=platform))
    rules = policy.Policy(DEFAULTS | {"privacy.exclude_dirs": ["~/clients"]}, "")
    assert rules.excludes(os.path.realpath(os.path.expanduser("~/Clients/bank"))) == is_excluded


@pytest.mark.parametrize("printed", ["src\\refund.py", "C:\\shop\\src\\refund.py"])
def test_an_error_on_windows_is_the_one_that_linux_reads(monkeypatch, printed):
    line = ':3: error: Item "None" has no attribute "amount"  [union-attr]\n'
    line += "Found 1 error in 1 file (checked 2 source files)\n"
    [expected] = read_output(f"src/refund.py{line}", failed=True, root="/shop").errors
    for module in (judge, scan, steady):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, sep="\\"))
    [found] = read_output(printed + line, failed=True, root="C:\\shop").errors
    assert (found.path, found.identity) == ("src/refund.py", expected.identity)


@pytest.mark.parametrize(
    ("python", "written"),
    [("C:\\tools\\python.exe", "C:/tools/python.exe"), ("C:\\My Tools\\python.exe", '"C:/My Tools/python.exe"')],
)
def test_a_hook_command_on_windows_needs_no_sh_and_is_recognised(monkeypatch, python, written):
    monkeypatch.setattr(launcher, "sys", _WINDOWS)
    monkeypatch.setattr(launcher, "_program", lambda *_: [python, "-P", "-m", "hardwon.hooks"])
    command = launcher.hook_command("codex")
    assert command == f"{written} -P -m hardwon.hooks codex"
    assert launcher.program_of(command, "codex") == [written.strip('"')]


def test_windows_is_never_asked_to_follow_a_shebang(monkeypatch):
    monkeypatch.setattr(launcher, "sys", _WINDOWS)
    assert launcher.program_of(launcher.hook_command("claude"), "claude")[0] == sys.executable


def test_a_file_is_replaced_on_windows_once_its_reader_lets_go(tmp_path, monkeypatch):
    monkeypatch.setattr(home, "sys", _WINDOWS)
    busy = Mock(wraps=os.replace, side_effect=[PermissionError, PermissionError, DEFAULT])
    monkeypatch.setattr(os, "replace", busy)
    home.write_private(str(tmp_path / "rules"), b"new")
    assert (tmp_path / "rules").read_bytes() == b"new"


def test_a_quoted_editor_on_windows_keeps_its_backslashes(monkeypatch):
    monkeypatch.setattr(editors, "sys", _WINDOWS)
    assert editors.editor_words('"C:\\My Tools\\edit.exe" --wait') == ["C:\\My Tools\\edit.exe", "--wait"]
