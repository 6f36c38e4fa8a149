"""A text to redact, with where it is from and the views of it that every finder needs."""

from collections.abc import Callable, Iterator

Span = tuple[int, int]

_CONFIGURATION = frozenset(
    "yml yaml json jsonc json5 toml ini cfg cnf conf config properties env xml plist tfvars service example sample "
    "template tpl j2 dist local production".split()
)
_SCRIPTS_AND_PROSE = frozenset(
    "sh bash zsh fish ps1 bat cmd mk dockerfile sql http rest md mdx rst txt adoc log csv tsv".split()
)
# Maps each byte that no name holds to a space, and lowers the others.
_NAME_BYTES = bytes(byte if bytes([byte]).isalnum() or byte in b"_.-" else 32 for byte in range(256)).lower()
# No setting reaches further along a line than this, which keeps the work on one long line linear.
REACH = 400


class Passage:
    def __init__(self, text: str, *, code: bool = False, path: str = "", command: str = "") -> None:
        self.text = text
        self.command = command
        self.path = path.lower().replace("\\", "/")
        extension = self.path.rpartition("/")[2].lstrip(".").partition(".")[2].rpartition(".")[2]
        self.is_configuration = extension in _CONFIGURATION
        # A file without an extension is a script, a Makefile or a dotfile.
        is_plain = self.is_configuration or extension in _SCRIPTS_AND_PROSE or bool(path and not extension)
        self.is_source = code and not is_plain
        # These views have one character for each of the text's, so a place in one is the same place in all.
        self.ascii = text.encode("ascii", "replace")
        self.lower = self.ascii.lower().decode()
        self.names_only = self.ascii.translate(_NAME_BYTES).decode()
        self.words = set(self.names_only.split())

    def holds(self, *hints: str) -> bool:
        return any(map(self.lower.__contains__, hints))

    def places_of(self, word: str) -> Iterator[int]:
        """Yield where one of `words` stands as a whole word."""
        text, at = self.names_only, -1
        while (at := text.find(word, at + 1)) >= 0:
            end = at + len(word)
            if (at == 0 or text[at - 1] == " ") and text[end : end + 1] in ("", " "):
                yield at

    def line_before(self, at: int) -> str:
        return self.text[max(0, at - REACH) : at].rpartition("\n")[2]

    def line_after(self, at: int) -> str:
        return self.text[at : at + REACH].partition("\n")[0]

    def lines_below(self, at: int) -> Iterator[tuple[int, str]]:
        """Yield each line after the one that `at` is in, with its start."""
        start = self.text.find("\n", at, at + 10 * REACH) + 1
        while start:
            end = self.text.find("\n", start)
            yield start, self.text[start : end if end >= 0 else None]
            start = end + 1


Finder = Callable[[Passage], list[Span]]
