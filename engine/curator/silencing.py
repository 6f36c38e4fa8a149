"""Recognises the ways to silence a check, which no draft may teach."""

import re

from hardwon.engine.base.chains import Fix

_SILENCER = re.compile(
    r"(?i)\b(?:nolint|noqa|nosec|nosonar|nocheck)\b|\b(?:type|pyright|lint): ?ignore|@ts-(?:ignore|expect-error)"
    r"|\b(?:eslint|pylint|rubocop|stylelint|swiftlint|shellcheck|warning)[-: ]+disable|\b(?:biome|prettier)-ignore"
    r"|pragma: no cover|#!?\[(?:allow\(|ignore)|@(?:Suppress\w*|Disabled|Ignore)\b|\bx(?:it|describe|test)\("
    r"|\b(?:mark|pytest|unittest|self|t|it|test|describe)\.(?:skip\w*|xfail|fixme)\b"
    r"|--(?:no-verify|deselect|passWithNoTests)\b|-DskipTests|\bHUSKY=0|\bSKIP=|continue-on-error"
    r"|\b(?:skip|disabl|silenc|suppress)\w* (?:\w+ ){0,3}(?:test|check|lint|linter|warning|hook)s?\b"
)


def silences_check(text: str) -> bool:
    return bool(_SILENCER.search(text))


def is_silencing_fix(fix: Fix) -> bool:
    added = [line for diff in fix.files.values() for line in diff.splitlines() if line.startswith("+")]
    return any(map(silences_check, [*added, *fix.commands, fix.invocation]))
