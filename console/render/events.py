"""What Live shows of an event, a recall or a gap: its row, its details and its copy."""

from dataclasses import replace
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import event_word, style_of
from hardwon.console.render.blocks import Block, Divider, Document, Output, Prose, fact_lines, status_line
from hardwon.console.render.diff import Diff, unified_diff
from hardwon.console.render.text import (
    badge,
    command_and_error,
    duration,
    fit,
    full_time,
    inline,
    line_counts,
    short_id,
    short_time,
    shorten_middle,
)
from hardwon.engine.api.pages import Entry, Row
from hardwon.engine.api.records import DroppedCall, EventRecord, RecallRecord, likely_error

# The row widths from which each column has room.
_TIME_MIN_WIDTH, _CLIENT_MIN_WIDTH, _CHAIN_MIN_WIDTH, _SESSION_MIN_WIDTH = 64, 72, 90, 124
_NOTICED = "  changed earlier"
_BASES = {"exit": "by its exit status", "output": "by its output"}


def entry_word(entry: Entry) -> str:
    if isinstance(entry, EventRecord):
        return event_word(entry)
    return "told" if isinstance(entry, RecallRecord) else "gap"


def entry_row(
    row: Row[Entry], width: int, now: datetime, *, dated: bool, with_project: bool, with_client: bool
) -> Text:
    entry = row.record
    event = entry if isinstance(entry, EventRecord) else None
    before = [badge(entry_word(entry), 6)]
    if width >= _TIME_MIN_WIDTH:
        before.insert(0, fit(Text(short_time(entry.at, now), "muted"), 12 if dated else 8, right=True))
    if with_client and width >= _CLIENT_MIN_WIDTH:
        before.append(fit(Text(inline(event.client) if event else "", "muted"), 6))
    if with_project:
        before.append(fit(Text(inline(event.project) if event else "", "accent"), 10))
    if row.rejected:
        before.append(Text("rejected" if event else "chain rejected", "bad"))
    # A recall's or a gap's words run on through the result's column.
    after = [fit(_result_column(event), 9, right=True)] if event else []
    if width >= _CHAIN_MIN_WIDTH:
        after.append(fit(_chain_column(entry), 14))
    if width >= _SESSION_MIN_WIDTH:
        session = "" if isinstance(entry, DroppedCall) or not entry.session else f"session {entry.session[:4]}"
        after.append(fit(Text(inline(session), "muted"), 12))
    room = width - sum(column.cell_len + 2 for column in before + after)
    return Text("  ").join([*before, fit(_summary_column(entry, room), room), *after])


def _summary_column(entry: Entry, room: int) -> Text:
    if isinstance(entry, RecallRecord):
        return Text(inline(entry.summary), "told")
    if isinstance(entry, DroppedCall):
        return Text(inline(f"a call from {entry.client} was not captured: {entry.reason}"), "warning")
    if entry.change:
        # Its time is when it was noticed, and not when it was made.
        path = inline(entry.change.path)
        if not entry.outside:
            return Text(shorten_middle(path, room))
        fits = len(path) + len(_NOTICED) <= room
        return Text.assemble(path if fits else path.rpartition("/")[2], (_NOTICED, "muted"))
    return command_words(entry, room)


def command_words(event: EventRecord, width: int) -> Text:
    return command_and_error(event.command, event.errors[0] if event.errors else likely_error(event.excerpt), width)


def _result_column(event: EventRecord) -> Text:
    if event.change:
        return line_counts(event.change)
    if event.exit_code:
        return Text(f"exit {event.exit_code}", "bad" if event.outcome == "failed" else "muted")
    if event.outcome == "failed":
        return Text("by output", "bad")
    return Text(duration(event.duration_ms), "muted")


def _chain_column(entry: Entry) -> Text:
    if isinstance(entry, DroppedCall) or not entry.chain:
        return Text()
    if isinstance(entry, EventRecord) and entry.outcome == "passed" and entry.chain_status:
        return Text(f"chain {entry.chain_status}", style_of(entry.chain_status))
    return Text(f"chain {short_id(entry.chain)}", "muted")


def entry_document(row: Row[Entry]) -> Document:
    document = _document(row.record, row.position.id)
    if not row.rejected:
        return document
    what = "Its chain is" if isinstance(row.record, RecallRecord) else "This is"
    notice = status_line("rejected", f"{what} withheld from agents.")
    return replace(document, blocks=(notice, Prose(), *document.blocks))


def _document(entry: Entry, subject: str) -> Document:
    if isinstance(entry, RecallRecord):
        about = {"When": full_time(entry.at), "Session": _session(entry), "Chain": short_id(entry.chain or "")}
        lead = Prose(entry.summary, "strong", "» ", "told")
        rule = Divider(f"The exact text, {len(entry.text):,} characters")
        blocks = (lead, Prose(), *fact_lines(about), rule, Output(entry.text))
        return Document(subject, "What the agent was told", blocks, entry.text)
    if isinstance(entry, DroppedCall):
        lead = Prose(f"A call from {entry.client} was not captured.", "strong", "! ", "warning")
        remedy = Prose("If the agent's transcript has the call, `hardwon sync` fills the gap.")
        gap = (lead, Prose(), *fact_lines({"When": full_time(entry.at), "Why": entry.reason}), Prose(), remedy)
        return Document(subject, "Gap in capture", gap, entry_text(entry))
    if entry.kind not in ("command", "edit"):
        return Document(
            subject, f"{entry.kind.capitalize()} {short_id(entry.id)}", _text_event_blocks(entry), entry_text(entry)
        )
    if entry.change:
        how = "found in the working tree" if entry.outside else ""
        edit: tuple[Block, ...] = (Diff(entry.change), Prose(), *fact_lines({"How": how, **_event_facts(entry)}))
        return Document(subject, f"Edit {short_id(entry.id)}", edit, unified_diff((entry.change,)))
    return Document(subject, f"Command {short_id(entry.id)}", _command_blocks(entry), entry.excerpt or entry.command)


def _text_event_blocks(event: EventRecord) -> tuple[Block, ...]:
    """A commit, a patch, a doc, a turn or a thread."""
    about = {
        "File": event.path if event.kind == "doc" else "",
        "Commit": event.commit[:12],
        "Said by": event.said_by if event.kind in ("turn", "thread") else "",
        "When": full_time(event.at),
        "Where": event.project,
        "Session": _session(event),
    }
    return (
        *([Prose(event.headline, "strong"), Prose()] if event.headline else []),
        *([Prose(event.text.strip("\n")), Prose()] if event.text.strip() else []),
        *fact_lines(about),
        *((Prose(), Diff(event.change)) if event.change else ()),
    )


def _command_blocks(event: EventRecord) -> tuple[Block, ...]:
    word = event_word(event)
    took = f"took {duration(event.duration_ms)}" if event.duration_ms is not None else ""
    status = f"exit {event.exit_code}" if event.exit_code is not None else ""
    basis = "" if status and event.basis == "exit" else _BASES.get(event.basis or "", "outcome unknown")
    outcome = ", ".join(filter(None, (basis, status, event.remark, took)))
    blocks: list[Block] = [
        Prose(event.command, "strong", "$ "),
        status_line(word, outcome, "muted"),
        *(Prose(error, "bad", "  ") for error in event.errors),
        Prose(),
        *fact_lines({"Folder": event.directory, **_event_facts(event)}),
    ]
    if event.excerpt:
        return (*blocks, Divider("Output"), Output(event.excerpt, event.errors))
    why_none = "No output." if word == "fail" else "Output is kept only for a failure."
    if event.said_by == "person":
        why_none = "You typed this, and a shell reports no output."
    return (*blocks, Prose(), Prose(why_none, "muted"))


def _event_facts(event: EventRecord) -> dict[str, str]:
    return {
        "When": full_time(event.at) + ("" if event.live else ", imported"),
        "Where": event.project + (f", on {event.branch}" if event.branch else ""),
        "Session": f"{event.client} {_session(event)}",
        "Chain": f"{short_id(event.chain)}, {event.chain_status}" if event.chain and event.chain_status else "",
    }


def _session(entry: EventRecord | RecallRecord) -> str:
    return entry.session + (f", subagent {entry.agent}" if entry.agent else "")


def entry_text(entry: Entry) -> str:
    """Return the thing itself, unabridged: a command, a diff, or what an agent was told."""
    if isinstance(entry, RecallRecord):
        return entry.text
    if isinstance(entry, DroppedCall):
        return f"A call from {entry.client} was not captured on {full_time(entry.at)}: {entry.reason}"
    if entry.change:
        return unified_diff((entry.change,)) or entry.change.path
    return entry.command or "\n\n".join(filter(None, (entry.headline, entry.text)))
