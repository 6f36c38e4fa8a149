"""Applies a theme: to Textual's frame, and to the styled text that the panes draw."""

import io
import unicodedata

from rich.cells import cell_len
from rich.color import Color, ColorType
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.color import Color as TextualColor
from textual.filter import LineFilter
from textual.message import Message
from textual.strip import Strip
from textual.theme import BUILTIN_THEMES, Theme

from hardwon.console.glyphs import GLYPHS
from hardwon.themes.palette import Palette

_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ASCII_SUBSTITUTES = {
    **dict.fromkeys("╭╮╰╯┏┓┗┛├", "+"),
    **dict(zip("─━│┃…█░●•⋮▸▾", "-=||~#.**:>v", strict=True)),
    **dict(zip("▁▂▃▄▅▆▇", "__..::#", strict=True)),
    **{glyph: substitute for glyph, substitute, _ in GLYPHS.values()},
}


class ThemeStyles:
    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        colors = palette.colors
        self._styles: dict[str, Style] = {
            **palette.styles,
            "text": Style(color=colors["text"], bgcolor=colors["background"]),
            "bar": Style(color=colors["text"], bgcolor=colors["bar"]),
            "accent": Style(color=colors["accent"]),
            "border": Style(color=colors["border"]),
        }
        self._console = Console(file=io.StringIO(), width=1, height=1)

    def strip(self, text: Text, width: int, *, under: str = "text", over: str = "") -> Strip:
        """Draw one line, cut or padded to `width`, with a style beneath its own and one on top."""
        spans = [Span(0, len(text), self.style(text.style))]
        spans += [Span(start, end, self.style(name)) for start, end, name in text.spans]
        segments = Text(text.plain, spans=spans).render(self._console) if text else ()
        padded = Segment.adjust_line_length(list(segments), width)
        styled = Segment.apply_style(padded, self.style(under), self.style(over) or None)
        return Strip(styled, width)

    def style(self, name: str | Style) -> Style:
        """Return the style for a meaning, or for a Pygments token type such as `Token.Name.Function`."""
        if isinstance(name, Style):
            return name
        if name not in self._styles:
            token = name.removeprefix("Token.")
            while token and token not in self.palette.syntax:
                token = token.rpartition(".")[0]
            self._styles[name] = self.palette.syntax.get(token, Style.null())
        return self._styles[name]

    def textual_theme(self, name: str) -> Theme:
        css = {part: _css(color) for part, color in self.palette.colors.items()}
        ansi = css["background"].startswith("ansi_")

        def colour_of(meaning: str) -> str:
            color = self.style(meaning).color
            return _css(color) if color else css["text"]

        return Theme(
            name=name,
            primary=css["accent"],
            accent=css["accent"],
            error=colour_of("bad"),
            foreground=css["text"],
            background=css["background"],
            surface=css["bar"],
            dark=self.palette.dark,
            ansi=ansi,
            variables={
                **(BUILTIN_THEMES["ansi-dark"].variables if ansi else {}),
                "border": css["accent"],
                "border-blurred": css["border"],
                "text-muted": colour_of("muted"),
                "footer-key-foreground": colour_of("key"),
            },
        )


class ThemeChosen(Message):
    def __init__(self, theme: ThemeStyles) -> None:
        super().__init__()
        self.theme = theme


def _css(color: Color) -> str:
    if color.type == ColorType.DEFAULT:
        return "ansi_default"
    if color.number is not None and color.number < 16:
        return f"ansi_{'bright_' if color.number > 7 else ''}{_ANSI[color.number % 8]}"
    return color.get_truecolor().hex


class AsciiFilter(LineFilter):
    """Swaps every character that is not ASCII for some that are, of the same width."""

    def apply(self, segments: list[Segment], background: TextualColor) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_in_ascii(segment.text))
            for segment in segments
        ]


def _in_ascii(text: str) -> str:
    def substitute(character: str) -> str:
        bare = _ASCII_SUBSTITUTES.get(character) or unicodedata.normalize("NFD", character)[0]
        return bare if bare.isascii() else "?" * cell_len(character)

    width = cell_len(text)
    return "".join(map(substitute, text))[:width].ljust(width, "?")
