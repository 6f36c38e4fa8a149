"""How often a plain note reaches the prompt, edit or command that calls for it. The labels are model-labelled.

`-v` prints each miss of the part that the rules were tuned on.
The cases were written before the rules, and a third is held out. Any note but the labelled one counts as wrong.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.loading import load_embedder
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.recall.meaning import Meaning
from hardwon.engine.store.store import Store
from tests.bench.measure import require_throwaway_home
from tests.support.agent import Agent, Clock
from tests.support.model import install_model
from tests.support.repos import Repo
from tests.support.sessions import note, say, start


def heard_at(agent, kind, text, meaning):
    agent.meaning = meaning
    start(agent)
    if kind == "prompt":
        told = say(agent, text)
    else:
        told = agent.report(text) if kind == "command" else agent.write(text, f"# {agent.session}\n")
    return set(re.findall(r"(?m)^\[(\w{8})\]", told or ""))


def main():
    require_throwaway_home()
    agent = Agent(Repo.create(Path.home() / "shop"), Store(Home.locate()), Clock())
    groups = [json.loads(line) for line in Path(__file__).with_name("plain_notes.jsonl").read_text().splitlines()]
    ids = {group["note"]: note(agent, group["note"])[:8] for group in groups if group["note"]}
    install_model(agent.store.home)
    embed_pending(agent.store)
    for meaning in (None, Meaning(agent.store, load_embedder(agent.store.home))):
        print("With the model:" if meaning else "By words:")
        report(agent, groups, ids, meaning)


def report(agent, groups, ids, meaning):
    counts = {False: Counter(), True: Counter()}
    for group in groups:
        wanted, count = ids.get(group["note"]), counts[group["held_out"]]
        for kind, text in group["calls"]:
            heard = heard_at(agent.other(f"session-{agent.clock.now}"), kind, text, meaning) & set(ids.values())
            count.update(calls=1, calling=bool(wanted), given=len(heard), right=wanted in heard)
            if "-v" in sys.argv and not group["held_out"] and heard != {wanted} - {None}:
                print(f"  {kind} {text!r}: {[words for words, own in ids.items() if own in heard]}")
    for is_held_out, count in counts.items():
        right, calling, given = count["right"], count["calling"], count["given"]
        print(
            f"{'Held out' if is_held_out else 'Tuned on'}, {count['calls']} calls: "
            f"{right} of {calling} got their note, {right / calling:.0%} (target 85%); "
            f"{right} of {given} notes given were it, {right / given:.0%} (target 90%)"
        )


if __name__ == "__main__":
    main()
