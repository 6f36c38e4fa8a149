"""Has the chat model sum up a session and propose notes from it, and checks all of that against the session."""

from dataclasses import dataclass, replace
from typing import Any

from hardwon.engine.base.drafts import MAX_HEADLINE, Draft
from hardwon.engine.base.events import SHELLS, Event
from hardwon.engine.base.similarity import code_names, negated_words, stems, word_overlap
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.curator.chat_model import (
    ChatModel,
    NonsenseError,
    UnusableAnswerError,
    clipped,
    find_quote,
    object_schema,
    string_schema,
)
from hardwon.engine.curator.labels import with_labels
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.curator.sessions import Session, events_of
from hardwon.engine.curator.silencing import silences_check

SUMMARY_TAG = "session-summary"
_PROPOSAL = object_schema(
    line={"type": "integer"},
    quote=string_schema(300),
    kind={"type": "string", "enum": ["decision", "finding", "todo"]},
    headline=string_schema(MAX_HEADLINE),
)
SCHEMA = object_schema(summary=string_schema(500), proposals={"type": "array", "items": _PROPOSAL, "maxItems": 3})
# With fewer lines and none by the person, a session is not worth a call.
_FEWEST_LINES = 3
_LONGEST_LINE = 900
_MOST_CITED = 5
# The share of a claim's words that its source must have.
_SUPPORT = 0.5
_REVERSED = 0.7


@dataclass(frozen=True, slots=True)
class Line:
    event: Event
    text: str
    # Where there is no room for all, the lowest rank goes in first.
    rank: int


def summarise(proposer: Proposer, model: ChatModel, session: Session) -> bool:
    """Return whether there was anything new, and the model had its turn at it. Raises `ModelError`."""
    mark = proposer.mark("asked", str(proposer.project), session.id)
    done = proposer.position(mark)
    if done >= session.newest:
        return False
    if model.is_spent:
        proposer.report.skipped["left for the next run"] += 1
        return False
    summary_mark = proposer.mark("summary", str(proposer.project), session.id)
    # The person's terminals are sessions too, but hold nothing to sum up.
    events = [event for event in events_of(proposer, session, done) if event.client not in SHELLS]
    lines = _fitted(_lines(events), model.max_bytes)
    summary, claims = None, []
    try:
        if len(lines) >= _FEWEST_LINES or any(line.rank == 0 for line in lines):
            material = "\n".join(f"{number}. {line.text}" for number, line in enumerate(lines, 1))
            answer = model.ask("session", material, SCHEMA, f"{mark}/{done}")
            claims = [_claim(item, lines) for item in answer["proposals"]]
            summary = _summary(answer["summary"], lines)
    except NonsenseError:
        return False
    except UnusableAnswerError as error:
        proposer.report.skipped[str(error)] += 1
        claims = []
    root, edited = proposer.agent.place.root, {event.path for event in events if event.kind == "edit"}
    with proposer.store.writing():
        for claim in claims:
            if silences_check(f"{claim.headline}\n{claim.body}"):
                proposer.report.skipped["about silencing a check"] += 1
            else:
                proposer.offer_claim(with_labels(claim, root, edited))
        if summary:
            if earlier := proposer.drafted(summary_mark):
                # The model saw only what came after the resume.
                parts = [*earlier.body.splitlines(), f"Later: {summary.body or summary.headline.partition(': ')[2]}"]
                body = "\n".join([parts[0], *parts[1:][-_MOST_CITED:]])
                cited = (*summary.evidence[:1], *earlier.evidence[: 3 * _MOST_CITED])
                summary = replace(summary, headline=earlier.headline, body=body, evidence=cited)
            proposer.offer(summary_mark, with_labels(summary, root, edited), session.newest, short_term=True)
        proposer.advance(mark, session.newest)
    return True


def _lines(events: list[Event]) -> list[Line]:
    """The person's words matter most, then how the agent answered them, then failures, then the rest."""
    lines: list[Line] = []
    answer = None
    for event in events:
        if event.kind == "turn" and event.author == "person" and not event.agent:
            lines.append(Line(event, f"person: {one_line(event.body, _LONGEST_LINE)}", 0))
            answer = None
        elif event.kind == "turn":
            if answer is not None and not event.agent:
                lines[answer] = replace(lines[answer], rank=4)
            answer = answer if event.agent else len(lines)
            lines.append(Line(event, f"agent: {one_line(event.body, _LONGEST_LINE)}", 4 if event.agent else 1))
        elif event.kind == "edit":
            lines.append(Line(event, f"changed: {event.path}", 3))
        elif event.outcome == "failed" or event.run.steps:
            errors = "".join(f" => {error.text}" for error in event.run.errors[:2])
            text = f"command {event.outcome}: {one_line(event.command, 160)}{errors}"
            lines.append(Line(event, text, 2 if event.outcome == "failed" else 3))
    return lines


def _fitted(lines: list[Line], room: int) -> list[Line]:
    """Keep the latest of lines that are equal, and of one rank the latest first. The opening request always stays."""
    latest = {line.text: index for index, line in enumerate(lines)}
    kept: dict[int, Line] = {}
    for index in sorted(latest.values(), key=lambda at: (lines[at].rank, at != 0, -at)):
        line = replace(lines[index], text=clipped(lines[index].text, max(room - 8, 0))) if not kept else lines[index]
        # The rest is for its number.
        if (size := len(line.text.encode()) + 8) <= room:
            kept[index] = line
            room -= size
    return [kept[index] for index in sorted(kept)]


def _claim(item: dict[str, Any], lines: list[Line]) -> Draft:
    if not 1 <= item["line"] <= len(lines):
        raise UnusableAnswerError("unsupported answer")
    line, headline = lines[item["line"] - 1], " ".join(plain(item["headline"]).split())
    start, end = find_quote(item["quote"], line.text)
    _require_support(headline, line.text, lines)
    if _is_reversed(line.text[start:end], line.text, headline) or _is_reversed(headline, headline, line.text):
        raise UnusableAnswerError("unsupported answer")
    speaker = line.text.partition(":")[0]
    source = f"The {speaker} said" if line.event.kind == "turn" else "The session shows"
    body = f'{source}: "{line.text[start:end]}"'
    return Draft(headline, body, item["kind"], confidence="low", evidence=(line.event.id,))


def _is_reversed(words: str, context: str, other: str) -> bool:
    """Whether `other` denies nearly all of `words`, in whose context nothing is denied."""
    own = stems(words)
    return not negated_words(context) and len(negated_words(other).intersection(own)) > _REVERSED * len(own)


def _summary(text: str, lines: list[Line]) -> Draft | None:
    text = " ".join(plain(text).split())
    if not text:
        return None
    _require_support(text, "\n".join(line.text for line in lines), lines)
    words = stems(text)
    nearest = sorted(lines, key=lambda line: -word_overlap(words, line.text))[:_MOST_CITED]
    cited = tuple(line.event.id for line in nearest if word_overlap(words, line.text))
    headline = one_line(f"Session: {text}", MAX_HEADLINE)
    body = text if headline.endswith("…") else ""
    return Draft(headline, body, "finding", confidence="low", tags=(SUMMARY_TAG,), evidence=cited)


def _require_support(claim: str, source: str, lines: list[Line]) -> None:
    """Most of its words must be its source's, and every file, name and number must be the session's."""
    whole, words = "\n".join(line.text for line in lines).casefold(), stems(claim)
    if len(words) < 2 or word_overlap(words, source) < _SUPPORT or any(name not in whole for name in code_names(claim)):
        raise UnusableAnswerError("unsupported answer")
