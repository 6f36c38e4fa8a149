"""`setup git` beside the real husky, pre-commit and lefthook, also after each writes its hooks again."""

import os
import subprocess
import sys

import pytest

from hardwon.hooks.setup.git import connection
from tests.real.installers import node_folder, npm_program, run_installer
from tests.support.hooked import UNDOES, commit, picture, set_up, undo_a_fix

THEIRS = "echo ran >> .git/theirs"
PRE_COMMIT = "4.3.0"


def run(repo, *command):
    subprocess.run(command, cwd=repo.path, check=True, capture_output=True)


@pytest.fixture
def node(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{node_folder()}")


def husky_9(repo, tmp_path):
    repo.write(".husky/pre-commit", f"{THEIRS}\n")
    return [npm_program("husky", "9.1.7", "husky")]


def husky_8(repo, tmp_path):
    program = npm_program("husky", "8.0.3", "husky")
    run(repo, program, "install")
    run(repo, program, "add", ".husky/pre-commit", THEIRS)
    return [program, "install"]


def husky_4(repo, tmp_path):
    modules = npm_program("husky", "4.3.8", "husky-run").parents[1]
    (repo.path / "node_modules").symlink_to(modules)
    repo.write("package.json", f'{{"name": "shop", "husky": {{"hooks": {{"pre-commit": "{THEIRS}"}}}}}}')
    return [
        "env",
        f"INIT_CWD={repo.path}",
        "npm_config_user_agent=npm/10.0.0",
        "node",
        modules / "husky/husky.js",
        "install",
    ]


def pre_commit(repo, tmp_path):
    run_installer(sys.executable, "-m", "venv", tmp_path / "venv")
    run_installer(tmp_path / "venv/bin/pip", "install", "-q", f"pre-commit=={PRE_COMMIT}")
    hook = f"{{id: theirs, name: theirs, entry: sh -c '{THEIRS}', language: system}}"
    repo.write(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n  - {hook}\n")
    return [tmp_path / "venv/bin/pre-commit", "install"]


def lefthook(repo, tmp_path):
    repo.write("lefthook.yml", f"pre-commit:\n  jobs:\n    - run: {THEIRS}\n")
    program = npm_program("lefthook", "2.0.4", "lefthook")
    # The fixture `node` puts PATH back.
    os.environ["PATH"] += f"{os.pathsep}{program.parent}"
    return [program, "install", "--force"]


@pytest.mark.parametrize("manager", [husky_9, husky_8, husky_4, pre_commit, lefthook])
def test_both_run_once_strict_stops_and_undo_restores(node, agent, repo, tmp_path, manager):
    install = manager(repo, tmp_path)
    run(repo, *install)
    undo_a_fix(agent)
    before = picture(repo.path)
    plan = set_up(repo)
    assert not [change.path for change in plan.changes if "/_/" in change.path]
    set_up(repo, undo=True)
    assert picture(repo.path) == before

    set_up(repo)
    run(repo, *install)
    if manager is husky_4:
        assert "writes its hooks anew" in plan.warnings[0]
        assert connection(str(repo.path)).problems[0].is_fatal
        set_up(repo)
    assert connection(str(repo.path)).problems == ()
    assert "lefthook-local" not in repo.git("status", "--short")
    status, said = commit(repo, "-a", settings=["-c", "hardwon.strict=true"])
    assert (status, said.count(UNDOES)) == (1, 1), said
    repo.write(".git/theirs", "")
    status, said = commit(repo, "-a")
    assert (status, said.count(UNDOES), repo.read(".git/theirs")) == (0, 1, "ran\n"), said


def test_undo_follows_a_hook_that_pre_commit_moved(repo, tmp_path):
    set_up(repo)
    run(repo, *pre_commit(repo, tmp_path))
    assert connection(str(repo.path)).problems == ()
    set_up(repo, undo=True)
    assert [hook.name for hook in repo.path.glob(".git/hooks/*") if hook.suffix != ".sample"] == ["pre-commit"]
