"""What people type is taken as they mean it: an id is no value."""

from tests.support.cli import ask, refusal
from tests.support.sessions import note

SESSION = "7c1e04b2-aaaa-4bbb-8ccc-0123456789ab"


def test_forget_given_an_id_names_the_flag_and_bans_nothing(agent, repo):
    written = note(agent, "Prices are in cents")
    agent.other(SESSION).report("echo 0badcafe")
    assert f"hardwon forget --id {written[:8]}" in refusal(repo, "forget", written[:8], "--yes")
    assert "hardwon forget --session 7c1e04b2" in refusal(repo, "forget", SESSION[:8], "--yes")
    assert ask(repo, "forget", "--list")["rules"] == []
    assert ask(repo, "forget", "0badcafe", "--yes")["counts"] == {"command": 1}
