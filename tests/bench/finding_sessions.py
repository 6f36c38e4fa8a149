"""How well a half-remembered question finds its session, with the three public projects in one store.

The questions were written from digests of the sessions before there was any ranking. A seeded third is held out.
"""

import json
import subprocess
import time
from pathlib import Path
from statistics import mean, median

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.search.search import search
from hardwon.engine.search.sessions import rank_sessions
from hardwon.engine.store.database import rows
from hardwon.engine.store.progress import set_position
from hardwon.engine.store.store import Store
from tests.bench.measure import public_sessions, require_throwaway_home
from tests.support.isolation import BIN
from tests.support.model import install_model

EVENTS = 1_000_000
ROOTS = {
    "claude-code": "/home/dev/cli",
    "context-evaluator": "/home/dev/context-evaluator",
    "cipher-box": "/home/dev/cipher-box",
}


def read_questions(name):
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text().splitlines()
    return [question for question in map(json.loads, lines) if "query" in question]


def report_ranking(store, questions, unrelated, keyword):
    person = Caller.at(str(Path.home())).in_all_projects()
    first, top_five, called_weak = [], [], []
    for question in questions:
        found = rank_sessions(store, person, question["query"], limit=5, keyword=keyword)
        right = [ranked for ranked in found if ranked.session.id.startswith(tuple(question["sessions"]))]
        first.append(bool(right) and right[0] is found[0])
        top_five.append(bool(right))
        called_weak += [found[0].weak] * first[-1]
    paraphrases = [number for number, question in enumerate(questions) if question["paraphrase"]]
    only_weak = [
        all(ranked.weak for ranked in rank_sessions(store, person, question["query"], keyword=keyword))
        for question in unrelated
    ]
    print(
        f"  sessions: first {mean(first):.1%} (target 70%), top five {mean(top_five):.1%} (target 87.5%); "
        f"paraphrases {mean(first[n] for n in paraphrases):.1%} and {mean(top_five[n] for n in paraphrases):.1%}; "
        f"right but weak {mean(called_weak):.1%}; unrelated with only weak matches {mean(only_weak):.1%}"
    )


def report_declining(store, questions, unrelated, keyword):
    """Each question is put to its own project, and each unrelated one to all three."""
    callers = {name: Caller.at(root) for name, root in ROOTS.items()}
    held = [search(store, callers[asked["project"]], asked["query"], keyword=keyword) for asked in questions]
    other = [
        search(store, caller, asked["query"], keyword=keyword) for asked in unrelated for caller in callers.values()
    ]
    for name, answers in (("answerable", held), ("unrelated", other)):
        declined, weak = mean(answer.declined for answer in answers), mean(answer.is_weak for answer in answers)
        print(f"  search, {name}: declined {declined:.1%}, only weak matches {weak:.1%}")


def report(store, *, held_out):
    questions = [question for question in read_questions("session_questions") if question["held_out"] == held_out]
    unrelated = read_questions("held_out_subjects" if held_out else "other_subjects")
    for keyword in (False, True):
        print(
            f"{len(questions)} {'held out' if held_out else 'tuned on'}, {'by words' if keyword else 'with the model'}"
        )
        report_ranking(store, questions, unrelated, keyword)
        report_declining(store, questions, unrelated, keyword)


def grow(store):
    """Copy every session until the store has a million events. That makes every word as common as it can be."""
    with store.writing() as db:
        last = db.execute("SELECT max(seq) FROM events").get
        columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info('events') WHERE name != 'seq'")]
    for copy in range(1, EVENTS // last + 1):
        changed = {"id": f"id || '-{copy}'", "session": f"'{copy}-' || session", "call_id": "''", "at": f"at - {copy}"}
        values = ", ".join(changed.get(name, name) for name in columns)
        with store.writing() as db:
            events = f"SELECT seq + ?1 * ?2, {values} FROM events WHERE seq <= ?2"
            db.execute(f"INSERT INTO events (seq, {', '.join(columns)}) {events}", (copy, last))
            texts = "SELECT id + ?1 * ?2, c0, c1 FROM words_content WHERE id BETWEEN 1 AND ?2"
            db.executemany("INSERT INTO words (rowid, headline, body) VALUES (?, ?, ?)", rows(db, texts, copy, last))
            set_position(db, "words", (copy + 1) * last)


def report_speed(store):
    person, times = Caller.at(ROOTS["claude-code"]), []
    for question in read_questions("session_questions")[:40]:
        began = time.process_time()
        rank_sessions(store, person, question["query"], keyword=True)
        times.append((time.process_time() - began) * 1000)
    events = store.connection().execute("SELECT max(seq) FROM events").get
    print(f"{events:,} events, by words: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main():
    require_throwaway_home()
    home = Home.locate()
    install_model(home)
    folders = [public_sessions().with_name(name) for name in ROOTS]
    subprocess.run([BIN / "hardwon", "import", *folders], check=True, capture_output=True)
    store = Store(home)
    embed_pending(store)
    report(store, held_out=False)
    report(store, held_out=True)
    report_speed(store)
    grow(store)
    report_speed(store)


if __name__ == "__main__":
    main()
