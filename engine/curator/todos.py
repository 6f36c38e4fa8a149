"""Finds the commit or the chain that seems to have resolved a todo."""

from hardwon.engine.base.similarity import code_names, negated_words, stems, word_overlap
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.memories.chains import chains_by_id, list_chains
from hardwon.engine.memories.events import events_by_prefix, events_by_seq
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.records import ChainRecord, EventRecord, NoteRecord, to_datetime
from hardwon.engine.store.database import rows

_NEWEST = 200
# How much of a todo's headline a commit's subject must repeat.
_REPEATED = 0.75
_VERBS = frozenset(stems("add fix make implement need must todo still get handle support write"))
_UNFINISHED = ("revert", "wip", "fixup!", "squash!", "todo", "start", "begin", "prepare")


def propose_closures(proposer: Proposer) -> None:
    store, agent = proposer.store, proposer.agent
    todos = [todo for todo in list_notes(store, agent, kind="todo") if not todo.done]
    if not todos:
        return
    # A commit's time has whole seconds.
    since = int(min(todo.created_at for todo in todos).timestamp()) * 1000
    with store.reading() as db:
        sql = (
            f"SELECT seq FROM events WHERE project = ? AND at >= ? AND kind = 'commit' ORDER BY at DESC LIMIT {_NEWEST}"
        )
        commits = events_by_seq(store, agent, [seq for (seq,) in rows(db, sql, proposer.project, since)])
    chains = list_chains(store, agent, status="resolved", limit=_NEWEST)
    for todo in todos:
        runs = [event.chain for item in todo.evidence for event in events_by_prefix(store, agent, item) if event.chain]
        cited = list(chains_by_id(store, agent, [*todo.evidence, *runs]).values())
        ended = [chain for chain in cited if _ended_since(chain, todo)]
        causes: list[ChainRecord | EventRecord] = [*ended] if all(c.status == "resolved" for c in cited) else []
        causes += [commit for commit in commits.values() if _says_so(commit, todo)]
        causes += [chain for chain in chains if _ended_since(chain, todo) and _is_about(chain, todo)]
        # A dismissal answers for all that had happened by then, so only later work asks again.
        asked = proposer.last_asked("close", todo)
        fresh = [c for c in causes if (c.last_at if isinstance(c, ChainRecord) else c.recorded_at) > to_datetime(asked)]
        if fresh:
            proposer.propose("close", todo, fresh[0])


def _ended_since(chain: ChainRecord, todo: NoteRecord) -> bool:
    return chain.status == "resolved" and chain.fix is not None and chain.fix.passed_at > todo.created_at


def _says_so(commit: EventRecord, todo: NoteRecord) -> bool:
    if commit.at is None or commit.at < todo.created_at.replace(microsecond=0):
        return False
    subject, words = commit.headline, [word for word in stems(todo.headline) if word not in _VERBS]
    if subject.casefold().startswith(_UNFINISHED):
        return False
    is_repeated = (
        len(words) >= 2
        and word_overlap(words, subject) >= _REPEATED
        and negated_words(subject) <= negated_words(todo.headline)
    )
    return is_repeated or todo.id[:SHORT_ID] in f"{subject} {commit.text}"


def _is_about(chain: ChainRecord, todo: NoteRecord) -> bool:
    """Whether the todo asks to mend a test that was then failing. Later failures of that test are other problems."""
    tests = {name for error in chain.errors for name in code_names(error.partition(": ")[0]) if name.startswith("test")}
    return chain.first_at <= todo.created_at and not tests.isdisjoint(code_names(todo.headline))
