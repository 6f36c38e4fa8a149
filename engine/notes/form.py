"""A draft as text for an editor, and back."""

import csv
from dataclasses import replace

from hardwon.engine.base.drafts import LESSON_PARTS, Draft, section_label, split_headline
from hardwon.engine.base.errors import HardwonError

_WORDS = ("kind", "confidence", "reach")
_LISTS = ("projects", "platforms", "tags", "paths", "triggers", "commands", "evidence")
_RULE = "---"
_HELP = (
    "# Below the second rule: one line of headline, then the body. Separate list items with commas.",
    "# kind: decision, finding, contract, lesson or todo. reach: project, platform or general.",
)


def to_form(draft: Draft) -> str:
    """Return the text to edit. An empty lesson gets a line for each part that it needs."""
    fields = [f"{name}: {getattr(draft, name)}".rstrip() for name in _WORDS]
    fields += [f"{name}: {', '.join(map(_quoted, getattr(draft, name)))}".rstrip() for name in _LISTS]
    body = draft.body
    if draft.kind == "lesson" and not body:
        body = "\n".join(f"{section_label(part)}: " for part in LESSON_PARTS)
    return "\n".join([_RULE, *_HELP, *fields, _RULE, draft.headline, "", body]).rstrip("\n") + "\n"


def from_form(text: str, original: Draft) -> Draft:
    """Return `original` with what the text says. A field that the text lacks stays as it was."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").strip("\n").split("\n")
    rules = [index for index, line in enumerate(lines) if line.rstrip() == _RULE]
    draft = original
    if len(rules) > 1 and rules[0] == 0:
        for line in lines[1 : rules[1]]:
            if line.strip() and not line.lstrip().startswith("#"):
                draft = _with_field(draft, line)
        lines = lines[rules[1] + 1 :]
    headline, body = split_headline("\n".join(lines))
    if draft.reach != original.reach:
        # The names that went with the old reach would narrow the new one straight back.
        stale = {name: () for name in ("projects", "platforms") if getattr(draft, name) == getattr(original, name)}
        draft = replace(draft, **stale)  # type: ignore[arg-type]
    return replace(draft, headline=headline, body=body)


def _with_field(draft: Draft, line: str) -> Draft:
    name, _, value = (part.strip() for part in line.partition(":"))
    name = name.lower()
    if name in _WORDS:
        return replace(draft, **{name: value.lower()})  # type: ignore[arg-type]
    if name in _LISTS:
        items = next(csv.reader([value[:50_000]], skipinitialspace=True), [])
        return replace(draft, **{name: tuple(filter(None, map(str.strip, items)))})  # type: ignore[arg-type]
    raise HardwonError(f"A note has no field {name[:40]!r}. Use {', '.join(_WORDS + _LISTS)}.")


def _quoted(item: str) -> str:
    return '"' + item.replace('"', '""') + '"' if "," in item or item.startswith('"') else item
