"""What `hardwon replay` tells in each public project, and how much. `-v` prints each recall of a failure or a prompt.

The last replay starts with the model-written notes of prompt_notes.jsonl, two of them pinned.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean, median

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.jobs.replay import replay_into
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.write import add_note
from hardwon.engine.recipes.cookbook import Cookbook, is_slip
from hardwon.engine.recipes.evidence import IS_SLIP, learn_recipes
from hardwon.engine.recipes.invocations import invocations_of
from hardwon.engine.store.events import select_events
from hardwon.engine.store.store import Store
from tests.bench.measure import public_sessions, require_throwaway_home

# Where the sessions of claude-code/ ran.
PROJECT = "/home/dev/cli"
PROJECTS = ("claude-code", "context-evaluator", "cipher-box")


def report(name, replay):
    spent = Counter()
    for recall in replay.recalls:
        spent[recall.session] += len(recall.text)
        if "-v" in sys.argv and recall.on in ("after", "prompt"):
            print(f"\n$ {recall.command}\n{recall.text}")
    sizes = [*spent.values(), *[0] * (replay.sessions - len(spent))]
    print(
        f"{name}: {replay.sessions} sessions, {replay.calls:,} calls, chains {replay.chains}; "
        f"recalls {dict(Counter(recall.on for recall in replay.recalls))}; characters a session have "
        f"median {median(sizes):,.0f} (target 1,800), mean {mean(sizes):,.0f} and maximum {max(sizes):,}"
    )


def report_branches(store, replay):
    """A session continues a branch if another had edited a file on the one that it starts on."""
    starts = {}
    for recall in replay.recalls:
        if recall.on == "start":
            starts.setdefault(recall.session, recall)
    db, briefed = store.connection(), []
    for session, branch, at in db.execute("SELECT session, branch, min(at) FROM events GROUP BY session").fetchall():
        sql = "SELECT session, max(kind = 'edit') FROM events WHERE branch = ? AND at < ? AND session != ? GROUP BY 1"
        earlier = dict(db.execute(sql, (branch, at, session)))
        if branch and any(earlier.values()):
            text, about = (starts[session].text, starts[session].about) if session in starts else ("", ())
            named = re.search(r"All of it: hardwon show (\S+)", text)
            briefed.append(any(other.startswith(named[1]) if named else other in about for other in earlier))
    print(f"  {sum(briefed)} of {len(briefed)} sessions that continue a branch were briefed on it (target 9 in 10)")


def report_recipes(store, replay):
    """A slip is known once its session has shown what works, and repeated if another session then makes it."""
    db, told, matched = store.connection(), [], []
    learn_recipes(store)
    for recipe in Cookbook(db, store.home.key, 1, "1").recipes():
        sql = "SELECT session, min(at) FROM recipe_evidence JOIN events ON id = failure WHERE recipe = ?"
        teacher, known_at = db.execute(sql, (recipe.id,)).get
        slips = {}
        for event in select_events(db, f"{IS_SLIP} AND at > ? AND session != ? ORDER BY at", known_at, teacher):
            if any(is_slip(recipe.advice, recipe.errors, run) for run in invocations_of(event)):
                slips.setdefault(event.session, to_datetime(event.at))
                clause = "session = ? AND at > ? AND kind = 'command' ORDER BY at LIMIT 3"
                following = select_events(db, clause, event.session, event.at)
                matched.append(any(recipe.advice.cure.fits(run) for one in following for run in invocations_of(one)))
        heard = [recall for recall in replay.recalls if recipe.id in recall.about]
        told += [any(one.session == session and one.at < at for one in heard) for session, at in slips.items()]
    later = sum(recall.on != "start" for recall in replay.recalls) / replay.sessions
    print(f"  {sum(told)} of {len(told)} repeats of a known slip were told beforehand (target 9 in 10)")
    print(
        f"  after {sum(matched)} of {len(matched)} such slips, the agent did as the recipe says within three commands"
    )
    print(f"  {later:.2f} messages a session after its brief (target 1.5)")


def store_with_notes():
    store, person = Store(Home(str(Path.home() / "notes"))), Caller.at(PROJECT)
    lines = Path(__file__).with_name("prompt_notes.jsonl").read_text().splitlines()
    notes = [add_note(store, person, Draft(**json.loads(line))).id for line in lines]
    change_notes(store, person, "pin", [notes[0], notes[10]])
    return store


def main():
    require_throwaway_home()
    for name in PROJECTS:
        store = Store(Home(str(Path.home() / name)))
        replay = replay_into(store, Home.locate(), [str(public_sessions().with_name(name))])
        report(name, replay)
        report_branches(store, replay)
        report_recipes(store, replay)
    report("claude-code, with notes", replay_into(store_with_notes(), Home.locate(), [str(public_sessions())]))


if __name__ == "__main__":
    main()
