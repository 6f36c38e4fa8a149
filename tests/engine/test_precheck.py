"""`precheck` judges what is really staged, by its content."""

import json

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.recall.precheck.review import review_staged
from tests.support.agent import HOUR, Agent, Clock
from tests.support.cart import BROKEN, FIXED, TEST, solve
from tests.support.cli import ask, refusal, run
from tests.support.repos import BROKEN_CART, Repo

MENDED_CART = BROKEN_CART.replace(BROKEN, FIXED)
FILLER = "".join(f"\n\ndef helper_{number}(value):\n    return value + {number}\n" for number in range(8))


@pytest.fixture
def staged(repo, store):
    """Stages files, and gives the kind and path of each concern."""

    def review(files=None, where=repo):
        for name, text in (files or {}).items():
            where.write(name, text)
            where.git("add", "--", name)
        return [(concern.kind, concern.path) for concern in review_staged(store, Caller.at(str(where.path)))]

    return review


@pytest.fixture
def committed_fix(agent, repo):
    solve(agent)
    repo.commit("Use the price")


class TestUndoing:
    def test_the_fix_itself_and_work_around_it_are_silent(self, agent, repo, staged):
        solve(agent)
        assert staged({"cart.py": MENDED_CART}) == []
        repo.commit("Use the price")
        assert staged() == []
        assert staged({"cart.py": "import os\n" + MENDED_CART + FILLER}) == []
        assert staged({"cart.py": MENDED_CART.replace(FIXED, 'i.get("price", 0)')}) == []

    @pytest.mark.parametrize("saved", [str, lambda t: t.replace("\n", "\r\n"), "\ufeff".__add__, lambda t: t + FILLER])
    def test_the_old_line_is_noticed_however_the_file_is_saved(self, committed_fix, staged, saved):
        assert staged({"cart.py": saved(BROKEN_CART)}) == [("undoes_fix", "cart.py")]

    def test_only_the_index_counts(self, committed_fix, repo, staged):
        repo.write("cart.py", BROKEN_CART)
        assert staged() == []
        repo.git("add", "cart.py")
        repo.write("cart.py", MENDED_CART)
        assert staged() == [("undoes_fix", "cart.py")]

    def test_an_undo_that_the_hook_saw_is_still_a_warning_until_it_is_committed(
        self, committed_fix, agent, repo, staged
    ):
        agent.edit("cart.py", FIXED, BROKEN)
        assert staged({"cart.py": BROKEN_CART}) == [("undoes_fix", "cart.py")]
        repo.commit("Go back")
        assert staged({"cart.py": BROKEN_CART + FILLER}) == []

    def test_a_branch_that_never_had_the_fix_undoes_nothing(self, committed_fix, repo, staged):
        repo.git("switch", "-qc", "old", "HEAD~")
        assert staged({"cart.py": BROKEN_CART + FILLER}) == []

    def test_a_file_staged_before_its_fix_is_noticed(self, agent, repo, staged):
        repo.git("rm", "-q", "--cached", "cart.py")
        repo.git("commit", "-qm", "Drop the cart")
        repo.git("add", "cart.py")
        solve(agent)
        assert staged() == [("undoes_fix", "cart.py")]

    def test_a_rename_is_silent_unless_it_also_undoes(self, agent, repo, staged):
        repo.write("cart.py", BROKEN_CART + FILLER)
        solve(agent)
        repo.commit("Use the price")
        repo.git("mv", "cart.py", "køb [1].py")
        assert staged() == []
        assert staged({"køb [1].py": BROKEN_CART + FILLER}) == [("undoes_fix", "køb [1].py")]

    def test_part_of_a_fix_is_called_that(self, agent, repo):
        repo.write("cart.py", BROKEN_CART + FILLER)
        agent.run(TEST)
        agent.edit("cart.py", "value + 7", "value + 70")
        agent.edit("cart.py", BROKEN, FIXED)
        agent.run(TEST)
        repo.commit("Use the price")
        repo.write("cart.py", repo.read("cart.py").replace(FIXED, BROKEN))
        repo.git("add", "cart.py")
        assert "undoes part of the fix" in run(repo, "precheck").stdout

    def test_an_import_that_was_once_unused_may_return_with_its_use(self, agent, repo, staged):
        unused = "import os\n" + BROKEN_CART
        repo.write("cart.py", unused)
        agent.report("ruff check", 1, "cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.")
        agent.edit("cart.py", "import os\n", "")
        agent.report("ruff check", 0, "All checks passed!")
        assert staged({"cart.py": unused + "\nHOME = os.environ['HOME']\n"}) == []
        assert staged({"cart.py": unused}) == [("undoes_fix", "cart.py")]

    def test_binaries_large_files_and_deletions_are_passed_over(self, committed_fix, repo, staged):
        assert staged({"cart.py": "\0" + BROKEN_CART}) == []
        assert staged({"cart.py": BROKEN_CART + "#\n" * 600_000}) == []
        repo.git("rm", "-qf", "cart.py")
        assert staged() == []

    def test_a_merge_that_drops_the_other_sides_fix_is_noticed(self, agent, repo, staged):
        repo.git("switch", "-qc", "mend")
        solve(agent)
        repo.commit("Use the price")
        repo.git("switch", "-q", "main")
        repo.git("merge", "-q", "--no-ff", "--no-commit", "mend")
        assert staged() == []
        assert staged({"cart.py": BROKEN_CART}) == [("undoes_fix", "cart.py")]

    def test_a_merge_is_not_blamed_for_an_earlier_undo(self, committed_fix, repo, staged):
        repo.git("switch", "-qc", "side")
        repo.write("other.py", "x = 1\n")
        repo.commit("Add another")
        repo.git("switch", "-q", "main")
        repo.git("revert", "--no-edit", "HEAD")
        repo.git("merge", "-q", "--no-commit", "side")
        assert staged() == []


class TestOpenChains:
    def test_lines_in_the_error_or_an_attempt_are_named_until_it_passes(self, agent, repo, staged):
        agent.run(TEST)
        agent.write("settings.py", "FIELD = 'cost'\n")
        agent.write("banner.py", "COLOUR = 'red'\n")
        agent.run(TEST)
        repo.git("add", "settings.py", "banner.py")
        files = {"cart.py": BROKEN_CART + FILLER, "docs/cart.py": "x = 1\n", "README.md": "Hello\n"}
        assert staged(files) == [("open_chain", "cart.py"), ("open_chain", "settings.py")]
        agent.edit("cart.py", BROKEN, FIXED)
        agent.run(TEST)
        assert staged({"cart.py": MENDED_CART + FILLER}) == []

    def test_a_change_far_from_the_errors_lines_is_not_named(self, agent, repo, staged):
        repo.write("cart.py", BROKEN_CART + FILLER)
        repo.commit("Add helpers")
        agent.run(TEST)
        assert staged({"cart.py": BROKEN_CART + FILLER.replace("+ 7", "+ 70")}) == []
        assert staged({"cart.py": BROKEN_CART.replace("sum(", "max(") + FILLER}) == [("open_chain", "cart.py")]

    def test_an_edit_that_mended_another_failure_is_no_attempt_at_this_one(self, agent, repo, staged):
        agent.run(TEST)
        agent.report("pytest -k tax", 1, "FAILED tests/test_tax.py::test_tax - assert 1 == 2\n1 failed in 0.1s")
        agent.write("tax.py", "RATE = 2\n")
        agent.report("pytest -k tax", 0, "1 passed in 0.1s")
        agent.write("settings.py", "FIELD = 'cost'\n")
        repo.git("add", "tax.py", "settings.py")
        assert staged({"README.md": "Hello\n"}) == [("open_chain", "settings.py")]

    def test_a_file_that_the_runner_lists_as_passing_is_not_named(self, agent, staged):
        output = (
            "tests/test_a.py ..\ntests/test_b.py F\nFAILED tests/test_b.py::test_x - assert 1 == 2\n1 failed in 0.1s"
        )
        agent.report("pytest", 1, output)
        assert staged(dict.fromkeys(["tests/test_a.py", "tests/test_b.py"], "def test_x(): ...\n")) == [
            ("open_chain", "tests/test_b.py")
        ]

    def test_another_worktrees_branch_is_its_own_business(self, agent, repo, staged, tmp_path):
        other = repo.add_worktree(tmp_path / "other", "feature")
        agent.other(repo=other).run(TEST)
        assert staged({"cart.py": BROKEN_CART + FILLER}) == []
        assert staged({"cart.py": BROKEN_CART + FILLER}, other) == [("open_chain", "cart.py")]

    def test_a_chain_is_passed_over_only_after_both_weeks_and_sessions(self, agent, staged):
        agent.clock.now -= 30 * 24 * HOUR
        agent.run(TEST)
        assert staged({"cart.py": BROKEN_CART + FILLER}) == [("open_chain", "cart.py")]
        for number in range(5):
            agent.other(f"later-{number}").report("ls")
        assert staged() == []

    def test_the_first_commit_is_reviewed(self, store, staged, tmp_path):
        (tmp_path / "new").mkdir()
        fresh = Repo(tmp_path / "new")
        fresh.git("init", "-q")
        fresh.write("main.py", "raise KeyError('x')\n")
        Agent(fresh, store, Clock()).run("python3 main.py")
        assert staged({"main.py": "raise KeyError('x')\n", "a.txt": "a"}, fresh) == [("open_chain", "main.py")]

    def test_what_is_withheld_from_agents_says_nothing(self, agent, repo, store, person, staged):
        agent.run(TEST)
        assert staged({"cart.py": BROKEN_CART + FILLER})
        ask(repo, "reject", list_chains(store, person)[0].id)
        assert staged() == []


def commit_often(repo, times, *names):
    for _ in range(times):
        for name in names:
            with open(repo.path / name, "a") as file:
                file.write("# more\n")
        repo.commit("Change it")


def test_churn_is_a_note_that_never_stops_a_commit(repo, staged):
    commit_often(repo, 3, "cart.py", "uv.lock")
    assert staged({"cart.py": "x = 1\n"}) == []
    commit_often(repo, 3, "cart.py", "uv.lock")
    repo.write("a.py", "")
    repo.commit("Add a file")
    assert staged({"cart.py": "x = 2\n", "test_cart.py": "", "uv.lock": ""}) == [("churn", "cart.py")]
    [note] = ask(repo, "precheck", "--strict")["warnings"]
    assert (note["level"], note["message"]) == ("note", "changed in 7 of the last 8 commits, all within 14 days")


def test_a_file_that_was_always_busy_is_not_unusual(repo, staged, monkeypatch):
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        commit_often(repo, 20, "CHANGES")
    commit_often(repo, 6, "CHANGES")
    assert staged({"CHANGES": ""}) == []


def test_only_strict_fails_and_json_is_printed_either_way(committed_fix, repo, staged, store, person):
    staged({"cart.py": BROKEN_CART})
    [warning] = ask(repo, "precheck")["warnings"]
    assert (warning["level"], warning["chain"]) == ("warning", list_chains(store, person)[0].id)
    assert "KeyError" in warning["error"]
    strict = run(repo, "precheck", "--strict", "--json")
    assert (strict.exit_code, json.loads(strict.stdout)["warnings"]) == (1, [warning])


def test_an_agents_copy_is_marked_so_that_it_is_not_captured_again(committed_fix, repo, staged, monkeypatch):
    staged({"cart.py": BROKEN_CART})
    monkeypatch.setenv("AI_AGENT", "1")
    assert run(repo, "precheck").stdout.startswith("<hardwon-recall>\nwarning: cart.py undoes the fix")


def test_a_folder_outside_git_is_refused(tmp_path):
    assert "not in a git repository" in refusal(Repo(tmp_path), "precheck")
