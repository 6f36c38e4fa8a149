"""A rule is pending until its erasure is committed."""

import json
import os
from typing import Any

from hardwon.engine.base.events import now
from hardwon.engine.base.home import write_private
from hardwon.engine.forget.selectors import Value
from hardwon.engine.privacy.rules import FINGERPRINT_BYTES, read_rules, rules_file, symbols, value_hash
from hardwon.engine.store.progress import clear_position, set_position
from hardwon.engine.store.store import Store


def add_pending_rules(store: Store, values: list["Value"]) -> list[str]:
    """Make hooks refuse `values` from now. Call it within the erasure's transaction, and `settle_rules` after."""
    rules = read_rules(store.home)
    key = rules[0]["key"] if rules else os.urandom(32).hex()
    fresh: list[dict[str, Any]] = [
        {
            "id": os.urandom(8).hex(),
            "at": now(),
            "key": key,
            "length": len(value.folded),
            "fingerprint": value.folded[:FINGERPRINT_BYTES].translate(symbols(key)).decode(),
            "hash": value_hash(value.folded, key),
            "mask": value.mask,
            "pending": True,
        }
        for value in values
    ]
    if fresh:
        save_rules(store, rules + fresh)
    with store.writing() as db:
        for rule in fresh:
            set_position(db, f"rule {rule['id']}", 0)
    return [rule["id"] for rule in fresh]


def settle_rules(store: Store) -> None:
    """Keep each pending rule whose erasure was committed, and drop one whose erasure was not."""
    if not any("pending" in rule for rule in read_rules(store.home)):
        return
    with store.writing() as db:
        kept: dict[str, dict[str, Any]] = {}
        for rule in read_rules(store.home):
            committed = clear_position(db, f"rule {rule['id']}")
            # Forgetting a value again replaces its rule.
            if not rule.pop("pending", False) or committed:
                kept[rule["hash"]] = rule
        save_rules(store, list(kept.values()))


def save_rules(store: Store, rules: list[dict[str, Any]]) -> None:
    write_private(rules_file(store.home), json.dumps({"rules": rules}).encode())
