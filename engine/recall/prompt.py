"""Recall on a prompt: the headlines of the few notes for which two signals agree. No model is loaded."""

from __future__ import annotations

from hardwon.engine.quick import dumps, loads
from hardwon.engine.recall.framing import MAX_RECALL, Section, Told, pack
from hardwon.engine.recall.signals import Cues
from hardwon.engine.store.store import rows
from hardwon.engine.text import counted, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.reads.sight import Sight

MOST_NOTES = 3
# A request stands at the start or the end of a long prompt, and what lies between was pasted.
_HEAD, _TAIL = 2_000, 1_000
_MOST_TERMS = 80
_MOST_JUDGED = 24
# Notes have the negative rows of the index, so the events' are never read.
_HOLDERS = "SELECT (SELECT json_group_array(-rowid) FROM words WHERE words MATCH value AND rowid < 0) FROM json_each(?)"


class Match:
    def __init__(self, note: str, headline: str, signals: list[str]) -> None:
        self.note = note
        self.headline = headline
        self.signals = signals


def asks_what_is_open(words: str) -> bool:
    """Whether a prompt ends in `***`, and that is neither the end of bold italics nor part of a mask."""
    last = words.rstrip().rpartition("\n")[2]
    return last.endswith("***") and not last.endswith("****") and last.count("***") % 2 == 1


def match_notes(sight: Sight, words: str, heard: set[str]) -> list[Match]:
    """Return the notes that a prompt calls for, the surest first, leaving out those that were `heard`."""
    cues = Cues(plain(words if len(words) <= _HEAD + _TAIL else f"{words[:_HEAD]}\n{words[-_TAIL:]}"))
    stems = list(cues.telling)
    if len(stems) < 2:
        return []
    if len(stems) > _MOST_TERMS:
        stems = stems[: _MOST_TERMS * 3 // 4] + stems[-_MOST_TERMS // 4 :]
    db = sight.db
    terms = dumps([f'"{cues.telling[stem][0]}"' for stem in stems])
    found = [loads(seqs) for (seqs,) in rows(db, _HOLDERS, terms)]
    if not any(found):
        return []
    visible = set(loads(db.execute(f"SELECT json_group_array(seq) FROM notes WHERE {sight.notes_before_policy()}").get))
    holders = {stem: visible.intersection(seqs) for stem, seqs in zip(stems, found, strict=True)}
    few = 3 + len(visible) // 20
    matches = []
    sql = f"SELECT id, content FROM notes WHERE seq = ? AND NOT done AND {sight.notes()}"
    judged = 0
    for seq in _likeliest(list(holders.values())):
        for note, stored in rows(db, sql, seq):
            content = loads(stored)
            if (
                note not in heard
                and len(signals := cues.signals(content, lambda s: len(holders.get(s, ())) <= few)) > 1
            ):
                matches.append(Match(note, content["headline"], signals))
            judged += 1
        if judged == _MOST_JUDGED:
            break
    return sorted(matches, key=lambda match: -len(match.signals))[:MOST_NOTES]


def _likeliest(holders: list[set[int]]) -> list[int]:
    """Order the notes that hold at least two of the words, by how rare those are."""
    weights: dict[int, float] = {}
    twice: set[int] = set()
    for seqs in holders:
        twice |= weights.keys() & seqs
        weight = (len(seqs) + 1) ** -0.5
        for seq in seqs:
            weights[seq] = weights.get(seq, 0) + weight
    return sorted(twice, key=lambda seq: (-weights[seq], -seq))


def word_matches(sight: Sight, matches: list[Match]) -> Told | None:
    if not matches:
        return None
    from hardwon.engine.recall.headlines import note_line

    section = Section("", [note_line(sight, match.note, match.headline) for match in matches])
    text, quoted = pack([section], MAX_RECALL)
    why = "; ".join(f"{match.note[:8]} by {' and '.join(match.signals)}" for match in matches[: section.shown])
    return Told("prompt", f"{counted(section.shown, 'note')} for the prompt: {why}", text, quoted)
