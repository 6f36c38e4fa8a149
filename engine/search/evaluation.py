"""Scores retrieval on a set of questions.

A set is JSON Lines. A question has `query`, and `commits` or `ids` that answer it; with neither, nothing
should. A line with `note` instead adds that note, under `id`, to a temporary store that the set is then run on.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft, split_headline
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import decode
from hardwon.engine.embeddings.builtin import chosen_model, model_folder
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.notes.write import add_note
from hardwon.engine.search.search import Hit, search
from hardwon.engine.store.store import Store

BUILT_IN = str(Path(__file__).with_name("questions.jsonl"))


@dataclass(frozen=True, slots=True)
class Question:
    query: str
    # Starts of the commits' hashes or the memories' ids that answer it.
    answers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class QuestionSet:
    questions: list[Question]
    # By the id that the questions use.
    notes: dict[str, str]
    # Who wrote the labels, as the set says it.
    labels: str


@dataclass(frozen=True, slots=True)
class EvaluationReport:
    answerable: int
    unanswerable: int
    # Each None where the set has no question of that sort.
    hit_at: dict[int, float | None]
    mrr: float | None
    declined_answerable: float | None
    declined_unanswerable: float | None
    notice: str


def read_set(path: str) -> QuestionSet:
    try:
        text = decode(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise HardwonError(f"Cannot read {path} ({getattr(error, 'strerror', 'it is not UTF-8')}).") from error
    questions, notes, labels = [], {}, ""
    for number, line in enumerate(text.split("\n"), 1):
        fields = _fields(line, f"{path}, line {number},") if line.strip() else {}
        labels = str(fields.get("labels", labels))
        if "note" in fields:
            notes[str(fields.get("id", number))] = fields["note"]
        elif "query" in fields:
            questions.append(Question(fields["query"], (*fields.get("commits", ()), *fields.get("ids", ()))))
    if not questions:
        raise HardwonError(f'{path} has no question. Each is a line such as {{"query": "…", "commits": ["…"]}}.')
    return QuestionSet(questions, notes, labels)


def _fields(line: str, where: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise HardwonError(f"{where} is not JSON ({error}). A set has one object on each line.") from None
    if isinstance(fields, dict) and fields.keys() & {"query", "note", "labels"}:
        texts = [fields.get(name, "") for name in ("query", "note")]
        lists = [fields.get(name, []) for name in ("commits", "ids")]
        are_lists = all(isinstance(items, list) and all(items) for items in lists)
        if are_lists and all(isinstance(text, str) for text in (*texts, *lists[0], *lists[1])):
            return fields
    raise HardwonError(f"{where} needs `query` or `note` as text, and any `commits` or `ids` as lists of text.")


def evaluate(
    store: Store,
    caller: Caller,
    asked: QuestionSet,
    ks: list[int],
    *,
    keyword: bool = False,
) -> EvaluationReport:
    """Run each question as an agent's search would. A declined question counts as a miss."""
    with _subject(store, caller, asked) as (subject, asker, ids):
        ranks: list[int | None] = []
        declines: dict[bool, list[bool]] = {True: [], False: []}
        notice = ""
        for question in asked.questions:
            answer = search(subject, asker, question.query, keyword=keyword, budget=100 * max(ks) + 500)
            wanted, notice = tuple(ids.get(item, item) for item in question.answers), answer.notice
            declines[bool(wanted)].append(answer.declined)
            if wanted:
                ranks.append(next((n for n, hit in enumerate(answer.hits, 1) if _answers(hit, wanted)), None))
    return EvaluationReport(
        answerable=len(ranks),
        unanswerable=len(declines[False]),
        hit_at={k: _mean([rank is not None and rank <= k for rank in ranks]) for k in ks},
        mrr=_mean([1 / rank if rank else 0.0 for rank in ranks]),
        declined_answerable=_mean(declines[True]),
        declined_unanswerable=_mean(declines[False]),
        notice=notice,
    )


@contextmanager
def _subject(store: Store, caller: Caller, asked: QuestionSet) -> Iterator[tuple[Store, Caller, dict[str, str]]]:
    """Yield the store to ask, who asks it, and the real ids of the set's notes."""
    if not asked.notes:
        yield store, caller, {}
        return
    with tempfile.TemporaryDirectory() as folder:
        own = Store(Home(os.path.join(folder, "home"), store.home.config))
        model = chosen_model(store.home)
        if os.path.isdir(model_folder(store.home, model)):
            shutil.copytree(model_folder(store.home, model), model_folder(own.home, model))
        author = Caller.at(folder)
        try:
            drafts = {name: Draft(*split_headline(text)) for name, text in asked.notes.items()}
            yield own, author, {name: add_note(own, author, draft).id for name, draft in drafts.items()}
        finally:
            own.close()


def _answers(hit: Hit, wanted: tuple[str, ...]) -> bool:
    memory = hit.memory
    is_change = (
        isinstance(memory, EventRecord) and memory.kind in ("commit", "patch") and memory.commit.startswith(wanted)
    )
    return is_change or memory.id.startswith(wanted)


def _mean(values: list[bool] | list[float]) -> float | None:
    return sum(values) / len(values) if values else None
