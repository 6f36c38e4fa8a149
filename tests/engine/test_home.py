import os
import stat

import platformdirs
import pytest

from hardwon.engine.base.home import Home, write_private


@pytest.mark.parametrize("variables", [{}, {"XDG_DATA_HOME": "/d"}, {"XDG_CONFIG_HOME": "/c"}])
def test_the_default_folders_are_those_of_platformdirs(monkeypatch, variables):
    monkeypatch.delenv("HARDWON_HOME")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    home = Home.locate()
    assert home.data == platformdirs.user_data_dir("hardwon", False)
    assert home.config == platformdirs.user_config_dir("hardwon", False)


def test_hardwon_home_holds_everything(throwaway_home):
    home = Home.locate()
    assert home.config_file == str(throwaway_home / "hardwon" / "config.toml")
    assert home.store_file == str(throwaway_home / "hardwon" / "hardwon.db")


def test_the_key_is_made_once_and_kept_private():
    home = Home.locate()
    assert home.key == Home.locate().key
    assert stat.S_IMODE(os.stat(home.data).st_mode) == 0o700
    assert stat.S_IMODE(os.stat(home.path("key")).st_mode) == 0o600


def test_without_replace_the_first_writer_wins(tmp_path):
    write_private(str(tmp_path / "a"), b"first", replace=False)
    write_private(str(tmp_path / "a"), b"second", replace=False)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"first")]
