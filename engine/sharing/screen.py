"""The publishing screen: what must not leave this machine, though the store may hold it."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from urllib.parse import unquote

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import MASK, plain
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.rules import FORGOTTEN
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.privacy.spans import drop_spans
from hardwon.engine.sharing import identifying_text


@dataclass(frozen=True, slots=True)
class ScreenFinding:
    """It says where, and never what, so that it can be stored and printed."""

    # Such as `credential` or `home path`.
    kind: str
    # Counted from 1.
    line: int


class PublishingScreen:
    """The screen under the person's policy, and that of each worktree in `roots`. Raises `ConfigError`."""

    def __init__(self, home: Home, roots: Iterable[str] = ()) -> None:
        self._gates = [Gate(home, Place(root)) for root in dict.fromkeys(roots)] or [Gate(home, Place(""))]

    @property
    def denies_everything(self) -> bool:
        """Whether the policy excludes one of the worktrees whole."""
        return any(gate.place.root and gate.is_place_denied for gate in self._gates)

    def findings(self, text: str, *, code: bool = False) -> list[ScreenFinding]:
        """Return what `text` holds, by line. In `code`, a credential must look like one, as at the write gate."""
        text = plain(text)
        found = self._pass(text, code)[1]
        if (bare := _undisguised(text)) != text:
            found += self._pass(bare, code)[1]
        return sorted(set(found), key=lambda finding: (finding.line, finding.kind))

    def mask(self, text: str, *, code: bool = False) -> str:
        """Return `text` with each finding blanked, and each line in its place."""
        text = self._pass(plain(text), code)[0]
        if (bare := _undisguised(text)) == text:
            return text
        lines = zip(text.split("\n"), bare.split("\n"), self._pass(bare, code)[0].split("\n"), strict=True)
        return "\n".join(written if read == masked else masked for written, read, masked in lines)

    def _pass(self, text: str, code: bool) -> tuple[str, list[ScreenFinding]]:
        maskers: dict[str, Callable[[str], str]] = {
            "forgotten value": lambda text: self._gates[0].rules.mask(text).replace(FORGOTTEN, MASK),
            "policy term": self._mask_terms,
            "denied path": self._mask_paths,
            "private key or span": drop_spans,
            "credential": lambda text: redact(text, code=code),
            "e-mail address": identifying_text.mask_emails,
            "UUID": identifying_text.mask_uuids,
            "home path": identifying_text.mask_homes,
            "internal host name": identifying_text.mask_hosts,
            "private address": identifying_text.mask_addresses,
            "key": identifying_text.mask_keys,
        }
        found = []
        for kind, masker in maskers.items():
            if (masked := masker(text)) != text:
                pairs = enumerate(zip(text.split("\n"), masked.split("\n"), strict=True), 1)
                found += [ScreenFinding(kind, number) for number, (before, after) in pairs if before != after]
                text = masked
        return text, found

    def _mask_terms(self, text: str) -> str:
        for gate in self._gates:
            text = gate.policy.mask_terms(text)
        return text

    def _mask_paths(self, text: str) -> str:
        for gate in self._gates:
            # Where all of a place is denied, every dotted word would be taken for a path in it.
            if gate.policy.denies_any_path and not gate.is_place_denied and gate.withholds(text):
                text = "\n".join("[withheld]" if gate.withholds(line) else line for line in text.split("\n"))
        return text


def without_secrets(draft: Draft) -> Draft:
    """Redact words that left under weaker rules, and whose file is written again only to change its state."""
    headline, _, body = redact(f"{draft.headline}\n{draft.body}").partition("\n")
    labels = {
        name: tuple(map(redact, getattr(draft, name)))
        for name in ("tags", "paths", "triggers", "commands", "platforms")
    }
    return replace(draft, headline=headline, body=body, **labels)  # type: ignore[arg-type]


def _undisguised(text: str) -> str:
    """Return `text` as a reader takes it: without percent escapes, invisible characters or wide forms."""
    if "%" in text:
        text = "\n".join(unquote(line).replace("\n", " ") for line in text.split("\n"))
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
