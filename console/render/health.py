"""What Health shows: a check as a row and in full, and how the memory has been used."""

import math
from dataclasses import dataclass
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import label, style_of
from hardwon.console.render.blocks import Block, Divider, Document, Highlighter, Line, Prose
from hardwon.console.render.text import age, badge, fit, full_time, inline, short_id
from hardwon.engine.api.health import Check, Fact, RecurringError, Usage
from hardwon.engine.api.status import RecallOutcomes
from hardwon.engine.base.text import counted

_BAR_GLYPHS = " ▁▂▃▄▅▆▇█"
_FACTS = {
    "registered": "Registered",
    "trusted": "Trusted",
    "last_event": "Last event",
    "drops": "Dropped",
    "backlog": "Backlog",
}
_REASONS = {
    "error": "Same error",
    "test": "Same test",
    "rule": "Same rule",
    "execution": "Same command",
    "repeat": "Repeated edit",
    "brief": "Session brief",
    "prompt": "On a prompt",
    "todos": "Open work",
    "recipe": "Recipe",
    "delegation": "Search advice",
}
_LABEL_CELLS = 10


def check_row(check: Check, width: int, now: datetime) -> Text:
    ago = f" Last event {age(check.last_event, now)} ago." if check.last_event else ""
    detail = Text(inline(check.detail + ago), "muted" if check.state == "ok" else "")
    return Text.assemble(badge(check.word, 10), fit(Text(inline(check.title)), 16), fit(detail, width - 26))


def check_document(check: Check) -> Document:
    blocks: list[Block] = [Prose(check.detail, "strong", f"{label(check.word):10}", style_of(check.word))]
    if check.remedy:
        lead = {"ok": "", "off": "", "waiting": "To do"}.get(check.word, "Remedy")
        blocks.append(Prose(check.remedy, lead=lead.ljust(10), lead_style="accent"))
    if "registered" in check.facts:
        blocks += [
            Prose(),
            *(Prose(_fact(name, check.facts[name]), lead=f"{title:12}") for name, title in _FACTS.items()),
        ]
    return Document(check.name, check.title, tuple(blocks), check_text(check))


def check_text(check: Check) -> str:
    return f"{check.word}: {check.title}. {check.detail} {check.remedy}".strip()


def _fact(name: str, value: Fact) -> str:
    if value is None:
        return "not asked for" if name == "trusted" else "none"
    if isinstance(value, datetime):
        return full_time(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}"


@dataclass(frozen=True, slots=True)
class Chart:
    """A bar for each day, scaled to the busiest. A day with anything at all shows."""

    name: str
    values: tuple[int, ...]
    style: str
    height: int = 1

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        total = f" {sum(self.values):,}"
        repeat = _day_width(width, len(self.values))
        top = max(self.values) or 1
        # The top eighth stays empty, as a gap between charts.
        eighths = [math.ceil(value * (8 * self.height - 1) / top) for value in self.values]
        rows = []
        for row in reversed(range(self.height)):
            is_bottom = row == 0
            line = Text.assemble(((self.name if is_bottom else "").ljust(_LABEL_CELLS), "muted"))
            for level in eighths:
                if is_bottom and not level:
                    line.append("·".ljust(repeat), "border")
                else:
                    eighths_in_row = max(0, min(8, level - 8 * row))
                    line.append(_BAR_GLYPHS[eighths_in_row] * repeat, self.style)
            if is_bottom:
                line.append(total)
            rows.append(highlight(fit(line, width)))
        return rows


@dataclass(frozen=True, slots=True)
class Axis:
    first: str
    days: int

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        span = self.days * _day_width(width, self.days)
        return [fit(Text(" " * _LABEL_CELLS + self.first + "today".rjust(span - len(self.first)), "muted"), width)]


def _day_width(width: int, days: int) -> int:
    return max(1, min(2, (width - _LABEL_CELLS - 8) // days))


def usage_summary(usage: Usage) -> str:
    days, tokens = usage.days, sum(part.tokens for part in usage.spending)
    totals = (counted(sum(day.commands for day in days), "command"), f"{sum(day.failures for day in days):,} failed")
    recalls = counted(sum(part.recalls for part in usage.spending), "recall")
    return f"{len(days)} days: {', '.join(totals)}; {recalls}, about {counted(tokens, 'token')}."


def usage_document(usage: Usage, outcomes: RecallOutcomes, now: datetime) -> Document:
    days, first = usage.days, usage.days[0].date
    blocks: list[Block] = [
        Chart("Commands", tuple(day.commands for day in days), "accent", 3),
        Chart("Failed", tuple(day.failures for day in days), "bad"),
        Chart("Edits", tuple(day.edits for day in days), "edit"),
        Chart("Recalls", tuple(day.recalls for day in days), "told"),
        Axis(f"{first.day} {first:%b}", len(days)),
        Divider("Recalls given"),
        *_recall_costs(usage),
        *_recall_outcomes(outcomes),
        Divider("Errors that recur most"),
        *(block for error in usage.errors for block in _recurrence(error, now)),
        *([] if usage.errors else [Prose("No error has come twice.", "muted")]),
    ]
    text = "\n".join([usage_summary(usage), *(f"{counted(e.runs, 'run')}: {e.text}" for e in usage.errors)])
    return Document("usage", f"The last {len(days)} days", tuple(blocks), text)


def _recall_costs(usage: Usage) -> list[Block]:
    if not usage.spending:
        return [Prose("No agent has been told anything, at no cost.", "muted")]
    rows: list[Block] = [
        Line(Text.assemble(f"{_REASONS.get(p.reason, inline(p.reason)):14}{p.recalls:7,}", f"{p.tokens:10,} tokens"))
        for p in usage.spending
    ]
    mean = sum(part.tokens for part in usage.spending) // usage.sessions
    return [
        *rows,
        Prose(f"About {counted(mean, 'token')} a session, over {counted(usage.sessions, 'session')}.", "muted"),
    ]


def _recall_outcomes(outcomes: RecallOutcomes) -> list[Block]:
    if not outcomes.recalls:
        return []
    counts = {"Followed": outcomes.followed, "Slipped anyway": outcomes.slipped, "Not known": outcomes.unknown}
    return [
        Divider(f"What came of the last {counted(outcomes.recalls, 'recall')}"),
        *(Line(Text(f"{name:14}{count:7,}")) for name, count in counts.items()),
        Prose(f"{counted(outcomes.characters, 'character')} were spent on them.", "muted"),
    ]


def _recurrence(error: RecurringError, now: datetime) -> list[Block]:
    seen = f"{counted(error.runs, 'run')}, {counted(error.sessions, 'session')}, {age(error.last_at, now)} ago"
    chain = [badge(error.status), Text(f" {short_id(error.chain)}  ", "muted")] if error.chain and error.status else []
    return [Prose(error.text), Line(Text.assemble("  ", *chain, (seen, "muted")))]
