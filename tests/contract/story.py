"""A made-up team's work, played through the installed commands and hooks. `release.py` keeps what it leaves behind."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from unittest.mock import patch

from hardwon.engine.base.home import Home, write_private
from hardwon.engine.store.store import Store
from tests.contract.world import DENIED, FORGOTTEN, MASKED, failure
from tests.support.agent import Agent
from tests.support.cli import ask
from tests.support.model import install_model
from tests.support.past_sessions import past_session, records, save
from tests.support.repos import Repo
from tests.support.typed import payload

_HOST = "git.example.com"
_CONFIG = f"""\
[privacy]
deny_paths = ["customers/"]
deny_terms = ["{DENIED}"]

[sources]
conversations = true
github = true

[curator]
background = false

[console.keys]
"app.help" = "f2"
"""
_ISSUE = {
    "number": 7,
    "title": "Coupons expire a day early",
    "body": "The expiry is compared in local time.",
    "created_at": "2026-03-02T10:00:00Z",
    "updated_at": "2026-03-02T10:00:00Z",
    "author_association": "MEMBER",
}
_PASSED = "1 passed in 0.02s\n"


# Tests go on working in this home, and a call that repeats an id is not stored again.
@patch("tests.support.agent._CALL_NUMBERS", itertools.count(10**9))
def play(folder):
    """Return the ids that tests refer to, by name. The environment's home must be `folder`/user."""
    home = Home.locate()
    write_private(home.config_file, _CONFIG.encode())
    install_model(home)
    shop, billing = (_repository(folder, name) for name in ("shop", "billing"))
    _connect(shop, folder / "user")
    _work(shop, billing)
    _import_conversation(shop, folder / "user")
    _slip(shop)
    _import_sessions(shop)
    ids = {chain["status"]: chain["id"] for chain in ask(shop, "chains")["chains"]}
    ids |= _write_notes(shop, billing, ids["resolved"]) | _plan(shop)
    _share(shop, folder, ids)
    ids |= _forget(shop)
    ask(shop, "consolidate")
    with _gh(folder):
        ask(shop, "sync")
    Agent(shop, session="fourth").send(hook_event_name="SessionStart", source="startup")
    ask(billing, "pause", "--project")
    _spool(shop, home)
    return ids


def _repository(folder, name):
    repo = Repo.create(folder / name, remote=f"https://{_HOST}/acme/{name}.git")
    for module in ("tax", "export", "refund"):
        repo.write(f"{module}.py", f"def {module}(order):\n    return order.old_{module}\n")
    repo.write("docs/money.md", "# Money\n\n## Rounding\n\nA cart total is rounded once, after tax.\n")
    repo.write(".hardwon/config.toml", 'platforms = ["python"]\n')
    repo.commit(f"Lay out the {name} service\n\nAccounting reads the ledger every night.")
    return repo


def _connect(shop, user):
    (user / ".claude").mkdir()
    (user / ".claude" / "settings.json").write_text('{\n  "theme": "dark"\n}\n')
    (user / ".zshrc").write_text("alias ll='ls -l'\n")
    ask(shop, "setup", "claude", "codex", "gemini", "kimi", "pi", "zsh", "--apply", "--yes")


def _work(shop, billing):
    first = Agent(shop)
    for module in ("tax", "export", "refund"):
        _fail(first, module)
        first.edit(f"{module}.py", f"old_{module}", f"new_{module}")
        first.report(f"pytest tests/test_{module}.py", 0, _PASSED)
    shop.commit("Use the new order fields")
    _fail(first, "webhook")
    first.report("pytest tests/test_webhook.py", 0, _PASSED)
    second = first.other("second")
    assert _fail(second, "export"), "the error that came back is recalled"
    second.edit("refund.py", "new_refund", "old_refund")
    _fail(second, "coupon")
    second.report("API_TOKEN=sample-0123456789abcdef make smoke")
    _fail(Agent(billing, session="elsewhere"), "invoice")
    subprocess.run(["hardwon-hook", "shell"], input=payload(shop, "make docs", 0), check=True)


def _fail(agent, module):
    return agent.report(f"pytest tests/test_{module}.py", 1, failure(module))


def _import_conversation(shop, user):
    shared = {"sessionId": "talk", "cwd": str(shop.path), "timestamp": datetime.now(UTC).isoformat()}
    question, answer = "Why is shipping left out of the tax?", "Carriers invoice us with the tax on shipping included."
    lines = [
        {"type": "user", "uuid": "u1", "message": {"role": "user", "content": question}},
        {
            "type": "assistant",
            "uuid": "a1",
            "message": {"role": "assistant", "content": [{"type": "text", "text": answer}]},
        },
    ]
    file = user / "talk.jsonl"
    file.write_text("".join(json.dumps(shared | line) + "\n" for line in lines))
    ask(shop, "import", str(file))


def _slip(shop):
    """Leave one recipe that stands, and one that the person rejected."""
    for session in ("slip-1", "slip-2"):
        agent = Agent(shop, session=session)
        for wrong, right in (("python", "python3"), ("pip", "pip3")):
            agent.report(f"{wrong} --version", 127, f"bash: line 1: {wrong}: command not found")
            agent.report(f"{right} --version")
    [unwanted] = [recipe for recipe in ask(shop, "how")["recipes"] if recipe["command"].startswith("pip3")]
    ask(shop, "reject", unwanted["id"])


def _import_sessions(shop):
    """Leave a session with a fork, and one that went off the record."""
    parent = records("gift-cards", shop.path, 2, "Let a gift card pay for part of an order", ["make cards"])
    files = [
        save("gift-cards", parent),
        save("gift-fork", parent + records("gift-fork", shop.path, 3, "Refund to the card too", ["make refunds"])),
        past_session("private", shop.path, 4, "off the record: draft my review"),
    ]
    os.utime(files[0], (1e9, 1e9))
    ask(shop, "import", "--agents")
    shutil.rmtree(files[0].parents[1])


def _write_notes(shop, billing, chain):
    def add(text, *flags, repo=shop, **options):
        return ask(repo, "note", "add", text, *flags, **options)["id"]

    def propose(text):
        os.chdir(shop.path)
        return add(text, env={"AI_AGENT": "1"})

    ids = {
        "active": add("Store money as Decimal", "--kind", "decision", "--tag", "money", "--trigger", "pennies"),
        "superseded": add("Webhooks are retried 3 times", "--kind", "contract"),
        "archived": add("The staging database is reset every Monday"),
        "todo": add("Handle orders with no card payment", "--kind", "todo", "--path", "refund.py", "--short-term"),
        "general": add("Pin the time zone in date tests", "--reach", "general"),
        "platform": add("Open CSV files with an explicit encoding — café fails otherwise", "--platform", "python"),
        "lesson": ask(shop, "note", "add", "--from-chain", chain, "--headline", "Orders renamed the tax field")["id"],
        "pending": propose("Skip the smoke test on branches"),
        "rejected": propose("Round each line of a cart down"),
        "command": add("Run migrations against a copy first", "--command", "make migrate"),
        "korean": add("배포 전에 캐시를 비운다"),
        "elsewhere": add("Invoices are numbered without gaps", repo=billing),
    }
    propose("Gift cards never expire")
    add("Webhooks are retried 5 times", "--replaces", ids["superseded"])
    for ending in ("", " again"):
        add(f"The nightly ledger job locks the orders table for about ten minutes after midnight{ending}")
    ask(shop, "note", "edit", ids["active"], "Store money as Decimal\n\nFloats lose cents.")
    ask(shop, "note", "pin", ids["active"])
    ask(shop, "note", "archive", ids["archived"])
    ask(shop, "note", "link", ids["active"], "relates", ids["todo"])
    ask(shop, "review", "reject", ids["rejected"], "--yes")
    return ids


def _plan(shop):
    items = [word for title in ("# Checkout", "Apply it", "Show it", "Refund it") for word in ("--item", title)]
    goal = ask(shop, "goal", "add", "Ship coupons", *items)
    _, done, claimed, free = (item["id"] for item in goal["items"])
    ask(shop, "goal", "done", done)
    ask(shop, "goal", "claim", claimed)
    return {"goal": goal["id"], "item": free}


def _share(shop, folder, ids):
    shop.git("init", "-q", "--bare", "--template=", "-b", "main", str(folder / "team.git"))
    ask(
        shop, "share", "add", "team", str(folder / "team.git"), "--accepts", "general", "--accepts", "platform", "--yes"
    )
    ask(shop, "share", "--yes")
    ask(shop, "note", "publish", ids["active"], "--yes")


def _forget(shop):
    agent = Agent(shop, session="third")
    for command in (f"make deploy TARGET={FORGOTTEN}", f"make invite WHO={MASKED}", "make mistake", "make noise"):
        agent.report(command)
    ask(shop, "forget", FORGOTTEN, "--yes")
    ask(shop, "forget", MASKED, "--mask", "--yes")
    events = {event["command"]: event for event in ask(shop, "log")["events"]}
    ask(shop, "forget", "--id", events["make mistake"]["id"], "--yes")
    ask(shop, "reject", events["make noise"]["id"])
    return {"erased_call": events["make mistake"]["call_id"], "withheld": events["make noise"]["id"]}


def _gh(folder):
    """Stand in for GitHub's program, which then knows one issue."""
    program = folder / "gh"
    program.write_text(
        f"#!{sys.executable}\nimport sys\nprint({json.dumps([_ISSUE])!r} if sys.argv[2].endswith('/issues') else [])"
    )
    program.chmod(0o755)
    return patch.dict(os.environ, GH_HOST=_HOST, PATH=f"{folder}{os.pathsep}{os.environ['PATH']}")


def _spool(shop, home):
    store = Store(home)
    with store.writing():
        Agent(shop, session="fourth").report("make spooled")
    store.close()
