import pytest

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.settings import load_settings


def settings_from(personal, repo=None, shared=""):
    home = Home.locate()
    write_private(home.config_file, personal if isinstance(personal, bytes) else personal.encode())
    if repo:
        repo.write(".hardwon/config.toml", shared)
    return load_settings(home, str(repo.path) if repo else "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_an_editor_saved_it(encoding):
    data = '# größe\r\n[recall]\r\nmatch = "execution"\r\n'.encode(encoding)
    assert settings_from(data)["recall.match"] == "execution"


def test_a_change_is_seen_at_once_despite_the_cache():
    assert [settings_from(f"retention.days = {days}")["retention.days"] for days in (1, 1, 2)] == [1, 1, 2]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[recall]\nmach = 'error'", "unknown key recall.mach. Did you mean recall.match"),
        ("[recall]\nmatch = 'all'", 'recall.match must be "error" or "execution"'),
        ("[retention]\ndays = true", "retention.days must be a whole number"),
        ("[privacy]\ndeny_terms = 'x'", "privacy.deny_terms must be a list"),
        ("[models]\nchat = 'ollama:'", "models.chat must be"),
        ("[recall", "is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(text, complaint):
    with pytest.raises(ConfigError, match=f"config.toml.*{complaint}"):
        settings_from(text)


def test_a_repository_can_only_narrow(repo):
    mine = "privacy.deny_terms = ['a']\nretention.days = 30"
    settings = settings_from(mine, repo, "privacy.deny_terms = ['b']\nretention = { days = 90, max_mb = 5 }")
    assert (settings["privacy.deny_terms"], settings["retention.days"]) == (["a", "b"], 30)
    assert settings["retention.max_mb"] == 5
    with pytest.raises(ConfigError, match=r"a repository may not set sources\.conversations"):
        settings_from(mine, repo, "sources.conversations = true")
