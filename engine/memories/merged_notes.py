"""Joins two notes that say nearly the same, so that no word of either is lost."""

from dataclasses import replace

from hardwon.engine.base.drafts import MAX_LABELS, Draft
from hardwon.engine.base.similarity import denied, share, stems
from hardwon.engine.memories.notes import draft_of
from hardwon.engine.memories.records import NoteRecord


def merged(kept: NoteRecord, other: NoteRecord) -> Draft:
    """Return `kept`, with the labels and evidence of both, and each line of `other` that adds a word."""
    said = f"{kept.headline}\n{kept.body}"

    def adds(line: str) -> bool:
        words = stems(line)
        return bool(words) and (share(words, said) < 1 or not denied(line) <= denied(said))

    extra = filter(adds, [other.headline, *other.body.split("\n")])
    labels = {
        name: tuple(dict.fromkeys(getattr(kept, name) + getattr(other, name)))[:MAX_LABELS]
        for name in ("tags", "paths", "triggers", "evidence")
    }
    labels["evidence"] = tuple(item for item in labels["evidence"] if item not in (kept.id, other.id))
    return replace(draft_of(kept), body="\n".join(filter(None, [kept.body, *extra])), **labels)  # type: ignore[arg-type]
