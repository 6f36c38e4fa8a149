"""Finds the paths that the policy denies where a command or any other text names them."""

import os
from collections.abc import Callable
from functools import lru_cache

from hardwon.engine.base.patterns import pattern
from hardwon.engine.git.place import is_within
from hardwon.engine.privacy.policy import Policy

_WORD_BREAKS = {ord(char): " " for char in "\"'`=<>|;&(),:@[]*"}
_FOLDER_READERS = frozenset("ag cp diff du fd find grep ls mv rg rm rsync tar tree zip".split())
_IMPORT = pattern(r"\bfrom ([\w.]{1,200}+) import ([^\n#]{1,200}+)")
_MAX_PARTS = 10
_OPERANDS = pattern(r"""(?:"[^"]*"|'[^']*'|[^\s"'|;&<>()=])+""")


def words_of(text: str) -> list[str]:
    """Split text where a path may start or end."""
    return text.translate(_WORD_BREAKS).split()


class PathMentions:
    """`is_denied` judges a path that is absolute or from `root`."""

    def __init__(self, policy: Policy, root: str, is_denied: Callable[[str], bool]) -> None:
        self.denies_any_path = policy.denies_any_path
        self._root = root
        self._is_denied = lru_cache(2000)(is_denied)
        self._is_denied_file = lru_cache(2000)(self._names_denied_file)
        # Text is split into words to find the paths in it, and these names must stay whole.
        self._spaced_names = {part.lower() for part in root.split(os.sep) if " " in part} | policy.spaced_names

    def in_text(self, text: str, directory: str = "") -> list[str]:
        """Return the denied paths that `text` names. Tools name files from where they ran, or from the root."""
        if not self.denies_any_path:
            return []
        words = {bare for word in self._words(text) if "/" in (bare := word.rstrip(".")) or "." in bare}
        paths = (path for word in words for path in self._possible_paths(word, directory))
        return [path for path in paths if self._is_denied_file(path)] + self._modules(text, words)

    def in_operands(self, command: str, directory: str) -> bool:
        """Whether an operand is a denied file or folder. A bare word is taken for one only if it exists."""
        if not self.denies_any_path:
            return False
        words = {word.replace('"', "").replace("'", "") for word in _OPERANDS.findall(command.replace("\\ ", "\0"))}
        paths = (os.path.join(self._root, directory, word.replace("\0", " ")) for word in words if word)
        # In `npm run build`, the last word is not the folder.
        exists = os.path.isfile if _FOLDER_READERS.isdisjoint(words) else os.path.lexists
        return any(exists(path) and self._is_denied(path) for path in paths)

    def _names_denied_file(self, word: str) -> bool:
        """`GET /api/customers/42` is a route: it has no suffix, and nothing is there."""
        path = os.path.join(self._root, word)
        if os.path.lexists(path):
            return self._is_denied(word) or self._is_denied(os.path.realpath(path))
        name = os.path.basename(word)
        is_elsewhere = os.path.isabs(word) and not is_within(word, self._root)
        is_route = "." not in name and (is_elsewhere or not name.replace("_", "").replace("-", "").isalpha())
        return not is_route and self._is_denied(word)

    def _modules(self, text: str, words: set[str]) -> list[str]:
        """Return the denied Python files that `text` imports or names with dots. Those may be anything else, too."""
        dotted = {word for word in words if word.replace(".", "_").isidentifier()}
        for package, names in _IMPORT.findall(text) if "import " in text else ():
            dotted.update(f"{package}.{name}" for name in words_of(names)[:_MAX_PARTS])
        split = (name.split(".", _MAX_PARTS) for name in dotted)
        files = {"/".join(parts[:end]) + ".py" for parts in split for end in range(2, len(parts) + 1)}
        paths = (top + file for file in files for top in ("", "src/"))
        return [path for path in paths if self._is_denied(path) and os.path.isfile(os.path.join(self._root, path))]

    def _possible_paths(self, word: str, directory: str) -> set[str]:
        word = word.replace("\\", "/")
        # A URL leaves its slashes, of which a file's has three. git puts a letter before each side of a diff.
        if word.startswith("//") and not word.startswith("///"):
            return set()
        word = word.removeprefix("//")
        readings = {word, os.path.join(directory, os.path.expanduser(word))}
        return readings | {word[2:]} if word.startswith(("a/", "b/")) else readings

    def _words(self, text: str) -> list[str]:
        if not self._spaced_names:
            return words_of(text)
        text = text.replace("\\ ", " ").replace("%20", " ")
        for name in self._spaced_names:
            # Lowering lengthens a few letters, which would shift every place.
            lowered = "".join(char.lower()[0] for char in text) if "İ" in text else text.lower()
            parts, done = [], 0
            while (at := lowered.find(name, done)) >= 0:
                parts += [text[done:at], text[at : at + len(name)].replace(" ", "\0")]
                done = at + len(name)
            text = "".join(parts) + text[done:]
        return [word.replace("\0", " ") for word in words_of(text)]
