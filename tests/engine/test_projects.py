import shutil

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.git.place import locate, normalise_remote
from hardwon.engine.memories.events import list_events
from hardwon.engine.projects.identity import get_or_create_project
from tests.support.repos import Repo


@pytest.fixture
def commands(store):
    return lambda path: sorted(event.command for event in list_events(store, Caller.at(str(path))))


def report(agent, path, command):
    agent.other(repo=Repo(path)).report(command)


def test_worktrees_subfolders_and_links_are_one_project(agent, repo, tmp_path, commands):
    (repo.path / "web").mkdir()
    (tmp_path / "link").symlink_to(repo.path)
    side = repo.add_worktree(tmp_path / "side", "side")
    report(agent, side.path, "in worktree")
    report(agent, repo.path / "web", "in subfolder")
    agent.send(
        cwd=str(tmp_path / "link"),
        hook_event_name="PostToolUse",
        tool_name="Bash",
        tool_input={"command": "in link"},
    )
    for path in (repo.path, repo.path / "web", tmp_path / "link", side.path):
        assert commands(path) == ["in link", "in subfolder", "in worktree"]
    repo.git("worktree", "remove", str(side.path))
    assert len(commands(repo.path)) == 3


def test_two_repositories_with_one_name_stay_apart(agent, repo, tmp_path, commands, store):
    twin = Repo.create(tmp_path / "other" / "shop")
    report(agent, repo.path, "first")
    report(agent, twin.path, "second")
    assert (commands(repo.path), commands(twin.path)) == (["first"], ["second"])
    assert {event.project for event in list_events(store, Caller.at("/").in_all_projects())} == {"shop", "shop-2"}


@pytest.mark.parametrize("copied", [False, True])
def test_a_moved_folder_keeps_its_memory(agent, repo, tmp_path, commands, copied):
    report(agent, repo.path, "before")
    moved = tmp_path / "renamed"
    if copied:
        shutil.copytree(repo.path, moved, copy_function=shutil.copy)
        shutil.rmtree(repo.path)
    else:
        repo.path.rename(moved)
    assert commands(moved) == ["before"]
    report(agent, moved, "after")
    assert commands(moved) == ["after", "before"]


def test_a_new_repository_at_an_old_path_starts_empty(agent, repo, commands):
    report(agent, repo.path, "old")
    shutil.rmtree(repo.path)
    repo.path.mkdir()
    repo.git("init", "-q")
    repo.write("other.txt", "another project\n")
    repo.commit("Start again")
    report(agent, repo.path, "new")
    assert commands(repo.path) == ["new"]


def test_clones_of_one_remote_are_one_project_even_after_it_is_renamed(agent, tmp_path, commands):
    first = Repo.create(tmp_path / "a", "git@example.com:team/shop.git")
    second = Repo.create(tmp_path / "b", "https://user:pw@example.com/team/shop")
    report(agent, first.path, "one")
    report(agent, second.path, "two")
    first.git("remote", "set-url", "origin", "git@example.com:team/store.git")
    first.git("remote", "rename", "origin", "upstream")
    report(agent, first.path, "three")
    third = Repo.create(tmp_path / "c", "ssh://git@example.com:22/team/store")
    assert commands(first.path) == commands(second.path) == commands(third.path) == ["one", "three", "two"]


def test_a_folder_outside_git_is_its_own_project_and_stays_so_after_git_init(agent, tmp_path, commands):
    for name in ("plain", "plain/inner"):
        (tmp_path / name).mkdir()
        report(agent, tmp_path / name, name)
    assert commands(tmp_path / "plain/inner") == ["plain/inner"]
    Repo(tmp_path / "plain").git("init", "-q")
    assert commands(tmp_path / "plain") == ["plain"]


def test_a_session_above_several_repositories_files_each_call_where_it_ran(agent, repo, tmp_path, commands):
    report(agent, tmp_path, "cd shop && make")
    assert (commands(repo.path), commands(tmp_path)) == (["cd shop && make"], [])


def test_a_step_outside_git_stays_with_its_session(agent, repo, throwaway_home, commands):
    agent.report(f"cd {throwaway_home} && ls")
    assert len(commands(repo.path)) == 1


def test_the_branch_is_read_without_git(repo):
    repo.git("checkout", "-qb", "feature/größe")
    assert locate(str(repo.path)).branch == "feature/größe"
    repo.git("checkout", "-q", "--detach")
    assert locate(str(repo.path)).branch == ""


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.com:Team/Shop.git",
        "https://example.com/team/shop/",
        "https://token:p@ss/word@example.com/team/shop.git",
        "ssh://git@example.com:2222/team/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one(url):
    assert normalise_remote(url) == "example.com/team/shop"


def test_copies_of_one_template_keep_their_own_projects_when_both_move(store, repo, tmp_path):
    for name in ("api", "web"):
        copy = Repo(shutil.copytree(repo.path, tmp_path / "old" / name))
        copy.git("remote", "add", "origin", f"https://example.com/acme/{name}.git")
        with store.writing() as db:
            get_or_create_project(db, locate(str(copy.path)))
    (tmp_path / "old").rename(tmp_path / "new")
    assert [Caller.at(str(tmp_path / "new" / name)).project_name(store) for name in ("api", "web")] == ["api", "web"]
