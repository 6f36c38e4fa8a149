"""Words a whole memory for an agent that asked for it: its headline, then the rest as indented quotation."""

from collections.abc import Iterable, Iterator

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import ChainError
from hardwon.engine.base.dates import format_moment
from hardwon.engine.base.text import SHORT_ID, counted, one_line, without_middle
from hardwon.engine.chains.fix_excerpt import most_relevant_lines
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.lookup import Memory
from hardwon.engine.memories.records import ChainHistory, ChainRecord, EventRecord, FileChange, NoteRecord, TimelineStep
from hardwon.engine.search.failures import Failure
from hardwon.engine.search.links import Link, link_tree
from hardwon.engine.search.quoting import hit_text, time_of
from hardwon.engine.sessions.ownership import owner_of, short_session_id
from hardwon.engine.sessions.reading import session_events
from hardwon.engine.store.store import Store

# Two memories of this size fit in one reply.
MAX_QUOTED = 11_000
_MAX_LINKS = 1_500
_MAX_BRIEF = 2_000
_MAX_TURN, _MAX_NEIGHBOUR, _NEIGHBOURS = 6_000, 600, 2
_MAX_STEPS = 12
_MAX_TRIED = 3
_MATCH_WORDS = {
    "error": "the same error",
    "test": "the same test",
    "rule": "the same rule elsewhere",
    "words": "similar words",
    "path": "the path",
    "command": "the command",
}


def full_text(store: Store, caller: Caller, memory: Memory) -> str:
    """Return at most `MAX_QUOTED` characters, and say so where some are left out."""
    if isinstance(memory, NoteRecord):
        lines = _note(memory)
    elif isinstance(memory, ChainRecord):
        lines = _chain(chain_history(store, caller, memory.id))
    elif isinstance(memory, EventRecord):
        lines = _turn(store, caller, memory) if memory.kind == "turn" else _event(memory)
    else:
        lines = iter([memory.text])
    links = indented(_links(link_tree(store, caller, memory.id)), _MAX_LINKS)
    head = hit_text(memory)
    return head + indented(lines, MAX_QUOTED - len(head) - len(links)) + links


def failure_text(failure: Failure) -> str:
    """Return a chain in brief: why it matched, what was tried, and what ended it."""
    return hit_text(failure.history.chain) + indented(_failure(failure), _MAX_BRIEF)


def timed_text(memory: Memory) -> str:
    """Return a memory's line, with the time of day as well as the date."""
    line, at = hit_text(memory), time_of(memory)
    return line.replace(f"{at.astimezone():%Y-%m-%d}", format_moment(at), 1) if at else line


def indented(parts: Iterable[str], room: int) -> str:
    """No stored line starts at the margin, where it could pass for another memory's headline."""
    text, cut = "".join(f"\n  {line}" for part in parts for line in part.splitlines()), "\n  (The rest is cut.)"
    return text if len(text) <= room else text[: room - len(cut)] + cut


def _fields(**fields: str | None) -> Iterator[str]:
    return (f"{name.capitalize()}: {value}" for name, value in fields.items() if value)


def _links(links: tuple[Link, ...], indent: str = "") -> Iterator[str]:
    for link in links:
        yield f"{indent}{link.type}: {hit_text(link.memory)}"
        yield from _links(link.links, indent + "  ")


def _note(note: NoteRecord) -> Iterator[str]:
    yield from (note.body, *note.checklist)
    yield from _fields(
        reach=" ".join([note.reach, *note.platforms]),
        tags=", ".join(note.tags),
        paths=", ".join(note.paths),
        triggers="; ".join(note.triggers),
        commands="; ".join(note.commands),
    )


def _event(event: EventRecord) -> Iterator[str]:
    status = None if event.exit_code is None else f"exit code {event.exit_code}"
    yield from _fields(
        command=event.command,
        directory=event.directory,
        branch=event.branch,
        outcome=", ".join(filter(None, (event.outcome, status, event.remark))),
        chain=event.chain and f"[{event.chain[:SHORT_ID]}] {event.chain_status}",
    )
    yield from _errors(event.errors)
    yield event.change.diff if event.change else event.excerpt or event.text


def _turn(store: Store, caller: Caller, turn: EventRecord) -> Iterator[str]:
    """A turn is read with those around it."""
    db = store.connection()
    yield f"Session: [{short_session_id(db, owner_of(db, turn.session))}]"
    earlier = session_events(store, caller, turn.session, before=turn.id, limit=_NEIGHBOURS, kind="turn")
    later = session_events(store, caller, turn.session, after=turn.id, limit=_NEIGHBOURS, kind="turn")
    yield from (_neighbour("Before", other) for other in earlier)
    yield without_middle(turn.text, _MAX_TURN)
    yield from (_neighbour("After", other) for other in later)


def _neighbour(side: str, turn: EventRecord) -> str:
    speaker = f"its {turn.role}" if turn.role else "a subagent" if turn.agent else f"the {turn.said_by}"
    return f"{side}, [{turn.id[:SHORT_ID]}] {speaker}: {one_line(turn.text, _MAX_NEIGHBOUR)}"


def _errors(errors: tuple[str, ...]) -> Iterator[str]:
    yield from (f"Error: {error}" for error in errors[:5])
    if errors[5:]:
        yield f"(and {counted(len(errors) - 5, 'more error')})"


def _chain(history: ChainHistory) -> Iterator[str]:
    chain, steps = history.chain, history.steps
    yield from _fields(command=chain.command, standing=chain.standing)
    yield from _errors(chain.errors)
    if len(steps) > _MAX_STEPS:
        yield f"({counted(len(steps) - _MAX_STEPS, 'earlier step')})"
    for step in steps[-_MAX_STEPS:]:
        words = "; ".join(filter(None, (step.role, step.remark, attempt_text(step) and f"after {attempt_text(step)}")))
        yield f"{format_moment(step.at)} {words}" + (f" [{step.event.id[:SHORT_ID]}]" if step.event else "")
    if chain.fix:
        yield from ["It passed after:", *(f"$ {command}" for command in chain.fix.commands)]
        yield from (f"{change.path}:\n{change.diff}" for change in chain.fix.files)


def _failure(failure: Failure) -> Iterator[str]:
    chain = failure.history.chain
    if failure.matched:
        doubt = "" if "error" in failure.matched else " The error may differ."
        yield f"Matched by {' and '.join(_MATCH_WORDS[name] for name in failure.matched)}.{doubt}"
    if failure.error and failure.error.text != chain.errors[0]:
        yield f"Error: {failure.error.text}"
    yield f"{counted(chain.failures, 'failure')}; {chain.standing}."
    tried = [step for step in failure.history.steps if step.role == "fail" and attempt_text(step)]
    if tried:
        earlier = f" (the last {_MAX_TRIED} of {len(tried)})" if tried[_MAX_TRIED:] else ""
        yield f"It still failed after{earlier}:"
        yield from (f"* {attempt_text(step)}" + f" ({step.remark})" * bool(step.remark) for step in tried[-_MAX_TRIED:])
    yield from _fix(chain, failure.error)


def _fix(chain: ChainRecord, error: ChainError | None) -> Iterator[str]:
    if chain.fix:
        yield from ["It passed after:", *(f"$ {one_line(command, 120)}" for command in chain.fix.commands[:3])]
        yield from most_relevant_lines({change.path: change.diff for change in chain.fix.files}, error, 700)[0]


def attempt_text(step: TimelineStep) -> str:
    parts = [*map(_sketch, step.files), *(f"`{command}`" for command in step.commands)]
    return one_line(", ".join(parts), 200)


def _sketch(change: FileChange) -> str:
    added = (line[1:] for line in change.diff.split("\n") if line.startswith("+") and line[1:].strip())
    sample = one_line(next(added, ""), 70)
    return f"{change.path} +{change.added} -{change.removed}" + (f" `{sample}`" if sample else "")
