"""What someone wants a note to say, before any of it is checked."""

import re
from dataclasses import dataclass, replace

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line

NOTE_KINDS = ("decision", "finding", "contract", "lesson", "todo")
# Valid in the store and in review, but never offered: `hardwon goal` writes these.
GOAL = "goal"
REACHES = ("project", "platform", "general")
CONFIDENCES = ("low", "medium", "high")
# A lesson's body has a section for each, in this order.
LESSON_PARTS = ("approach", "symptom", "cause", "evidence", "retry-when")

MAX_HEADLINE = 200
MAX_BODY = 8_000
MAX_LABELS = 20
MAX_LABEL = 200

_SECTION = re.compile(r"(?im)^[#*\- \t]{0,8}(approach|symptom|cause|evidence|retry[-_ ]when)\**(?::\**|[ \t]*$)[ \t]*")
_SENTENCE = re.compile(r".{20,}?[.!?。](?= |$)")


@dataclass(frozen=True, slots=True)
class Draft:
    headline: str
    body: str = ""
    # Each of these three is empty to take its default; for a correction, that of the note it replaces.
    kind: str = ""
    reach: str = ""
    confidence: str = ""
    # Projects by name or by path.
    projects: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    # The starts of the commands at which it is heard.
    commands: tuple[str, ...] = ()
    # Ids of events, chains or notes. Anything else is kept in the body, as words.
    evidence: tuple[str, ...] = ()

    def with_lesson(self, **parts: str | None) -> "Draft":
        """Add sections such as `cause="…"` and `retry_when="…"` to the body."""
        given = {name.replace("_", "-"): text.strip() for name, text in parts.items() if text and text.strip()}
        sections = [f"{section_label(name)}: {given[name]}" for name in LESSON_PARTS if name in given]
        return replace(self, body="\n".join(filter(None, [self.body.strip(), *sections])))


def section_label(part: str) -> str:
    return part.replace("-", " ").capitalize()


def split_headline(text: str) -> tuple[str, str]:
    """Return the headline and body of free text: its first line and the rest, if that line is short."""
    first, _, rest = text.strip().partition("\n")
    if _SECTION.match(first):
        return one_line(_SECTION.sub("", first), 120), text.strip()
    first = re.sub(r"^#{1,6} ", "", first).strip()
    if len(first) <= MAX_HEADLINE:
        return first, rest.strip("\r\n")
    sentence = _SENTENCE.match(first[:MAX_HEADLINE])
    return sentence[0] if sentence else one_line(first, 120), text.strip()


def missing_lesson_parts(draft: Draft) -> list[str]:
    """Return what a lesson lacks."""
    pieces = _SECTION.split(draft.body)
    filled = {
        re.sub("[_ ]", "-", name.lower()) for name, text in zip(pieces[1::2], pieces[2::2], strict=True) if text.strip()
    }
    return [part for part in LESSON_PARTS if part not in filled and not (part == "evidence" and draft.evidence)]


def check_draft(draft: Draft) -> None:
    """Refuse a draft that is not a whole note. Nothing is cut to fit, since that would change its claim."""
    for name, value, choices in (("kind", draft.kind, NOTE_KINDS), ("confidence", draft.confidence, CONFIDENCES)):
        if value not in choices and (name, value) != ("kind", GOAL):
            raise HardwonError(f"A note's {name} cannot be {one_line(value, 40)!r}. Use {', '.join(choices)}.")
    if not draft.headline:
        raise HardwonError("A note needs a headline. Give one line that states its claim.")
    if len(draft.headline) > MAX_HEADLINE:
        raise HardwonError(f"A headline has at most {MAX_HEADLINE} characters. Move the rest to the body.")
    if len(draft.body) > MAX_BODY:
        raise HardwonError(f"A body has at most {MAX_BODY:,} characters, not {len(draft.body):,}. Split the note.")
    for name in ("tags", "paths", "triggers", "commands", "platforms", "evidence"):
        values: tuple[str, ...] = getattr(draft, name)
        if len(values) > MAX_LABELS or any(len(value) > MAX_LABEL for value in values):
            raise HardwonError(f"A note has at most {MAX_LABELS} {name} of {MAX_LABEL} characters. Give fewer.")
    if draft.kind == "lesson" and (missing := missing_lesson_parts(draft)):
        raise HardwonError(f"This lesson lacks: {', '.join(missing)}. Add what is missing, or make it a finding.")


@dataclass(frozen=True, slots=True)
class Reach:
    claimed: str
    recorded: str
    # Projects' numbers, or platforms' names.
    scopes: tuple[int | str, ...]
