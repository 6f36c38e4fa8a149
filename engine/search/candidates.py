"""Gathers and scores what both arms find. A commit and its patches are one candidate."""

from dataclasses import dataclass, field

from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.text import to_json
from hardwon.engine.search import scoring
from hardwon.engine.search.keyword import QueryWords
from hardwon.engine.search.meaning import QueryVector
from hardwon.engine.search.scoring import Score
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows

_BY_WORDS, _BY_MEANING, _SCORED = 600, 30, 50
_MAX_PATCHES = 40
_CHANGES = ("patch", "edit")
_SESSION = "(SELECT owner FROM session_spans WHERE session_spans.session = events.session)"


@dataclass(slots=True)
class Candidate:
    # The row that stands for it: an event's number, or a note's negated.
    rowid: int
    kind: str
    at: int | None
    failed: bool = False
    headline: str = ""
    # The agent's session that it happened in, if any.
    session: str = ""
    # For a commit: its project and hash, its patches' rows, and the file that matched best.
    commit: tuple[int, str] | None = None
    patches: list[int] = field(default_factory=list)
    path: str = ""
    words: float = 0.0
    lines: float = 0.0
    cosine: float | None = None


@dataclass(frozen=True, slots=True)
class Scored:
    candidate: Candidate
    score: Score
    is_relevant: bool
    # It is given only because nothing better is stored.
    is_weak: bool = False


@dataclass(frozen=True, slots=True)
class Scope:
    """SQL for the rows that may be candidates; None for no row of that table."""

    notes: str | None
    events: str | None
    project: int | None


def score_candidates(db: Database, words: QueryWords, meaning: QueryVector, scope: Scope) -> list[Scored]:
    """Return the likeliest candidates, best first."""
    found = _notes(db, words, meaning, scope) + _events(db, words, meaning, scope)
    best_words = max((candidate.words for candidate in found), default=0) or 1
    best_lines = max((candidate.lines for candidate in found), default=0) or 1
    for candidate in found:
        candidate.words /= best_words
        # Only a commit has both; anything else counts the one that it has for the other too.
        candidate.lines = candidate.lines / best_lines if candidate.kind in (*_CHANGES, "commit") else candidate.words
        candidate.words = candidate.lines * 0.6 if candidate.kind == "edit" else candidate.words
    likely = _shortlist(found)
    _join_commits(db, likely, scope)
    _add_cosines(meaning, likely)
    held = words.held_by([rowid for candidate in likely for rowid in (candidate.rowid, *candidate.patches)])
    scored = []
    for table, sign in (("notes", -1), ("events", 1)):
        own = [candidate for candidate in likely if candidate.rowid * sign > 0]
        # Scattered over many files, a query's words say less than they do in one.
        signs = [
            (c.cosine, max(words.coverage(held[c.rowid] | held[row]) for row in (c.rowid, *c.patches))) for c in own
        ]
        floor = scoring.floor_for(meaning.population(table, scope.project), meaning.thresholds)
        verdicts = scoring.relevant(signs, len(words.terms), floor)
        for candidate, is_relevant in zip(own, verdicts, strict=True):
            coverage = words.coverage(held[candidate.rowid].union(*(held[patch] for patch in candidate.patches)))
            scored.append(Scored(candidate, _score(candidate, coverage, has_model=bool(meaning)), is_relevant))
    return sorted(scored, key=lambda item: -item.score.total)


def _score(candidate: Candidate, coverage: float, *, has_model: bool) -> Score:
    parts = (candidate.cosine, candidate.words, candidate.lines, coverage)
    priors = scoring.priors(
        candidate.kind,
        failed=candidate.failed,
        headline=candidate.headline,
        age_days=(now() - (candidate.at or 0)) / DAY,
        files=len(candidate.patches),
    )
    return Score(*parts, scoring.relevance(*parts, has_model=has_model), priors)


def _shortlist(found: list[Candidate]) -> list[Candidate]:
    """Keep the best by words, and all that were near in meaning. No one kind may crowd out the others."""
    by_words = sorted(found, key=lambda candidate: -(candidate.words + 0.6 * candidate.lines))
    kinds: dict[str, int] = {}
    kept = []
    for place, candidate in enumerate(by_words):
        kinds[candidate.kind] = kinds.get(candidate.kind, 0) + 1
        most = _SCORED if candidate.kind == "note" else 10
        if place < _SCORED or candidate.cosine is not None or kinds[candidate.kind] <= most:
            kept.append(candidate)
    return kept


def _notes(db: Database, words: QueryWords, meaning: QueryVector, scope: Scope) -> list[Candidate]:
    if scope.notes is None:
        return []
    scores, cosines = words.best_rows("notes", scope.notes, 200), meaning.nearest("notes", scope.notes, 10, None)
    seqs = to_json([*(-rowid for rowid in scores), *cosines])
    return [
        Candidate(-seq, "note", at, words=scores.get(-seq, 0), cosine=cosines.get(seq))
        for seq, at in rows(db, f"SELECT seq, created_at FROM notes WHERE seq {IN_JSON_LIST} ORDER BY seq DESC", seqs)
    ]


def _events(db: Database, words: QueryWords, meaning: QueryVector, scope: Scope) -> list[Candidate]:
    if scope.events is None:
        return []
    scores = words.best_rows("events", scope.events, _BY_WORDS)
    cosines = meaning.nearest("events", scope.events, _BY_MEANING, scope.project)
    columns = f"seq, kind, at, outcome, headline, project, commit_hash, path, command, {_SESSION}"
    sql = f"SELECT {columns} FROM events WHERE seq {IN_JSON_LIST}"
    found: dict[object, Candidate] = {}
    for seq, kind, at, outcome, headline, project, commit, path, command, session in rows(
        db, sql + " ORDER BY seq DESC", to_json([*scores, *cosines])
    ):
        of_commit = kind in ("commit", "patch")
        # A line that passed a hundred times is one memory.
        key = (project, commit) if of_commit else (project, command) if outcome == "passed" else seq
        candidate = found.setdefault(key, Candidate(seq, kind, at, outcome == "failed", headline, session or ""))
        candidate.commit = (project, commit) if of_commit else None
        score = scores.get(seq, 0)
        if kind not in _CHANGES:
            candidate.words, candidate.cosine = max(score, candidate.words), cosines.get(seq)
        elif score > candidate.lines:
            candidate.lines, candidate.path = score, path
            candidate.rowid = seq if candidate.kind == "patch" else candidate.rowid
        if kind == "commit":
            candidate.rowid, candidate.kind = seq, kind
    return list(found.values())


def _join_commits(db: Database, candidates: list[Candidate], scope: Scope) -> None:
    """Give each commit all its rows, and let the commit stand for a patch that was found alone."""
    sql = (
        "SELECT seq, kind FROM events WHERE project = ? AND commit_hash = ? AND commit_hash != '' "
        f"AND kind IN ('commit', 'patch') AND +({scope.events}) ORDER BY kind LIMIT {_MAX_PATCHES}"
    )
    for candidate in candidates:
        for seq, kind in rows(db, sql, *candidate.commit) if candidate.commit else ():
            if kind == "commit":
                candidate.rowid, candidate.kind = seq, kind
            else:
                candidate.patches.append(seq)


def _add_cosines(meaning: QueryVector, candidates: list[Candidate]) -> None:
    for table, sign in (("events", 1), ("notes", -1)):
        lacking = [candidate for candidate in candidates if candidate.cosine is None and candidate.rowid * sign > 0]
        cosines = meaning.cosines(table, [abs(candidate.rowid) for candidate in lacking])
        for candidate in lacking:
            candidate.cosine = cosines.get(abs(candidate.rowid))
