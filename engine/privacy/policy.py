"""The privacy policy: which paths, folders and terms stay out."""

import os
import re
import sys
import unicodedata
from fnmatch import fnmatchcase
from typing import Any

from hardwon.engine.base.text import MASK
from hardwon.engine.git.place import is_within


class Policy:
    def __init__(self, settings: dict[str, Any], root: str) -> None:
        self._paths: list[str] = settings["privacy.deny_paths"]
        self._terms: list[str] = settings["privacy.deny_terms"]
        self._term_pattern: re.Pattern[str] | None = None
        self._excluded = [
            os.path.realpath(os.path.join(root, os.path.expanduser(folder)))
            for folder in settings["privacy.exclude_dirs"]
        ]
        parts = (part for path in (*self._paths, *self._excluded) for part in path.lower().split("/"))
        # Text is split into words to find the paths in it, and these names must stay whole.
        self.spaced_names = {part.strip("*") for part in parts if " " in part.strip("* ")}

    def excludes(self, path: str) -> bool:
        """Whether an absolute path lies in a folder where nothing is captured or recalled."""
        return any(is_within(_as_compared(path), _as_compared(folder)) for folder in self._excluded)

    @property
    def denies_any_path(self) -> bool:
        return bool(self._paths or self._excluded)

    @property
    def withholds_anything(self) -> bool:
        return self.denies_any_path or bool(self._terms)

    def denies(self, path: str) -> bool:
        """Whether a path, relative to the root, matches `deny_paths`. The patterns work as in .gitignore."""
        return bool(path) and any(_matches(rule, path) for rule in self._paths)

    def mask_terms(self, text: str) -> str:
        if not self._terms:
            return text
        if self._term_pattern is None:
            folded = text.casefold()
            if text.isascii() and not any(term.casefold() in folded for term in self._terms):
                return text
            self._term_pattern = _compile_terms(self._terms)
        return self._term_pattern.sub(MASK, text)


def _as_compared(path: str) -> str:
    """On macOS and Windows, `~/clients` in the settings also names `~/Clients`."""
    return path.lower() if sys.platform in ("darwin", "win32") else path


def _compile_terms(terms: list[str]) -> re.Pattern[str]:
    forms = {unicodedata.normalize(form, term) for term in terms for form in ("NFC", "NFD")}
    forms |= {form.casefold() for form in forms}
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))), re.IGNORECASE)


def _matches(rule: str, path: str) -> bool:
    rule = os.path.expanduser(rule).removeprefix("./").rstrip("/").lower()
    anchored = "/" in rule and not rule.startswith("**/")
    wanted = rule.removeprefix("**/").strip("/").split("/")
    parts = path.lower().strip("/").split("/")
    # How many parts the rule's names so far may have taken.
    taken = [0]
    for name in wanted if anchored else ["**", *wanted]:
        if name == "**":
            taken = list(range(taken[0], len(parts) + 1))
        elif not (taken := [at + 1 for at in taken if at < len(parts) and _name_matches(parts[at], name)]):
            return False
    return True


def _name_matches(name: str, rule: str) -> bool:
    if name == rule or not any(char in rule for char in "*?["):
        return name == rule
    return fnmatchcase(name, rule)
