"""The write gate. Whatever any source observed passes it before touching any file."""

from __future__ import annotations

import os

from hardwon.engine.config.settings import load_settings
from hardwon.engine.diffs.hunks import CUT, bound, unmark
from hardwon.engine.faults import HardwonError
from hardwon.engine.memo import remembered
from hardwon.engine.privacy.pauses import covers, pauses_of
from hardwon.engine.privacy.policy import Policy, holds_secrets
from hardwon.engine.privacy.rules import FORGOTTEN, Rules, read_rules, rules_stamp
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.privacy.spans import drop_spans, has_span
from hardwon.engine.quick import pattern
from hardwon.engine.text import plain, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.home import Home
    from hardwon.engine.notes.draft import Draft
    from hardwon.engine.projects.place import Place
    from hardwon.engine.store.events import Event

MAX_COMMAND = 4_000
MAX_EXCERPT = 4_000
MAX_DIFF = 12_000
MAX_PATCH = 2_000
MAX_PROSE = 4_000
MAX_LABEL = 300
# Text is redacted before it is cut to size, so no cut splits a secret. This far is enough for that.
MAX_SCANNED = 400_000

# What a repository keeps for itself, which a pause therefore only puts off.
_HISTORY = ("commit", "patch", "doc", "thread")
_WORD_BREAKS = {ord(mark): " " for mark in "\"'`=<>|;&(),:@[]*"}
_DIFF_HEADERS = ("index ", "new ", "old ", "deleted ", "similarity ", "rename ", "copy ")
_FOLDER_READERS = frozenset("ag cp diff du fd find grep ls mv rg rm rsync tar tree zip".split())
_OPERANDS = pattern(r"""(?:"[^"]*"|'[^']*'|[^\s"'|;&<>()=])+""")
_FORGETS = pattern(r"(?s)\bhardwon\b[^|;&\n]{0,300}?\sforget\b")


class Gate:
    """The gate for one place. Raises `ConfigError` where its policy cannot be read."""

    def __init__(self, home: Home, place: Place) -> None:
        self.place = place
        self.settings = load_settings(home, place.root)
        self.policy = Policy(self.settings, place.root)
        self.stamp = rules_stamp(home)
        self.rules = Rules(read_rules(home))
        self._pauses = pauses_of(home, place)
        # Nothing of such a place can be stored without storing its name.
        self.is_forgotten = bool(self.rules and self.rules.find(f"{place.root}\n{place.repository}\n{place.remote}"))
        # An import meets the same paths and commands again and again.
        self._label = remembered(self._clean_label)
        self._bars = remembered(self.bars)
        self._headline = remembered(self._clean_headline, 200)
        self._clean_line = remembered(self.clean, 200)

    def admit(self, event: Event) -> bool:
        """Make `event` fit to store, or return False if nothing of it may be."""
        is_missed = event.kind not in _HISTORY and self.was_paused(event.at - (event.duration_ms or 0), event.at)
        return not is_missed and self.screen(event)

    def was_paused(self, start: int, end: int) -> bool:
        return any(covers(pause, start, end) for pause in self._pauses)

    def screen(self, event: Event) -> bool:
        """The same, whenever it happened: for an event that was admitted under earlier rules."""
        if self._bars(event.path):
            return False
        if event.kind == "edit":
            event.body = self.clean_diff(event.path, event.body, MAX_DIFF)
        elif event.kind == "patch":
            event.body = self.clean_diff(event.path, _opening(event.body), MAX_PATCH)
        elif event.kind != "command":
            event.body = shorten(self.clean_output(event.body[:MAX_SCANNED], ""), MAX_PROSE)
        elif not self._admit_command(event):
            return False
        if event.headline or event.commit_hash:
            event.headline, event.commit_hash = self._headline(event.headline), self.rules.mask(event.commit_hash)
        event.path, event.branch = self._label(event.path), self._label(event.branch)
        event.session, event.agent, event.call_id = map(self.clean_id, (event.session, event.agent, event.call_id))
        return not (self.rules and FORGOTTEN in repr(vars(event)))

    def admit_note(self, draft: Draft) -> Draft:
        """Return a draft that is fit to store. A note is refused, not masked, where it breaks the policy."""
        from dataclasses import replace

        labels = {name: getattr(draft, name) for name in ("tags", "paths", "triggers", "platforms")}
        parts = [draft.headline, draft.body, *(label for values in labels.values() for label in values)]
        whole = drop_spans(plain("\n".join(parts)[:MAX_SCANNED]))
        if self.bars(""):
            raise HardwonError("Nothing is kept for this folder. `hardwon status` says why.")
        if self.policy.mask_terms(whole) != whole:
            raise HardwonError("This note holds a term in privacy.deny_terms. Word it without that.")
        if self._names_barred(whole, "") or any(map(self.bars, draft.paths)):
            raise HardwonError("This note names a path that the privacy policy denies. Word it without that.")
        # As one text, since a private span may start in the headline and end in the body.
        text = self.clean(f"{' '.join(draft.headline.split())}\n{draft.body[:MAX_SCANNED]}")
        for name, values in labels.items():
            cleaned = (self.clean(" ".join(label[:MAX_SCANNED].split())).strip() for label in values)
            labels[name] = tuple(dict.fromkeys(filter(None, cleaned)))
        if self.rules and FORGOTTEN in f"{text}{labels}":
            raise HardwonError("This note holds a value that was forgotten. Word it without that.")
        headline, _, body = text.partition("\n")
        return replace(draft, headline=headline.strip(), body=body.rstrip().lstrip("\n"), **labels)

    def withholds(self, stored: str, path: str = "", command: str = "") -> bool:
        """Whether today's policy keeps out stored text, perhaps JSON, or an event with this path and command."""
        if self._bars(path) or self._runs_on_barred(command, path):
            return True
        text = stored.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
        return self.policy.mask_terms(text) != text or self._names_barred(text, "")

    def bars(self, path: str) -> bool:
        """Whether the policy keeps out a path, absolute or from the root."""
        absolute = os.path.normpath(os.path.join(self.place.root, path))
        return self.is_forgotten or self.policy.excludes(absolute) or self.policy.denies(self.place.relative(absolute))

    def clean(self, text: str, *, code: bool = False, path: str = "", command: str = "") -> str:
        """Return `text` without what must not be kept, each line still in its place."""
        text = self.rules.mask(drop_spans(plain(text)))
        return self.policy.mask_terms(redact(text, code=code, path=path, command=command))

    def clean_id(self, text: str) -> str:
        """A client's ids look like keys, so only the forget rules apply to them."""
        return shorten(self.rules.mask(plain(text)), MAX_LABEL)

    def clean_output(self, output: str, directory: str, command: str = "") -> str:
        """Also blank the lines that quote a barred or secret file, as a recursive `grep` or `git diff` does."""
        lines, is_hidden = self.clean(output, command=command).split("\n"), False
        for index, line in enumerate(lines):
            source, quotes, _ = line[:300].partition(":")
            if line.startswith("diff --git "):
                path = line.replace('"', "").rpartition(" b/")[2] if " b/" in line else line.split()[-1].strip('"')
                is_hidden = holds_secrets(path) or self._bars(path)
            elif is_hidden:
                is_hidden = line[:1] in " +-@\\" or line.startswith(_DIFF_HEADERS)
            is_secret = quotes and " " not in source and holds_secrets(source)
            if (is_hidden and line) or is_secret or self._names_barred(line, directory):
                lines[index] = "[withheld]"
        return "\n".join(lines)

    def clean_diff(self, path: str, diff: str, size: int) -> str:
        if holds_secrets(path):
            return ""
        # Without its marks, a line reads as it does in the file.
        marks, texts = zip(*map(unmark, diff[:MAX_SCANNED].replace("\r", "").split("\n")), strict=True)
        cleaned = self.clean("\n".join(texts), code=True, path=path).split("\n")
        return bound("\n".join(mark + text for mark, text in zip(marks, cleaned, strict=True)), size)

    def _admit_command(self, event: Event) -> bool:
        command = event.command[:MAX_SCANNED]
        if self._names_barred(command, event.path) or self._runs_on_barred(command, event.path):
            return False
        # The line that forgets a value holds it, and may end before its rule exists.
        if "forget" in command and _FORGETS.search(command):
            return False
        if event.detail.get("task"):
            event.detail["task"] = self._label(event.detail["task"])
        secret_file = next(filter(holds_secrets, command.translate(_WORD_BREAKS).split()), None)
        labels = [*event.detail.get("steps", ()), *filter(None, [event.detail.get("failed")])]
        event.body = event.body and shorten(self.clean_output(event.body, event.path, command), MAX_EXCERPT)
        if secret_file:
            event.body = ""
            event.detail.pop("errors", None)
            if _writes(command):
                command = f"{command.split()[0].partition('=')[0]} [withheld] {secret_file}"
                for label in labels:
                    label[-1] = command
        event.command = shorten(self._clean_line(command), MAX_COMMAND)
        for label in labels:
            label[-1] = shorten(self._clean_line(label[-1]), MAX_LABEL)
        for error in event.detail.get("errors", ()):
            error["text"] = shorten(self.clean(error["text"]), MAX_LABEL)
            error["path"] = self._label(error["path"])
        return True

    def _clean_headline(self, text: str) -> str:
        text = " ".join(self.clean(text[:MAX_SCANNED]).split())
        return "[withheld]" if self._names_barred(text, "") else shorten(text, MAX_LABEL)

    def _clean_label(self, text: str) -> str:
        return shorten(self.clean(text, code=True), 4096)

    def _names_barred(self, text: str, directory: str) -> bool:
        if not self.policy.bars_paths:
            return False
        words = {word for word in self._words(text) if "/" in word or "." in word}
        # Tools name files from where they ran, or from the root.
        return any(self.bars(os.path.join(directory, os.path.expanduser(w))) or self.bars(w) for w in words)

    def _runs_on_barred(self, command: str, directory: str) -> bool:
        """Whether an operand is a barred file or folder. A bare word is taken for one only if it exists."""
        if not self.policy.bars_paths:
            return False
        words = {word.replace('"', "").replace("'", "") for word in _OPERANDS.findall(command.replace("\\ ", "\0"))}
        paths = (os.path.join(self.place.root, directory, word.replace("\0", " ")) for word in words if word)
        # In `npm run build`, the last word is not the folder.
        exists = os.path.isfile if _FOLDER_READERS.isdisjoint(words) else os.path.lexists
        return any(exists(path) and self._bars(path) for path in paths)

    def _words(self, text: str) -> list[str]:
        if not self.policy.spaced_names:
            return text.translate(_WORD_BREAKS).split()
        text = text.replace("\\", "")
        for name in self.policy.spaced_names:
            # Lowering lengthens a few letters, which would shift every place.
            lowered = "".join(char.lower()[0] for char in text) if "İ" in text else text.lower()
            parts, done = [], 0
            while (at := lowered.find(name, done)) >= 0:
                parts += [text[done:at], text[at : at + len(name)].replace(" ", "\0")]
                done = at + len(name)
            text = "".join(parts) + text[done:]
        return [word.replace("\0", " ") for word in text.translate(_WORD_BREAKS).split()]


def _opening(diff: str) -> str:
    """Return enough whole lines to fill a patch. A history has too many to scan what will be cut."""
    end = diff.find("\n", MAX_PATCH + 500)
    if end < 0 or has_span(diff):
        return diff
    return f"{diff[:end]}\n{CUT}\n"


def _writes(command: str) -> bool:
    """Whether the line itself may spell out what goes into a file."""
    redirects = command.replace("2>&1", "").replace(">/dev/null", "").replace("> /dev/null", "")
    return ">" in redirects or "<<" in command or not {"tee", "sed", "perl", "-c", "-e"}.isdisjoint(command.split())
