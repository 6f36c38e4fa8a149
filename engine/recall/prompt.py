"""Recall on a prompt: the headlines of the few notes that it calls for, by its words and by its meaning."""

from __future__ import annotations

import json
from functools import cache
from typing import TYPE_CHECKING

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.terms import index_phrase, is_stop_word, is_unspaced_script
from hardwon.engine.base.text import SHORT_ID, counted, plain, to_json
from hardwon.engine.recall.framing import MAX_RECALL, RecallMessage, Section, pack_sections
from hardwon.engine.recall.headlines import note_line
from hardwon.engine.recall.signals import ONE_WORD, PromptWords
from hardwon.engine.store.database import rows

if TYPE_CHECKING:
    from hardwon.engine.embeddings.models import Thresholds
    from hardwon.engine.recall.meaning import Meaning

MOST_NOTES = 3
# A request stands at the start or the end of a long prompt, and what lies between was pasted.
_HEAD, _TAIL = 2_000, 1_000
# Each word that is looked up costs a seek in every segment of the index.
_MOST_TERMS = 48
# Pairs of characters are many, and their length does not tell which of them matter.
_MOST_PAIRS = 400
_FIRST, _LAST = 14, 10
_MOST_JUDGED = 16
_MOST_WEIGHED = 2_000
# Notes have the negative rows of the index, so the events' are never read.
_HOLDERS = "SELECT (SELECT json_group_array(-rowid) FROM words WHERE words MATCH value AND rowid < 0) FROM json_each(?)"


# A word is commonplace once this many sessions, and this share of those since the first, have had it.
_COMMONPLACE, _COMMON_SHARE = 3, 0.15
_SAID_LATELY = """
WITH said AS (
    SELECT session, at
    FROM (SELECT rowid FROM words WHERE words MATCH ?1 AND rowid > 0 ORDER BY rowid DESC LIMIT 200) AS found
    CROSS JOIN events ON seq = found.rowid WHERE project = ?2 AND kind = 'turn'
)
SELECT count(DISTINCT session), (
    SELECT count(DISTINCT owner) FROM session_spans WHERE project = ?2 AND ended_at >= (SELECT min(at) FROM said)
) FROM said
"""


_LEAST_WORDS = 2


class NoteMatch:
    def __init__(self, seq: int, note: str, headline: str, signals: list[str]) -> None:
        self.seq = seq
        self.note = note
        self.headline = headline
        self.signals = signals


def asks_what_is_open(words: str) -> bool:
    """Whether a prompt ends in `***`, and that is neither the end of bold italics nor part of a mask."""
    last = words.rstrip().rpartition("\n")[2]
    return last.endswith("***") and not last.endswith("****") and last.count("***") % 2 == 1


def typed_part(words: str) -> str:
    return plain(words if len(words) <= _HEAD + _TAIL else f"{words[:_HEAD]}\n{words[-_TAIL:]}")


def match_notes(
    visibility: AgentVisibility, words: str, heard: set[str], meaning: Meaning | None = None
) -> list[NoteMatch]:
    """Return the notes that a prompt calls for, the surest first, leaving out those that were `heard`."""
    typed = typed_part(words)
    prompt = PromptWords(typed)
    matches = _by_words(visibility, prompt, heard)
    if meaning and (matches or len(prompt.distinctive) >= _LEAST_WORDS):
        cosines = meaning.near_notes(visibility, typed, [match.seq for match in matches])
        matches = _with_meaning(visibility, matches, cosines, meaning.thresholds, heard)
    # One word alone is the least that can call a note, and gives way to anything more.
    surer = [match for match in matches if match.signals != [ONE_WORD]]
    return sorted(surer, key=lambda match: -len(match.signals))[:MOST_NOTES] or matches[:1]


def _with_meaning(
    visibility: AgentVisibility,
    matches: list[NoteMatch],
    cosines: dict[int, float],
    thresholds: Thresholds,
    heard: set[str],
) -> list[NoteMatch]:
    """Drop the matches whose words agree by chance, and add the nearest note if it stands out."""
    kept = [
        match
        for match in matches
        if match.signals not in (["words"], [ONE_WORD]) or cosines.get(match.seq, 1) >= thresholds.unrelated_note
    ]
    first, second = [*sorted(cosines.values(), reverse=True), 0, 0][:2]
    if first + (first - max(second, thresholds.usual_note)) < thresholds.sure_note:
        return kept
    seq = max(cosines, key=cosines.__getitem__)
    if same := next((match for match in kept if match.seq == seq), None):
        same.signals.append("meaning")
        return kept
    note, headline = visibility.db.execute("SELECT id, content ->> 'headline' FROM notes WHERE seq = ?", (seq,)).get
    return kept if note in heard else [*kept, NoteMatch(seq, note, headline, ["meaning"])]


def _by_words(visibility: AgentVisibility, prompt: PromptWords, heard: set[str]) -> list[NoteMatch]:
    stems = _looked_up(prompt)
    if not stems:
        return []
    db = visibility.db
    terms = to_json([index_phrase(prompt.written[stem]) for stem in stems])
    found = [json.loads(seqs) for (seqs,) in rows(db, _HOLDERS, terms)]
    if not any(found):
        return []
    visible = set(
        json.loads(db.execute(f"SELECT json_group_array(seq) FROM notes WHERE {visibility.notes_before_policy()}").get)
    )
    holders = {stem: visible.intersection(seqs) for stem, seqs in zip(stems, found, strict=True)}
    rare = {stem for stem, seqs in holders.items() if len(seqs) <= 3 + len(visible) // 20}

    @cache
    def is_topical(stem: str) -> bool:
        """Whether the project's people seldom say this word. In some, every other prompt has "session"."""
        said, sessions = db.execute(_SAID_LATELY, (index_phrase(prompt.written[stem]), visibility.project)).get
        return bool(said < max(_COMMONPLACE, _COMMON_SHARE * sessions))

    sql = f"SELECT id, content FROM notes WHERE seq = ? AND NOT done AND {visibility.notes()}"
    matches, judged = [], 0
    for seq in _likeliest(list(holders.values())):
        note, stored = db.execute(sql, (seq,)).get or ("", "")
        if not note or note in heard:
            continue
        content = json.loads(stored)
        if signals := prompt.signals(content, rare, is_topical):
            matches.append(NoteMatch(seq, note, content["headline"], signals))
        if (judged := judged + 1) == _MOST_JUDGED:
            break
    return matches


def _looked_up(prompt: PromptWords) -> list[str]:
    """Choose the stems that find the notes worth judging: of too many, the first, the last and the longest."""
    stems = [stem for stem in prompt.distinctive if not is_unspaced_script(stem)]
    if len(stems) > _MOST_TERMS:
        stems = [*stems[:_FIRST], *stems[-_LAST:], *sorted(stems[_FIRST:-_LAST], key=len, reverse=True)]
    # A tag or a trigger may be made of words that tell nothing alone: "ci", "make check".
    others = [stem for stem, word in prompt.written.items() if not is_stop_word(word.lower())]
    stems += [stem for stem in others if stem not in prompt.distinctive and not is_unspaced_script(stem)]
    pairs = list(filter(is_unspaced_script, others))
    return stems[:_MOST_TERMS] + list(dict.fromkeys(pairs[: _MOST_PAIRS // 2] + pairs[-_MOST_PAIRS // 2 :]))


def _likeliest(holders: list[set[int]]) -> list[int]:
    """Order the notes that hold any of the words, by how many and how rare those are."""
    weights: dict[int, float] = {}
    room = _MOST_WEIGHED
    for seqs in sorted(holders, key=len):
        if room < 0:
            break  # The words that are left are the commonest, and would change little.
        room -= len(seqs)
        weight = (len(seqs) + 1) ** -0.5
        for seq in seqs:
            weights[seq] = weights.get(seq, 0) + weight
    return sorted(weights, key=lambda seq: (-weights[seq], -seq))


def format_matches(visibility: AgentVisibility, matches: list[NoteMatch]) -> RecallMessage | None:
    if not matches:
        return None
    section = Section("", [note_line(visibility, match.note, match.headline) for match in matches], is_persons=True)
    text, quoted = pack_sections([section], MAX_RECALL)
    why = "; ".join(f"{match.note[:SHORT_ID]} by {' and '.join(match.signals)}" for match in matches[: section.shown])
    return RecallMessage("prompt", f"{counted(section.shown, 'note')} for the prompt: {why}", text, quoted)
