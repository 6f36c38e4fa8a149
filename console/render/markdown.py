"""What people and agents wrote, laid out as Markdown. Line breaks, tags and backslashes stay as they were typed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.style import Style
from rich.text import Text

from hardwon.console.render.blocks import PROSE_WIDTH, Highlighter, Prose, wrap
from hardwon.console.render.hunks import coloured_code
from hardwon.console.render.text import fit, printable

# Those that are off would drop text or change it, and an entity can name a control character.
_PARSER = MarkdownIt("js-default").disable(["entity", "escape", "reference", "image", "lheading"])
_INLINE_STYLES: dict[str, str | Style] = {
    "strong": "strong",
    "em": Style(italic=True),
    "s": Style(strike=True),
    "link": Style(underline=True),
}
_TASKS = {"[x] ": ("✓ ", "good"), "[X] ": ("✓ ", "good"), "[ ] ": ("◦ ", "warning")}
# Deeply nested text keeps this much room, and is cut at the pane's edge.
_MIN_WIDTH = 12
_COLUMN_GAP = "  "


@dataclass(frozen=True, slots=True)
class Markdown:
    text: str
    style: str = ""

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        tokens = _PARSER.parse(printable(self.text))
        try:
            return _Layout(self.style, highlight).blocks(SyntaxTreeNode(tokens).children, width)
        except RecursionError:
            # The parser limits how deep lists nest, but not emphasis.
            return Prose(self.text, self.style).lines(width, highlight)


@dataclass(frozen=True, slots=True)
class _Layout:
    style: str
    highlight: Highlighter

    def blocks(self, nodes: Sequence[SyntaxTreeNode], width: int, *, spaced: bool = True) -> list[Text]:
        lines: list[Text] = []
        for node in nodes:
            lines += [Text()] if lines and spaced else []
            lines += self._block(node, max(width, _MIN_WIDTH))
        return lines or [Text()]

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        match node.type:
            case "heading":
                return self._prose(Text.assemble(_inline(node), style="strong"), width, "accent")
            case "fence" | "code_block":
                code = coloured_code(node.content.rstrip("\n"), node.info)
                rows = [row for line in code for row in wrap(self.highlight(line), width - 2)]
                return [Text.assemble(("│ ", "border"), row) for row in rows]
            case "blockquote":
                return [Text.assemble(("> ", "muted"), row) for row in self.blocks(node.children, width - 2)]
            case "bullet_list" | "ordered_list":
                return [row for item in node.children for row in self._item(item, width)]
            case "table":
                return list(self._table(node, width))
            case "hr":
                return [Text.assemble(("─" * min(width, PROSE_WIDTH), "border"))]
        return self._prose(_inline(node), width, self.style)

    def _prose(self, text: Text, width: int, style: str) -> list[Text]:
        text.stylize_before(style)
        return [row for line in text.split() for row in wrap(self.highlight(line), min(width, PROSE_WIDTH))]

    def _item(self, item: SyntaxTreeNode, width: int) -> list[Text]:
        marker = (f"{item.info}{item.markup} " if item.info else "• ", "muted")
        first = next((node.token for node in item.walk() if node.type == "text"), None)
        if first and first.content[:4] in _TASKS:
            marker, first.content = _TASKS[first.content[:4]], first.content[4:]
        indent = len(marker[0])
        rows = self.blocks(item.children, min(width, PROSE_WIDTH) - indent, spaced=False)
        return [Text.assemble(" " * indent if number else marker, row) for number, row in enumerate(rows)]

    def _table(self, table: SyntaxTreeNode, width: int) -> Iterator[Text]:
        row_nodes = (row for part in table.children for row in part.children)
        rows = [[self.highlight(_inline(cell)) for cell in row.children] for row in row_nodes]
        widths = [max(2, *(cell.cell_len for cell in column)) for column in zip(*rows, strict=True)]
        room = max(width - len(_COLUMN_GAP) * (len(widths) - 1), 2 * len(widths))
        widths = [min(wanted, room) for wanted in widths]
        while sum(widths) > room:
            widths[widths.index(max(widths))] -= 1
        for number, row in enumerate(rows):
            cells = [wrap(cell, cell_width) for cell, cell_width in zip(row, widths, strict=True)]
            for y in range(max(map(len, cells))):
                parts = (fit(cell[y] if y < len(cell) else Text(), w) for cell, w in zip(cells, widths, strict=True))
                yield Text.assemble(Text(_COLUMN_GAP).join(parts), style="" if number else "strong")
            if not number:
                yield Text.assemble((_COLUMN_GAP.join("─" * cell_width for cell_width in widths), "border"))


def _inline(node: SyntaxTreeNode) -> Text:
    if node.type in ("softbreak", "hardbreak"):
        return Text("\n")
    if node.type == "code_inline":
        return Text.assemble((node.content, "edit"))
    if not node.children:
        return Text(node.content if node.type == "text" else "")
    text = Text.assemble(*map(_inline, node.children))
    # `__init__` is far more often a name than bold.
    if node.markup.startswith("_"):
        return Text.assemble(node.markup, text, node.markup)
    text.stylize_before(_INLINE_STYLES.get(node.type, ""))
    if node.type == "link" and node.markup != "autolink":
        text.append(f" ({node.attrs['href']})", "muted")
    return text
