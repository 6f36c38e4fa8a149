"""What Search shows: a result's row, why it is served or withheld, and the text that an agent would get."""

from dataclasses import dataclass
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import style_of
from hardwon.console.render.blocks import Block, Document, Output, Prose
from hardwon.console.render.chains import chain_words
from hardwon.console.render.events import command_words
from hardwon.console.render.text import age, fit, inline, line_counts, shorten_middle
from hardwon.engine.api.quoting import estimate_tokens, framed, time_of
from hardwon.engine.api.records import ChainRecord, EventRecord, Memory, RecallRecord, headline_of, kind_of
from hardwon.engine.api.search import DEFAULT_BUDGET, Answer, Score, format_score, format_withheld_reason, score_parts
from hardwon.engine.base.text import counted

_REASONS = {"reach": "out of reach", "budget": "over budget", "relevance": "too weak", "policy": "by policy"}


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    memory: Memory
    score: Score
    # Its place among the hits, or why it is withheld.
    verdict: str
    # One or two words for why it is withheld; empty for a hit.
    reason: str = ""


def result_rows(answer: Answer, *, everywhere: bool) -> list[Result | str]:
    """Return the hits and what was withheld, each under a heading."""
    hits = [
        Result(
            hit.memory, hit.score, f"rank {rank} of {len(answer.hits)}, {counted(estimate_tokens(hit.text), 'token')}"
        )
        for rank, hit in enumerate(answer.hits, 1)
    ]
    withheld = [
        Result(item.memory, item.score, format_withheld_reason(item), _REASONS.get(item.reason, item.reason))
        for item in answer.withheld
        if item.memory and item.score
    ]
    rows: list[Result | str] = []
    for title, results in (("RELEVANT" if everywhere else "SHOWN TO AGENTS", hits), ("WITHHELD", withheld)):
        rows += [f"{title} ({len(results)})", *results] if results else []
    return rows


def result_row(row: Result | str, width: int, now: datetime, *, with_project: bool) -> Text:
    if isinstance(row, str):
        return Text(row, "accent")
    memory, at = row.memory, time_of(row.memory)
    before = [Text("✗", "bad") if row.reason else Text("✓", "good"), fit(Text(kind_of(memory), "muted"), 8)]
    if with_project and not isinstance(memory, RecallRecord):
        before.append(fit(Text(inline(memory.project) or "none", "accent"), 10))
    reason = row.reason or ("rejected" if isinstance(memory, EventRecord | ChainRecord) and memory.rejected else "")
    when = fit(Text(age(at, now) if at else "", "muted"), 4, right=True)
    after = Text(reason, "warning") if reason else when
    room = width - sum(column.cell_len + 1 for column in [*before, after])
    headline = fit(_headline(memory, room), room)
    return Text(" ").join([*before, Text(headline.plain, "muted") if row.reason else headline, after])


def _headline(memory: Memory, width: int) -> Text:
    """Return what tells a memory from its neighbours, which the start of a long command or path does not."""
    if isinstance(memory, ChainRecord):
        # Most are resolved, and the row's own mark would be read as saying so anyway.
        status = Text("" if memory.status == "resolved" else f"{memory.status} ", style_of(memory.status))
        return Text.assemble(status, chain_words(memory, width - status.cell_len))
    if isinstance(memory, EventRecord) and memory.kind == "command":
        outcome = Text("failed " if memory.outcome == "failed" else "", "bad")
        return Text.assemble(outcome, command_words(memory, width - outcome.cell_len))
    if isinstance(memory, EventRecord) and memory.change and not memory.headline:
        counts = line_counts(memory.change)
        return Text.assemble(shorten_middle(inline(memory.change.path), width - counts.cell_len - 1), " ", counts)
    return Text(inline(headline_of(memory)))


def explanation_document(result: Result) -> Document:
    score = result.score
    parts, priors = score_parts(score)
    lead, style = ("✗ withheld  ", "bad") if result.reason else ("✓ shown     ", "good")
    blocks = (
        Prose(result.verdict, "strong", lead, style),
        Prose("match x prior", "muted", f"Score {score.total:5.2f} ", ""),
        Prose(parts, "muted", f"Match {score.relevance:5.2f} ", ""),
        Prose(priors, "muted", f"Prior {score.prior:5.2f} ", ""),
    )
    title = "Why this is withheld" if result.reason else "Why this is shown"
    return Document(result.memory.id, title, blocks, f"{result.verdict}; {format_score(score)}")


def agent_document(answer: Answer) -> Document:
    texts = [hit.text for hit in answer.hits]
    text = framed("\n".join(texts)) if texts else ""
    block: Block = Output(text) if text else Prose("An agent would be given no memory.", "muted")
    title = f"What an agent gets: {sum(map(estimate_tokens, texts))} of {DEFAULT_BUDGET} tokens"
    return Document("agent", title, (block,), text)
