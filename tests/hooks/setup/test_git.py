"""`setup git` beside the hooks that people have. `tests/real/test_git_managers.py` has the real managers."""

import pytest
import yaml

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.git import connection, plan_git
from tests.support.cli import ask, refusal
from tests.support.hooked import commit, picture, set_up
from tests.support.repos import Repo

RAN = 'echo "theirs as $(basename "$0")" >&2'
PYTHON = (
    "#!/usr/bin/env python3\nimport os, sys\n"
    "assert os.path.exists(os.path.join(os.path.dirname(__file__), 'beside'))\n"
    "print('theirs as', os.path.basename(sys.argv[0]))\n"
)


@pytest.fixture
def hooks(repo):
    return repo.path / ".git" / "hooks"


def install(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    path.chmod(mode)


def commit_marked(repo):
    """Commit with a script that only says that it ran, which is far quicker than the real one."""
    script = repo.path / ".git" / "hardwon-hook"
    real = script.read_bytes()
    script.write_text('echo "ours in $1" >&2\n')
    try:
        return commit(repo, "--allow-empty")
    finally:
        script.write_bytes(real)


def check_round_trip(repo, *folders, said="theirs as pre-commit\n"):
    """Both hooks run once, a second setup adds nothing, and undo leaves every byte and mode as it was."""
    commit(repo, "--allow-empty")
    before = picture(repo.path, *folders)
    set_up(repo)
    assert (set_up(repo).changes, connection(str(repo.path)).problems) == ((), ())
    assert commit_marked(repo) == (0, f"ours in pre-commit\n{said}ours in post-commit\n")
    set_up(repo, undo=True)
    assert picture(repo.path, *folders) == before
    assert not connection(str(repo.path)).is_registered


def test_with_no_hooks_folder(repo, hooks):
    hooks.rename(repo.path / ".git" / "samples")
    check_round_trip(repo, said="")


@pytest.mark.parametrize(
    "text",
    [
        f"#!/bin/sh\n{RAN}\nexit 0\n",
        f"#!/usr/bin/env bash\nset -euo pipefail\n{RAN}\nexec true",
        f"#!/bin/sh -e\n\n\n# caf\xe9\r\n{RAN}\n".encode("latin-1"),
        f"{RAN}\n",
        PYTHON,
    ],
    ids=["exits", "execs", "latin-1", "no interpreter", "python"],
)
def test_beside_an_existing_hook(repo, hooks, text):
    install(hooks / "pre-commit", text, 0o750)
    install(hooks / "beside", "")
    check_round_trip(repo)


def test_beside_a_hook_that_is_one_unfinished_line(repo, hooks):
    install(hooks / "pre-commit", "#!/bin/sh")
    check_round_trip(repo, said="")


def test_beside_a_compiled_hook(repo, hooks):
    with open("/bin/true", "rb") as program:
        install(hooks / "pre-commit", program.read())
    check_round_trip(repo, said="")


def test_a_linked_hook_keeps_its_name_and_its_file_is_never_edited(repo, hooks):
    install(repo.path / "scripts" / "all", f'#!/bin/sh\ntest -f "$(dirname "$0")/../../cart.py" && {RAN}\n', 0o555)
    repo.commit("Add the script")
    (hooks / "pre-commit").symlink_to("../../scripts/all")
    check_round_trip(repo)


@pytest.mark.parametrize("kind", ["not executable", "dangling"])
def test_a_hook_that_git_does_not_run_stays_off(repo, hooks, kind):
    if kind == "dangling":
        (hooks / "pre-commit").symlink_to("gone")
    else:
        install(hooks / "pre-commit", "#!/bin/sh\nexit 1\n", 0o644)
    check_round_trip(repo, said="")


@pytest.mark.parametrize("text", ["#!/bin/sh\nexit 3\n", "#!/usr/bin/env python3\nraise SystemExit(3)\n"])
def test_an_existing_hook_can_still_refuse(repo, hooks, text):
    install(hooks / "pre-commit", text)
    set_up(repo)
    assert commit_marked(repo) == (1, "ours in pre-commit\n")
    assert not list(hooks.parent.glob("hooks.*"))


@pytest.mark.parametrize("text", [f"#!/bin/sh\n{RAN}\n", None])
def test_undo_after_the_persons_own_edits_removes_only_our_lines(repo, hooks, text):
    if text:
        install(hooks / "pre-commit", text)
    set_up(repo)
    with open(hooks / "pre-commit", "a") as file:
        file.write("make lint\n")
    set_up(repo, undo=True)
    assert (hooks / "pre-commit").read_text() == (text or "#!/bin/sh\n") + "make lint\n"


def test_a_tracked_hooks_folder_gets_no_path_and_does_nothing_in_other_clones(repo, tmp_path):
    install(repo.path / ".githooks" / "pre-commit", f"#!/bin/sh\n{RAN}\n")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.commit("Add a hook")
    check_round_trip(repo)
    assert "safe to commit" in set_up(repo).warnings[0]
    assert str(tmp_path.parent) not in repo.read(".githooks/pre-commit")
    repo.commit("Add Hardwon")
    repo.git("clone", "-q", "-c", "core.hooksPath=.githooks", ".", str(tmp_path / "clone"))
    assert commit(Repo(tmp_path / "clone"), "--allow-empty") == (0, "theirs as pre-commit\n")


def test_a_hooks_folder_for_every_repository(repo, throwaway_home):
    install(throwaway_home / "hooks" / "pre-commit", f"#!/bin/sh\n{RAN}\n")
    repo.git("config", "--global", "core.hooksPath", "~/hooks")
    check_round_trip(repo, throwaway_home / "hooks")


@pytest.mark.parametrize("own", ["\ufeffpre-push:\r\n  skip: true", "pre-commit:\n  parallel: true\n"])
def test_the_persons_own_lefthook_settings_keep_their_meaning(repo, hooks, own):
    install(hooks / "pre-commit", '#!/bin/sh\ncall_lefthook run "pre-commit"\n')
    install(repo.path / "lefthook-local.yml", own, 0o644)
    before, plan = picture(repo.path), set_up(repo)
    merged = yaml.safe_load((repo.path / "lefthook-local.yml").read_bytes())
    assert merged.items() >= yaml.safe_load(own).items()
    assert ("commands" in merged["pre-commit"], bool(plan.warnings)) == ("push" in own, "push" not in own)
    assert connection(str(repo.path)).problems == ()
    set_up(repo, undo=True)
    assert picture(repo.path) == before


def test_hooks_that_are_switched_off_are_refused(repo):
    repo.git("config", "core.hooksPath", "/dev/null")
    with pytest.raises(HardwonError, match="git runs no hooks"):
        plan_git(False, str(repo.path))


def test_lines_that_another_tool_overwrote_are_reported_and_put_back(repo, hooks):
    set_up(repo)
    install(hooks / "pre-commit", "#!/bin/sh\n")
    [problem] = connection(str(repo.path)).problems
    assert problem.detail.endswith("gone from pre-commit.")
    assert [change.path for change in set_up(repo).changes] == [str(hooks / "pre-commit")]


def test_it_is_asked_for_by_name_and_previewed_first(repo, tmp_path):
    before = picture(repo.path)
    ask(repo, "setup", "all", "--apply", "--yes")
    assert "hardwon_hook" in ask(repo, "setup", "git")["targets"][0]["changes"][1]["diff"]
    assert picture(repo.path) == before
    assert ask(repo, "setup", "git", "--apply", "--yes")["applied"]
    assert connection(str(repo.path)).is_registered
    assert "not in a git repository" in refusal(Repo(tmp_path), "setup", "git", "--apply", "--yes")
