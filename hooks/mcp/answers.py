"""Answers each tool from the engine, always as an agent.

A reply is an object. Stored words appear only in its `text`, inside the frame that keeps them from being captured
again; some clients give the model that object in place of the text.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from hardwon.engine.api.agents import why_off_record
from hardwon.engine.api.authorship import Authorship, Why
from hardwon.engine.api.briefs import Briefs
from hardwon.engine.api.capture import Capture
from hardwon.engine.api.conversations import words_off_notice
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.lookup import MAX_QUOTED, Lookup, failure_text, timed_text
from hardwon.engine.api.mcp_clients import why_caller_is_off_record
from hardwon.engine.api.notes import Notes
from hardwon.engine.api.quoting import framed, hit_text, without_frame_tags
from hardwon.engine.api.recipes import RecipeRecord, Recipes
from hardwon.engine.api.records import Memory, kind_of
from hardwon.engine.api.search import DEFAULT_BUDGET, Search
from hardwon.engine.api.sessions import SessionFilter, SessionRecord, Sessions, parse_moment, session_summary
from hardwon.engine.api.status import ProjectStatus
from hardwon.engine.api.upkeep import Upkeep
from hardwon.engine.base.dates import format_moment
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import SHORT_ID, counted, one_line
from hardwon.hooks.mcp.tools import TOOLS
from hardwon.hooks.mcp.work import answer_work

Reply = dict[str, Any]

_MAX_BUDGET = 6_000
_MAX_RECENT = 100
_MAX_SESSIONS = 25
_MAX_IDS = 20
_MAX_RECIPES = 20
# Clients cut a longer reply, or move it to a file.
_MAX_REPLY = 24_000
# A model may put several ids in one string, with any of a list's punctuation.
_ID_WORD = re.compile(r"[^\s,\[\]'\"]+")
_NO_PROJECT = "No project is open, so only general notes are served."
_LESSON_FIELDS = ("approach", "symptom", "cause", "retry_when")


def answer(directory: str, tool: str, arguments: dict[str, Any], session: str = "", client: str = "") -> Reply:
    """Open the store for this call alone, so that an idle server blocks no erasure.

    `session` is the client's. `client` is set for one that has no hook.
    """
    with closing(Handle.open(Home.locate(), directory, is_agent=True)) as handle:
        reason = Capture(handle).why_stopped() or why_off_record(handle.home, session, directory)
        if reason := reason or why_caller_is_off_record(handle.home, client, directory):
            message = f"Hardwon serves and stores nothing here. {reason}"
            if not TOOLS[tool].is_read_only:
                raise HardwonError(message)
            name, reply = handle.name, {"text": message, "stopped": reason}
        else:
            Upkeep(handle).catch_up()
            reply = _ANSWERS[tool](handle, **arguments)
            name = handle.project_name()
    if not handle.has_project:
        return {"project": None, **reply, "text": f"{_NO_PROJECT}\n{reply['text']}"}
    return {"project": name, **reply, "text": f"Project: {without_frame_tags(name)}\n{reply['text']}"}


def _search(
    handle: Handle,
    query: str,
    kind: str = "",
    as_of: str = "",
    budget: int = DEFAULT_BUDGET,
    explain: bool = False,
) -> Reply:
    kinds, budget = [kind] if kind else [], min(budget, _MAX_BUDGET)
    found = Search(handle).serve(query, kinds=kinds, as_of=as_of, budget=budget, explain=explain)
    declined = f"Nothing relevant is stored. {words_off_notice(handle.home)}".rstrip()
    nothing = declined if found.declined else "No hit fits that budget."
    text = f"{_quoted(hit.text for hit in found.hits) or nothing}\n{found.cut}".rstrip("\n")
    hits = [_reference(hit.memory) | {"session": hit.session or None, "weak": hit.weak} for hit in found.hits]
    reply: Reply = {"text": text, "hits": hits, "declined": found.declined}
    if explain:
        reasons = Counter(withheld.reason for withheld in found.withheld)
        listed = ", ".join(f"{reason} ({count})" for reason, count in reasons.items())
        reply["withheld"] = reasons
        reply["text"] += f"\nWithheld: {listed or 'nothing'}."
    return reply


def _get(handle: Handle, ids: tuple[str, ...]) -> Reply:
    wanted = list(dict.fromkeys(word for text in ids for word in _ID_WORD.findall(text)))
    if not 0 < len(wanted) <= _MAX_IDS:
        raise HardwonError(f"Give from 1 to {_MAX_IDS} ids, not {len(wanted)}.")
    result = Lookup(handle).full_texts(wanted)
    recipes = {prefix: one for prefix in result.errors if (one := Recipes(handle).find_unless_stored(prefix))}
    errors = {prefix: error for prefix, error in result.errors.items() if prefix not in recipes}
    if not (result.found or result.sessions or recipes):
        raise HardwonError(" ".join(dict.fromkeys(result.errors.values())))
    texts, room = list(map(_recipe_text, recipes.values())), _MAX_REPLY
    for _, text in (*result.sessions, *result.found):
        headline = text.partition("\n")[0]
        texts.append(text if len(text) <= room else f"{headline}\n  (No room here. Get it on its own.)")
        room -= len(texts[-1])
    return {
        "text": "\n".join([_quoted(texts), *errors.values()]),
        "memories": [_reference(memory) for memory, _ in (*result.sessions, *result.found)],
        "missing": [prefix[:40] for prefix in errors],
    }


def _sessions(handle: Handle, query: str = "", path: str = "", line: int = 0, since: str = "", limit: int = 8) -> Reply:
    if line and not path:
        raise HardwonError("Give the path that the line is in.")
    path = os.path.relpath(os.path.join(handle.root, path), handle.root).replace(os.sep, "/")
    wanted = SessionFilter(since=parse_moment(since) if since else None, path="" if path == os.curdir else path)
    limit = min(limit, _MAX_SESSIONS)
    if path != os.curdir and not (query.strip() or since) and os.path.isfile(os.path.join(handle.root, path)):
        authorship = Why(handle).explain_file(path, line or None)
        if authorship.authors or line:
            return _authors(authorship, limit)
    if query.strip():
        ranked = Sessions(handle).rank(query, wanted, limit)
        texts = [session_summary(match.session, match.excerpt, match.event, weak=match.weak) for match in ranked]
        found = [_reference(match.session) | {"weak": match.weak} for match in ranked]
    else:
        newest = Sessions(handle).newest(wanted, limit)
        texts, found = list(map(session_summary, newest)), list(map(_reference, newest))
    nothing = f"No such session is stored. {words_off_notice(handle.home)}".rstrip()
    return {"text": _quoted(texts) or nothing, "sessions": found}


def _authors(authorship: Authorship, limit: int) -> Reply:
    texts = []
    for author in authorship.authors[:limit]:
        quotes = {"Asked": one_line(author.request, 400), "Said at the edit": one_line(author.said, 600)}
        lines = [f"  {label}: {words}" for label, words in quotes.items() if words]
        commit = f", in commit {author.commit[:SHORT_ID]}" if author.commit else ""
        made = f"  Edit [{author.edit[:SHORT_ID]}] on {author.at.astimezone():%Y-%m-%d}{commit}"
        texts.append("\n".join([f"[{author.short_id}] session: {author.session.title}", *lines, made]))
    found = [_reference(author.session) | {"commit": author.commit or None} for author in authorship.authors[:limit]]
    return {"text": _quoted(texts) or "No stored session is known to have written that line.", "sessions": found}


def _how(handle: Handle, query: str = "") -> Reply:
    found = Recipes(handle).matching(query)[:_MAX_RECIPES]
    text = _quoted(map(_recipe_text, found)) or "No command is known for that."
    return {"text": text, "recipes": [{"id": recipe.id, "kind": "recipe"} for recipe in found]}


def _recipe_text(recipe: RecipeRecord) -> str:
    doubt = "" if recipe.standing == "sound" else ", though not every time since"
    seen = f"{counted(recipe.sessions, 'session')}, last on {recipe.last_passed.astimezone():%Y-%m-%d}{doubt}"
    return f"[{recipe.id[:SHORT_ID]}] {recipe.headline} ({seen})."


def _failures(handle: Handle, **keys: str) -> Reply:
    found = Lookup(handle).failures(**keys)
    chains = [_reference(f.history.chain) | {"status": f.history.chain.status, "matched": f.matched} for f in found]
    return {"text": _quoted(map(failure_text, found)) or "No such failure is stored.", "chains": chains}


def _recent(handle: Handle, kind: str = "", around: str = "", limit: int = 20) -> Reply:
    memories = Lookup(handle).timeline(kind=kind, around=around, limit=min(limit, _MAX_RECENT))
    text = _quoted(map(timed_text, memories)) or "Nothing of that kind is stored."
    return {"text": text, "memories": [_reference(memory) for memory in memories]}


def _brief(handle: Handle, **subjects: Any) -> Reply:
    brief = Briefs(handle).for_task(**subjects)
    return {"text": brief.text or "Nothing is stored about that.", "ids": list(brief.ids)}


def _remember(handle: Handle, replaces: str = "", **fields: Any) -> Reply:
    lesson = {name: fields.pop(name) for name in _LESSON_FIELDS if name in fields}
    if lesson and not replaces:
        fields.setdefault("kind", "lesson")
    draft = Draft(**fields).with_lesson(**lesson)
    overlaps = Search(handle).similar_notes(draft.headline)
    added = Notes(handle).add(draft, replaces=replaces)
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
        "overlaps": [_reference(note) for note in overlaps],
    }


def _status(handle: Handle) -> Reply:
    status = ProjectStatus(handle).summary()
    captured = status.last_live_at and f"{status.last_live_at:%Y-%m-%dT%H:%M:%SZ}"
    chains = ", ".join(f"{number} {name}" for name, number in status.chains.items() if number)
    lines = [
        f"Memory: {', '.join(counted(number, kind) for kind, number in status.counts.items())}",
        f"Chains: {chains or 'none'}",
        f"Waiting for review: {counted(status.pending, 'candidate')}",
        f"Last captured: {format_moment(status.last_live_at) if status.last_live_at else 'never'}",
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


def _reference(memory: Memory | SessionRecord) -> Reply:
    return {"id": memory.id, "kind": "session" if isinstance(memory, SessionRecord) else kind_of(memory)}


_ANSWERS: dict[str, Callable[..., Reply]] = {
    "search": _search,
    "get": _get,
    "sessions": _sessions,
    "how": _how,
    "failures": _failures,
    "recent": _recent,
    "brief": _brief,
    "remember": _remember,
    "work": answer_work,
    "status": _status,
}
