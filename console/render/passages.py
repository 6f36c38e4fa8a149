"""The lines of the reader: a session's summary, its turns, and its calls under their folds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import event_word
from hardwon.console.render.blocks import Block, Output, Prose
from hardwon.console.render.diff import Diff
from hardwon.console.render.markdown import Markdown
from hardwon.console.render.reader_rows import Folds, ReaderRow
from hardwon.console.render.sessions import plan_progress
from hardwon.console.render.text import badge, fit, inline, line_counts, local_time, short_id, shorten_middle
from hardwon.engine.api.browsing import SessionRecord
from hardwon.engine.api.records import EventRecord
from hardwon.engine.base.text import counted, one_line
from hardwon.engine.base.text_matching import find_spans, needle_of

# The width of the column that says who spoke.
_MARGIN = 8
_DETAIL_BAR = "  │ "
# A longer run opens to a line for each call, and those open in turn.
_MOST_CALLS_OPENED = 8
_MOST_LISTED = 3
_LONGEST_ANSWER = 200
_NOT_PROSE = ("#", "```", "|", "---")
# It comes after any variables, and without its folder.
_PROGRAM = re.compile(r"\s*(?:\w+=\S*+\s++)*+(?:[\w.~/-]*/)?([\w.-]{1,20})(?:\s|$)")
_NO_PROGRAMS = ("cd", "export", "set", "source", "echo", "for", "while", "if", "do", "done", "then", "else", "fi")
_AGENT = Text("Agent", "told")
_CHECK_WORDS = {"passed": "pass", "failed": "fail"}


@dataclass(frozen=True)
class Layout:
    width: int
    folds: Folds
    # The text to highlight, in lower case.
    wanted: str
    # The events that have it or were gone to, whose folds open by themselves.
    found: frozenset[str]

    def turn(self, turn: EventRecord, *, is_named: bool) -> list[ReaderRow]:
        is_prompt = turn.said_by == "person"
        lines = self._lines(Markdown(turn.text, "strong" if is_prompt else ""))
        speaker = Text("You", "key") if is_prompt else _AGENT
        when = Text(f"{local_time(turn.at):%H:%M}" if is_prompt and turn.at and len(lines) > 1 else "", "muted")
        return [ReaderRow(line, (turn,)) for line in _beside([speaker, when] if is_named else [], lines)]

    def calls(self, events: Sequence[EventRecord], *, is_named: bool) -> list[ReaderRow]:
        """Lay out a run of calls, or a subagent's work."""
        rows = self._run(events)
        if is_named:
            rows[0].text = Text.assemble(fit(_AGENT, _MARGIN), rows[0].text[_MARGIN:])
        return rows

    def _run(self, events: Sequence[EventRecord]) -> list[ReaderRow]:
        if len(events) == 1 and not events[0].agent:
            return list(self._call(events[0], is_open=False, indent=0))
        fold = f"run {events[0].id}"
        is_open = self.folds.is_open(fold, any(event.id in self.found for event in events))
        summary = _subagent_summary(events) if events[0].agent else _run_summary(events)
        rows = [ReaderRow(self._fold_line(summary, is_open), tuple(events), fold, is_open)]
        opens_calls = fold in self.folds.chosen and len(events) <= _MOST_CALLS_OPENED
        for event in events if is_open else ():
            rows += self._call(event, is_open=opens_calls, indent=2, parent=fold)
        return rows

    def _call(self, event: EventRecord, *, is_open: bool, indent: int, parent: str = "") -> Iterator[ReaderRow]:
        heading = _call_heading(event, self.width - _MARGIN - indent - 2)
        blocks = _call_blocks(event, is_cut=heading.cell_len > self.width - _MARGIN - indent - 2)
        if not blocks:
            yield ReaderRow(self._fold_line(self._highlight(heading), None, indent), (event,), parent, bool(parent))
            return
        is_open = self.folds.is_open(event.id, is_open or event.id in self.found)
        # An open command or turn is there in full below, and would match twice.
        is_repeated = is_open and (event.kind == "turn" or isinstance(blocks[0], Prose))
        heading = heading if is_repeated else self._highlight(heading)
        yield ReaderRow(self._fold_line(heading, is_open, indent), (event,), event.id, is_open)
        for block in blocks if is_open else ():
            # Code needs the margin's room. A diff's own heading would repeat the fold's.
            for line in block.lines(self.width - len(_DETAIL_BAR), self._highlight)[isinstance(block, Diff) :]:
                yield ReaderRow(Text.assemble((_DETAIL_BAR, "border"), line), (event,), event.id, True)

    def summary(self, session: SessionRecord, subjects: dict[str, str], now: datetime) -> list[ReaderRow]:
        """Lay out what came of a session. `subjects` has those of its commits that are stored."""
        room = self.width - _MARGIN
        started = local_time(session.started)
        year = f" {started.year}" if started.year != local_time(now).year else ""
        about = [session.client, session.branch, f"{started.day} {started:%b}{year} {started:%H:%M}", _length(session)]
        rows = self._fact("Session", Prose(", ".join(filter(None, about)), trail=f"  {inline(session.short_id)}"))
        if session.answer:
            rows += self._fact("Ended", Markdown(_opening(session.answer)))
        if session.plan:
            is_open = self.folds.is_open("plan", False)
            lines = [self._fold_line(_plan_summary(session.plan), is_open)[_MARGIN:]]
            lines += [Text.assemble("  ", line) for line in self._lines(Markdown(session.plan), 2)] if is_open else []
            rows += [ReaderRow(line, (), "plan", is_open) for line in _beside([Text("Plan", "muted")], lines)]
        checks = [
            (
                _status(_CHECK_WORDS[c.outcome], c.command, "  before the last edit" * c.was_edited_since),
                "event",
                c.event,
            )
            for c in session.checks
        ]
        files = [
            (Text.assemble(shorten_middle(inline(f.path), room - 12), " ", line_counts(f)), "file", f.path)
            for f in session.files
        ]
        commits = [
            (Text.assemble((short_id(commit), "accent"), " ", inline(subjects.get(commit, ""))), "commit", commit)
            for commit in session.commits
        ]
        chains = [(_status(chain.status, chain.command), "chain", chain.id) for chain in session.chains]
        for name, links in {"Checks": checks, "Files": files, "Commits": commits, "Chains": chains}.items():
            rows += self._links(name, links)
        if not session.turns:
            rows += self._fact("Words", Prose("None were kept of this session.", "muted"))
        return [*rows, ReaderRow(Text.assemble(("─" * self.width, "border")), is_spacer=True)]

    def _fact(self, name: str, block: Block) -> list[ReaderRow]:
        lines = block.lines(self.width - _MARGIN, Text.copy)
        return [ReaderRow(line) for line in _beside([Text(name, "muted")], lines)]

    def _links(self, name: str, links: list[tuple[Text, str, str]]) -> list[ReaderRow]:
        # A fold for one line would save nothing.
        more = len(links) - _MOST_LISTED if len(links) > _MOST_LISTED + 1 else 0
        lines = _beside([Text(name, "muted")], [line for line, _, _ in links])
        rows = [ReaderRow(line, link=(kind, target)) for line, (_, kind, target) in zip(lines, links, strict=True)]
        if not more:
            return rows
        is_open = self.folds.is_open(name, False)
        fold = ReaderRow(self._fold_line(Text(f"{more} more", "muted"), is_open), (), name, is_open)
        return [*rows[:_MOST_LISTED], fold, *(rows[_MOST_LISTED:] if is_open else ())]

    def _fold_line(self, heading: Text, is_open: bool | None, indent: int = 0) -> Text:
        glyph = {None: "  ", False: "▸ ", True: "▾ "}[is_open]
        return Text.assemble(" " * (_MARGIN + indent), (glyph, "accent"), heading)

    def _lines(self, block: Block, indent: int = 0) -> list[Text]:
        return block.lines(self.width - _MARGIN - indent, self._highlight)

    def _highlight(self, line: Text) -> Text:
        for start, end in find_spans(line.plain, needle_of(self.wanted)):
            line.stylize("match", start, end)
        return line


def _beside(labels: list[Text], lines: Iterable[Text]) -> list[Text]:
    margins = (fit(label, _MARGIN) for label in labels)
    return [Text.assemble(next(margins, " " * _MARGIN), line) for line in lines]


def _opening(answer: str) -> str:
    """Return its first paragraph of prose."""
    paragraphs = (paragraph for paragraph in answer.split("\n\n") if not paragraph.lstrip().startswith(_NOT_PROSE))
    # One that is all headings and lists has its first words instead.
    first_words = next((words for line in answer.split("\n") if (words := line.strip("#-*|`> "))), answer)
    return re.sub(":$", "…", one_line(next(paragraphs, first_words), _LONGEST_ANSWER))


def _length(session: SessionRecord) -> str:
    minutes = round((session.ended - session.started).total_seconds() / 60)
    if minutes >= 48 * 60:
        return f"over {minutes // (24 * 60)} days"
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{max(minutes, 1)} min"


def _status(word: str, text: str, trail: str = "") -> Text:
    return Text.assemble(badge(word, 6), " ", inline(text), (trail, "muted"))


def _plan_summary(plan: str) -> Text:
    done, tasks = plan_progress(plan)
    if not tasks:
        return Text(inline(plan.lstrip("# ").partition("\n")[0]))
    _, _, rest = plan.partition("- [ ] ")
    upcoming = f"; next: {inline(rest.splitlines()[0])}" if rest.strip() else ""
    return Text(f"{done} of {tasks} done{upcoming}")


def _call_heading(event: EventRecord, width: int) -> Text:
    if event.change:
        path = shorten_middle(inline(event.change.path), width - 20)
        return Text.assemble(badge("edit"), " ", path, " ", line_counts(event.change))
    if event.role:
        return Text.assemble(("plan: ", "muted"), _plan_summary(event.text))
    if event.kind == "turn":
        return Text.assemble(("said: ", "muted"), inline(event.text))
    return _status(event_word(event), event.command)


def _call_blocks(event: EventRecord, *, is_cut: bool) -> list[Block]:
    """Return what a call's fold holds, which is nothing if its heading says it all."""
    if event.change:
        return [Diff(event.change)]
    if event.kind == "turn":
        return [Markdown(event.text)]
    command: list[Block] = [Prose(event.command, "", "$ ")] if is_cut or "\n" in event.command else []
    return [*command, Output(event.excerpt, event.errors)] if event.excerpt else command


def _subagent_summary(events: Sequence[EventRecord]) -> Text:
    said = [event.text for event in events if event.kind == "turn" and not event.role]
    parts = [_run_summary(events), Text(inline(said[0]) if said else "", "muted")]
    return Text.assemble(("Subagent: ", "told"), Text("; ", "muted").join(part for part in parts if part))


def _run_summary(events: Sequence[EventRecord]) -> Text:
    """Say in one line what some calls came to: "edited 3 files +9 -2, pytest failed twice, then passed"."""
    changes = [event.change for event in events if event.change]
    commands = [event for event in events if event.kind == "command"]
    failures = [event for event in commands if event.outcome == "failed"]
    parts = []
    if changes:
        paths = {change.path for change in changes}
        what = inline(changes[0].path.rpartition("/")[2]) if len(paths) == 1 else counted(len(paths), "file")
        parts.append(Text.assemble((f"edited {what} ", "muted"), line_counts(*changes)))
    if failures:
        parts.append(_failure_summary(commands, failures))
    elif len(commands) == 1:
        parts.append(Text(f"ran {one_line(inline(commands[0].command), 40)}", "muted"))
    elif commands:
        programs = ", ".join(_programs(commands)[:_MOST_LISTED])
        parts.append(Text(f"ran {len(commands)} commands" + (f" ({programs})" if programs else ""), "muted"))
    if any(event.role for event in events):
        parts.append(Text("updated the plan", "muted"))
    return Text(", ", "muted").join(parts)


def _failure_summary(commands: list[EventRecord], failures: list[EventRecord]) -> Text:
    last, programs = failures[-1], _programs(failures)
    if len(programs) != 1:
        return Text(f"{len(failures)} of {counted(len(commands), 'command')} failed", "bad")
    times = {1: "", 2: " twice"}.get(len(failures), f" {len(failures)} times")
    later = (event for event in commands[commands.index(last) :] if event.outcome == "passed")
    has_passed = any(event.command == last.command or (last.chain and event.chain == last.chain) for event in later)
    return Text.assemble((f"{programs[0]} failed{times}", "bad"), (", then passed" if has_passed else "", "good"))


def _programs(commands: Iterable[EventRecord]) -> list[str]:
    """Return the names of the programs that they run, apart from those behind a pipe."""
    steps = (step for event in commands for step in re.split(r"&&|\|\||[;\n]", event.command[:1000]))
    names = (found[1] for found in map(_PROGRAM.match, steps) if found)
    return list(dict.fromkeys(name for name in names if name not in _NO_PROGRAMS))
