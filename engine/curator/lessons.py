"""Drafts lessons from hard-won and recurring failures. Every sentence reports or quotes what was observed."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from hardwon.engine.base.drafts import MAX_HEADLINE, MAX_LABEL, Draft
from hardwon.engine.base.similarity import code_names
from hardwon.engine.base.text import counted, one_line, to_json
from hardwon.engine.chains.relevance import is_related
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.curator.quoting import diagnosis, example_rank, fix_lines, main_file, tried_lines
from hardwon.engine.curator.topics import ErrorCase, Topic
from hardwon.engine.sessions.outline import Said
from hardwon.engine.store.database import IN_JSON_LIST

_MOST_CITED = 8
_MOST_NAMED = 3
_SUBJECT = 80
# The stage of a lesson about a failure with no fix. Each chain of one that has a fix adds a stage.
_UNSOLVED = 1
_CUT_WORD = re.compile(r"[,;:]? \S{0,24}…$")
_ASIDE = re.compile(r" \(line \d+\)|: sig: .*")
_WORD = re.compile(r"`[^`]*`\S*|\"[^\"]*\"\S*|\S+")


def propose_lessons(proposer: Proposer, topics: Iterable[Topic], chains: Collection[str] | None = None) -> None:
    """With `chains`, take the topics that they touch. Without, take every recurring one."""
    for topic in topics:
        own = [case for case in topic.cases if chains is None or case.chain.id in chains]
        if own and topic.is_recurring:
            cases = topic.cases
        else:
            cases = tuple(case for case in own if chains is not None and _is_hard_won(proposer, case))[-1:]
        fixed = [case for case in cases if case.fix]
        if not cases or (topic.is_recurring and fixed and all(_is_coincidence(proposer, case) for case in fixed)):
            continue
        mark = proposer.mark("lesson", str(proposer.project), topic.name)
        stage = _UNSOLVED + (len(cases) + 1 if topic.is_recurring else bool(cases[0].fix))
        was = proposer.position(mark)
        if was < stage and (was or not _is_covered(proposer, cases)):
            draft = _recurring(proposer, topic) if topic.is_recurring else _hard_won(proposer, cases[0])
            proposer.offer(mark, draft, stage, corrects=was == _UNSOLVED)


def _is_hard_won(proposer: Proposer, case: ErrorCase) -> bool:
    """Where the agent said what the cause was, one attempt that failed is enough."""
    if case.is_hard_won(proposer.store):
        return True
    return case.failed_attempts(proposer.store) > 0 and diagnosis(proposer, case) is not None


def _is_coincidence(proposer: Proposer, case: ErrorCase) -> bool:
    """Whether nothing ties the edits that it passed after to the error, as when a package was installed unseen."""
    if case.fix is None or case.fix.commands or not case.fix.files:
        return False
    is_tied = any(is_related(case.error, path, diff) for path, diff in case.fix.files.items())
    return not is_tied and diagnosis(proposer, case) is None


def _is_covered(proposer: Proposer, cases: Sequence[ErrorCase]) -> bool:
    """Tests that failed and passed together share one lesson."""
    sql = (
        "SELECT count(DISTINCT target) FROM links JOIN notes ON source = id WHERE type = 'evidence' "
        f"AND target {IN_JSON_LIST} AND content ->> 'kind' = 'lesson'"
    )
    with proposer.store.reading() as db:
        cited: int = db.execute(sql, (to_json([case.chain.id for case in cases]),)).get
    return 2 * cited > len(cases) or cited >= _MOST_CITED


def _hard_won(proposer: Proposer, case: ErrorCase) -> Draft:
    command, said = _command([case]), diagnosis(proposer, case)
    ending = (
        f"; passed after {_fix_summary(case)}" if case.fix else f"; {counted(len(case.error.tried), 'attempt')} failed"
    )
    headline = _whole_words(case.error.text, MAX_HEADLINE - len(ending)) + ending
    if said:
        subject = f"{case.test} failed" if case.test else case.message
        subject = subject if len(subject) <= _SUBJECT else one_line(subject.partition(": ")[0], _SUBJECT)
        # What is said after the pass explains the fix, and must not be read as the failure.
        link = ". Why it passes now:" if case.fix and said.at >= case.fix.at else ":"
        headline = _whole_words(f"{subject}{link} {said.text}", MAX_HEADLINE)
    return _labelled(headline, [case], said).with_lesson(
        approach=_approach(tried_lines(proposer, case)) or f"Ran {command}.",
        symptom=f"{command} failed with {case.error.text}",
        cause=_cause(case, said) if case.fix else "Not known; no fix was seen.",
        retry_when=_retry(case),
    )


def _recurring(proposer: Proposer, topic: Topic) -> Draft:
    cases, command = topic.cases, _command(topic.cases)
    fixed = sorted((case for case in reversed(cases) if case.fix), key=example_rank)
    example = next(iter(fixed), cases[-1])
    said, message = diagnosis(proposer, example), _shared_message(example, cases)
    tests = {case.test for case in cases if case.test}
    if not fixed:
        headline = f"Flaky: {example.error.text}"
    elif len(tests) > 1:
        headline = f"Tests keep failing with {message}"
    else:
        ending = f"; passed after {_fix_summary(example)}"
        headline = _whole_words(f"Recurring: {example.error.text}", MAX_HEADLINE - len(ending)) + ending
    tried = [line for case in cases[-2:] for line in tried_lines(proposer, case)]
    return _labelled(_whole_words(headline, MAX_HEADLINE), [*cases, example], said).with_lesson(
        approach=f"Ran {command}. {_approach(tried)}",
        symptom=f"It failed in {counted(topic.occasions, 'session')}, for example with {example.error.text}",
        cause=_cause(example, said) if fixed else f"Not known; it passed {topic.flakes} times with nothing changed.",
        retry_when=_retry(example),
    )


def _whole_words(text: str, width: int) -> str:
    """Shorten a headline at the end of a word, unless that word is very long."""
    line = one_line(text, width)
    return line if line == " ".join(text.split()) else _CUT_WORD.sub("…", line)


def _shared_message(example: ErrorCase, cases: Sequence[ErrorCase]) -> str:
    """Return the example's message, with a gap for each name or value that most of the others lack."""
    messages = [_WORD.findall(_ASIDE.sub("", case.message)) for case in (example, *cases)]
    counts = Counter(word for words in messages[1:] for word in set(words))
    marked = [w if 2 * counts[w] > len(cases) or (w.isalpha() and w.islower()) else "…" for w in messages[0]]
    return " ".join(word for word, _ in groupby(marked)).strip("… ,:")


def _approach(tried: list[str]) -> str:
    return "These did not end it:" + "".join(f"\n  - {line}" for line in tried) if tried else ""


def _cause(case: ErrorCase, said: Said | None) -> str:
    lines = "".join(f"\n  {line}" for line in fix_lines(case, said) or ["a change that was not kept"])
    return (f'The agent said: "{said.text}" ' if said else "") + f"It passed after:{lines}"


def _fix_summary(case: ErrorCase) -> str:
    if case.fix and not case.fix.files:
        return f"`{one_line(case.fix.invocation or case.fix.commands[-1], 60)}`"
    others = len(case.fix.files) - 1 if case.fix else 0
    rest = f" and {counted(others, 'other file')}" if others else ""
    return f"a change to {one_line(os.path.basename(main_file(case)) or 'a file', 60)}{rest}"


def _retry(case: ErrorCase) -> str:
    return f"After a change to {_listed(list(case.fix.files) if case.fix else [case.error.path]) or 'the environment'}."


def _labelled(headline: str, cases: Sequence[ErrorCase], said: Said | None) -> Draft:
    """The last of `cases` is the example."""
    last = cases[-1]
    files = list(dict.fromkeys(filter(None, map(main_file, cases))))
    # What keeps happening in file after file is about their folder.
    if len(files) > _MOST_NAMED:
        files = list(filter(None, [os.path.commonpath(files)]))
    # A trigger alone calls a note. A test's name in code may; the words of an error or of a title are too common.
    tests = dict.fromkeys(case.test for case in cases[-_MOST_NAMED:])
    sort = "flaky" if last.chain.status == "flaky" else "test" if last.test else ""
    program = os.path.basename(next((word for word in last.chain.command.split() if "=" not in word), ""))[:40]
    chains = list(dict.fromkeys(case.chain.id for case in reversed(cases)))[:_MOST_CITED]
    return Draft(
        headline,
        kind="lesson",
        tags=tuple(filter(None, (sort, program))),
        paths=tuple(path for path in files if len(path) <= MAX_LABEL),
        triggers=tuple(test for test in tests if len(test) <= MAX_LABEL and code_names(test)),
        evidence=(*chains, *([said.event] if said else [])),
    )


def _command(cases: Iterable[ErrorCase]) -> str:
    return f"`{one_line(Counter(case.chain.command for case in cases).most_common(1)[0][0], 140)}`"


def _listed(paths: list[str]) -> str:
    names = list(dict.fromkeys(filter(None, map(os.path.basename, paths))))
    return ", ".join(names[:_MOST_NAMED]) + (" and others" if len(names) > _MOST_NAMED else "")
