"""The sample's project, and an agent that works in it."""

import os
import shlex
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import EditCall, Origin, Prompt, ShellCall, Turn
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import PLAN, TITLE
from hardwon.engine.base.hashing import digest
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.capture.typed import record_typed
from hardwon.engine.jobs.sync import sync
from hardwon.engine.shell.typed import TypedCall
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


class SampleAgent:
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

    def ask(self, text: str) -> None:
        self._recorder.record(Turn(self._next(), text, by_person=True))

    def say(self, text: str, subagent: str = "") -> None:
        self._recorder.record(Turn(self._next(subagent), text.strip(), by_person=False))

    def name(self, title: str) -> None:
        self._recorder.record(Turn(self._next(), title, by_person=False, role=TITLE))

    def plan(self, tasks: str) -> None:
        self._recorder.record(Turn(self._next(), tasks, by_person=False, role=PLAN))

    def run(self, command: str, status: int, output: str, duration_ms: int, subagent: str = "") -> None:
        self._recorder.record(ShellCall(self._next(subagent), command, status, output, duration_ms=duration_ms))

    def commit(self, message: str, *paths: str) -> None:
        self.run(shlex.join(["git", "commit", "-m", message, *paths]), 0, "", 60)
        self._git("commit", "--message", message, *paths)
        sync(self._store, Caller.at(str(self.root)).place, source="git")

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

    def _next(self, subagent: str = "") -> Origin:
        self._calls += 1
        self._at += timedelta(seconds=23 + self._calls * 7 % 29)
        at = int(self._at.timestamp() * 1000)
        return Origin(self._client, self._session, at, str(self.root), call_id=f"sample-{self._calls}", agent=subagent)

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
