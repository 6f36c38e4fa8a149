"""Passwords in SQL that no name stands beside: `IDENTIFIED BY`, and the values of an `INSERT`."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import threshold_of
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.reading import read_value
from hardwon.engine.privacy.secrets.values import ANY, MIXED, is_secret

_IDENTIFIED = pattern(r"\bidentified (?:(?:with|via) \S{1,40}+\s++)?(?:by|as|using)\s++(?:password[ (])?")
_INSERT = pattern(r"insert into \S{1,80}? ?\(([^()]{1,600}+)\)\s*+values")
_ROW = pattern(r"[\s,]*+\(")
_ITEM = pattern(r"\s*+(?:[NE]?'((?:[^'\n]|''){0,2000}+)'|[\w.$?:%-]{1,80}+(?:\([^()]{0,200}+\))?)\s*+[,)]")


def find_in_sql(passage: Passage) -> Iterator[Span]:
    for found in _IDENTIFIED.finditer(passage.lower):
        value = read_value(passage.text, found.end())
        # "Identified by" is plain English too.
        is_statement = any(word in passage.line_before(found.start()).lower() for word in ("user ", "grant ", "role "))
        if value and (is_statement or passage.text[found.start()] == "I"):
            is_firm = value.is_quoted or passage.text.startswith("IDENTIFIED", found.start())
            if span := value.span_if_secret(ANY if is_firm else MIXED):
                yield span
    for found in _INSERT.finditer(passage.lower):
        thresholds = [threshold_of(column.strip()[:80]) for column in found[1].split(",")]
        if any(thresholds):
            yield from _find_in_rows(passage.text, found.end(), thresholds)


def _find_in_rows(text: str, at: int, thresholds: list[int]) -> Iterator[Span]:
    while row := _ROW.match(text, at):
        at = row.end()
        for threshold in thresholds:
            item = _ITEM.match(text, at)
            if item is None:
                return
            if threshold and item[1] and is_secret(item[1], threshold):
                yield item.span(1)
            at = item.end()
