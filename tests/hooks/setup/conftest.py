import pytest


@pytest.fixture
def settings(throwaway_home):
    """The person's settings file, which does not exist yet, in a folder that does."""
    (throwaway_home / ".claude").mkdir()
    return throwaway_home / ".claude" / "settings.json"
