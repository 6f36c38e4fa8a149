"""Reads the README, the changelog and the manual as a Markdown renderer does."""

import re

from markdown_it import MarkdownIt

from tests.support.isolation import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    """Return the language and the text of each block of code. An indented one has no language."""
    return [(token.info, token.content) for token in _tokens(page) if token.type in ("fence", "code_block")]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    """Return the target of each link and picture."""
    return [
        token.attrs.get("href") or token.attrs["src"] for token in _inline(page) if token.type in ("link_open", "image")
    ]


def anchors(page):
    """Return the anchor that GitHub gives each heading."""
    tokens = _tokens(page)
    headings = (tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
