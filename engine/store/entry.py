"""An entry: what one call adds to the store, and the form in which the spool holds that."""

import json
import os
import time
from collections.abc import Callable

from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.text import to_json
from hardwon.engine.git.place import Place
from hardwon.engine.store.admitted import AdmittedEvent, AdmittedPlace
from hardwon.engine.store.event_format import event_from_fields, event_to_fields
from hardwon.engine.store.snapshots import Snapshot
from hardwon.engine.store.spool import MAX_SPOOLED, spooled_files

SPOOL_FAULTS = (OSError, ValueError, KeyError, TypeError)


class Entry:
    """A call's own event, with the edits that the working tree showed at that moment."""

    def __init__(self, place: AdmittedPlace, event: AdmittedEvent) -> None:
        self.place = place
        self.event = event
        self.found: list[AdmittedEvent] = []
        self.snapshot: Snapshot | None = None
        # Fingerprints of withheld lines that its edit wrote anew, and so releases once it is stored.
        self.rewritten: set[str] = set()
        # The event is the result of a background command that is already stored.
        self.completes = False
        # Which forget rules it passed.
        self.stamp = (0, 0)
        self.add_report: Callable[[], None] = lambda: None


def entry_to_json(entry: Entry) -> str:
    place = entry.place
    fields = {
        "place": {
            "root": place.root,
            "repository": place.repository,
            "remote": place.remote,
            "marks": place.fingerprints,
        },
        "events": [event_to_fields(event) for event in (entry.event, *entry.found)],
        "fingerprints": entry.snapshot and entry.snapshot.to_fields(),
        "completes": entry.completes,
    }
    return to_json(fields)


def read_spooled_entry(path: str) -> Entry:
    """Raises one of `SPOOL_FAULTS` for a file that is gone or damaged."""
    with open(path, encoding="utf-8") as file:
        fields = json.load(file)
    event, *found = (AdmittedEvent(event_from_fields(event)) for event in fields["events"])
    place = Place(*(fields["place"][name] for name in ("root", "repository", "remote", "marks")))
    entry = Entry(AdmittedPlace(place), event)
    entry.found, entry.completes = found, fields["completes"]
    # The `snapshot` that version 0.1.0 spooled holds text, and is left behind.
    if fields.get("fingerprints"):
        entry.snapshot = Snapshot.from_fields(fields["fingerprints"])
    return entry


def spool_entry(home: Home, entry: Entry) -> None:
    """Raises `OSError` if the entry cannot be kept."""
    if len(spooled_files(home)) >= MAX_SPOOLED:
        raise OSError("the spool is full")
    write_private(home.path("spool", f"{time.time_ns():020}-{os.getpid()}.json"), entry_to_json(entry).encode())
