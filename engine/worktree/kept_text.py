"""Decides which text of a change may be kept, be it an edit tool's or one that was found in the tree."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from hardwon.engine.base.clock import now
from hardwon.engine.base.patterns import pattern
from hardwon.engine.diffs.hunks import parse
from hardwon.engine.diffs.placeholders import placeholder, replace_lines
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.withheld_lines import FINGERPRINT_LENGTH, UNREAD
from hardwon.engine.worktree.observed import ObservedFiles
from hardwon.engine.worktree.reading import WorkingTree
from hardwon.engine.worktree.scanner import TreeChange, TreeScanner

# Scripts without spaces are compared by pairs of characters.
_WORD = pattern(r"[a-z]{3,}|\d{3,}|(?=([^\x00-\x7f]{2}))")
_INDENTS = (*(" " * width for width in range(41)), *("\t" * depth for depth in range(1, 11)))
_GIT_SECONDS = 0.3


def reported_diff(gate: Gate, path: str, diff: str, as_of: int | None) -> tuple[str, set[str]]:
    """Return an edit tool's diff without withheld lines, and the fingerprints of those that the call wrote anew.

    `as_of` is the time of an imported edit.
    """
    withheld = gate.withheld
    marked = [line for hunk in parse(diff) for line in hunk.lines]
    fingerprints = {line[1:]: withheld.fingerprint(line[1:]) for line in marked}
    listed = withheld.withheld_among(fingerprints.values(), path, as_of=as_of)
    if not listed:
        return diff, set()
    old = {line[1:] for line in marked if line[0] != "+"}
    rewritten = listed - {fingerprints[text] for text in old}
    hidden = still_withheld(gate, path, listed - rewritten)
    hidden_texts = {text for text, fingerprint in fingerprints.items() if fingerprint in hidden}
    # A line that is changed in part repeats the rest of itself.
    removed = (line[1:] for line in marked if line[0] == "-")
    telling = _words(hidden_texts.intersection(removed)) - _words(old - hidden_texts)
    reworked = {line[1:] for line in marked if line[0] == "+" and not telling.isdisjoint(_words([line]))}
    withheld.add(path, reworked, as_of or now())
    if as_of is None:
        withheld.mark_gone_from_file(path, hidden - {fingerprints[line[1:]] for line in marked if line[0] != "-"})
    rewritten -= {fingerprints[text] for text in reworked}
    return replace_lines(diff, {text: placeholder(fingerprints[text]) for text in hidden_texts | reworked}), rewritten


def found_diff(gate: Gate, scanner: TreeScanner, observed: ObservedFiles, path: str, change: TreeChange) -> str:
    """Return a change that was found in the tree, with the text that may be kept; "" if there is none."""
    marked = [line for hunk in parse(change.diff) for line in hunk.lines]
    ids = {line[1:] for line in marked}
    is_open = change.is_tracked or observed.was_written(path)
    # Lines that were there already, or in a file that no call wrote, are kept only if the store has them anyway.
    unobserved = ids & change.earlier_ids if is_open else ids
    if ids - unobserved - scanner.lines.keys():
        for line in (scanner.tree.text(path) or "").split("\n"):
            scanner.line_id(line)
    texts = {line_id: scanner.lines[line_id] for line_id in ids - unobserved if line_id in scanner.lines}
    if len(texts) < len(ids):
        texts |= _stored_texts(gate, scanner, observed.lines(path), ids - texts.keys())
    hidden = still_withheld(
        gate, path, gate.withheld.withheld_among((line_id[:FINGERPRINT_LENGTH] for line_id in ids), path)
    )
    texts = {line_id: text for line_id, text in texts.items() if line_id[:FINGERPRINT_LENGTH] not in hidden}
    if hidden:
        reworked = _reworked_ids(marked, texts, hidden)
        gate.withheld.add(path, (texts.pop(line_id) for line_id in reworked), now())
        staying = {line[1 : 1 + FINGERPRINT_LENGTH] for line in marked if line[0] != "-"}
        gate.withheld.mark_gone_from_file(path, hidden - staying)
    if not is_open and not any(line[0] != " " and texts.get(line[1:], "").strip() for line in marked):
        return ""
    return replace_lines(change.diff, {line_id: texts.get(line_id, placeholder(line_id)) for line_id in ids})


def still_withheld(gate: Gate, path: str, listed: set[str]) -> set[str]:
    """Return the listed lines that the file's committed version lacks. The others are the repository's history."""
    if not listed:
        return listed
    committed = committed_fingerprints(gate, path) & listed
    gate.withheld.release(committed)
    return listed - committed


def committed_fingerprints(gate: Gate, path: str) -> set[str]:
    tree = WorkingTree(gate.place.root, time.monotonic() + _GIT_SECONDS)
    return set(map(gate.withheld.fingerprint, tree.committed_lines(path))) if gate.place.repository else set()


def _stored_texts(gate: Gate, scanner: TreeScanner, stored: set[str], ids: set[str]) -> dict[str, str]:
    """Return the text of those lines that the store holds. A traceback quotes a line without its indentation."""
    by_fingerprint = {gate.withheld.fingerprint(line): line for line in sorted(stored | {""}, key=len)}
    texts = {}
    for line_id in ids:
        line = by_fingerprint.get(line_id[:FINGERPRINT_LENGTH])
        if line is not None:
            spellings = (line, *(indent + line.strip() for indent in _INDENTS))
            texts[line_id] = next((text for text in spellings if scanner.line_id(text) == line_id), line)
    return texts


def _reworked_ids(marked: list[str], texts: dict[str, str], hidden: set[str]) -> set[str]:
    """Return the added lines that may repeat a withheld line whose place they took. Its words are not known."""
    reworked: set[str] = set()
    block: list[str] = []
    for line in [*marked, " "]:
        if line[0] != " ":
            block.append(line)
            continue
        removed = [changed[1:] for changed in block if changed[0] == "-"]
        if any(line_id[:FINGERPRINT_LENGTH] in hidden for line_id in removed):
            known = [_words([texts[line_id]]) for line_id in removed if line_id in texts]
            added = [changed[1:] for changed in block if changed[0] == "+" and changed[1:] in texts]
            reworked.update(line_id for line_id in added if not _follows_from(_words([texts[line_id]]), known))
        block = []
    return reworked


def _follows_from(words: set[str], known_lines: list[set[str]]) -> bool:
    """Whether a new line is a known one, with words taken out or with one word in place of another."""
    return any(words <= known or (len(words - known) == 1 and words & known and known - words) for known in known_lines)


def _words(lines: Iterable[str]) -> set[str]:
    return {found[0] or found[1] for line in lines for found in _WORD.finditer(line[:2000].lower())}


def follow_rewording(gate: Gate, path: str, lines: list[str], stored_lines: list[str]) -> None:
    """If a withheld line is gone from a file's `lines`, list whatever unobserved lines may have taken its place."""
    withheld = gate.withheld
    listed = withheld.in_file(path)
    present = {withheld.fingerprint(line): line for line in lines} if listed else {}
    if not (missing := listed - present.keys()):
        return
    explained = listed | committed_fingerprints(gate, path) | set(map(withheld.fingerprint, stored_lines))
    unexplained = [line for fingerprint, line in present.items() if fingerprint not in explained]
    withheld.add(path, unexplained, now())
    # What went into the stash will come back.
    has_stash = gate.place.repository and os.path.exists(os.path.join(gate.place.repository, "logs", "refs", "stash"))
    withheld.mark_gone_from_file(path, [withheld.fingerprint(UNREAD)] if has_stash else missing)
