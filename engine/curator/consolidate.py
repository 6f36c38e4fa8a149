"""Looks over a project's notes, and proposes what would keep them few and true. It changes none of them."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import MAX_BODY
from hardwon.engine.curator.chat_model import exclusive_chat_model
from hardwon.engine.curator.contradictions import propose_retirements
from hardwon.engine.curator.curate import RECENT_MS
from hardwon.engine.curator.duplicates import near_duplicates
from hardwon.engine.curator.lessons import propose_lessons
from hardwon.engine.curator.proposer import CuratorReport, Proposer
from hardwon.engine.curator.todos import propose_closures
from hardwon.engine.curator.topics import read_topics
from hardwon.engine.memories.notes import notes_by_seq
from hardwon.engine.memories.proposals import merge_notes
from hardwon.engine.notes.upkeep import unused_notes
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events

# More proposals of one sort than this wait outside the queue, so that it stays short enough to be read.
_MOST_WAITING = 10


def consolidate(store: Store, caller: Caller, *, unasked: bool = False) -> CuratorReport:
    """`unasked` is for a sync, and does nothing where the curator is not to work in the background."""
    proposer = Proposer(store, caller)
    if not proposer.project or (unasked and not proposer.is_consolidation_due()):
        return proposer.report
    mark, changes = proposer.consolidation()
    with proposer.reporting():
        if not unasked or proposer.position(mark) < changes:
            _by_rules(proposer, since=now() - RECENT_MS if unasked else 0)
            proposer.advance(mark, changes)
        with exclusive_chat_model(proposer, unasked=unasked, waits=not unasked) as model:
            if model:
                index_new_events(store)
                propose_retirements(proposer, model)
    return proposer.report


def _by_rules(proposer: Proposer, since: int) -> None:
    _propose_merges(proposer)
    propose_closures(proposer)
    _propose_archiving(proposer)
    topics = read_topics(proposer.store, proposer.agent)
    propose_lessons(proposer, [topic for topic in topics if topic.cases[-1].chain.last_at >= since])


def _propose_merges(proposer: Proposer) -> None:
    room = _MOST_WAITING - proposer.count_waiting("merge")
    for pair in near_duplicates(proposer.store, proposer.agent):
        other, kept = sorted(
            pair, key=lambda n: (n.pinned, n.tier == "long", n.kind == "lesson", len(n.headline + n.body))
        )
        if room > 0 and len(merge_notes(kept, other).body) <= MAX_BODY:
            room -= proposer.propose("merge", kept, other)


def _propose_archiving(proposer: Proposer) -> None:
    room = _MOST_WAITING - proposer.count_waiting("archive")
    unused = unused_notes(proposer.store, proposer.agent, proposer.settings["notes.unused_sessions"])
    notes = notes_by_seq(proposer.store, proposer.agent, list(unused))
    for seq, sessions in unused.items():
        if room > 0 and seq in notes:
            room -= proposer.propose("archive", notes[seq], sessions=sessions)
