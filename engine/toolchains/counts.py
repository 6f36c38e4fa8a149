"""Reads the numbers in a test runner's summary. Runners differ in their words and order, and in little else."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import TestCounts

_WORDS = {
    "passed": "passed|passing|pass|xpassed|flaky",
    "failed": "failed|failing|fail|failures|failure|errors|error|cancelled|unexpected successes",
    "skipped": "skipped|skips|skip|ignored|pending|todo|xfailed|incomplete|expected failures|expected fail",
    "deselected": "deselected|filtered out",
    "total": "total|tests run|tests|test|runs|examples|example",
}
_FIELDS = {word: field for field, words in _WORDS.items() for word in words.split("|")}
_WORD = "|".join(sorted(_FIELDS, key=len, reverse=True))
# `3 passed`, or `Passed: 3`.
_COUNT = pattern(rf"(?i)\b(?:(\d{{1,9}}) ({_WORD})\b(?![:=])|({_WORD})[:= ] *(\d{{1,9}})\b(?! [a-z]))")


def read_counts(summary: str) -> TestCounts:
    numbers: dict[str, int] = {}
    for number_before, word_after, word_before, number_after in _COUNT.findall(summary):
        field = _FIELDS.get((word_after or word_before).lower(), "")
        numbers[field] = numbers.get(field, 0) + int(number_before or number_after)
    failed, skipped = numbers.get("failed", 0), numbers.get("skipped", 0)
    # Some runners count only the tests that did not pass.
    remainder = max(numbers.get("total", 0) - failed - skipped, 0)
    return TestCounts(numbers.get("passed", remainder), failed, skipped, numbers.get("deselected", 0))
