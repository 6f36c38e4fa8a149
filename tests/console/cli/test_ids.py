"""What people type is taken as they mean it: an id is no value."""

from tests.support.cli import ask, refusal, run
from tests.support.sessions import note

SESSION = "7c1e04b2-aaaa-4bbb-8ccc-0123456789ab"
NAMED_SESSION = "ses_4fKq9ZtR2mWx"


def test_forget_given_an_id_names_the_flag_and_bans_nothing(agent, repo):
    written = note(agent, "Prices are in cents")
    agent.other(SESSION).report("echo 0badcafe")
    agent.other(NAMED_SESSION).report("echo hello")
    repo.write("tax.py", "RATE = 0.2\n")
    repo.commit("Add tax")
    ask(repo, "sync", "--no-embed")
    commit = ask(repo, "search", "Add tax", "--keyword", "--kind", "commit")["hits"][0]
    by_flag = {
        "--id": (written, written[:8], written[:4], written[:8].upper(), commit["id"][:6], commit["commit"]),
        "--session": (SESSION, SESSION[:8], SESSION[:5], NAMED_SESSION, NAMED_SESSION[:12]),
    }
    for flag, ids in by_flag.items():
        for given in ids:
            assert f"`hardwon forget {flag} {given}`" in refusal(repo, "forget", given, "--yes")
    assert ask(repo, "forget", "--list")["rules"] == []
    assert ask(repo, "show", commit["commit"][:7])["id"] == commit["id"]
    assert "forget --id" in refusal(repo, "forget", commit["commit"][:7], "--yes")
    assert ask(repo, "forget", "--id", commit["commit"][:7], "--yes")["counts"]["commit"] == 1
    assert "hardwon forget --session 7c1e04b2" in refusal(repo, "forget", "--id", SESSION[:8], "--yes")
    erased = ask(repo, "forget", "0badcafe", "--yes")
    assert erased["counts"] == {"command": 1}
    assert "forget --lift" in refusal(repo, "forget", erased["rule"][:8], "--yes")


def test_a_value_on_stdin_is_never_an_id(agent, repo):
    written = note(agent, "Prices are in cents")
    assert "RULE" in run(repo, "forget", "-", input=written[:8]).stdout


def test_note_show_prints_a_note_as_show_does_and_nothing_else(agent, repo):
    written = ask(repo, "note", "add", "Prices are in cents", "--pin")["id"]
    printed = run(repo, "note", "show", written[:8]).stdout
    assert "in each session's brief" in printed and printed == run(repo, "show", written).stdout
    assert ask(repo, "note", "show", written) == {"notes": [ask(repo, "show", written)]}
    agent.report("ls")
    assert "No note has the id" in refusal(repo, "note", "show", ask(repo, "log")["events"][0]["id"])
