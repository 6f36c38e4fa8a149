"""Matches a transcript's calls with what hooks made of them, so that each is one event with its best-known outcome."""

from itertools import islice

from hardwon.engine.base.calls import Origin, Turn
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import to_json
from hardwon.engine.capture.entries import event_id, session_tombstone_id
from hardwon.engine.clients.call_keys import RANDOM_LENGTH
from hardwon.engine.clients.reading import Opening
from hardwon.engine.clients.words import turn_key
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.off_record import read_off_record_calls
from hardwon.engine.sessions.ownership import owner_of
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import complete_event, find_event, set_transcript_id
from hardwon.engine.store.sessions import record_fork
from hardwon.engine.store.store import Store
from hardwon.engine.sync.off_record import OffRecordSessions

STORED = "already stored"
# It is stored, but without its outcome or its exit code.
WAITING = "waiting"
_WAS_OFF = "capture was off"
_KNOWN_AS = (
    f"SELECT coalesce((SELECT iif(kind = 'command' AND (outcome = 'unknown' OR exit_code IS NULL), '{WAITING}', "
    f"'{STORED}') FROM events WHERE id = ?1), (SELECT 'forgotten' FROM tombstones WHERE id = ?1))"
)
_KNOWN_IDS = (
    "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM events WHERE id = value) "
    "OR EXISTS (SELECT 1 FROM tombstones WHERE id = value)"
)
_COPIED = (
    f"SELECT id FROM events WHERE length(call_id) BETWEEN 1 AND {RANDOM_LENGTH - 1} AND call_id = ? AND client = ? "
    "AND command = ? AND path = ? AND session != ? AND (? OR abs(at - ?) < 3000) LIMIT 1"
)
_WITH_TRANSCRIPT_ID = (
    f"SELECT id FROM events WHERE length(call_id) BETWEEN 1 AND {RANDOM_LENGTH - 1} AND call_id = ? AND kind = 'turn'"
)
_ALIASES_AT_ONCE = 200


class CallMatcher:
    """Serves one import."""

    def __init__(self, store: Store, off_record: OffRecordSessions) -> None:
        self._store = store
        self._off_record = off_record
        self._off_record_calls = set(read_off_record_calls(store.home))
        # By an event's id: the call that it was found to be. No other can be it too.
        self._claimed: dict[str, str] = {}
        self._skip_reasons: dict[str, str | None] = {}
        # Not yet saved: the transcript's id for each turn that a hook stored, and the parent of each fork.
        self._transcript_ids: dict[str, str] = {}
        self._forks: dict[str, str] = {}

    def match(self, origin: Origin) -> tuple[str, str | None]:
        """Return the id of a call's event, and why the call is not new, if it is not."""
        wanted = event_id(origin)
        known = self._known_as(wanted)
        if not known and (alias := self._alias(origin)):
            wanted, known = alias, self._known_as(alias)
        if known == WAITING and self.skip_reason(origin.session):
            known = STORED
        return wanted, known or self.skip_reason(origin.session)

    def match_turn(self, turn: Turn) -> tuple[str, str | None]:
        """The same for a turn. The first in a transcript that has the words of a hook's turn is that one."""
        origin, db = turn.origin, self._store.connection()
        wanted, known = self.match(origin)
        if known or origin.agent:
            return wanted, known
        if live := db.execute(_WITH_TRANSCRIPT_ID, (wanted,)).get:
            return live, STORED
        live = digest(origin.client, turn_key(origin.session, turn.text, by_person=turn.by_person))
        is_taken = live in self._transcript_ids or db.execute("SELECT call_id FROM events WHERE id = ?", (live,)).get
        if self._transcript_ids.get(live) == wanted or ((known := self._known_as(live)) and not is_taken):
            self._transcript_ids[live] = wanted
            return live, known or STORED
        return wanted, None

    def note_fork(self, opening: Opening) -> None:
        if opening.forked_from and not opening.agent and not self.skip_reason(opening.session):
            self._forks.setdefault(opening.session, opening.forked_from)

    def note_copy(self, stored: str, origin: Origin, opening: Opening) -> None:
        """A session whose transcript has another's event is a fork of that one, whether or not it says so."""
        if opening.is_nameless or origin.session in self._forks or self.skip_reason(origin.session):
            return
        db = self._store.connection()
        other = db.execute("SELECT session FROM events WHERE id = ?", (stored,)).get
        if other and other != origin.session and owner_of(db, other) != owner_of(db, origin.session):
            self._forks[origin.session] = other

    def save_findings(self, db: Database, gate: Gate) -> None:
        for live, transcript_id in self._transcript_ids.items():
            set_transcript_id(db, live, transcript_id)
        for fork, parent in self._forks.items():
            if (gate.clean_id(fork), gate.clean_id(parent)) == (fork, parent) and not self.skip_reason(parent):
                record_fork(db, gate.clean_id(fork), gate.clean_id(parent))
        self._transcript_ids, self._forks = {}, {}

    def original(self, event: Event, *, has_session: bool) -> str | None:
        """Return the event that this one copies, as a fork does, where its call's id alone could not tell."""
        # Without its session, a call can be known at any time, unless its id is a counter.
        at_any_time = not (has_session or event.call_id[-1:].isdigit())
        fields = (event.call_id, event.client, event.command, event.path, event.session, at_any_time, event.at)
        found: str | None = self._store.connection().execute(_COPIED, fields).get
        return found

    def _known_as(self, wanted: str) -> str | None:
        known: str | None = self._store.connection().execute(_KNOWN_AS, (wanted,)).get
        return known or (_WAS_OFF if wanted in self._off_record_calls else None)

    def skip_reason(self, session: str) -> str | None:
        """What the hooks missed of a session that was forgotten, or not to be captured, stays out as well."""
        if session not in self._skip_reasons:
            is_off = session in self._off_record
            self._skip_reasons[session] = _WAS_OFF if is_off else self._known_as(session_tombstone_id(session))
        return self._skip_reasons[session]

    def _alias(self, origin: Origin) -> str | None:
        aliases = iter(origin.aliases)
        while ids := [digest(origin.client, key) for key in islice(aliases, _ALIASES_AT_ONCE)]:
            known = {found for (found,) in self._store.connection().execute(_KNOWN_IDS, (to_json(ids),))}
            for wanted in ids:
                is_known = wanted in known or wanted in self._off_record_calls
                if is_known and self._claimed.setdefault(wanted, origin.call_id) == origin.call_id:
                    return wanted
        return None


def complete_from_transcript(db: Database, event: AdmittedEvent) -> bool:
    """Give the stored event with this one's id the result that it lacks. Return False if it lacks none of it."""
    stored = find_event(db, event.id)
    if stored is None or _knowledge(event) <= _knowledge(stored):
        return False
    for name in ("at", "recorded_at", "live", "is_from_bundle", "session", "agent", "call_id", "branch"):
        setattr(event, name, getattr(stored, name))
    # No transcript can tell what the working tree was like.
    event.run.tree, event.run.head = stored.run.tree, stored.run.head
    event.run.fixes_present, event.run.fix_commits = stored.run.fixes_present, stored.run.fix_commits
    return complete_event(db, event)


def _knowledge(event: Event) -> tuple[bool, ...]:
    return event.outcome != "unknown", event.exit_code is not None, event.run.output_file is None
