"""Answers each tool from the engine, always as an agent.

A reply is an object. Stored words appear only in its `text`, inside the frame that keeps them from being captured
again; some clients give the model that object in place of the text.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.jobs.upkeep import catch_up
from hardwon.engine.memories.lookup import Memory, find_memory, kind_of
from hardwon.engine.memories.status import read_status, why_stopped
from hardwon.engine.memories.usage import record_fetch, record_search
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.open_sessions import why_off_record
from hardwon.engine.privacy.tags import without_frame_tags
from hardwon.engine.recall.task import task_brief
from hardwon.engine.search.failures import find_failures
from hardwon.engine.search.full_text import MAX_QUOTED, failure_text, full_text, timed_text
from hardwon.engine.search.quoting import framed, hit_text
from hardwon.engine.search.search import DEFAULT_BUDGET, search, similar_notes
from hardwon.engine.search.timeline import timeline
from hardwon.engine.store.store import Store
from hardwon.hooks.mcp.tools import TOOLS
from hardwon.hooks.mcp.work import answer_work

Reply = dict[str, Any]

_MAX_BUDGET = 6_000
_MAX_RECENT = 100
_MAX_IDS = 20
# Clients cut a longer reply, or move it to a file.
_MAX_REPLY = 24_000
_LESSON_FIELDS = ("approach", "symptom", "cause", "retry_when")


def answer(directory: str, tool: str, arguments: dict[str, Any], session: str = "") -> Reply:
    """Open the store for this call alone, so that an idle server blocks no erasure. `session` is the client's."""
    caller = Caller.at(directory, is_agent=True)
    with closing(Store(Home.locate())) as store:
        if reason := why_stopped(store, caller) or why_off_record(store.home, session, directory):
            message = f"Hardwon serves and stores nothing here. {reason}"
            if not TOOLS[tool].is_read_only:
                raise HardwonError(message)
            name, reply = caller.place.name, {"text": message, "stopped": reason}
        else:
            catch_up(store)
            reply = _ANSWERS[tool](store, caller, **arguments)
            name = caller.project_name(store)
    lead = (
        f"Project: {without_frame_tags(name)}"
        if caller.has_project
        else "No project is open, so only general notes are served."
    )
    return {"project": name if caller.has_project else None, **reply, "text": f"{lead}\n{reply['text']}"}


def _search(
    store: Store,
    caller: Caller,
    query: str,
    kind: str = "",
    as_of: str = "",
    budget: int = DEFAULT_BUDGET,
    explain: bool = False,
) -> Reply:
    kinds, budget = [kind] if kind else [], min(budget, _MAX_BUDGET)
    found = search(store, caller, query, kinds=kinds, as_of=as_of, budget=budget, explain=explain)
    record_search(store, caller, [hit.memory.id for hit in found.hits])
    nothing = "Nothing relevant is stored." if found.declined else "No hit fits that budget."
    text = f"{_quoted(hit.text for hit in found.hits) or nothing}\n{found.cut}".rstrip("\n")
    reply: Reply = {"text": text, "hits": [_handle(hit.memory) for hit in found.hits], "declined": found.declined}
    if explain:
        reply["withheld"] = reasons = Counter(withheld.reason for withheld in found.withheld)
        reply["text"] += f"\nWithheld: {', '.join(f'{why} ({n})' for why, n in reasons.items()) or 'nothing'}."
    return reply


def _get(store: Store, caller: Caller, ids: tuple[str, ...]) -> Reply:
    wanted = list(dict.fromkeys(word for text in ids for word in re.findall(r"[^\s,\[\]'\"]+", text)))
    if not 0 < len(wanted) <= _MAX_IDS:
        raise HardwonError(f"Give from 1 to {_MAX_IDS} ids, not {len(wanted)}.")
    memories: dict[str, Memory] = {}
    faults = {}
    with store.reading():
        for prefix in wanted:
            try:
                memory = find_memory(store, caller, prefix)
                memories[memory.id] = memory
            except HardwonError as error:
                faults[prefix[:40]] = str(error)
        if not memories:
            raise HardwonError(" ".join(dict.fromkeys(faults.values())))
        texts, room = [], _MAX_REPLY
        for memory in memories.values():
            text = full_text(store, caller, memory)
            texts.append(text if len(text) <= room else f"{hit_text(memory)}\n  (No room here. Get it on its own.)")
            room -= len(texts[-1])
    record_fetch(store, caller, memories)
    text = "\n".join([_quoted(texts), *faults.values()])
    return {"text": text, "memories": [_handle(memory) for memory in memories.values()], "missing": list(faults)}


def _failures(store: Store, caller: Caller, **keys: str) -> Reply:
    found = find_failures(store, caller, **keys)
    record_search(store, caller)
    chains = [_handle(f.history.chain) | {"status": f.history.chain.status, "matched": f.matched} for f in found]
    return {"text": _quoted(map(failure_text, found)) or "No such failure is stored.", "chains": chains}


def _recent(store: Store, caller: Caller, kind: str = "", around: str = "", limit: int = 20) -> Reply:
    memories = timeline(store, caller, kind=kind, around=around, limit=min(limit, _MAX_RECENT))
    text = _quoted(map(timed_text, memories)) or "Nothing of that kind is stored."
    return {"text": text, "memories": [_handle(memory) for memory in memories]}


def _brief(store: Store, caller: Caller, **asked: Any) -> Reply:
    brief = task_brief(store, caller, **asked)
    return {"text": brief.text or "Nothing is stored about that.", "ids": list(brief.ids)}


def _remember(store: Store, caller: Caller, replaces: str = "", **fields: Any) -> Reply:
    lesson = {name: fields.pop(name) for name in _LESSON_FIELDS if name in fields}
    if lesson and not replaces:
        fields.setdefault("kind", "lesson")
    draft = Draft(**fields).with_lesson(**lesson)
    overlaps = similar_notes(store, caller, draft.headline)
    added = add_note(store, caller, draft, replaces=replaces)
    lines = [f"Candidate {added.id[:SHORT_ID]} waits for the person's review. No agent sees it until then."]
    if added.reach != added.claimed_reach:
        lines.append(f"Its reach is {added.reach}, narrowed from {added.claimed_reach} by what it names.")
    if overlaps:
        lines += ["It overlaps these notes:", _quoted(map(hit_text, overlaps))]
    return {
        "text": "\n".join(lines),
        "id": added.id,
        "status": added.status,
        "reach": added.reach,
        "claimed_reach": added.claimed_reach,
        "overlaps": [_handle(note) for note in overlaps],
    }


def _status(store: Store, caller: Caller) -> Reply:
    status = read_status(store, caller)
    captured = status.last_live_at and f"{status.last_live_at:%Y-%m-%dT%H:%M:%SZ}"
    chains = ", ".join(f"{number} {name}" for name, number in status.chains.items() if number)
    lines = [
        f"Memory: {', '.join(counted(number, kind) for kind, number in status.counts.items())}",
        f"Chains: {chains or 'none'}",
        f"Waiting for review: {counted(status.pending, 'candidate')}",
        f"Last captured: {captured or 'never'}",
    ]
    return {
        "text": "\n".join(lines),
        "counts": status.counts,
        "chains": status.chains,
        "pending": status.pending,
        "last_live_at": captured,
    }


def _quoted(texts: Iterable[str]) -> str:
    """Frame texts, in frames of about `MAX_QUOTED` characters at most."""
    frames: list[str] = []
    for text in texts:
        if frames and len(frames[-1]) + len(text) < MAX_QUOTED:
            frames[-1] += "\n" + text
        else:
            frames.append(text)
    return "\n".join(map(framed, frames))


def _handle(memory: Memory) -> Reply:
    return {"id": memory.id, "kind": kind_of(memory)}


_ANSWERS: dict[str, Callable[..., Reply]] = {
    "search": _search,
    "get": _get,
    "failures": _failures,
    "recent": _recent,
    "brief": _brief,
    "remember": _remember,
    "work": answer_work,
    "status": _status,
}
