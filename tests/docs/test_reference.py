"""The generated pages are current and leave nothing out, and the manual stays short."""

import re

import click
import pytest

from tests.contract.surface import commands
from tests.docs.markdown import MANUAL, name_of
from tests.docs.reference.pages import PAGES, current_text
from tests.support.isolation import ROOT


def text_of(name):
    return " ".join((ROOT / "docs" / "reference" / name).read_text().split())


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_page_is_current(page):
    assert page.read_text() == current_text(page), "Run `make reference`."


def test_every_command_is_listed_and_so_is_its_json():
    shown = {" ".join(path): command for path, command in commands() if path and not command.hidden}
    assert [name for name in shown if not re.search(f"- `{name}[ `]", text_of("commands.md"))] == []
    options = {
        name: [flag for one in command.params if isinstance(one, click.Option) for flag in one.opts]
        for name, command in shown.items()
    }
    with_json = [name for name in shown if "--json" in options[name]]
    assert [name for name in with_json if not re.search(rf"\*\*{name}(\*\*| \()", text_of("json.md"))] == []


def test_the_manual_has_at_most_16_000_words():
    assert sum(len(page.read_text().split()) for page in MANUAL) <= 16_000
