"""Records as they are copied: Markdown for an issue or a chat, and a chain as plain text."""

import re
from collections.abc import Sequence

from hardwon.console.render.diff import unified_diff
from hardwon.console.render.events import entry_text
from hardwon.console.render.text import full_time
from hardwon.engine.api.browsing import SessionRecord
from hardwon.engine.api.pages import Entry
from hardwon.engine.api.records import ChainRecord, DroppedCall, EventRecord, RecallRecord
from hardwon.engine.base.text import counted


def fenced(text: str, language: str = "text") -> str:
    """Return a code block whose fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    body = text.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def entry_markdown(entry: Entry) -> str:
    if isinstance(entry, DroppedCall):
        return entry_text(entry) + "\n"
    when = full_time(entry.at)
    if isinstance(entry, RecallRecord):
        return f"**The agent was told**, {when}\n\n{fenced(entry.text)}\n"
    if entry.change:
        return f"**{entry.kind.capitalize()}**, {when}\n\n{fenced(entry_text(entry), 'diff')}\n"
    if entry.kind != "command":
        return f"**{entry.kind.capitalize()}**, {when}\n\n{fenced(entry_text(entry))}\n"
    status = f", exit {entry.exit_code}" if entry.exit_code else ""
    outcome = entry.outcome if entry.outcome in ("passed", "failed") else "ran"
    run = fenced(f"$ {entry.command}\n{entry.excerpt}", "console")
    return f"**Command {outcome}**{status}, {when}\n\n{run}\n"


def session_markdown(session: SessionRecord, events: Sequence[EventRecord]) -> str:
    parts = [f"# {session.title}\n"]
    for event in events:
        if event.kind == "turn":
            speaker = "Plan" if event.role else "Subagent" if event.agent else event.said_by.capitalize()
            parts.append(f"## {speaker}\n\n{event.text}\n")
        else:
            parts.append(entry_markdown(event))
    return "\n".join(parts)


def chain_markdown(chain: ChainRecord) -> str:
    parts = [f"**Chain {chain.id}**: {_summary(chain)}", fenced(_failure(chain), "console")]
    if chain.fix:
        parts.append("Passed after:")
        parts += [fenced("\n".join(chain.fix.commands), "sh")] if chain.fix.commands else []
        parts += [fenced(diff, "diff")] if (diff := unified_diff(chain.fix.files)) else []
    return "\n\n".join(parts) + "\n"


def chain_text(chain: ChainRecord) -> str:
    parts = [f"Chain {chain.id}: {_summary(chain)}", _failure(chain)]
    if chain.fix:
        parts += ["Passed after:", *(f"$ {command}" for command in chain.fix.commands), unified_diff(chain.fix.files)]
    return "\n".join(parts).rstrip("\n") + "\n"


def _summary(chain: ChainRecord) -> str:
    return ", ".join(filter(None, (chain.status, counted(chain.failures, "failure"), chain.standing)))


def _failure(chain: ChainRecord) -> str:
    return "\n".join((f"$ {chain.command}", *chain.errors))
