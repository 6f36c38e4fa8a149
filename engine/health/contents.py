"""Checks the policy in effect, the notes, and what a session is told."""

import os
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import CONVERSATIONS, REPOSITORY_FILE, has_chosen
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.curator.duplicates import near_duplicates
from hardwon.engine.health.check import Check, Fact, finding_from_error, ok, warn
from hardwon.engine.memories.notes import count_candidates
from hardwon.engine.memories.status import why_stopped
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.rules import read_rules
from hardwon.engine.recall.preview import session_brief
from hardwon.engine.search.quoting import estimate_tokens
from hardwon.engine.sharing.overview import overview
from hardwon.engine.store.store import Store

_MANY_PENDING = 20


def check_policy(store: Store, caller: Caller, gate: Gate) -> Check:
    """It counts the policy's entries and quotes none, since each is something to be kept from agents."""
    home, settings = store.home, gate.settings
    counts = {
        "denied path": len(settings["privacy.deny_paths"]),
        "denied term": len(settings["privacy.deny_terms"]),
        "excluded folder": len(settings["privacy.exclude_dirs"]),
        "forget rule": len(read_rules(home)),
    }
    rules = "".join(f"; {counted(number, noun)}" for noun, number in counts.items() if number)
    findings = [ok(f"Secrets are masked{rules}. {_kept(settings)} From {_files(home, caller)}.")]
    if not (settings[CONVERSATIONS] or has_chosen(home, CONVERSATIONS)):
        remedy = f"Run `hardwon config set {CONVERSATIONS} true`, or `false`."
        findings.append(ok("An earlier version made this store, so it keeps conversations only if you agree.", remedy))
    if stopped := why_stopped(store, caller):
        cause = finding_from_error(stopped, "warn", "Change that, if you did not mean it.")
        findings.append(warn(f"Nothing is captured or recalled here. {cause.detail}", cause.remedy))
    facts: dict[str, Fact] = {f"{noun.replace(' ', '_')}s": number for noun, number in counts.items()}
    return Check("policy", "Policy", tuple(findings), facts)


def _kept(settings: dict[str, Any]) -> str:
    conversations = "kept" if settings[CONVERSATIONS] else "not kept"
    limits = f"{counted(settings['retention.days'], 'day')} and {settings['retention.max_mb']:,} MB"
    return f"Conversations are {conversations}, and events for up to {limits}."


def _files(home: Home, caller: Caller) -> str:
    paths = dict.fromkeys((home.config_file, os.path.join(caller.place.root, REPOSITORY_FILE)))
    return " and ".join(filter(os.path.exists, paths)) or "the defaults"


def check_pending(store: Store, caller: Caller) -> Check:
    count = count_candidates(store, caller)
    detail, remedy = f"{counted(count, 'candidate')} waiting for review.", "Run `hardwon review`."
    finding = (
        warn(detail, remedy) if count >= _MANY_PENDING else ok(detail, remedy) if count else ok("None is waiting.")
    )
    return Check("pending", "Pending notes", (finding,), {"pending": count})


def check_duplicates(store: Store, caller: Caller) -> Check:
    pairs, finding = near_duplicates(store, caller), ok("No two notes say nearly the same.")
    if pairs:
        example = " and ".join(note.id[:SHORT_ID] for note in pairs[0])
        detail = f"{counted(len(pairs), 'pair')} of notes saying nearly the same, such as {example}."
        finding = warn(detail, "Run `hardwon consolidate` and then `hardwon review`, or archive one of each.")
    return Check("duplicates", "Duplicate notes", (finding,), {"duplicates": len(pairs)})


def check_sharing(store: Store, caller: Caller) -> Check:
    found, more = overview(store, caller), "`hardwon share status` says why."
    findings = [ok(f"In {state.title}: {state.tally}.") for state in found.stores] or [ok("No notes are shared.")]
    for state in found.stores:
        if state.shared.failures:
            detail = f"Sharing with {state.title} has failed {counted(state.shared.failures, 'time')}."
            findings.append(warn(detail, more))
        if state.refused:
            findings.append(
                warn(f"{counted(len(state.refused), 'file')} of {state.title} could not be taken in.", more)
            )
    if found.quarantined:
        findings.append(warn(f"The screen holds back {counted(found.quarantined, 'note')}.", more))
    return Check("sharing", "Sharing", tuple(findings), {"quarantined": found.quarantined}, is_idle=not found.stores)


def check_brief(store: Store, caller: Caller) -> Check:
    brief = session_brief(store, caller)
    cost = estimate_tokens(brief) if brief else 0
    detail = f"The next session is told about {counted(cost, 'token')}." if brief else "It is empty, and costs nothing."
    return Check("brief", "Session brief", (ok(detail),), {"tokens": cost, "bytes": len(brief.encode())})
