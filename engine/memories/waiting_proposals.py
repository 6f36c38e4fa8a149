"""Which proposals still wait for the person. It is only SQL, so a hook can count them."""

# SQL for when the row of `notes` was last served or fetched; NULL if never.
LAST_USED = "(SELECT max(last_at) FROM note_uses WHERE note = notes.seq)"


# As the author of a note, and as an actor in the audit.
CURATOR = "curator"


def _is_unchanged(source: str) -> str:
    memory, version = f"proposals.{source}", f"proposals.{source}_version"
    return f"""(
        EXISTS (SELECT 1 FROM notes WHERE id = {memory} AND status = 'active' AND revision = {version} AND NOT done)
        OR NOT EXISTS (SELECT 1 FROM rejections WHERE memory = {memory}) AND (
            EXISTS (SELECT 1 FROM events WHERE id = {memory} AND seq = {version})
            OR EXISTS (SELECT 1 FROM chains WHERE id = {memory} AND status = 'resolved')
        )
    )"""


SUBJECT_UNCHANGED = _is_unchanged("subject")
OTHER_UNCHANGED = f"(proposals.other IS NULL OR {_is_unchanged('other')})"
STILL_UNUSED = f"""(action != 'archive' OR NOT EXISTS (
    SELECT 1 FROM notes WHERE id = subject AND (pinned OR {LAST_USED} >= proposals.created_at)
))"""
STILL_APPLIES = f"{SUBJECT_UNCHANGED} AND {OTHER_UNCHANGED} AND {STILL_UNUSED}"


def subject_condition(notes: str, events: str) -> str:
    """Return the condition for proposals whose subject meets the condition for its table."""
    return (
        f"(EXISTS (SELECT 1 FROM notes WHERE notes.id = subject AND +({notes})) "
        f"OR EXISTS (SELECT 1 FROM events WHERE events.id = subject AND +({events})))"
    )


def waiting_condition(notes: str, events: str) -> str:
    """A proposal leaves the queue as soon as one of its sources changes."""
    return f"proposals.status = 'pending' AND {subject_condition(notes, events)} AND {STILL_APPLIES}"
