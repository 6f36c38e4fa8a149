"""A session's brief and prompts, through the installed hook and the command line."""

import json
import subprocess
import sys

from tests.hooks.test_faults import LOADED
from tests.support.agent import run_hook
from tests.support.isolation import BIN
from tests.support.recorded import payload
from tests.support.sessions import note, say

START, PROMPT, RESUME, AFTER_COMPACTION, COMPACTED, NOTIFICATION = 1, 2, 12, 15, 16, 26
CALLING = {"prompt": "Payments needs a partial refund"}


def brief(repo, *arguments):
    done = subprocess.run([BIN / "hardwon", "brief", *arguments], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_claude_codes_own_order_of_events_gives_each_thing_once(agent, repo):
    note(agent, "Totals are in cents", pinned=True)
    note(agent, "Refunds reuse their key", tags=("payments",), triggers=("partial refund",))
    order = (START, NOTIFICATION, PROMPT, RESUME, PROMPT, AFTER_COMPACTION, COMPACTED, PROMPT, PROMPT)
    sent = [
        payload(number, repo.path) | {"session_id": "one"} | (CALLING if number == PROMPT else {}) for number in order
    ]
    recalled = [text and text.split("\n")[-3].partition("] ")[2].split()[0] for text in map(run_hook, sent)]
    assert recalled == ["Totals", None, "Refunds", None, None, "Totals", None, "Refunds", None]


def test_a_warm_hook_briefs_and_recalls_with_nothing_heavy_imported(agent, repo):
    agent.run("python3 -B test_cart.py")
    note(agent, "Refunds reuse their key", kind="todo", tags=("payments",), triggers=("partial refund",))
    note(agent, "Charges have a key", tags=("payments",), triggers=("partial refund",))
    for session in "ab":
        sent = payload(PROMPT, repo.path) | {"session_id": session, "prompt": f"{CALLING['prompt']} 返金 ***"}
        command = [sys.executable, "-c", LOADED, "claude"]
        done = subprocess.run(command, input=json.dumps(sent), capture_output=True, text=True)
    assert all(part in done.stdout for part in ("Last session", "Open todos", "Charges have a key"))
    assert "apsw" in done.stderr.split()
    assert {"subprocess", "click", "rich", "numpy"}.isdisjoint(done.stderr.split())


def test_a_hook_names_an_earlier_session_with_nothing_heavy_imported(agent, repo):
    say(agent.other("retry"), "Add retries to the webhook sender")
    for session in "ab":
        sent = payload(PROMPT, repo.path) | {"session_id": session, "prompt": "continue the retry work"}
        command = [sys.executable, "-c", LOADED, "claude"]
        done = subprocess.run(command, input=json.dumps(sent), capture_output=True, text=True)
    assert "- [retry] " in done.stdout
    assert {"subprocess", "click", "numpy", "onnxruntime"}.isdisjoint(done.stderr.split())


def test_the_command_prints_what_the_hook_gives(agent, repo):
    assert (brief(repo).stdout, json.loads(brief(repo, "--json").stdout)["text"]) == ("", "")
    note(agent, "Totals are in cents", pinned=True, paths=("cart.py",))
    assert brief(repo).stdout == run_hook(payload(START, repo.path)) + "\n"
    assert "finding: Totals are in cents" in json.loads(brief(repo, "--path", "cart.py", "--json").stdout)["text"]
    assert "Raise --bytes" in brief(repo, "--path", "cart.py", "--bytes", "20").stderr


def test_a_brief_that_comes_back_in_a_failures_output_is_not_stored(agent, repo, store):
    note(agent, "Totals are in cents", pinned=True)
    agent.report("hardwon brief; make", 2, f"{brief(repo).stdout}{brief(repo, '--json').stdout}make: *** No targets.")
    with store.reading() as db:
        [(body,)] = db.execute("SELECT body FROM events")
    assert ("No targets" in body, "cents" in body) == (True, False)
