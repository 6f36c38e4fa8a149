"""`why` names the sessions behind a commit, a file or a line, by content, and never on a guess."""

from pathlib import Path

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import write_private
from hardwon.engine.sessions.reading import load_session
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.repos import Repo
from tests.support.sessions import turn

RETRY = """def send(message):
    for attempt in range(MAX_ATTEMPTS):
        post(message, attempt)

    log_failure(message)
"""
LIMIT = "MAX_ATTEMPTS = 5  # The gateway's own limit."
ASKED, SAID = "Add retries to the webhook sender", "The sender gives up at once, so I will wrap it in a loop."


@pytest.fixture
def history(agent, repo, store):
    """One session writes the sender, another its limit, and the person a last line. Each is a commit."""
    write_private(store.home.config_file, b"sources.conversations = true")
    turn(agent, ASKED, by_person=True)
    turn(agent, SAID)
    agent.write("sender.py", RETRY)
    repo.commit("Retry")
    second = agent.other("second")
    turn(second, "Look at the gateway's documentation", by_person=True)
    turn(second, "Cap it at five tries", by_person=True)
    turn(second, "ok, go on please", by_person=True)
    second.edit("sender.py", "def send", f"{LIMIT}\ndef send")
    turn(second, "It is capped at five now.")
    repo.commit("Cap")
    repo.write("sender.py", repo.read("sender.py") + "TIMEOUT_SECONDS = 30  # Typed by hand.\n")
    repo.commit("Time out")


def why(repo, target, **options):
    return [session["id"] for session in ask(repo, "why", target, **options)["sessions"]]


@pytest.mark.usefixtures("history")
class TestWhy:
    def test_a_line_gives_its_session_what_was_asked_and_what_was_said(self, repo):
        [found] = ask(repo, "why", "sender.py:3")["sessions"]
        assert (found["id"], found["request"], found["said"]) == ("first", ASKED, SAID)
        assert found["commit"] == repo.git("rev-parse", "HEAD~2")
        assert SAID in run(repo, "why", "sender.py:3").stdout

    def test_the_request_is_the_last_before_the_edit_and_the_words_may_follow_it(self, repo):
        [found] = ask(repo, "why", "sender.py:1")["sessions"]
        assert (found["request"], found["said"]) == ("Cap it at five tries", "It is capped at five now.")

    @pytest.mark.parametrize(
        "target", ["./sender.py:3", "sender.py:3:9", "sender.py#L3", "sender.py:3-4", "sender.py:5"]
    )
    def test_a_line_is_taken_as_people_paste_it_and_a_blank_one_goes_with_its_neighbours(self, repo, target):
        assert why(repo, target) == ["first"]

    def test_a_file_gives_the_session_with_most_of_its_lines_first(self, repo):
        assert why(repo, "sender.py") == ["first", "second"]

    def test_each_commit_gives_its_own_and_the_persons_gives_none(self, repo):
        assert [why(repo, name) for name in ("HEAD~2", "HEAD~1", "HEAD")] == [["first"], ["second"], []]
        assert why(repo, "sender.py:7") == why(repo, "cart.py") == []
        assert "No stored session" in run(repo, "why", "sender.py:7").stdout

    def test_it_survives_a_squash_a_rename_and_new_spacing(self, repo):
        repo.git("reset", "-q", "--soft", "HEAD~3")
        repo.commit("Send webhooks")
        assert why(repo, "HEAD") == ["first", "second"]
        repo.git("mv", "sender.py", "webhooks.py")
        repo.commit("Rename")
        repo.write("webhooks.py", repo.read("webhooks.py").replace("    ", "\t"))
        repo.commit("Use tabs")
        assert [why(repo, target) for target in ("webhooks.py:1", "webhooks.py:3")] == [["second"], ["first"]]
        assert why(repo, "webhooks.py") == ["first", "second"]

    def test_an_uncommitted_line_has_a_session_and_no_commit(self, agent, repo):
        agent.other("third").edit("sender.py", "log_failure", "report_failure")
        [found] = ask(repo, "why", "sender.py:6")["sessions"]
        assert (found["id"], found["commit"]) == ("third", None)

    def test_boilerplate_that_a_session_also_wrote_is_no_evidence(self, agent, repo):
        shared = "    except TimeoutError:\n"
        agent.other("third").write("queue.py", shared + "".join(f"queue_step_{n}()\n" for n in range(9)))
        repo.write("queue.py", shared + "".join(f"other_work_{n}()\n" for n in range(9)))
        repo.commit("Queue by hand")
        assert why(repo, "HEAD") == []

    def test_a_commit_and_its_session_name_each_other_until_one_is_forgotten(self, repo, store):
        ask(repo, "sync", "--no-embed")
        commit = repo.git("rev-parse", "HEAD~1")
        assert [session["id"] for session in ask(repo, "show", commit[:7])["sessions"]] == ["second"]
        assert "claude second" in run(repo, "show", commit).stdout
        assert load_session(store, Caller.at(str(repo.path)), "second").commits == (commit,)
        ask(repo, "forget", "--session", "second", "--yes")
        assert (ask(repo, "show", commit)["sessions"], why(repo, commit)) == ([], [])
        assert store.connection().execute("SELECT count(*) FROM commit_edits").get == 1

    def test_an_agent_is_told_nothing_of_a_denied_path(self, repo, store):
        as_agent = {"env": {"CLAUDECODE": "1"}}
        assert why(repo, "HEAD~2", **as_agent) == ["first"]
        write_private(store.home.config_file, b'privacy.deny_paths = ["sender.py"]')
        assert why(repo, "HEAD~2", **as_agent) == why(repo, "sender.py:3", **as_agent) == []

    @pytest.mark.parametrize(
        ("target", "cause"),
        [
            ("nowhere.py", "no file or commit"),
            ("sender.py:99", "has no line 99"),
            (".", "is no file"),
            ("/etc/hostname", "no file"),
        ],
    )
    def test_what_cannot_be_traced_is_refused(self, repo, target, cause):
        assert cause in refusal(repo, "why", target)


@pytest.mark.parametrize(
    ("said", "is_quoted"),
    [
        ("The problem is that items carry a price, and have never had a cost.", True),
        ("The problem is probably that items carry a price and no cost.", False),
    ],
)
def test_a_failures_recall_quotes_the_cause_that_the_agent_stated(agent, repo, store, said, is_quoted):
    write_private(store.home.config_file, b"sources.conversations = true")
    agent.run(TEST)
    turn(agent, said)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    repo.git("restore", "cart.py")
    recall = agent.other("second").run(TEST)
    assert ("items carry a price" in recall) == is_quoted
    [stored] = ask(repo, "search", "items carry a price", "--keyword", "--kind", "turn")["hits"]
    ask(repo, "forget", "--id", stored["id"], "--yes")
    assert on_disk(store.home.data, ["items carry a price"]) == []


def test_a_request_from_after_the_edit_is_never_given_as_its_reason(history, agent, repo):
    turn(agent, "Now write the release notes", by_person=True)
    ask(repo, "forget", ASKED, "--yes")
    [session] = ask(repo, "why", "sender.py:3")["sessions"]
    assert (session["id"], session["request"]) == ("first", None)


def test_a_later_request_comes_with_the_one_that_began_its_session(history, repo):
    assert "began     Look at the gateway's documentation" in run(repo, "why", "sender.py:1").stdout
    assert "began" not in run(repo, "why", "sender.py:3").stdout


def test_the_end_of_a_path_is_enough_where_only_one_file_has_it(history, repo):
    repo.git("mv", "sender.py", "old.py")
    repo.write("hooks/web/sender.py", repo.read("old.py"))
    repo.git("rm", "-qf", "old.py")
    repo.commit("Move it")
    assert why(repo, "sender.py:1") == why(repo, "web/sender.py:1") == ["second"]
    repo.write("mail/sender.py", "pass\n")
    repo.commit("Add another")
    assert "any of hooks/web/sender.py, mail/sender.py" in refusal(repo, "why", "sender.py:1")


def test_a_short_line_at_the_edge_of_an_edit_goes_with_it_only_if_it_added_that_line(agent, repo):
    repo.write("lint.yaml", "linters_enabled: all\n")
    repo.commit("Lint")
    agent.write("lint.yaml", "linters_enabled: all\ndupl:\n  threshold: 100\n")
    repo.write("lint.yaml", repo.read("lint.yaml") + "vet:\n  shadowed: true\n")
    repo.commit("Find copies")
    assert [why(repo, f"lint.yaml:{line}") for line in (2, 3, 4)] == [["first"], ["first"], []]


def test_a_line_of_unknown_origin_points_to_those_who_wrote_the_rest_of_its_commit(agent, repo):
    agent.write("sender.py", RETRY)
    repo.write("sender.py", f"{RETRY}TIMEOUT_SECONDS = 30  # Typed by hand.\n")
    repo.commit("Retry")
    assert why(repo, "sender.py:6") == []
    ask(repo, "sync", "--no-embed")
    shown = run(repo, "why", "sender.py:6").stdout
    assert ', "Retry".' in shown and "Session first wrote other lines of that commit." in shown


def test_from_the_home_folder_a_file_is_looked_for_in_every_project(history, agent, tmp_path):
    home = Repo(Path.home())
    assert why(home, "sender.py:1") == ["second"]
    agent.other("third", Repo.create(tmp_path / "mail")).write("sender.py", RETRY)
    assert "could be any of" in refusal(home, "why", "sender.py:1")
