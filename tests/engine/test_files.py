import os

from hardwon.engine.base.config_writer import save_setting
from hardwon.engine.base.home import Home
from hardwon.engine.base.user_files import replace_file


def test_saving_a_setting_keeps_a_hard_link_to_the_dotfiles(tmp_path):
    home, kept = Home(str(tmp_path)), tmp_path / "dotfile.toml"
    kept.write_text("# mine\n")
    os.link(kept, home.config_file)
    save_setting(home, "console.theme", "light")
    assert os.path.samefile(kept, home.config_file)
    assert 'theme = "light"' in kept.read_text()


def test_replacing_a_link_leaves_what_it_led_to(tmp_path):
    elsewhere, note = tmp_path / "elsewhere", tmp_path / "note.md"
    elsewhere.write_text("theirs")
    note.symlink_to(elsewhere)
    replace_file(str(note), b"ours")
    assert (note.read_text(), elsewhere.read_text()) == ("ours", "theirs")
