"""Whatever the pages name exists: pages, headings, files, commands, flags and settings."""

import re
import subprocess

import click
import pytest

from hardwon.engine.base.config_parser import DEFAULTS
from tests.contract.surface import commands
from tests.docs.markdown import MANUAL, PAGES, anchors, code_spans, links, name_of
from tests.support.isolation import ROOT

COMMANDS = dict(commands())
# Those of `hardwon-hook` and of `uv`.
OTHERS_FLAGS = {"--stream", "--python"}
FOR_CONTRIBUTORS = ("architecture.md", "contributing.md")
SOURCE_FOLDERS = ("console", "engine", "hooks", "plugin", "themes")


def is_there(folder, target, page=None):
    path, _, anchor = target.partition("#")
    file = folder / path if path else page
    return file.exists() and (not anchor or anchor in anchors(file))


def flags_of(command):
    return {flag for parameter in command.get_params(click.Context(command)) for flag in parameter.opts}


def is_command(span):
    """A span may leave arguments out, or put capitals in their place, so only its names and flags are checked."""
    words = re.sub(r"-C \S+", "", span).split()[1:]
    path = max((path for path in COMMANDS if list(path) == words[: len(path)]), key=len)
    command, rest = COMMANDS[path], words[len(path) :]
    if isinstance(command, click.Group) and rest and rest[0].isalpha() and rest[0].islower():
        return False
    return {word for word in rest if re.fullmatch(r"--?[a-z][\w-]*", word)} <= flags_of(command)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_every_link_leads_somewhere(page):
    local = [target for target in links(page) if not target.startswith("https://")]
    assert [target for target in local if not is_there(page.parent, target, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / target.partition("#")[0] for target in links(ROOT / "README.md")}
    assert [name_of(page) for page in MANUAL if page not in linked] == []


def test_the_source_names_only_pages_that_exist():
    # The sample project has docs of its own.
    paths = (*SOURCE_FOLDERS, "pyproject.toml", "Makefile", ":!engine/jobs/demo_agent.py")
    found = subprocess.run(
        ["git", "grep", "-hoE", r"docs/[a-z/-]+\.md(#[a-z-]+)?", *paths], cwd=ROOT, capture_output=True, text=True
    )
    assert [target for target in found.stdout.split() if not is_there(ROOT, target)] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_flag_setting_and_path_in_a_sentence_exists(page):
    spans, every_flag = code_spans(page), {flag for command in COMMANDS.values() for flag in flags_of(command)}
    sections = tuple({f"{key.partition('.')[0]}." for key in DEFAULTS})
    names = {path[0] for path in COMMANDS if path}
    whole = [f"hardwon {span}" if span.split()[0] in names else span for span in spans if "[" not in span]
    wrong = [span for span in whole if span.split()[0] == "hardwon" and not is_command(span)]
    wrong += [span for span in spans if re.match(r"--\w", span) and span.split()[0] not in every_flag | OTHERS_FLAGS]
    wrong += [span for span in spans if span.startswith(sections) and span.split()[0] not in DEFAULTS]
    folders = tuple(f"{name}/" for name in (*SOURCE_FOLDERS, "tests", "docs", ".src"))
    wrong += [span for span in spans if span.startswith(folders) and not (ROOT / span).exists()]
    assert wrong == []


@pytest.mark.parametrize("span", ["hardwon nonsense", "hardwon note nonsense", "hardwon note add --nonsense"])
def test_a_wrong_command_would_be_noticed(span):
    assert not is_command(span)


@pytest.mark.parametrize("page", [page for page in PAGES if page.name not in FOR_CONTRIBUTORS], ids=name_of)
def test_a_page_for_users_names_no_private_constant_or_module(page):
    private = re.compile(r"^(?:engine[./]|console/|hooks/)|\b_?M(?:AX|IN|OST)_|\b_[A-Z]|\w\(\)")
    assert list(filter(private.search, code_spans(page))) == []
