"""What an edit does to earlier fixes of its file: it undoes them, or puts them back."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, Fix, TimelineMark, location_key
from hardwon.engine.base.events import Event
from hardwon.engine.diffs.hunks import fold, parse
from hardwon.engine.diffs.presence import pieces, searchable
from hardwon.engine.store.chains import save_chain
from hardwon.engine.store.database import Database


def on_edit(db: Database, event: Event, chains: list[Chain]) -> None:
    edit = _Edit(event)
    for chain in chains:
        current = {chain.fix, *(error.fix for error in chain.errors)}
        fixes = [fix for index, fix in enumerate(chain.fixes) if index in current and edit.may_concern(fix)]
        if [fix for fix in fixes if _update_undone_parts(fix, edit)]:
            _update_status(chain, event)
            save_chain(db, chain)


class _Edit:
    def __init__(self, event: Event) -> None:
        self.event = event
        lines = [line for line in event.body.split("\n") if line[:1] in ("+", "-") and line[1:].strip()]
        self.changed = {fold(line[1:]) for line in lines}
        self._added = {line[1:].strip() for line in lines if line[0] == "+"}
        self._removed = {line[1:].strip() for line in lines if line[0] == "-"}
        self._sides: list[tuple[str, str]] = []

    def may_concern(self, fix: Fix) -> bool:
        """To undo a fix, an edit must reverse one of its lines; to put it back, repeat one."""
        for line in fix.files.get(self.event.path, "").split("\n"):
            if line[:1] in ("+", "-"):
                same, opposite = (self._added, self._removed)[:: 1 if line[0] == "+" else -1]
                text = line[1:].strip()
                if text in opposite or (fix.undone and text in same):
                    return True
        return False

    @property
    def sides(self) -> list[tuple[str, str]]:
        """Each hunk's text, before and after."""
        if not self._sides:
            self._sides = [(searchable(h.before), searchable(h.after)) for h in parse(self.event.body)]
        return self._sides


def _update_undone_parts(fix: Fix, edit: _Edit) -> bool:
    """Update which parts of `fix` are undone, and return whether any changed."""
    event, undone = edit.event, set(fix.undone)
    is_home = fix.was_made_in_location_of(event) or fix.undone_location == location_key(event)
    for number, piece in enumerate(pieces(fix.files[event.path])):
        for before, after in edit.sides if piece.shares_a_line_with(edit.changed) else ():
            now = piece.found_in(after, whole=True)
            was = None if now is None else piece.found_in(before, whole=True)
            # Elsewhere, only an edit that starts from the fix shows that its branch had it.
            if now is False and (was or (is_home and was is None)):
                undone.add(f"{number}:{event.path}")
            elif now and not was and is_home:
                undone.discard(f"{number}:{event.path}")
    if undone == set(fix.undone):
        return False
    fix.undone = sorted(undone)
    if len(undone) == sum(len(pieces(diff)) for diff in fix.files.values()):
        fix.undone_at, fix.undone_in, fix.undone_location = event.at, event.path, location_key(event)
        fix.undone_by = "" if event.change.is_outside and not event.change.is_stashed else event.observer
    else:
        fix.undone_at = None
    return True


def _update_status(chain: Chain, event: Event) -> None:
    if chain.fix is None:
        return
    is_undone = chain.fixes[chain.fix].undone_at is not None
    if is_undone and chain.status != "reverted":
        chain.status = "reverted"
        # While the chain waits, this edit is one of the attempts before its next run.
        if not chain.waiting:
            chain.marks.append(TimelineMark.of("undone", event, [event.seq]))
    elif not is_undone and chain.status == "reverted" and not chain.waiting:
        chain.status = "resolved"
        chain.marks.append(TimelineMark.of("restored", event, [event.seq]))
