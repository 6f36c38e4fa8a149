"""Which proposals still wait for the person. It is only SQL, so a hook can count them."""

from hardwon.engine.memories.usage import LAST_USED

# As the author of a note, and as an actor in the audit.
CURATOR = "curator"


def _stands(source: str) -> str:
    memory, version = f"proposals.{source}", f"proposals.{source}_version"
    return f"""(
        EXISTS (SELECT 1 FROM notes WHERE id = {memory} AND status = 'active' AND revision = {version} AND NOT done)
        OR NOT EXISTS (SELECT 1 FROM rejections WHERE memory = {memory}) AND (
            EXISTS (SELECT 1 FROM events WHERE id = {memory} AND seq = {version})
            OR EXISTS (SELECT 1 FROM chains WHERE id = {memory} AND status = 'resolved')
        )
    )"""


SUBJECT_STANDS = _stands("subject")
OTHER_STANDS = f"(proposals.other IS NULL OR {_stands('other')})"
STILL_UNUSED = f"""(action != 'archive' OR NOT EXISTS (
    SELECT 1 FROM notes WHERE id = subject AND (pinned OR {LAST_USED} >= proposals.created_at)
))"""
STANDS = f"{SUBJECT_STANDS} AND {OTHER_STANDS} AND {STILL_UNUSED}"


def concerning(notes: str, events: str) -> str:
    """Return the condition for proposals whose subject meets the condition for its table."""
    return (
        f"(EXISTS (SELECT 1 FROM notes WHERE notes.id = subject AND +({notes})) "
        f"OR EXISTS (SELECT 1 FROM events WHERE events.id = subject AND +({events})))"
    )


def waiting(notes: str, events: str) -> str:
    """A proposal leaves the queue as soon as one of its sources changes."""
    return f"proposals.status = 'pending' AND {concerning(notes, events)} AND {STANDS}"
