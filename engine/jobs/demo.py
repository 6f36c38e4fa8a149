"""Sample data: a made-up project's week, recorded as the hooks would have, in a temporary store."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import GOAL, Draft
from hardwon.engine.base.home import Home
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.goals.leases import LeaseHolder, claim, finish
from hardwon.engine.goals.planning import add_work
from hardwon.engine.jobs.demo_agent import SampleAgent
from hardwon.engine.jobs.demo_sessions import play_earlier_sessions, play_last_session
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.notes import draft_of, find_note
from hardwon.engine.notes.manage import change_notes, link_notes
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.store.notes import backdate_versions, update_note
from hardwon.engine.store.store import Store


@contextmanager
def sample_store(now: datetime | None = None) -> Iterator[tuple[Store, Caller]]:
    """Give a store of sample data that ends at `now`, and remove it afterwards."""
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as folder:
        store = Store(Home(os.path.join(folder, "home")))
        try:
            now = now or datetime.now(UTC)
            agent = SampleAgent(store, Path(folder, "shop-api").resolve(), now)
            person = Caller.at(str(agent.root))
            writer = _Writer(store, person, now)
            play_earlier_sessions(agent)
            webhooks = _notes(writer)
            play_last_session(agent)
            _candidates(writer, webhooks)
            yield store, person
        finally:
            store.close()


def _notes(writer: "_Writer") -> str:
    """Return the id of the note that an agent goes on to correct."""
    store, person, chain = writer.store, writer.person, writer.chain
    money = writer.add(9 * 24, Draft("Store money as Decimal", "Floats lose cents.", "decision", tags=("money",)))
    body = "Floats lose cents. Convert at the edge of the API, and round cart totals only once."
    draft = replace(draft_of(find_note(store, person, money)), body=body, paths=("src/cart/",))
    edit_note(store, person, money, draft)
    writer.date_versions(money, 8 * 24, since=2)
    change_notes(store, person, "pin", [money])
    staging = writer.add(8 * 24, Draft("The staging database is reset every Monday", confidence="medium"))
    change_notes(store, person, "archive", [staging])
    retries = Draft("Webhooks are retried 3 times", "The receiver must answer in 10 seconds.", "contract")
    webhooks = writer.add(7 * 24, replace(retries, tags=("webhooks",)))
    per_line = writer.add(5 * 24, Draft("Round cart totals on each line, half down", kind="decision"), by_agent=True)
    reject_memory(store, person, per_line)
    export = Draft("Order exports are UTF-8 CSV", kind="contract", paths=("src/orders/export.py",))
    writer.add(4 * 24, replace(export, evidence=(chain("test_export"),)))
    writer.add(3.5 * 24, Draft("Order exports are always UTF-8 CSV", kind="contract", tags=("accounting",)))
    tax = Draft("Tax applies to the subtotal, never to each line", kind="decision", paths=("src/cart/total.py",))
    writer.add(3 * 24, replace(tax, triggers=("tax rate",)))
    todo = Draft("Handle orders with no card payment in refunds", kind="todo", tags=("money",))
    refunds = writer.add(0.8, replace(todo, evidence=(chain("mypy"),)))
    change_notes(store, person, "demote", [refunds])
    link_notes(store, person, money, "relates", refunds)
    goal = writer.add(2 * 24, Draft("Ship coupons", "Done when a coupon survives a refund.", GOAL))
    plan = [
        "# Storage",
        "Record the coupon on each order",
        "# Checkout",
        "Apply it before tax",
        "Refund it in proportion",
    ]
    work = add_work(store, person, goal, plan)
    finish(store, person, work[1].id, LeaseHolder())
    claim(store, person.as_agent(), work[3].id, LeaseHolder())
    return webhooks


def _candidates(writer: "_Writer", webhooks: str) -> None:
    store, person, chain = writer.store, writer.person, writer.chain
    rounding = Draft(
        "Cart totals round half up",
        "Rounding down fails tests/test_cart.py by one cent.",
        "decision",
        reach="general",
        projects=(person.place.name,),
        tags=("money",),
        evidence=(chain("test_cart"),),
    )
    writer.add(0.04, rounding, by_agent=True)
    correction = Draft("Webhooks are retried 5 times", "The receiver must answer in 30 seconds.")
    writer.add(0.03, replace(correction, evidence=(chain("test_webhooks"),)), by_agent=True, replaces=webhooks)
    lesson = Draft(
        "SQLite cannot add a NOT NULL column without a default",
        kind="lesson",
        reach="general",
        confidence="high",
        evidence=(chain("make migrate"),),
    ).with_lesson(
        approach="Added the coupon column as TEXT NOT NULL.",
        symptom="`make migrate` stopped with an OperationalError.",
        cause="Existing rows would hold NULL in the new column.",
        retry_when="The column has a default, or the table is rebuilt.",
    )
    writer.add(0.02, lesson, by_agent=True)
    writer.add(0.01, Draft("The smoke test can be skipped on branches", confidence="low"), by_agent=True)
    goal = writer.add(0.005, Draft("Make the webhook tests reliable", kind=GOAL), by_agent=True)
    add_work(store, person, goal, ["Wait on the queue, not on the clock", "Run them 100 times"])
    consolidate(store, person)


class _Writer:
    """Adds notes through the engine, and then dates them back."""

    def __init__(self, store: Store, person: Caller, now: datetime) -> None:
        self.store, self.person, self._now = store, person, now

    def chain(self, command: str) -> str:
        return next(chain.id for chain in list_chains(self.store, self.person) if command in chain.command)

    def add(self, hours_ago: float, draft: Draft, *, by_agent: bool = False, replaces: str = "") -> str:
        author = self.person.as_agent() if by_agent else self.person
        with self.store.writing() as db:
            note = add_note(self.store, author, draft, replaces=replaces).id
            update_note(db, note, created_at=self._then(hours_ago))
            self.date_versions(note, hours_ago)
        return note

    def date_versions(self, note: str, hours_ago: float, since: int = 1) -> None:
        with self.store.writing() as db:
            backdate_versions(db, note, since, self._then(hours_ago))

    def _then(self, hours_ago: float) -> int:
        return int((self._now - timedelta(hours=hours_ago)).timestamp() * 1000)
