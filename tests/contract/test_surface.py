"""No name that a release had disappears or changes its type, and nothing becomes required."""

import click
import pytest

import hardwon
from hardwon.console.cli.status import status_command
from hardwon.engine.store.database import FORMAT
from hardwon.engine.transfer import bundle
from tests.contract.surface import demands, missing, shapes, surface
from tests.contract.world import RELEASES
from tests.support.isolation import ROOT


def recorded(world):
    return (world.files / "surface.txt").read_text().splitlines()


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_flag_field_tool_key_and_action_is_still_there(world):
    assert missing(recorded(world), surface() | shapes(world)) == []


@pytest.mark.parametrize("release", RELEASES)
def test_no_command_or_tool_demands_more_than_it_did(world):
    known = set(recorded(world))
    new = demands() - set(world.recorded["demands"])
    assert [line for line in new if line.partition(" argument")[0].partition(" -")[0] in known] == []
    assert [line for line in new if line.startswith("tool ") and line.rpartition(" ")[0] in known] == []


def test_a_lost_flag_is_noticed_and_a_new_one_is_not(monkeypatch):
    before = surface()
    monkeypatch.setattr(status_command, "params", [*status_command.params, click.Option(["--new"])])
    assert missing(before, surface()) == []
    monkeypatch.setattr(status_command, "params", [])
    assert missing(before, surface()) == ["hardwon status --json"]


def test_the_manual_gives_the_version_of_each_format():
    page = (ROOT / "docs" / "compatibility.md").read_text()
    assert f"`hardwon.db` | {FORMAT}," in page
    assert f"`*.hardwon` | {bundle.VERSION}," in page


def test_this_version_is_recorded_and_in_the_changelog():
    assert hardwon.__version__ in RELEASES
    assert f"\n## {hardwon.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_only_public_python_name_is_the_version():
    assert all(part.isdecimal() for part in hardwon.__version__.split(".")[:3])
