"""The sample's sessions: what was said, run and edited in a made-up week."""

from datetime import timedelta

from hardwon.engine.jobs.demo_agent import SampleAgent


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
_NO_PYTHON = "bash: line 1: python: command not found\n"
_TYPES = """\
src/orders/refund.py:3: error: Item "None" of "Payment | None" has no attribute "amount"  [union-attr]
Found 1 error in 1 file (checked 24 source files)
"""
_SLOW_EXPORT = """\
It makes one query for each order, to load the customer.

| Step | Calls | Time |
|---|---|---|
| `Order.row` | 48,210 | 38.2 s |
| `writer.writerows` | 1 | 0.9 s |

Loading the customers with the orders should bring it to a few seconds. I have changed nothing.
"""
_BROKEN_ON_MAIN = """\
Three things fail on main:

1. **Types.** `refund.py` takes every order to have a card payment.
2. **The coupon migration,** again. Its default was removed yesterday.
3. **The export test,** with the `UnicodeEncodeError` of four days ago, though that fix is still in place.
"""
_ROUNDING_EXPLAINED = """\
`to_cents` rounded **down**, so a total of 10.005 lost its last cent. It now rounds half up:

```python
return amount.quantize(CENT, ROUND_HALF_UP)
```

- The cart tests and the smoke test pass.
- The missing import in `tests/conftest.py` was not the cause.
"""


def play_earlier_sessions(agent: SampleAgent) -> None:
    agent.begin("claude", timedelta(days=6, hours=3))
    agent.ask("The coupon migration fails on my laptop")
    agent.run("make migrate", 2, _MIGRATION, 640)
    agent.say("SQLite cannot add a `NOT NULL` column without a default, since the existing rows would hold `NULL`.")
    agent.edit("migrations/0007_coupons.py", "TEXT NOT NULL", "TEXT NOT NULL DEFAULT ''")
    agent.run("make migrate", 0, "Applied 0007_coupons\n", 710)
    agent.run("python scripts/seed.py", 127, _NO_PYTHON, 10)
    agent.run("python3 scripts/seed.py", 0, "Added 200 orders\n", 900)
    agent.say("The column now defaults to an empty string, and the migration applies.")

    agent.begin("claude", timedelta(days=5, hours=4))
    agent.ask("Why is the nightly export slow?")
    agent.run("grep -n 'def row' -A8 src/orders/models.py", 0, "", 20, subagent="explore")
    agent.run("python3 scripts/profile_export.py", 0, "", 41000, subagent="explore")
    agent.say("Nearly all of the time is in `Order.row`, which loads its customer each time.", subagent="explore")
    agent.say(_SLOW_EXPORT)

    _export_and_checkout(agent)

    agent.begin("claude", timedelta(days=3, hours=2))
    agent.ask("Get the invoice tests green before the release")
    agent.run("pytest tests/test_invoice.py", 1, _FONT, 2100)
    agent.say("The logo test needs the brand font, which is not in the repository. Shall I skip it, or wait for that?")
    agent.ask("Skip it for now. Design still owes us the licence.")
    skip = 'import pytest\n\n\n@pytest.mark.skip(reason="needs the brand font")\n'
    agent.edit("tests/test_invoice.py", "def test_pdf", f"{skip}def test_pdf")
    agent.run("pytest tests/test_invoice.py", 0, "...........s\n11 passed, 1 skipped in 1.31s\n", 1600)
    agent.say("The other 11 pass. The logo test is **skipped, not fixed**, so nothing checks the logo now.")

    agent.begin("zsh", timedelta(days=2, hours=5))
    agent.type("npm run build", 1, 2300)
    agent.type("npm install", 0, 8400)
    agent.type("npm run build", 0, 6100)

    agent.begin("gemini", timedelta(days=1, hours=2))
    agent.ask("Make the webhook retry test reliable. Also, an order with no coupon should not get an empty one.")
    agent.name("Steady the webhook test")
    agent.run("pytest tests/test_webhooks.py", 1, _TIMEOUT, 31400)
    agent.run("pytest tests/test_webhooks.py", 0, _PASSED, 4100)
    agent.say("It passed the second time with nothing changed. It waits on the clock, so a slow machine fails it.")
    agent.edit("migrations/0007_coupons.py", "TEXT NOT NULL DEFAULT ''", "TEXT NOT NULL")
    agent.plan(
        "- [x] Reproduce the timeout\n- [x] Drop the empty default for coupons\n"
        "- [ ] Wait on the queue, not on the clock\n- [ ] Run the test 100 times"
    )
    agent.say("The default is gone, though I have not run the migration. Still to do: make the test wait on the queue.")

    agent.begin("pi", timedelta(minutes=52))
    agent.ask("What is broken on main? Change nothing.")
    agent.run("git status --short", 0, "", 20)
    agent.run("mypy src", 1, _TYPES, 5200)
    agent.run("make migrate 2>&1 | tail -20", 0, _MIGRATION, 620)
    agent.run("pytest tests/test_export.py -x", 1, _ENCODING, 1800)
    agent.say(_BROKEN_ON_MAIN)


def _export_and_checkout(agent: SampleAgent) -> None:
    agent.begin("codex", timedelta(days=4, hours=1))
    agent.ask("Accounting says that the export crashes on a customer called Zoé")
    agent.name("Mend the export and checkout")
    agent.run("pytest tests/test_export.py", 1, _ENCODING, 1900)
    agent.edit("src/orders/export.py", 'open(path, "w")', 'open(path, "w", encoding="utf-8", newline="")')
    agent.run("pytest tests/test_export.py", 0, _PASSED, 1700)
    agent.say("The file was opened in the locale's encoding, which is ASCII under cron. It is now always UTF-8.")
    agent.ask("Thanks. The checkout page gets a 415, too. Fix that and commit both.")
    agent.run("cd web && npx vitest run", 1, _CHECKOUT, 3200)
    agent.edit(
        "web/src/checkout.ts",
        '  const response = await fetch("/api/orders", { method: "POST", body });',
        '  const headers = { "Content-Type": "application/json" };\n'
        '  const response = await fetch("/api/orders", { method: "POST", headers, body });',
    )
    agent.run("cd web && npx vitest run", 0, " Test Files  1 passed (1)\n      Tests  6 passed (6)\n", 2900)
    agent.commit("Write exports as UTF-8, and send the cart as JSON", "src/orders/export.py", "web")
    agent.say("The request had no `Content-Type`, so the API refused it. Both fixes are committed.")


def play_last_session(agent: SampleAgent) -> None:
    agent.begin("claude", timedelta(minutes=12), branch="cart-tax")
    agent.submit_prompt("With the new tax rate, src/cart/total.py comes out a cent short")
    agent.name("Round cart totals half up")
    agent.say("I will reproduce it first.")
    agent.run("python3 scripts/seed.py", 0, "Added 200 orders\n", 900)
    agent.run("ruff check src", 0, "All checks passed!\n", 90)
    agent.run("pytest tests/test_cart.py", 1, _ROUNDING, 1800)
    agent.say("The `tax_rate` fixture never imports `Decimal`. That may be it.")
    agent.edit("tests/conftest.py", "import pytest", "from decimal import Decimal\n\nimport pytest")
    agent.run("pytest tests/test_cart.py", 1, _ROUNDING, 1700)
    agent.edit("src/cart/total.py", "ROUND_DOWN", "ROUND_HALF_UP")
    agent.run("pytest tests/test_cart.py", 0, _PASSED, 1800)
    agent.ask("Run the smoke test too, and tell me what it was")
    agent.run("API_TOKEN=sample-0123456789abcdef make smoke", 0, "ok\n", 400)
    agent.say(_ROUNDING_EXPLAINED)
