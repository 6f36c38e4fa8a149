"""The write gate. Whatever any source observed passes it before touching any file."""

from __future__ import annotations

import os
import time
from functools import lru_cache

from hardwon.engine.base.events import Event, RunError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.settings import load_settings
from hardwon.engine.base.text import plain, shorten
from hardwon.engine.diffs.hunks import CUT, bound, unmark
from hardwon.engine.diffs.placeholders import NOT_KEPT, placeholder
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.mentions import Mentions
from hardwon.engine.privacy.pauses import covers, pauses_of
from hardwon.engine.privacy.policy import Policy
from hardwon.engine.privacy.quotations import WITHHELD, WITHHELD_LINE, Quotations
from hardwon.engine.privacy.rules import FORGOTTEN, Rules, read_rules, rules_stamp
from hardwon.engine.privacy.secret_files import SecretFileUse, holds_secrets, introduces_secret_file
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.privacy.secrets.values import MASK
from hardwon.engine.privacy.spans import drop_spans, has_span
from hardwon.engine.privacy.withheld import WithheldLines
from hardwon.engine.privacy.withheld_text import withhold_from_failure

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
_FORGETS = pattern(r"(?s)\bhardwon\b[^|;&\n]{0,300}?\sforget\b")


class Gate:
    """The gate for one place. Raises `ConfigError` where its policy cannot be read."""

    def __init__(self, home: Home, place: Place) -> None:
        self.home = home
        self.place = place
        self.settings = load_settings(home, place.root)
        self.policy = Policy(self.settings, place.root)
        self.stamp = rules_stamp(home)
        self.rules = Rules(read_rules(home))
        self.pauses = pauses_of(home, place)
        self.withheld = WithheldLines(home, place)
        self._mentions = Mentions(self.policy, place.root, self.bars)
        self._quotations = Quotations(self._mentions, place.root)
        # Nothing of such a place can be stored without storing its name.
        self.is_forgotten = bool(self.rules and self.rules.find(f"{place.root}\n{place.repository}\n{place.remote}"))
        # An import meets the same paths and commands again and again.
        self.clean_label = lru_cache(2000)(self._clean_label)
        self._bars = lru_cache(2000)(self.bars)
        self._headline = lru_cache(200)(self._clean_headline)
        self.clean_command = lru_cache(200)(self.clean)
        self._secret_file_use = lru_cache(200)(SecretFileUse)

    def admit(self, event: Event) -> bool:
        """Make `event` fit to store, or return False if nothing of it may be."""
        is_missed = event.kind not in _HISTORY and self.was_paused(event.at - (event.duration_ms or 0), event.at)
        return not is_missed and self.screen(event)

    def was_paused(self, start: int, end: int) -> bool:
        return any(covers(pause, start, end) for pause in self.pauses)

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
        event.path, event.branch = self.clean_label(event.path), self.clean_label(event.branch)
        event.session, event.agent, event.call_id = map(self.clean_id, (event.session, event.agent, event.call_id))
        return not (self.rules and FORGOTTEN in repr(event))

    def withholds(self, stored: str, path: str = "", command: str = "") -> bool:
        """Whether today's policy keeps out stored text, perhaps JSON, or an event with this path and command."""
        if self._bars(path) or self._mentions.in_operands(command, path):
            return True
        text = stored.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
        return self.policy.mask_terms(text) != text or self.names_barred(text) or self._quotations.were_left_in(stored)

    def names_barred(self, text: str, directory: str = "") -> bool:
        return bool(self._mentions.in_text(text, directory))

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
        """Also blank the lines that name or quote a barred or secret file. Each line stays in its place."""
        use = self._secret_file_use(command)
        if use.may_print_from(os.path.join(self.place.root, directory)):
            return "\n".join([WITHHELD_LINE] * (output.count("\n") + 1))
        for value in use.values(os.path.join(self.place.root, directory)):
            output = output.replace(value, MASK)
        return self._quotations.blank(self.clean(output, command=command), directory)

    def clean_diff(self, path: str, diff: str, size: int) -> str:
        if holds_secrets(path):
            return ""
        # Without its marks, a line reads as it does in the file.
        marks, texts = zip(*map(unmark, diff[:MAX_SCANNED].replace("\r", "").split("\n")), strict=True)
        cleaned = self.clean("\n".join(texts), code=True, path=path).split("\n")
        if self.policy.bars_paths:
            cleaned = [placeholder(self.withheld.fingerprint(t)) if self.names_barred(t) else t for t in cleaned]
        return bound("\n".join(mark + text for mark, text in zip(marks, cleaned, strict=True)), size)

    def as_stored(self, path: str, text: str, diff: str) -> list[str]:
        """Return a file's lines as a stored `diff` of it would have them, so that the two can be compared."""
        lines = text.split("\n")
        cleaned = self.clean(text, code=True, path=path).split("\n") if MASK in diff else lines
        if NOT_KEPT not in diff:
            return cleaned
        stand_ins = (placeholder(self.withheld.fingerprint(line)) for line in lines)
        return [stand_in if stand_in in diff else line for stand_in, line in zip(stand_ins, cleaned, strict=True)]

    def _admit_command(self, event: Event) -> bool:
        command, run = event.command[:MAX_SCANNED], event.run
        if self.names_barred(command, event.path) or self._mentions.in_operands(command, event.path):
            return False
        # The line that forgets a value holds it, and may end before its rule exists.
        if "forget" in command and _FORGETS.search(command):
            return False
        run.output_file = run.output_file and self.clean_label(run.output_file)
        use = self._secret_file_use(command)
        is_secret = bool(event.body) and use.may_print_from(os.path.join(self.place.root, event.path))
        if is_secret:
            event.body = WITHHELD
        elif event.body:
            event.body = shorten(self.clean_output(event.body, event.path, command), MAX_EXCERPT)
        if use.writes:
            command = f"{command.split()[0].partition('=')[0]} {WITHHELD} {use.files[0]}"
            for step in run.all_steps:
                if step.role not in ("test", "lint", "build") or SecretFileUse(step.text).files:
                    step.text = command
        event.command = shorten(self.clean_command(command), MAX_COMMAND)
        for step in run.all_steps:
            step.text = shorten(self.clean_command(step.text), MAX_LABEL)
        for error in run.errors:
            self._clean_error(error, event.path, is_secret=is_secret)
        if event.body and self.withheld:
            withhold_from_failure(self.withheld, self.place, event)
        return True

    def _clean_error(self, error: RunError, directory: str, *, is_secret: bool) -> None:
        """An error whose words are withheld keeps its key, so it stays apart from others. It gets no recall."""
        text = error.text
        if (
            is_secret
            or text in (WITHHELD, WITHHELD_LINE)
            or self.names_barred(text, directory)
            or introduces_secret_file(text)
        ):
            error.text, error.path, error.rule, error.routine = WITHHELD, "", "", True
        else:
            path = "" if self._bars(error.path) else self.clean_label(error.path)
            error.text, error.path = shorten(self.clean(text), MAX_LABEL), path

    def _clean_headline(self, text: str) -> str:
        text = " ".join(self.clean(text[:MAX_SCANNED]).split())
        return WITHHELD if self.names_barred(text) else shorten(text, MAX_LABEL)

    def _clean_label(self, text: str) -> str:
        return shorten(self.clean(text, code=True), 4096)


def _opening(diff: str) -> str:
    """Return enough whole lines to fill a patch. A history has too many to scan what will be cut."""
    end = diff.find("\n", MAX_PATCH + 500)
    if end < 0 or has_span(diff):
        return diff
    return f"{diff[:end]}\n{CUT}\n"


def is_off(gate: Gate) -> bool:
    """Whether nothing may be captured at the gate's place just now."""
    moment = time.time_ns() // 1_000_000
    return is_switched_off() or gate.bars("") or gate.was_paused(moment, moment)
