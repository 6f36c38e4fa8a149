"""What the forget screen shows: the plan, and then the receipt."""

from collections import Counter
from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from hardwon.console.render.blocks import Block, Divider, Line, Prose
from hardwon.console.render.text import abbreviate_home, printable, short_id
from hardwon.engine.api.forget import Item, Preview, Receipt
from hardwon.engine.base.text import counted, format_counts

_UNTOUCHED = (
    "The agents' transcripts, prompt histories and databases were not touched. "
    "Nor were your files, git history and backups."
)
_ACTIONS = {
    "erase": ("bad", "To be erased"),
    "mask": ("warning", "To be kept, with the match blanked"),
    "change": ("warning", "To be changed"),
}
_MAX_LISTED = 500
# What precedes a match is cut to this, so that the match is visible at 80 columns.
_LEAD_CELLS = 28


def preview_blocks(preview: Preview) -> Iterator[Block]:
    """The whole plan in a few lines, and then each item and each place."""
    groups = {action: items for action in _ACTIONS if (items := [i for i in preview.items if i.action == action])}
    for action, items in groups.items():
        yield _plan_line(action, _counts_text(Counter(item.kind for item in items)), _ACTIONS[action][0])
    if not groups:
        yield Prose("No memory holds it.", "strong")
    for root in preview.stopping:
        yield _plan_line("stop", f"capture in {abbreviate_home(root)}, whose path or remote holds the value", "bad")
    if preview.leaves_rule:
        yield _plan_line("rule", "refuse the value from now on, without keeping a copy of it", "accent")
    if preview.sessions_told:
        sessions = counted(preview.sessions_told, "agent session")
        yield _plan_line("sent", f"already to {sessions}; that cannot be taken back", "warning")
    yield _plan_line("keep", "agents' own files, your files, git and backups are out of reach", "muted")
    for action, items in groups.items():
        yield Divider(_ACTIONS[action][1])
        yield from map(_item_line, items[:_MAX_LISTED])
        if items[_MAX_LISTED:]:
            yield Prose(f"and {len(items) - _MAX_LISTED:,} more", "muted")
    yield Divider("Out of reach")
    for what, places in preview.elsewhere:
        yield Prose(what[:1].upper() + what[1:])
        yield from (Prose(abbreviate_home(place), "muted", "  ") for place in places)


def receipt_blocks(receipt: Receipt) -> Iterator[Block]:
    yield Prose()
    yield Prose(f"Forgotten: {_counts_text(receipt.counts)}.", "strong", "✓ ", "good")
    if not receipt.purged:
        blocked = (
            "The purge was blocked: another process is reading the store, so old bytes are still on disk. "
            "Close that process; this console, or the next hardwon command, then finishes the purge."
        )
        yield Prose(blocked, "warning", "! ", "warning")
    else:
        yield Prose("The store was rewritten without it.", "", "✓ ", "good")
    if receipt.leftovers:
        yield Prose("The check found the text in these files, though in no memory:", "bad", "✗ ", "bad")
        yield from (Prose(abbreviate_home(path), "bad", "    ") for path in receipt.leftovers)
    elif receipt.scanned:
        yield Prose(f"A search of {counted(receipt.scanned, 'file')} found no trace.", "", "✓ ", "good")
    if receipt.rule:
        yield Prose(f"Rule {short_id(receipt.rule)} keeps it out.", "", "✓ ", "good")
    yield from (Prose(line, "", "! ", "warning") for line in receipt.sharing_lines)
    yield Prose()
    yield Prose(_UNTOUCHED, "muted", "  ")


def _plan_line(word: str, text: str, style: str) -> Prose:
    return Prose(text, "strong" if word in _ACTIONS else "", word.upper().ljust(8), style)


def _counts_text(counts: Counter[str]) -> str:
    return format_counts(counts) or "nothing that was stored"


def _item_line(item: Item) -> Line:
    first = item.matches[0][0] if item.matches else 0
    done = indent = min(first, len(item.text) - len(item.text.lstrip()))
    while cell_len(item.text[done:first]) > _LEAD_CELLS:
        done += 1
    line = Text.assemble((f"{item.kind:8}{short_id(item.id):10}", "muted"), "…" if done > indent else "")
    for start, end in item.matches:
        line.append(printable(item.text[done:start]))
        line.append(printable(item.text[max(start, done) : end]), "match_current")
        done = max(done, end)
    return Line(line.append(printable(item.text[done:])))
