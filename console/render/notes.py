"""What Notes shows of a note: its row, its details and its copy."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import label
from hardwon.console.render.blocks import Block, Divider, Document, Line, Prose, fact_lines, status_line
from hardwon.console.render.diff import Diff
from hardwon.console.render.text import age, badge, fit, full_time, inline, short_id
from hardwon.engine.api.details import Link
from hardwon.engine.api.notes import diff_texts, when_heard
from hardwon.engine.api.records import Memory, NoteRecord, NoteVersion, headline_of, kind_of
from hardwon.engine.base.drafts import LESSON_PARTS, Draft, section_label
from hardwon.engine.base.text import counted

# The row widths from which each column has room.
_KIND_MIN_WIDTH, _CONFIDENCE_MIN_WIDTH = 64, 90
_LESSON_LABELS = tuple(section_label(part) for part in LESSON_PARTS)
_STATUS_NOTICES = {
    "pending": "Agents will not see this until you accept it.",
    "rejected": "Withheld from agents, who cannot propose it again.",
    "superseded": "Agents get its replacement instead.",
    "archived": "Withheld from agents until you restore it.",
}


def note_row(note: NoteRecord, width: int, now: datetime, *, with_project: bool) -> Text:
    before = [badge(note.status, 12)]
    before += [fit(Text(note.kind, "muted"), 9)] if width >= _KIND_MIN_WIDTH else []
    before += (
        [fit(Text(inline(note.project or ", ".join(note.projects) or note.reach), "accent"), 10)]
        if with_project
        else []
    )
    after = [Text(flag, "accent") for flag in _flags(note)]
    after += [fit(Text(note.confidence, "muted"), 6)] if width >= _CONFIDENCE_MIN_WIDTH else []
    after.append(fit(Text(age(note.created_at, now), "muted"), 4, right=True))
    room = width - sum(column.cell_len + 1 for column in before + after)
    is_current = note.status in ("active", "pending") and not note.done
    return Text(" ").join([*before, fit(Text(inline(note.headline), "" if is_current else "muted"), room), *after])


def _flags(note: NoteRecord) -> list[str]:
    flags = {"pinned": note.pinned, "done": note.done, "short-term": note.tier == "short"}
    return [flag for flag, is_set in flags.items() if is_set]


def memory_line(memory: Memory) -> Text:
    status = f"{label(memory.status)} " if isinstance(memory, NoteRecord) and memory.status != "active" else ""
    return Text.assemble(
        (f"{kind_of(memory)} {short_id(memory.id)} ", "muted"), (status, "warning"), inline(headline_of(memory))
    )


def reach_words(note: NoteRecord | Draft) -> str:
    names = ", ".join(note.projects or note.platforms)
    return f"{note.reach} {names}" if names else f"{note.reach}, every project"


def headline_block(note: NoteRecord) -> Block:
    return Prose(note.headline, "strong", trail=f"  ({note.confidence} confidence)")


def reach_fact(note: NoteRecord) -> str:
    return reach_words(note) + ("" if note.claimed_reach == note.reach else f" (claimed: {note.claimed_reach})")


def metadata_fields(note: NoteRecord) -> dict[str, str]:
    labels = {"Tags": note.tags, "Paths": note.paths, "Triggers": note.triggers, "Commands": note.commands}
    # Of the proposals, only a merge becomes a note.
    is_heard = note.status in ("active", "pending") and (not note.proposal or note.proposal.action == "merge")
    heard = when_heard(note) if is_heard else ""
    return {name: ", ".join(values) for name, values in labels.items()} | {"Heard": heard}


def use_facts(note: NoteRecord) -> dict[str, str]:
    uses = {"Served": (note.served, note.served_at), "Fetched": (note.fetched, note.fetched_at)}
    return {
        name: f"{counted(times, 'time')}, last {full_time(at)}" if at else "never" for name, (times, at) in uses.items()
    }


def body_blocks(note: NoteRecord) -> list[Block]:
    """Return the body after a blank line, with a lesson's parts in a column."""
    blocks: list[Block] = [Prose()] if note.body else []
    for line in note.body.split("\n") if note.body else ():
        part, _, words = line.partition(": ")
        if note.kind == "lesson" and part in _LESSON_LABELS:
            blocks.append(Prose(words, lead=part.ljust(11)))
        elif note.kind == "lesson" and line.startswith("  "):
            blocks.append(Prose(line[2:], lead=" " * 11))
        else:
            blocks.append(Prose(line))
    return [*blocks, Prose(), *map(Prose, note.checklist)] if note.checklist else blocks


def change_block(title: str, before: str, after: str) -> Block:
    change = diff_texts(title, before, after)
    return Diff(change) if change.diff else Prose(f"{title}: the words are the same.", "muted")


def note_document(note: NoteRecord, links: Sequence[Link], versions: Sequence[NoteVersion]) -> Document:
    about = {
        "Kind": ", ".join([note.kind, *_flags(note)]),
        "Reach": reach_fact(note),
        "Author": f"the {note.author}" + (f" in {note.project}" if note.project else ""),
        "Written": full_time(note.created_at),
        **use_facts(note),
        "Corrects": short_id(note.replaces or "") if note.status == "pending" else "",
    }
    blocks = [
        headline_block(note),
        status_line(note.status, _STATUS_NOTICES.get(note.status, ""), "muted"),
        *body_blocks(note),
        Prose(),
        *fact_lines(about | metadata_fields(note)),
    ]
    if links:
        blocks += [Divider("Links"), *_link_lines(links, "")]
    if len(versions) > 1:
        blocks += _version_blocks(versions)
    return Document(note.id, f"Note {short_id(note.id)}", tuple(blocks), note_text(note))


def _link_lines(links: Sequence[Link], indent: str) -> Iterator[Block]:
    for number, link in enumerate(links, 1):
        branch, below = ("╰─ ", "   ") if number == len(links) else ("├─ ", "│  ")
        yield Line(Text.assemble((indent + branch, "muted"), (f"{link.type} ", "accent"), memory_line(link.memory)))
        yield from _link_lines(link.links, indent + below)


def _version_blocks(versions: Sequence[NoteVersion]) -> Iterator[Block]:
    """The newest first, each as what it changed."""
    texts = [f"{v.headline}\n{v.body}".rstrip("\n") + f"\n{v.kind}, reach {v.reach}\n" for v in versions]
    for index, version in reversed(list(enumerate(versions))):
        title = f"Version {version.revision}"
        if index:
            yield from (Prose(), change_block(title, texts[index - 1], texts[index]))
        else:
            yield Divider(title)
        yield Prose(f"By the {version.author}, {full_time(version.at)}", "muted")


def note_text(note: NoteRecord) -> str:
    return f"{note.headline}\n\n{note.body}".rstrip("\n") + "\n"


def note_markdown(note: NoteRecord) -> str:
    about = f"{note.status} {note.kind}, {note.confidence} confidence"
    return "\n\n".join(filter(None, [f"**{note.headline}** ({about})", note.body, "\n".join(note.checklist)])) + "\n"
