"""Runs a plan of eviction in short batches, each of which leaves the store whole."""

import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from hardwon.engine.base.durations import DAY
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import now
from hardwon.engine.base.json_text import to_json
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.text import sized
from hardwon.engine.forget.purge import finish_purge, owe_purge
from hardwon.engine.privacy.typed_lines import trim_heard
from hardwon.engine.retention.clock import steady_now, wind_clock
from hardwon.engine.retention.keeping import IS_CITED
from hardwon.engine.retention.plan import Cut, Eviction, plan_eviction
from hardwon.engine.retention.sizes import used_bytes
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.progress import position_of, set_position
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import unindex

_BATCH = 200
# SQLite's lock is not fair, so a waiting hook gets it only during a rest.
_REST_SECONDS = 0.005
# A transcript dates a call a little otherwise than its hook did.
_SLACK_MS = 300_000
_MAX_IDS = 200_000
# Looking for what is due takes at most this share of the time, however large the store.
_DUTY = 1 / 1000
_DISORDERED = "SELECT disordered FROM projects WHERE seq = ?"


def enforce_bounds(store: Store) -> Counter[str]:
    """Evict what is due, unasked, and return how much. It is for background work: it may take minutes."""
    with job_lock(store.home, "bounds") as is_ours:
        with store.reading() as db:
            is_resting = 0 < (position_of(db, "bounds") or 0) - now() <= DAY
        if not is_ours or is_resting:
            return Counter()
        began = time.process_time()
        plan = plan_eviction(store, unasked=True)
        spent = time.process_time() - began
        counts = evict(store, plan, "hardwon")
        with store.writing() as db:
            rest = min(int(spent * 1000 / _DUTY), DAY) if spent > 0.1 else 0
            set_position(db, "bounds", now() + rest)
    return counts


def evict(
    store: Store,
    plan: Eviction,
    actor: str,
    advance: Callable[[int], None] = lambda events: None,
    *,
    trusting_clock: bool = False,
) -> Counter[str]:
    """Return what went, by kind. What a chain or a note has come to rest on since the plan was made stays."""
    counts: Counter[str] = Counter()
    # Too full a disk for this must not stop the eviction that would free it.
    with suppress(OSError):
        trim_heard(store.home)
    with store.writing() as db:
        wind_clock(db, trusting=trusting_clock)
        for cut in plan.cuts:
            audit(db, actor, "evict", cut.project.seq or None)
    for cut in plan.cuts:
        for start in range(0, len(cut.chains), _BATCH):
            counts += _in_turn(store, cut, _drop_chains, cut.chains[start : start + _BATCH])
        for start in range(0, len(cut.events), _BATCH):
            batch = cut.events[start : start + _BATCH].tolist()
            counts += _in_turn(store, cut, _drop_events, batch)
            advance(len(batch))
        _drop_old_recalls(store, cut)
    return counts


def _in_turn(
    store: Store, cut: Cut, drop: Callable[[Database, Cut, str], Counter[str]], batch: list[str] | list[int]
) -> Counter[str]:
    time.sleep(_REST_SECONDS)
    with store.writing() as db:
        # An import since the plan may have made a fix of these, and a merge has moved them.
        is_changed = cut.project.seq and db.execute(_DISORDERED, (cut.project.seq,)).get != 0
        return Counter() if is_changed else drop(db, cut, to_json(batch))


def give_space_back(store: Store) -> bool:
    """Rewrite the file without its free pages. Return False if a reader keeps that from being finished now."""
    with store.writing() as db:
        # The copy and its log both exist for a moment.
        needed = 2 * used_bytes(db)
        if shutil.disk_usage(store.home.data).free < needed:
            raise HardwonError(
                f"Shrinking the file needs {sized(needed)} free on its disk. Free that, and run `hardwon gc` again."
            )
        owe_purge(db)
    return finish_purge(store, wait_seconds=store.patience)


def _drop_chains(db: Database, cut: Cut, listed: str) -> Counter[str]:
    sql = f"DELETE FROM chains WHERE id {AMONG} AND last_at <= ? AND NOT {IS_CITED} RETURNING id, status"
    gone = rows(db, sql, listed, cut.until)
    ids = to_json([chain for chain, _ in gone])
    for table in ("chain_keys", "chain_events"):
        db.execute(f"DELETE FROM {table} WHERE chain {AMONG}", (ids,))
    db.execute(f"DELETE FROM recalls WHERE chain {AMONG} AND NOT {IS_CITED}", (ids,))
    return Counter("chain" for _, status in gone if status)


def _drop_events(db: Database, cut: Cut, listed: str) -> Counter[str]:
    is_needed = f"{IS_CITED} OR EXISTS (SELECT 1 FROM chain_events WHERE event = seq)"
    sql = f"DELETE FROM events WHERE seq {AMONG} AND NOT ({is_needed}) RETURNING seq, id, kind, client, at"
    gone = rows(db, sql, listed)
    seqs = [row[0] for row in gone]
    # Erasing words one by one is slow, and only a forget needs it, which builds the index anew.
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
    unindex(db, seqs)
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")
    db.execute(f"DELETE FROM recalls WHERE event {AMONG} AND NOT {IS_CITED}", (to_json(seqs),))
    db.execute(f"DELETE FROM rejections WHERE event {AMONG}", (to_json(seqs),))
    _remember(db, cut.project.seq, [(event, client, at) for _, event, _, client, at in gone])
    return Counter(row[2] for row in gone)


def _remember(db: Database, project: int, gone: list[tuple[str, str, int | None]]) -> None:
    # A time from a clock that had jumped would make a span bar all that is yet to come.
    latest = steady_now(db) + DAY
    dated = [(client, at) for _, client, at in gone if at and 0 < at <= latest]
    for client in {client for client, _ in dated}:
        times = [at for own, at in dated if own == client]
        widen_span(db, project, client, min(times) - _SLACK_MS, max(times) + _SLACK_MS)
    if undated := [(event,) for event, _, at in gone if not (at and 0 < at <= latest)]:
        db.executemany("INSERT OR IGNORE INTO evicted_ids (id) VALUES (?)", undated)
        db.execute("DELETE FROM evicted_ids WHERE seq <= (SELECT max(seq) FROM evicted_ids) - ?", (_MAX_IDS,))


def widen_span(db: Database, project: int, client: str, first_at: int, last_at: int) -> None:
    db.execute(
        "INSERT INTO evicted_spans VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
        "first_at = min(first_at, excluded.first_at), last_at = max(last_at, excluded.last_at)",
        (project, client, first_at, last_at),
    )


def _drop_old_recalls(store: Store, cut: Cut) -> None:
    """Some recalls answer no event."""
    old = f"SELECT seq FROM recalls WHERE project = ? AND at <= ? AND event IS NULL AND NOT {IS_CITED} LIMIT {_BATCH}"
    while True:
        with store.writing() as db:
            if not rows(db, f"DELETE FROM recalls WHERE seq IN ({old}) RETURNING 1", cut.project.seq, cut.until):
                return
