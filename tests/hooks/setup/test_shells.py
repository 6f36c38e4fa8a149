"""`setup` for the person's shells. tests/real/test_shells.py runs the lines that it writes."""

import shutil
from pathlib import Path

import pytest

from hardwon.hooks.setup import launcher
from hardwon.hooks.setup.shell_lines import SIGNATURE
from hardwon.hooks.setup.shells import TARGETS, startup_path
from tests.support.cli import ask, refusal
from tests.support.isolation import BIN

SAVED = [
    b"",
    b"alias a=b\n",
    b"alias a=b",
    b"\xef\xbb\xbf",
    b"\xef\xbb\xbf# one\r\n# two",
    b"# caf\xe9\n\n\n",
    "\ufeff# é\r\n".encode("utf-16-le"),
    "\ufeff# é".encode("utf-16-be"),
]


def setup(repo, shell, action="--apply"):
    return ask(repo, "setup", shell, action, "--yes")


def startup(shell, data):
    path = Path(startup_path(shell))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("data", SAVED)
@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_undo_restores_a_file_byte_for_byte(shell, data, repo):
    path = startup(shell, data)
    assert SIGNATURE in ask(repo, "setup", shell)["targets"][0]["changes"][0]["diff"]
    assert path.read_bytes() == data
    setup(repo, shell)
    assert path.read_bytes().startswith(data)
    assert TARGETS[shell].connection(".").is_registered
    assert not setup(repo, shell)["applied"]
    setup(repo, shell, "--undo")
    assert path.read_bytes() == data
    assert not TARGETS[shell].connection(".").is_registered


def test_a_profile_keeps_its_encoding_and_line_breaks(repo):
    path = startup("pwsh", "# é\r\n".encode("utf-16"))
    setup(repo, "pwsh")
    assert path.read_bytes().decode("utf-16").endswith(f"{SIGNATURE}\r\n")


@pytest.mark.parametrize("shell", TARGETS)
def test_undo_removes_the_file_and_folders_that_setup_made(shell, repo):
    setup(repo, shell)
    assert Path(startup_path(shell)).is_file()
    setup(repo, shell, "--undo")
    assert [path.name for path in Path.home().iterdir()] == ["hardwon"]


def test_undo_after_later_edits_removes_only_our_line(repo):
    path = startup("zsh", b"one")
    setup(repo, "zsh")
    ours = path.read_text().splitlines()[1]
    path.write_text(f"zero\n{path.read_text()}two\n  {ours}\nthree")
    setup(repo, "zsh", "--undo")
    assert path.read_text() == "zero\none\ntwo\nthree"


@pytest.mark.parametrize("shell", TARGETS)
def test_a_moved_install_is_reported_and_replaced_in_place(shell, repo, tmp_path, monkeypatch):
    (Path.home() / ".profile").write_text(". ~/.bashrc\n")
    (tmp_path / "it's here").mkdir()
    script = Path(shutil.copy(BIN / "hardwon-hook", tmp_path / "it's here"))
    with monkeypatch.context() as patch:
        patch.setattr(launcher, "_installed_script", lambda name: script)
        setup(repo, shell)
    assert TARGETS[shell].connection(".").problems == ()
    script.unlink()
    [problem] = TARGETS[shell].connection(".").problems
    assert problem.is_fatal
    assert str(script) in problem.detail

    path = Path(startup_path(shell))
    path.write_text(path.read_text() + "# later\n")
    setup(repo, shell)
    assert [line.endswith(SIGNATURE) for line in path.read_text().splitlines()] == [True, False]
    assert TARGETS[shell].connection(".").problems == ()


@pytest.mark.parametrize("shell", ["zsh", "fish", "pwsh"])
def test_a_hook_that_records_to_another_store_is_reported(shell, repo, monkeypatch):
    setup(repo, shell)
    monkeypatch.setenv("HARDWON_HOME", str(Path.home() / "other"))
    [problem] = TARGETS[shell].connection(".").problems
    assert f"another store, in {Path.home()}/hardwon" in problem.detail


def test_a_line_that_is_commented_out_connects_nothing(repo):
    setup(repo, "bash")
    path = Path(startup_path("bash"))
    assert TARGETS["bash"].connection(".").is_registered
    path.write_text(f"# {path.read_text()}")
    assert not TARGETS["bash"].connection(".").is_registered


def test_the_shells_own_variables_say_where_the_files_are(monkeypatch):
    monkeypatch.setenv("ZDOTDIR", "/z")
    monkeypatch.setenv("XDG_CONFIG_HOME", "/x")
    assert [startup_path(shell) for shell in ("zsh", "fish", "pwsh")] == [
        "/z/.zshrc",
        "/x/fish/config.fish",
        "/x/powershell/Microsoft.PowerShell_profile.ps1",
    ]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh_is_asked_for_a_folder_that_only_its_own_file_names():
    (Path.home() / ".zshenv").write_text('echo hello\nZDOTDIR="$HOME/my zsh"\n')
    assert startup_path("zsh") == f"{Path.home()}/my zsh/.zshrc"


def test_a_login_shell_that_skips_bashrc_is_a_warning(repo):
    (Path.home() / ".bash_profile").write_text("export A=1\n")
    [warning] = ask(repo, "setup", "bash")["targets"][0]["warnings"]
    assert ".bash_profile" in warning


def test_a_signed_profile_and_a_project_are_refused(repo):
    startup("pwsh", b"1\n# SIG # Begin signature block\n")
    assert "signed" in refusal(repo, "setup", "pwsh")
    assert "--project" in refusal(repo, "setup", "bash", "--project")
