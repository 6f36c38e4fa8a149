"""Reads the ledger of recalls."""

import json
from collections.abc import Iterable

from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.records import RecallRecord, to_datetime
from hardwon.engine.store.database import IN_JSON_LIST
from hardwon.engine.store.store import Store

_SUMMARY = "iif(recalls.seq IN held_recalls, 'held for the next prompt: ', '') || summary"


def recalls_by_seq(store: Store, caller: Caller, seqs: Iterable[int]) -> dict[int, RecallRecord]:
    return _select(store, caller, f"recalls.seq {IN_JSON_LIST}", json.dumps(list(seqs)))


def recalls_of_chain(store: Store, caller: Caller, chain_id: str) -> list[RecallRecord]:
    return list(_select(store, caller, "recalls.chain = ?", chain_id).values())


def recalls_after_events(store: Store, caller: Caller, event_ids: list[str]) -> list[RecallRecord]:
    clause = f"recalls.event IN (SELECT seq FROM events WHERE id {IN_JSON_LIST})"
    return list(_select(store, caller, clause, json.dumps(event_ids)).values())


def recalls_by_prefix(store: Store, caller: Caller, prefix: str) -> list[RecallRecord]:
    return list(_select(store, caller, "recalls.id BETWEEN ?1 AND ?1 || 'g'", prefix).values())


def _select(store: Store, caller: Caller, clause: str, value: str) -> dict[int, RecallRecord]:
    with store.reading() as db:
        rows = db.execute(
            "SELECT recalls.seq, recalls.id, recalls.at, recalls.session, recalls.agent, events.id, chain, "
            f"reason, {_SUMMARY}, text FROM recalls LEFT JOIN events ON events.seq = recalls.event "
            f"WHERE {caller.visible_recalls(store)} AND {clause} ORDER BY recalls.at",
            (value,),
        )
        return {seq: RecallRecord(recall_id, to_datetime(at), *rest) for seq, recall_id, at, *rest in rows}
