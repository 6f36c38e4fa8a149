"""Quotes a session for the agent that carries on from it: what was asked, and where it stopped."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import RecallLine, clip, redact_for_recall
from hardwon.engine.sessions.outline import Said, SessionWords

# The most bytes of each quotation. They shrink alike where the brief has less room.
_SIZES = {"request": 240, "last_request": 160, "todo": 200, "answer": 460}
_SMALLEST = 80
_LABEL_BYTES = 30
_MAX_READ = 6_000
_CODE_OR_TABLE = pattern(r"(?ms)^ *```.*?(?:^ *```|\Z)|^ *(?:\|[^\n]*|[-=_─]{3,} *)$")
_MARKUP = pattern(r"(?m)^#{1,6} +|\*\*")
_SENTENCE_END = pattern(r"(?<=[^\d\s][.?!])\s+|\n+")
_UNFINISHED = pattern(
    r"(?i)\b(?:remain(?:s|ing)|still (?:to do|needs?|missing|fail)|next steps?|next[:,]|left to do|to-?do\b|not yet"
    r"|yet to|follow-?up|blocked|outstanding|(?:have|has|did|could)(?:n't| not) (?:yet|been|run|finish))"
)
_OPEN_ITEM = pattern(r"(?m)^ *[-*] \[ \] +(.+)")


def quote_hand_off(words: SessionWords, gate: Gate, room: int, *, with_answer: bool) -> list[RecallLine]:
    """Return lines of about `room` bytes in all. An agent that only lost its context needs no answer of its own."""
    last = words.last_request if words.last_request != words.request else None
    open_items = _OPEN_ITEM.findall(words.plan.text) if words.plan else []
    todo = words.plan._replace(text="; ".join(open_items)) if words.plan and open_items else None
    # An answer from before the last request is about something else.
    is_answered = words.answer is not None and (last is None or words.answer.at >= last.at)
    answer = words.answer if with_answer and is_answered else None
    parts = {"request": words.request, "last_request": last, "todo": todo, "answer": answer}
    present = {name: said for name, said in parts.items() if said}
    wanted = sum(min(_SIZES[name], len(said.text.encode(errors="replace"))) for name, said in present.items())
    scale = min(1, (room - _LABEL_BYTES * len(present)) / max(1, wanted))
    labels = {
        "request": "The person asked",
        "last_request": "They last asked" if is_answered or not with_answer else "They last asked, with no answer",
        "todo": "Its open todos",
        "answer": "Much later, perhaps on another matter, it said" if words.is_answer_late else "The agent ended with",
    }
    return [
        _quote(labels[name], said, gate, max(_SMALLEST, int(_SIZES[name] * scale)), is_answer=name == "answer")
        for name, said in present.items()
    ]


def _quote(label: str, said: Said, gate: Gate, size: int, *, is_answer: bool) -> RecallLine:
    text = said.text if len(said.text) <= 2 * _MAX_READ else f"{said.text[:_MAX_READ]}\n{said.text[-_MAX_READ:]}"
    redacted = redact_for_recall(text, gate)
    prose = _MARKUP.sub("", _CODE_OR_TABLE.sub("", redacted)).strip() or redacted
    return RecallLine(f'{label}: "{_where_it_stopped(prose, size) if is_answer else clip(prose, size)}"', [said.event])


def _where_it_stopped(answer: str, size: int) -> str:
    """Shorten an answer to its opening, and what it says remains, or else its end."""
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(answer) if sentence.strip()]
    if len(" ".join(sentences).encode(errors="replace")) <= size or len(sentences) < 2:
        return clip(answer, size)
    unfinished = [at for at, sentence in enumerate(sentences) if at and _UNFINISHED.search(sentence)]
    # A heading such as "Next steps" comes before the list that it names.
    start = next((at for at in unfinished if len(sentences[at]) < _SMALLEST // 2), unfinished[-1]) if unfinished else -1
    ending = clip(" ".join(sentences[start:]), size * 2 // 3 if unfinished else size // 3)
    opening = clip(" ".join(sentences[:start]), size - len(ending.encode()) - 2)
    return f"{opening} {ending}"
