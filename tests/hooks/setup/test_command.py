import json
import os
import pty
import shutil
import subprocess

import pytest

from tests.console.terminal import Terminal
from tests.support.isolation import BIN

BEFORE = '{\n  "model": "opus"\n}'


def setup(*arguments, stdin=subprocess.DEVNULL, cwd=None):
    command = [BIN / "hardwon", "setup", *arguments]
    return subprocess.run(command, stdin=stdin, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("flags", [[], ["--yes"], ["--apply"]])
def test_nothing_changes_without_both_a_flag_and_an_answer(settings, flags):
    done = setup("claude", *flags)
    assert done.returncode == 0
    assert '+    "PostToolUseFailure": [' in done.stdout
    assert not settings.exists()


@pytest.mark.parametrize(("answer", "is_written"), [(b"y\n", True), (b"n\n", False)])
def test_asks_on_a_terminal(settings, answer, is_written):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = setup("claude", "--apply", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "Make this change?" in done.stderr
    assert settings.exists() == is_written


def test_the_preview_is_the_change_that_is_made(settings, tmp_path):
    settings.write_text(BEFORE)
    (tmp_path / "copy").write_text(BEFORE)
    state = settings.parent.with_suffix(".json")
    patch = setup("claude").stdout.replace(str(settings), "a/copy").replace(str(state), "a/state")
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path, check=True)
    assert "Added Hardwon to Claude Code" in setup("claude", "--apply", "--yes").stdout
    assert settings.read_text() == (tmp_path / "copy").read_text()
    assert state.read_text() == (tmp_path / "state").read_text()


def test_json_reports_each_step(settings):
    settings.write_text(BEFORE)
    first, second, undone = (
        json.loads(setup("claude", flag, "--yes", "--json").stdout) for flag in ("--apply", "--apply", "--undo")
    )
    assert [report["applied"] for report in (first, second, undone)] == [True, False, True]
    changes = [(change["path"], change["action"]) for change in first["targets"][0]["changes"]]
    assert changes == [(str(settings), "edit"), (f"{settings.parent}.json", "create")]
    assert second["targets"] == [{"target": "claude", "changes": [], "warnings": []}]
    assert settings.read_text() == BEFORE


def test_project_writes_at_the_root(repo, settings):
    repo.write("web/app.py", "")
    setup("claude", "--project", "--apply", "--yes", cwd=repo.path / "web")
    assert "hardwon-hook" in repo.read(".claude/settings.local.json")
    assert not settings.exists()


def test_at_a_terminal_it_lists_the_files_and_shows_the_diff_only_when_asked(throwaway_home):
    with Terminal([BIN / "hardwon", "setup", "claude", "--apply"], cwd=throwaway_home, env=os.environ) as terminal:
        shown = terminal.expect("[y/N]")
        assert "Claude Code: creates ~/.claude/settings.json and creates ~/.claude.json." in shown
        assert '"hooks"' not in shown
        terminal.send("d\r")
        assert '"hooks"' in terminal.expect("[y/N]")
        terminal.send("\r")
        assert terminal.finish() == 0
    assert not (throwaway_home / ".claude.json").exists()


def test_all_skips_a_client_until_it_is_installed(throwaway_home, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN))
    assert shutil.which("claude") is None
    done = setup("all", "--apply", "--yes", "--json")
    report = json.loads(done.stdout)
    assert (report["applied"], report["targets"]) == (False, [])
    assert report["skipped"][:5] == ["claude", "codex", "gemini", "kimi", "pi"]
    assert "Skipped what is not installed: Claude Code, Codex" in done.stderr

    (throwaway_home / ".claude").mkdir()
    assert json.loads(setup("all", "claude", "--apply", "--yes", "--json").stdout)["applied"]


def test_all_passes_over_a_client_with_no_project_hooks_and_naming_it_is_refused(throwaway_home, repo):
    for folder in (".kimi-code", ".gemini"):
        (throwaway_home / folder).mkdir()
    done = setup("all", "--project", "--apply", "--yes", cwd=repo.path)
    assert "Skipped Kimi Code, which has no hooks for one project" in done.stderr
    assert "hardwon-hook" in repo.read(".gemini/settings.json")

    done = setup("kimi", "--project", cwd=repo.path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Leave out --project" in done.stderr


def test_a_read_only_file_is_left_alone_and_what_to_add_is_printed(settings):
    settings.write_text(BEFORE)
    settings.chmod(0o444)
    done = setup("claude", "--apply", "--yes")
    assert done.returncode == 1
    assert "read-only" in done.stderr
    assert len(json.loads(done.stdout.partition("Add this to it:")[2])["hooks"]) == 8
    assert settings.read_text() == BEFORE


def test_a_broken_file_gives_one_line(settings):
    settings.write_text("{")
    done = setup("claude", "--apply", "--yes")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert settings.read_text() == "{"


def test_an_agent_is_refused(settings, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    done = setup("claude", "--apply", "--yes")
    assert done.returncode == 1
    assert "Only the person" in done.stderr
    assert not settings.exists()


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["claude", "--apply", "--undo"]])
def test_wrong_usage_exits_2(arguments):
    assert setup(*arguments).returncode == 2
