"""Quotes, for a lesson, what was tried, what it passed after, and how the agent explained it."""

import os
import re

from hardwon.engine.authorship.explanations import stated_cause
from hardwon.engine.base.chains import Fix
from hardwon.engine.base.text import one_line
from hardwon.engine.chains.attempts import Attempts
from hardwon.engine.chains.fix_excerpt import most_relevant_lines
from hardwon.engine.chains.relevance import changed_identifiers, identifiers
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.curator.silencing import silences_check
from hardwon.engine.curator.topics import ErrorCase
from hardwon.engine.diffs.hunks import count
from hardwon.engine.recipes.safety import may_suggest
from hardwon.engine.sessions.outline import Said
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events, select_events

_MOST_TRIED = 4
_QUOTED = 420
_AFTER_PASS = re.compile(
    r"(?i)[^.!\n]{0,60}\b(?:pass(?:es|ed|ing)?|works|worked|fixed it)(?: now)?[.!]\s+"
    r"((?:[^.!?\n]|[.!?](?=\S)){30,400}[.!])(?!\S)"
)
_EXPLAINS = re.compile(r"(?i)\b(?:because|makes|requires|turns out|the (?:issue|problem|cause|key|fix) was)\b")
_PLANS = re.compile(r"(?i)\b(?:let me|let's|I'll|might|maybe|probably)\b")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_COMMENT = re.compile(r"[+-] *(?://|#|/?\*|--|\(\d+ more)")


def diffs_of(case: ErrorCase) -> dict[str, str]:
    return case.fix.core_files if case.fix else {}


def main_file(case: ErrorCase) -> str:
    path = most_relevant_lines(diffs, case.error, _QUOTED)[1] if (diffs := diffs_of(case)) else case.error.path
    return "" if os.path.isabs(path) else path


def fix_lines(case: ErrorCase, said: Said | None = None) -> list[str]:
    """The code that the agent quoted in its explanation says which edit mattered."""
    named = frozenset(identifiers(" ".join(_CODE_SPAN.findall(said.text))) if said else ())
    edited = case.fix.files if case.fix and named else {}
    diffs = diffs_of(case) | {path: diff for path, diff in edited.items() if named & changed_identifiers(diff)}
    shown = most_relevant_lines(diffs, case.error, _QUOTED, named)[0] if diffs else []
    commands = [*case.fix.commands[-2:], case.fix.invocation] if case.fix else []
    return [*(f"$ {one_line(command, 120)}" for command in commands if command and may_suggest(command)), *shown]


def example_rank(case: ErrorCase) -> tuple[bool, int]:
    """Order fixes as examples: first those that replace code or run a command, then by how much else they hold."""
    lines = [line for line in fix_lines(case) if line[0] in "+-$"]
    code = {line[0] for line in lines if not _COMMENT.match(line)}
    is_telling = code >= {"+", "-"} or "$" in code
    return not is_telling, sum(sum(count(diff)) for diff in diffs_of(case).values()) * len(case.chain.errors)


def tried_lines(proposer: Proposer, case: ErrorCase) -> list[str]:
    """Return a line for each of the latest attempts that did not fix the error."""
    lines = []
    for first, last in case.error.tried[-_MOST_TRIED:]:
        seqs = [seq for mark in case.chain.marks[first : last + 1] for seq in mark.attempts]
        with proposer.store.reading() as db:
            attempts = Attempts(load_events(db, seqs), case.chain)
        files = attempts.files()
        shown, path = most_relevant_lines(files, case.error, _QUOTED) if files else ([], "")
        changed = [line for line in shown[1:] if line[0] in "+-"]
        sample = max(changed, key=lambda line: (not _COMMENT.match(line), line[0] == "+", len(line)), default="")
        edit = ": ".join(filter(None, [os.path.basename(path), one_line(sample, 110)]))
        ran = [f"`{one_line(command, 80)}`" for command in attempts.commands(files)[-1:]]
        lines.append(" and ".join(filter(None, [*ran, edit])))
    return list(dict.fromkeys(filter(None, lines)))


def diagnosis(proposer: Proposer, case: ErrorCase) -> Said | None:
    if case.fix is None or not proposer.settings["sources.conversations"]:
        return None
    with proposer.store.reading() as db:
        visible = proposer.agent.visible_events(proposer.store)
        said = stated_cause(db, visible, case.chain, case.error, case.fix)
        # With several errors, nothing tells which of them its words are about.
        if said is None and len(case.chain.errors) == 1:
            said = _said_in_hindsight(db, visible, case.fix)
    return said if said and not silences_check(said.text) else None


def _said_in_hindsight(db: Database, visible: str, fix: Fix) -> Said | None:
    """Return why it passes, if that is the next thing that the agent said. A lucky guess is explained only then."""
    session, _, agent = fix.observer.rpartition("/")
    clause = f"session = ? AND kind = 'turn' AND agent = ? AND at >= ? AND {visible} ORDER BY at, seq LIMIT 1"
    for turn in select_events(db, clause, session, agent, fix.at):
        found = _AFTER_PASS.match(turn.body) if turn.author != "person" else None
        if found and _EXPLAINS.search(found[1]) and not _PLANS.search(found[1]):
            return Said(found[1], turn.id, turn.at)
    return None
