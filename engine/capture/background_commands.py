"""Completes a command that went to the background, once the client reports its end."""

from __future__ import annotations

import os

from hardwon.engine.base.calls import BackgroundResult, ShellCall
from hardwon.engine.capture.commands import describe_command
from hardwon.engine.capture.entries import EntryBuilder, event_id
from hardwon.engine.clients.tails import read_ends
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import admit_entry
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.store.entry import Entry
from hardwon.engine.store.events import find_event
from hardwon.engine.store.store import Store


def complete_background_command(store: Store, builder: EntryBuilder, result: BackgroundResult) -> Entry | None:
    """Return the finished event, or None if no stored command is waiting for this result."""
    with store.reading() as db:
        event = find_event(db, event_id(result.origin))
        if event is None or event.run.output_file is None:
            return None
        place = Place(db.execute("SELECT root FROM worktrees WHERE seq = ?", (event.worktree,)).get)
    # A notification is only text, so the file that the launch named comes first.
    named = result.output_file if result.output_file.endswith(".output") else ""
    output = read_ends(event.run.output_file or named) if result.output is None else result.output
    status = 1 if result.has_failed and result.status is None else result.status
    remark = "in the background" if status is not None else "stopped in the background"
    call = ShellCall(result.origin, event.command, status, output or "", remark=remark)
    call.duration_ms, call.is_middle_cut = event.duration_ms, result.is_middle_cut
    directory = os.path.join(place.root, event.path) if event.path else place.root
    steps = reduce_line(event.command, directory)[1]
    for step in steps:
        step.directory = directory
        step.silenced |= output is None
    gate = builder.gate(place)
    # The stored line is redacted, so its executions keep the keys that they got at launch.
    keys = [step.key for step in event.run.steps]
    describe_command(event, call, steps, gate, store.home.key, keys)()
    event.exit_code = result.status
    entry = admit_entry(gate, event)
    if entry is not None:
        entry.completes = True
    return entry
