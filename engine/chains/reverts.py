"""What an edit does to earlier fixes of its file: it undoes them, or puts them back."""

from __future__ import annotations

from hardwon.engine.chains.state import Mark, where
from hardwon.engine.chains.table import save_chain
from hardwon.engine.diffs.hunks import parse
from hardwon.engine.diffs.presence import pieces, searchable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.chains.state import Chain, Fix
    from hardwon.engine.store.events import Event
    from hardwon.engine.store.store import Database


def on_edit(db: Database, event: Event, chains: list[Chain]) -> None:
    hunks = parse(event.body)
    changed = {line[1:].strip() for hunk in hunks for line in hunk.lines if line[0] != " "} - {""}
    sides = [(searchable(hunk.before), searchable(hunk.after)) for hunk in hunks]
    for chain in chains:
        current = {chain.fix, *(error.fix for error in chain.errors)}
        fixes = [fix for index, fix in enumerate(chain.fixes) if index in current]
        # Only an edit that shares a changed line with a fix can undo it, or make it again.
        touched = [fix for fix in fixes if any(line in fix.files.get(event.path, "") for line in changed)]
        if [fix for fix in touched if _judge(fix, event, sides)]:
            _restate(chain, event)
            save_chain(db, chain)


def _judge(fix: Fix, event: Event, sides: list[tuple[str, str]]) -> bool:
    """Update which parts of `fix` are undone, and return whether any changed."""
    undone = set(fix.undone)
    is_home = fix.was_made_where(event) or fix.undone_where == where(event)
    for number, piece in enumerate(pieces(fix.files[event.path])):
        for before, after in sides:
            was, now = piece.found_in(before, whole=True), piece.found_in(after, whole=True)
            # Elsewhere, only an edit that starts from the fix shows that its branch had it.
            if now is False and (was or (is_home and was is None)):
                undone.add(f"{number}:{event.path}")
            elif now and not was and is_home:
                undone.discard(f"{number}:{event.path}")
    if undone == set(fix.undone):
        return False
    fix.undone = sorted(undone)
    if len(undone) == sum(len(pieces(diff)) for diff in fix.files.values()):
        fix.undone_at, fix.undone_in, fix.undone_where = event.at, event.path, where(event)
        fix.undone_by = "" if "outside" in event.detail else event.viewer
    else:
        fix.undone_at = None
    return True


def _restate(chain: Chain, event: Event) -> None:
    if chain.fix is None:
        return
    is_undone = chain.fixes[chain.fix].undone_at is not None
    if is_undone and chain.status != "reverted":
        chain.status = "reverted"
        # While the chain waits, this edit is one of the attempts before its next run.
        if not chain.waiting:
            chain.marks.append(Mark("undone", event, [event.seq]))
    elif not is_undone and chain.status == "reverted" and not chain.waiting:
        chain.status = "resolved"
        chain.marks.append(Mark("restored", event, [event.seq]))
