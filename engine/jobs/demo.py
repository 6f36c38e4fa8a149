"""Sample data: a made-up project's week, recorded as the hooks would have, in a temporary store."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import EditCall, Origin, Prompt, ShellCall
from hardwon.engine.base.drafts import GOAL, Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.capture.typed import record_typed
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.goals.leases import LeaseHolder, claim, finish
from hardwon.engine.goals.planning import add_work
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.notes import draft_of, find_note
from hardwon.engine.notes.manage import change_notes, link_notes
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.shell.typed import TypedCall
from hardwon.engine.store.notes import backdate_versions, update_note
from hardwon.engine.store.store import Store

_FILES = {
    "src/cart/total.py": '''\
"""Adds up a cart."""

from decimal import ROUND_DOWN, Decimal

CENT = Decimal("0.01")


def to_cents(amount: Decimal) -> Decimal:
    """Round once, at the end, so that errors do not add up."""
    return amount.quantize(CENT, ROUND_DOWN)


def total(lines, tax_rate):
    subtotal = sum(line.price * line.count for line in lines)
    return to_cents(subtotal * (1 + tax_rate))
''',
    "tests/conftest.py": """\
import pytest


@pytest.fixture
def tax_rate():
    return Decimal("0.0825")
""",
    "tests/test_invoice.py": """\
def test_pdf_has_the_logo():
    assert render(ORDER).images == ["logo.png"]
""",
    "src/orders/export.py": """\
import csv


def export(orders, path):
    with open(path, "w") as file:
        writer = csv.writer(file)
        writer.writerows(order.row() for order in orders)
""",
    "src/orders/refund.py": """\
def refundable(order: Order) -> Decimal:
    payment = order.payments.get("card")
    return payment.amount - order.refunded
""",
    "web/src/checkout.ts": """\
export async function submit(cart: Cart): Promise<Receipt> {
  const body = JSON.stringify(cart);
  const response = await fetch("/api/orders", { method: "POST", body });
  return response.json();
}
""",
    "migrations/0007_coupons.py": """\
def upgrade(db):
    db.execute("ALTER TABLE orders ADD COLUMN coupon TEXT NOT NULL")
    db.execute("CREATE INDEX orders_by_coupon ON orders (coupon)")
""",
    "docs/money.md": """\
# Money

## Rounding

A cart total is rounded once, after tax. Rounding each line lets the errors add up.

## Refunds

A refund goes back to the card that paid, and never exceeds what is left of the payment.
""",
}
# Each commit's age in days, its paths and its message.
_COMMITS = (
    (40, ("src/cart", "tests"), "Add up carts in Decimal\n\nFloat rounding lost a cent on large cart totals."),
    (31, ("src/orders",), "Export and refund orders\n\nAccounting reads the CSV export every night."),
    (24, ("web",), "Submit the cart from the checkout page"),
    (17, ("docs",), "Write down the rules for money"),
    (8, ("migrations",), "Record the coupon on each order\n\nMarketing counts orders by coupon, hence the index."),
)


def _pytest_failure(test: str, line: str, error: str, number: int) -> str:
    file, _, name = test.partition("::")
    return (
        f"{'=' * 30} FAILURES {'=' * 30}\n{f' {name} ':_^70}\n\n    def {name}():\n>       {line}\n"
        f"E       {error}\n\n{file}:{number}: {error.partition(':')[0]}\n"
        f"{' short test summary info ':=^70}\nFAILED {test} - {error}\n1 failed, 11 passed in 1.42s\n"
    )


_PASSED = "............\n12 passed in 1.38s\n"
_ROUNDING = _pytest_failure(
    "tests/test_cart.py::test_total_with_tax",
    'assert total(LINES, RATE) == Decimal("10.01")',
    "AssertionError: expected 10.01, got 10.00",
    18,
)
_ENCODING = _pytest_failure(
    "tests/test_export.py::test_names_survive",
    "export(ORDERS, tmp_path / 'orders.csv')",
    "UnicodeEncodeError: 'ascii' codec can't encode character '\\xe9'",
    31,
)
_TIMEOUT = _pytest_failure(
    "tests/test_webhooks.py::test_retry",
    "wait_for(deliveries, count=2)",
    "TimeoutError: only 1 of 2 deliveries arrived",
    44,
)
_FONT = _pytest_failure(
    "tests/test_invoice.py::test_pdf_has_the_logo",
    'assert render(ORDER).images == ["logo.png"]',
    "OSError: cannot open font resource",
    2,
)
_MIGRATION = """\
Traceback (most recent call last):
  File "migrate.py", line 21, in <module>
    step.upgrade(db)
  File "migrations/0007_coupons.py", line 2, in upgrade
    db.execute("ALTER TABLE orders ADD COLUMN coupon TEXT NOT NULL")
sqlite3.OperationalError: Cannot add a NOT NULL column with default value NULL
make: *** [Makefile:12: migrate] Error 1
"""
_CHECKOUT = """\
 FAIL  src/checkout.test.ts > submit > sends the cart as JSON
AssertionError: expected 415 to be 201 // Object.is equality

 Test Files  1 failed (1)
      Tests  1 failed | 5 passed (6)
"""
_TYPES = """\
src/orders/refund.py:3: error: Item "None" of "Payment | None" has no attribute "amount"  [union-attr]
Found 1 error in 1 file (checked 24 source files)
"""


@contextmanager
def sample_store(now: datetime | None = None) -> Iterator[tuple[Store, Caller]]:
    """Give a store of sample data that ends at `now`, and remove it afterwards."""
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as folder:
        store = Store(Home(os.path.join(folder, "home")))
        try:
            now = now or datetime.now(UTC)
            agent = _Agent(store, Path(folder, "shop-api").resolve(), now)
            person = Caller.at(str(agent.root))
            writer = _Writer(store, person, now)
            _earlier_sessions(agent)
            webhooks = _notes(writer)
            _last_session(agent)
            _candidates(writer, webhooks)
            yield store, person
        finally:
            store.close()


def _earlier_sessions(agent: "_Agent") -> None:
    agent.begin("claude", timedelta(days=6, hours=3))
    agent.run("make migrate", 2, _MIGRATION, 640)
    agent.edit("migrations/0007_coupons.py", "TEXT NOT NULL", "TEXT NOT NULL DEFAULT ''")
    agent.run("make migrate", 0, "Applied 0007_coupons\n", 710)

    agent.begin("codex", timedelta(days=4, hours=1))
    agent.run("pytest tests/test_export.py", 1, _ENCODING, 1900)
    agent.edit("src/orders/export.py", 'open(path, "w")', 'open(path, "w", encoding="utf-8", newline="")')
    agent.run("pytest tests/test_export.py", 0, _PASSED, 1700)
    agent.run("cd web && npx vitest run", 1, _CHECKOUT, 3200)
    agent.edit(
        "web/src/checkout.ts",
        '  const response = await fetch("/api/orders", { method: "POST", body });',
        '  const headers = { "Content-Type": "application/json" };\n'
        '  const response = await fetch("/api/orders", { method: "POST", headers, body });',
    )
    agent.run("cd web && npx vitest run", 0, " Test Files  1 passed (1)\n      Tests  6 passed (6)\n", 2900)

    agent.begin("claude", timedelta(days=3, hours=2))
    agent.run("pytest tests/test_invoice.py", 1, _FONT, 2100)
    skip = 'import pytest\n\n\n@pytest.mark.skip(reason="needs the brand font")\n'
    agent.edit("tests/test_invoice.py", "def test_pdf", f"{skip}def test_pdf")
    agent.run("pytest tests/test_invoice.py", 0, "...........s\n11 passed, 1 skipped in 1.31s\n", 1600)

    agent.begin("zsh", timedelta(days=2, hours=5))
    agent.type("npm run build", 1, 2300)
    agent.type("npm install", 0, 8400)
    agent.type("npm run build", 0, 6100)

    agent.begin("gemini", timedelta(days=1, hours=2))
    agent.run("pytest tests/test_webhooks.py", 1, _TIMEOUT, 31400)
    agent.run("pytest tests/test_webhooks.py", 0, _PASSED, 4100)
    agent.edit("migrations/0007_coupons.py", "TEXT NOT NULL DEFAULT ''", "TEXT NOT NULL")

    agent.begin("pi", timedelta(minutes=52))
    agent.run("git status --short", 0, "", 20)
    agent.run("mypy src", 1, _TYPES, 5200)
    agent.run("make migrate 2>&1 | tail -20", 0, _MIGRATION, 620)
    agent.run("pytest tests/test_export.py -x", 1, _ENCODING, 1800)


def _last_session(agent: "_Agent") -> None:
    agent.begin("claude", timedelta(minutes=7), branch="cart-tax")
    agent.submit_prompt("With the new tax rate, src/cart/total.py comes out a cent short")
    agent.run("ruff check src", 0, "All checks passed!\n", 90)
    agent.run("pytest tests/test_cart.py", 1, _ROUNDING, 1800)
    agent.edit("tests/conftest.py", "import pytest", "from decimal import Decimal\n\nimport pytest")
    agent.run("pytest tests/test_cart.py", 1, _ROUNDING, 1700)
    agent.edit("src/cart/total.py", "ROUND_DOWN", "ROUND_HALF_UP")
    agent.run("pytest tests/test_cart.py", 0, _PASSED, 1800)
    agent.run("API_TOKEN=sample-0123456789abcdef make smoke", 0, "ok\n", 400)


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


class _Agent:
    """Changes real files and reports each call, so that every chain and recall is the engine's own."""

    def __init__(self, store: Store, root: Path, now: datetime) -> None:
        self.root = root
        self._store, self._recorder = store, Recorder(store)
        self._now = self._at = now
        self._client = self._session = ""
        self._calls = 0
        for path, text in _FILES.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8", newline="")
        self._git("init")
        self._git("symbolic-ref", "HEAD", "refs/heads/main")
        for days, paths, message in _COMMITS:
            self._at = now - timedelta(days=days)
            self._git("add", *paths)
            self._git("commit", "--message", message)
        for source in ("git", "docs"):
            sync(store, Caller.at(str(root)).place, source=source)

    def begin(self, client: str, ago: timedelta, branch: str = "") -> None:
        """Start a session of an agent, or of the person's shell."""
        self._client = client
        self._at, self._session = self._now - ago, digest("sample session", str(ago))
        if branch:
            self._git("checkout", "-b", branch)

    def run(self, command: str, status: int, output: str, duration_ms: int) -> None:
        self._recorder.record(ShellCall(self._next(), command, status, output, duration_ms=duration_ms))

    def type(self, command: str, status: int, duration_ms: int) -> None:
        record_typed(self._store, TypedCall(self._next(), command, status, [status], duration_ms, True))

    def submit_prompt(self, prompt: str) -> None:
        """A first prompt brings the brief too, and unlike a session's start it sets off no background work."""
        self._recorder.record(Prompt(self._next(), prompt))

    def edit(self, path: str, old: str, new: str) -> None:
        file = self.root / path
        before = file.read_text(encoding="utf-8")
        after = before.replace(old, new)
        file.write_text(after, encoding="utf-8", newline="")
        self._recorder.record(EditCall(self._next(), str(file), before=before, after=after))

    def _next(self) -> Origin:
        self._calls += 1
        self._at += timedelta(seconds=23 + self._calls * 7 % 29)
        at = int(self._at.timestamp() * 1000)
        return Origin(self._client, self._session, at, str(self.root), call_id=f"sample-{self._calls}")

    def _git(self, *arguments: str) -> None:
        # The person's own git settings could run their hooks, or point at their repository.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        environment |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self._at.timestamp():.0f} +0000")
        identity = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
        try:
            subprocess.run(
                ["git", *identity, *arguments],
                cwd=self.root,
                env=environment,
                check=True,
                capture_output=True,
            )
        except (OSError, subprocess.CalledProcessError) as error:
            raise HardwonError(f"The sample data needs git, which did not run ({error}). Install git.") from error
