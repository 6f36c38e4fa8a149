"""Finds the chains that had an error, a command or a path."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import MAX_OUTPUT
from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.errors import StoreBusyError
from hardwon.engine.base.private_spans import drop_recalls
from hardwon.engine.base.terms import query_terms
from hardwon.engine.base.text import plain
from hardwon.engine.chains.fingerprints import execution_key, hashed_error, main_step
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.records import ChainHistory
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.search.keyword import match_rows
from hardwon.engine.shell.reduce import Execution, reduce_line
from hardwon.engine.shell.roles import LOOKS_ONLY
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import IN_JSON_LIST, rows
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from hardwon.engine.toolchains.read import read_output

# What can match, the surest first. The first four are ways to match an error.
MATCHES = ("error", "test", "rule", "words", "path", "command")
_SHOWN = 5
_POOL = 100
_MAX_PARTS = 20
_MOST_WORDS, _ALL_WORDS = 0.85, 0.999


@dataclass(frozen=True, slots=True)
class Failure:
    history: ChainHistory
    # Those of `MATCHES` that hold; empty if nothing was asked.
    matched: tuple[str, ...]
    # The chain's own record of the error that was asked about.
    error: ChainError | None


def find_failures(store: Store, caller: Caller, *, error: str = "", command: str = "", path: str = "") -> list[Failure]:
    """Return the best few chains, or the newest if nothing is asked.

    An error is mostly met again under another command, so where it matches, `command` and `path` only rank.
    """
    error, command, path = (plain(text).strip() for text in (error[-MAX_OUTPUT:], command, path))
    if error:
        # The keys need no index.
        with suppress(StoreBusyError):
            index_new_events(store)
    finder, root = _Finder(store, caller), caller.place.root
    steps = reduce_line(command, root)[1] if command else []
    with store.reading():
        if error:
            finder.by_error(error, caller.place.relative(main_step(steps).directory) if steps else "")
        with_error = set(finder.matched)
        if path:
            finder.by_path(path)
        if steps:
            finder.by_command(steps)
        found = list(finder.chains.values()) if error or command or path else finder.select("1")
        found = [chain for chain in found if chain.id in with_error] or found
        return [
            Failure(
                chain_history(store, caller, chain.id),
                tuple(name for name in MATCHES if name in finder.matched.get(chain.id, ())),
                finder.errors.get(chain.id),
            )
            for chain in sorted(found, key=finder.rank, reverse=True)[:_SHOWN]
        ]


class _Finder:
    def __init__(self, store: Store, caller: Caller) -> None:
        self.store = store
        self.caller = caller
        self.chains: dict[str, Chain] = {}
        self.matched: dict[str, set[str]] = {}
        self.errors: dict[str, ChainError] = {}

    def by_error(self, output: str, directory: str) -> None:
        place = self.caller.place
        output = drop_recalls(output)
        errors = read_output(output, root=place.root, directory=directory, failed=True).errors[:_MAX_PARTS]
        keyed = [hashed_error(error, self.store.home.key) for error in errors]
        for asked in keyed:
            for chain in self._listed(asked.key, asked.outline):
                if own := chain.find(asked):
                    self._add(chain, "test" if asked.is_vague or own.is_vague else "error", own)
        if self.matched:
            return
        for asked in keyed:
            for chain in self._listed(asked.rule):
                self._add(chain, "rule", next((own for own in chain.errors if own.rule == asked.rule), None))
        # Keys are of errors as they were printed, but stored words have passed the gate.
        output = Gate(self.store.home, place).clean_output(output, directory)
        errors = read_output(output, root=place.root, directory=directory, failed=True).errors[:_MAX_PARTS]
        # Two errors of one kind share nearly all of their output, so one that was read must match in every word.
        floors = {} if any(error.kind != "other" for error in errors) else {output: _MOST_WORDS}
        for text, floor in (dict.fromkeys((error.text for error in errors[:3]), _ALL_WORDS) | floors).items():
            for chain in self._worded(text, floor):
                self._add(chain, "words")

    def by_command(self, steps: list[Execution]) -> None:
        place, key = self.caller.place, self.store.home.key
        working = [step for step in steps if step.role not in LOOKS_ONLY][:_MAX_PARTS] or steps[:1]
        keys = [execution_key(step, place, key) for step in working]
        found = self._listed(*(f"run:{execution}" for execution in (*keys, "+".join(keys))))
        # `pytest` also stands for `pytest -q tests/`, in whichever folder.
        for step in working:
            found += self.select("instr(' ' || (state ->> 'command') || ' ', ?)", f" {step.text} ")
        for chain in found:
            self._add(chain, "command")

    def by_path(self, path: str) -> None:
        path = self.caller.place.relative(os.path.realpath(path) if os.path.isabs(path) else os.path.normpath(path))
        named = "SELECT 1 FROM json_each(state, '$.errors') WHERE instr('/' || (value ->> 'path') || '/', ?1)"
        edited = (
            "SELECT 1 FROM chain_events CROSS JOIN events ON events.seq = event WHERE chain = chains.id "
            "AND kind = 'edit' AND instr('/' || events.path || '/', ?1) "
            f"AND +({self.caller.visible_events(self.store)})"
        )
        # A file, a folder, or the last parts of either.
        part = "/" if path in ("", ".") else f"/{path.replace(os.sep, '/')}/"
        for chain in self.select(f"(EXISTS ({named}) OR EXISTS ({edited}))", part):
            self._add(chain, "path")

    def select(self, condition: str, *values: str) -> list[Chain]:
        sql = f"SELECT state FROM chains WHERE {condition} AND {self.caller.visible_chains(self.store)}"
        with self.store.reading() as db:
            return [
                chain_from_json(state) for (state,) in rows(db, f"{sql} ORDER BY last_at DESC LIMIT {_POOL}", *values)
            ]

    def rank(self, chain: Chain) -> tuple[list[bool], bool, int]:
        matched = self.matched.get(chain.id, set())
        return [name in matched for name in MATCHES], bool(matched) and chain.fix is not None, chain.last_at

    def _listed(self, *keys: str) -> list[Chain]:
        project = self.caller.project(self.store) or 0
        listed = f"SELECT chain FROM chain_keys WHERE project = {project:d} AND key {IN_JSON_LIST}"
        return self.select(f"id IN ({listed})", json.dumps(keys)) if any(keys) else []

    def _worded(self, text: str, floor: float) -> list[Chain]:
        # Line numbers and durations differ between runs.
        terms = query_terms(text)
        terms = [term for term in terms if not term.isdigit()] or terms
        with self.store.reading() as db:
            failed = match_rows(db, terms, "events", f"{self.caller.visible_events(self.store)} AND outcome = 'failed'")
        seqs = [match.seq for match in failed if match.coverage >= floor]
        return self.select(f"id IN (SELECT chain FROM chain_events WHERE event {IN_JSON_LIST})", json.dumps(seqs))

    def _add(self, chain: Chain, match: str, error: ChainError | None = None) -> None:
        self.chains[chain.id] = chain
        self.matched.setdefault(chain.id, set()).add(match)
        if error is not None:
            self.errors.setdefault(chain.id, error)
