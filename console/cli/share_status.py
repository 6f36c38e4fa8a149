"""The state of sharing, as lines and as JSON."""

from collections.abc import Iterator, Sequence

from hardwon.console.cli.text_output import first_lines, format_time
from hardwon.engine.api.records import to_datetime
from hardwon.engine.api.sharing import HeldNote, Overview, StoreState
from hardwon.engine.base.text import SHORT_ID, counted


def held_lines(held: Sequence[HeldNote], most: int = 20) -> Iterator[str]:
    """A headline may be the very thing that is held, and this output may go to a log."""
    lines = [f"  {note.id[:SHORT_ID]}  {'; '.join(note.reasons)}" for note in held]
    if held:
        yield f"Held back: {counted(len(held), 'note')}. `hardwon show ID` shows one."
        yield from first_lines(lines, most)


def held_json(held: HeldNote) -> dict[str, object]:
    return {"id": held.id, "store": held.store, "reasons": held.reasons, "quarantined": held.is_quarantined}


def status_lines(overview: Overview, limit: int = 0) -> Iterator[str]:
    for state in overview.stores:
        shared = state.shared
        yield f"{state.title}  {shared.url}".rstrip()
        yield f"  {state.terms}"
        yield f"  {state.tally}"
        if shared.name:
            yield (
                f"  last shared {format_time(to_datetime(shared.shared_at))}" if shared.shared_at else "  never shared"
            )
        if shared.failures:
            due = format_time(to_datetime(shared.due_at))
            yield f"  failed {counted(shared.failures, 'time')}: {shared.fault}; --if-due waits until {due}"
        yield from first_lines(
            [f"  refused {(note or blob)[:SHORT_ID]}: {reason}" for blob, note, reason in state.refused]
        )
    if not overview.stores:
        yield "No store is declared. `hardwon share add NAME URL` declares one."
    yield from held_lines(overview.held, limit or len(overview.held))


def status_json(overview: Overview, limit: int = 0) -> dict[str, object]:
    return {
        "stores": list(map(_store_json, overview.stores)),
        "quarantined": overview.quarantined,
        "held": list(map(held_json, overview.held[: limit or None])),
    }


def _store_json(state: StoreState) -> dict[str, object]:
    shared = state.shared
    return {
        "name": shared.name or ".",
        "url": shared.url or None,
        "accepts": shared.accepts,
        "projects": state.projects,
        "personal": bool(shared.personal),
        "trusted": bool(shared.trusted),
        "notes": state.notes,
        "to_send": state.to_send,
        "pending": state.in_review,
        "refused": [{"blob": blob, "id": note or None, "reason": reason} for blob, note, reason in state.refused],
        "shared_at": to_datetime(shared.shared_at) if shared.shared_at else None,
        "due_at": to_datetime(shared.due_at) if shared.due_at else None,
        "failures": shared.failures,
        "fault": shared.fault or None,
    }
