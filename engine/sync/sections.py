"""Splits Markdown, reStructuredText and AsciiDoc at their headings."""

import re
from collections.abc import Iterator

MAX_SECTION = 2_000

_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})")
_MARKDOWN = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_ASCIIDOC = re.compile(r"(={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}[ \t]*")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)((?:(?>[\w-]+:.*|[ \t#-].*|)\n){1,200}?)---[ \t]*(?:\n|$)")
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\([^()]{0,500}\)")


def sections(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield each heading trail with its text. A long section comes in several parts."""
    trail: list[tuple[int, str]] = []
    if front := _FRONT_MATTER.match(text):
        title = re.search(r"(?m)^title:[ \t]*(\S.*)", front[1])
        trail, text = [(0, title[1].strip("\"' "))] if title else [], text[front.end() :]
    lines, start = text.split("\n"), 0
    for first, end, level, title_text in [*_headings(path.lower(), lines), (len(lines), 0, 0, "")]:
        heading = " > ".join(dict.fromkeys(name for _, name in trail)) or path.rpartition("/")[2]
        yield from ((heading, part) for part in parts("\n".join(lines[start:first])))
        name = _LINK.sub(r"\1", title_text[:1000]).strip()
        trail, start = [*(outer for outer in trail if outer[0] < level), (level, name)], end


def parts(text: str, size: int = MAX_SECTION) -> Iterator[str]:
    """Break between paragraphs where possible, and never within a word, which might be a secret."""
    text, start = text.strip(), 0
    while start < len(text):
        end = len(text)
        if end - start > size:
            breaks = (text.rfind(mark, start + size // 4, start + size) for mark in ("\n\n", "\n", ". "))
            end = next((at + 1 for at in breaks if at > 0), 0) or text.find(" ", start + size - 100) + 1 or end
        if part := text[start:end].strip("\n").rstrip():
            yield part
        start = end


def _headings(path: str, lines: list[str]) -> Iterator[tuple[int, int, int, str]]:
    """Yield the first line, the line after the last, the level and the title of each heading."""
    is_markdown, is_asciidoc = path.endswith((".md", ".mdx", ".markdown")), path.endswith(".adoc")
    marked = _ASCIIDOC if is_asciidoc else None if path.endswith(".rst") else _MARKDOWN
    styles, fence, free = [("=", False), ("-", False)] if is_markdown else [], "", 0
    for number, line in enumerate(lines):
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif is_markdown and (opened := _FENCE.match(line)):
            fence = opened[1]
        elif marked and (found := marked.match(line)):
            free = number + 1
            yield number, free, len(found[1]), found[2].rstrip().removesuffix(f" {found[1]}")
        elif not is_asciidoc and number > free and _UNDERLINE.fullmatch(line):
            title, above = lines[number - 1].strip(), lines[number - 2].strip() if number - 1 > free else ""
            style = (line[0], above == line.strip())
            if title and (style[1] or not above) and (style in styles or not is_markdown):
                styles += [] if style in styles else [style]
                free = number + 1
                yield number - 1 - style[1], free, styles.index(style) + 1, title
