"""What each model finds among 40 notes in ten languages. The questions are model-labelled, and half are held out."""

import json
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.loading import load_embedder
from hardwon.engine.embeddings.models import LOCAL_MODELS
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.meaning import Meaning
from hardwon.engine.recall.prompt import match_notes
from hardwon.engine.search.search import search
from hardwon.engine.store.store import Store
from tests.bench.measure import require_throwaway_home
from tests.support.model import choose_model
from tests.support.repos import Repo

SAMPLES = [json.loads(line) for line in Path(__file__).with_name("languages.jsonl").read_text("utf-8").splitlines()]
KINDS = ("reworded", "english", "unrelated")


def add_notes(store, person):
    for sample in SAMPLES:
        if "note" in sample:
            add_note(store, person, Draft(sample["note"]))


def score(store, person, kind, *, held_out):
    """Count the questions of one kind whose first hit, and whose recall as a prompt, is right or is another note."""
    visibility = AgentVisibility(store.connection(), Gate(store.home, person.place), person.project(store))
    meaning = Meaning(store, load_embedder(store.home))
    count = dict.fromkeys(("asked", "found", "found another", "heard", "heard another"), 0)
    for sample in SAMPLES:
        if kind in sample and sample["held_out"] == held_out:
            count["asked"] += 1
            for hit in search(store, person, sample[kind]).hits[:1]:
                count["found" if hit.memory.headline == sample.get("note") else "found another"] += 1
            for match in match_notes(visibility, sample[kind], set(), meaning):
                count["heard" if match.headline == sample.get("note") else "heard another"] += 1
    return count


def main():
    require_throwaway_home()
    store, person = Store(Home.locate()), Caller.at(str(Repo.create(Path.home() / "shop").path))
    add_notes(store, person)
    for model in LOCAL_MODELS.values():
        choose_model(store.home, model)
        embed_pending(store)
        for held_out in (False, True):
            print(f"{model.choice}, {'held out' if held_out else 'tuned on'}")
            for kind in KINDS:
                counts = score(store, person, kind, held_out=held_out)
                print(f"  {kind}: {', '.join(f'{name} {number}' for name, number in counts.items())}")


if __name__ == "__main__":
    main()
