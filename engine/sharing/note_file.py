"""A note as a Markdown file, and back."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from hardwon.engine.base.dates import to_milliseconds
from hardwon.engine.base.drafts import (
    CONFIDENCES,
    MAX_LABELS,
    NOTE_KINDS,
    REACHES,
    Draft,
    missing_lesson_parts,
    split_headline,
)
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import decode, plain
from hardwon.engine.sharing.front_matter import Document, read_document, write_document

# Only a file is ever `deleted`: it then holds the id and no more, so that no machine sends the note again.
STATUSES = ("active", "archived", "superseded", "deleted")

_ID = re.compile(r"[0-9a-f]{16}")
_LISTS = ("projects", "platforms", "tags", "paths", "triggers", "commands")
# A reviewer cannot see these, and a model can read them.
_INVISIBLE = re.compile("[\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")
# On some keyboards the space after a # comes out as a no-break one.
_HEADING = re.compile(r"\A\s*+#{1,6}\xa0")
_FENCED = re.compile(r"(?ms)^```.*?^```")
_UNMERGED = re.compile(r"(?m)^(?:<{7}|>{7}) ")


class RefusedError(HardwonError):
    """A file is not taken in. The message says why, and never quotes it."""


@dataclass(frozen=True, slots=True)
class NoteFile:
    id: str
    # Its `projects` are remotes.
    draft: Draft = field(default_factory=lambda: Draft(""))
    status: str = "active"
    done: bool = False
    superseded_by: tuple[str, ...] = ()
    author: str = ""
    created_at: int | None = None
    pinned: bool = False


def portable(draft: Draft) -> Draft:
    """Events stay on their machine, so a lesson that rests on them says so in words."""
    draft = replace(draft, evidence=())
    if draft.kind == "lesson" and "evidence" in missing_lesson_parts(draft):
        return draft.with_lesson(evidence="Recorded on the machine where this was written.")
    return draft


def render(note: NoteFile) -> str:
    if note.status == "deleted":
        return write_document({"id": note.id, "status": note.status}, "This note was deleted for everyone.")
    draft = note.draft
    created = note.created_at and datetime.fromtimestamp(note.created_at // 1000, UTC)
    fields = {
        "id": note.id,
        "kind": draft.kind,
        "status": note.status,
        "superseded_by": list(note.superseded_by),
        "done": note.done,
        "pinned": note.pinned,
        "author": note.author,
        "created": created and f"{created:%Y-%m-%dT%H:%M:%SZ}",
        "confidence": draft.confidence,
        "reach": draft.reach,
        **{name: list(getattr(draft, name)) for name in _LISTS},
    }
    return write_document(
        {name: value for name, value in fields.items() if value}, f"# {draft.headline}\n\n{draft.body}"
    )


def id_in_name(path: str) -> str:
    stem = path.rpartition("/")[2].removesuffix(".md")
    return stem if _ID.fullmatch(stem) else ""


def parse(data: bytes, fallback_id: str) -> NoteFile:
    """Read a file that Hardwon or a person wrote. Raises `RefusedError`."""
    try:
        text = decode(data)
    except ValueError:
        raise RefusedError("it is not UTF-8 text") from None
    document = read_document("\n".join(map(_visible, text.splitlines() if "\r" in text else text.split("\n"))))
    if _UNMERGED.search(_FENCED.sub("", document.body)):
        raise RefusedError("it holds the marks of an unfinished merge")
    if document.fault:
        raise RefusedError(document.fault)
    note_id = document.text("id").lower() or fallback_id
    if not _ID.fullmatch(note_id):
        raise RefusedError("its id is not 16 hex digits")
    lists = {name: tuple(filter(None, map(_visible, document.labels(name)))) for name in _LISTS}
    if len(lists["projects"]) > MAX_LABELS:
        raise RefusedError(f"it names over {MAX_LABELS} projects")
    headline, body = split_headline(_HEADING.sub("# ", document.body))
    kind, confidence = _choice(document, "kind", NOTE_KINDS) or "finding", _choice(document, "confidence", CONFIDENCES)
    draft = Draft(headline, body, kind, _choice(document, "reach", REACHES), confidence or "medium", **lists)
    return NoteFile(
        note_id,
        draft,
        _choice(document, "status", STATUSES) or "active",
        document.flag("done") and kind == "todo",
        tuple(filter(_ID.fullmatch, document.labels("superseded_by")))[:MAX_LABELS],
        "agent" if document.text("author") == "agent" else "person",
        _created(document),
        document.flag("pinned"),
    )


def _visible(text: str) -> str:
    return _INVISIBLE.sub("", plain(text))


def _choice(document: Document, name: str, choices: tuple[str, ...]) -> str:
    value = document.text(name).lower()
    if value not in ("", *choices) or not isinstance(document.fields.get(name, ""), str):
        raise RefusedError(f"its {name} is not one of {', '.join(choices)}")
    return value


def _created(document: Document) -> int | None:
    """A time without an offset is in UTC here, since every machine must read the file alike."""
    try:
        created = datetime.fromisoformat(document.text("created").strip())
    except (HardwonError, ValueError):
        return None
    return max(0, to_milliseconds(created.replace(tzinfo=created.tzinfo or UTC))) or None
