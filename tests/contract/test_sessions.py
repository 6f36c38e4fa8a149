"""The JSON of sessions, on a home that a release left."""

from tests.support.cli import ask

FIELDS = set("id client project branch title started ended request answer files commits chains resume".split())


def test_the_sessions_of_an_older_store_are_listed_shown_and_continued(world):
    sessions = ask(world.shop, "sessions")["sessions"]
    assert {"first", "second"} <= {session["id"] for session in sessions}
    assert all(session.keys() >= FIELDS for session in sessions)
    assert FIELDS | {"excerpt", "weak"} <= ask(world.shop, "sessions", "tax", "--keyword")["sessions"][0].keys()
    assert "tax.py" in ask(world.shop, "show", "first")["files"]
    assert {"command", "directory", "text"} <= ask(world.shop, "continue", "first", "--in", "codex", "--print").keys()
