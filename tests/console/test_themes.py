import os
import re
from pathlib import Path

import pytest

from hardwon.console.glyphs import needs_ascii
from hardwon.engine.base.config_writer import save_setting
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import load_settings
from hardwon.themes.palette import BUILT_IN, built_in, load_palette
from tests.console.driver import configure


def add_theme(store, name, text):
    file = Path(store.home.config, "themes", f"{name}.toml")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def background(ui):
    return ui.style_of("✗ fail").bgcolor.get_truecolor().hex


async def test_a_theme_is_tried_on_then_kept_for_the_next_run(console, store, fixed):
    add_theme(store, "mine", 'extends = "light"\n[colors]\nbackground = "#fff0f0"\n')
    async with console() as ui:
        await ui.press("t", "j")
        await ui.press("escape")
        assert background(ui) == "#14171f"
        assert not os.path.exists(store.home.config_file)
        await ui.press("t", "G", "enter")
        assert background(ui) == ui.style_of("Live: all").bgcolor.get_truecolor().hex == "#fff0f0"
    async with console() as ui:
        assert background(ui) == "#fff0f0"


async def test_a_broken_theme_is_reported_and_the_console_still_opens(console, store, fixed):
    add_theme(store, "mine", '[styles]\ngood = "greenish"\n')
    configure(store, '[console]\ntheme = "mine"\n')
    async with console(size=(80, 24)) as ui:
        assert "styles.good must be a style" in " ".join(ui.text.replace("? help", "").split())
        assert background(ui) == "#14171f"
        await ui.press("t", "G", "enter")
        assert "greenish" in ui.text
        assert "> mine" in ui.text


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[colors", "is not valid TOML"),
        ('extends = "mine"', "extends must be one of dark, light"),
        ('dark = "yes"', "dark must be true or false"),
        ("colors = 3", "colors must be a table"),
        ('[colours]\ntext = "red"', "unknown key colours. Did you mean colors?"),
        ("[colors]\ntext = [1]", "colors.text must be a colour"),
        ("[styles]\ngood = 0", "styles.good must be a style"),
        ('[styles]\ngod = "red"', "Did you mean styles.good?"),
        ('[syntax]\nName.Funktion = "red"', "Did you mean syntax.Name.Function?"),
    ],
)
def test_a_bad_theme_names_its_file_and_key(store, text, complaint):
    file = add_theme(store, "mine", text)
    with pytest.raises(ConfigError, match=re.escape(complaint)) as raised:
        load_palette("mine", file.parent)
    assert str(file) in str(raised.value)


def test_built_in_themes_define_the_same_meanings():
    assert len({(tuple(p.colors), tuple(p.styles)) for p in map(built_in, BUILT_IN)}) == 1


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_text_stands_out_from_its_background(name, least):
    def luminance(color):
        parts = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.triplet.normalized]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    palette = built_in(name)
    for meaning, style in (palette.styles | palette.syntax).items():
        pair = style.color or palette.colors["text"], style.bgcolor or palette.colors["background"]
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= least, meaning


async def test_without_colour_the_cursor_and_changed_words_still_show(console, fixed, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with console() as ui:
        await ui.press("3")
        colours = {c for strip in ui.strips for s in strip if s.style for c in (s.style.color, s.style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
        assert ui.style_of("> ✓ KeyError").reverse
        assert ui.style_of('price"]').underline
        await ui.press("t")
        assert "NO_COLOR is set" in ui.footer
        await ui.press(":", "down")
        assert ui.style_of("Show Live").underline and not ui.style_of("Show Sessions").underline


async def test_an_ascii_terminal_gets_only_ascii(console, agent, fixed, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    agent.report("echo café 漢字")
    async with console() as ui:
        assert "echo cafe ????" in ui.text
        assert {len(line) for line in ui.lines} == {120}
        for keys in ((), ("1", "enter", "v"), ("3",), ("?",), ("escape", ":"), ("escape", "L"), ("escape", *"Dkey")):
            await ui.press(*keys)
            assert ui.text.isascii()
        assert "Value (hidden): ***" in ui.text


def test_a_utf8_locale_keeps_the_glyphs():
    assert not needs_ascii()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b'[console]\ntheme = "light"\n'),
        (b'# mine\n[console]\ntheme = "dark"  # why\n', b'# mine\n[console]\ntheme = "light"  # why\n'),
        (b'console.theme = "dark"\n', b'console.theme = "light"\n'),
        (b"\xef\xbb\xbf# mine\r\n[console]\r\n", b'\xef\xbb\xbf# mine\r\n[console]\r\ntheme = "light"\r\n'),
    ],
)
def test_saving_keeps_comments_encoding_link_and_mode(tmp_path, before, after):
    home, real = Home(str(tmp_path)), tmp_path / "dotfile.toml"
    real.write_bytes(before)
    real.chmod(0o640)
    os.symlink(real, home.config_file)
    save_setting(home, "console.theme", "light")
    assert real.read_bytes() == after
    assert os.path.islink(home.config_file)
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text",
    [
        '[console.keys]\n"app.quit" = "x"\n[retention]\ndays = 3',
        'console.keys."app.quit" = "x"\nretention.days = 3',
        'console = { keys = { "app.quit" = "x" } }\n[retention]\ndays = 3\n',
    ],
)
def test_saving_changes_no_other_setting_however_the_file_is_laid_out(tmp_path, text):
    home = Home(str(tmp_path))
    Path(home.config_file).write_text(text)
    before = load_settings(home)
    save_setting(home, "console.theme", "light")
    assert load_settings(home) == before | {"console.theme": "light"}


def test_a_file_that_cannot_be_read_is_left_untouched(tmp_path):
    home = Home(str(tmp_path))
    Path(home.config_file).write_text("[console")
    with pytest.raises(ConfigError, match="not valid TOML"):
        save_setting(home, "console.theme", "light")
    assert Path(home.config_file).read_text() == "[console"
