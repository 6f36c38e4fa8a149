"""Tables, aligned, boxed or separated: a row that a secret's name labels, and a column that one heads."""

import re
from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import Name, threshold_of
from hardwon.engine.privacy.secrets.passage import REACH, Passage, Span
from hardwon.engine.privacy.secrets.reading import read_value, secret_at
from hardwon.engine.privacy.secrets.values import MIXED

_BORDERS = "|│┃║"
_CELL_GAP = pattern(rf"[`*\"]{{0,2}}+(?:[ \t]{{0,80}}+[{_BORDERS}][ \t]{{0,80}}+|[ \t]{{2,80}}+|\t)")
_BOXED_CELL = pattern(rf"[^{_BORDERS}]++")
_SEPARATED_CELL = pattern(r"(?<![^,])[^,]*+")
_ALIGNED_CELL = pattern(r"\S++(?: \S++)*+")
_HEADER = pattern(rf"[A-Za-z_ \t,\"()*#/.{_BORDERS}-]++")
_RULE = frozenset(f"-=+:─━═┼├┤╋╬╪╞╡┡┩╇ {_BORDERS}")


def value_in_row(passage: Passage, name: Name) -> Span | None:
    following = passage.text[name.end : name.end + 4]
    if passage.is_source or not any(char in following for char in ("  ", "\t", *_BORDERS)):
        return None
    gap = _CELL_GAP.match(passage.text, name.end)
    value = read_value(passage.text, gap.end()) if gap else None
    if value is None or name.text.startswith("-"):
        return None
    after = passage.line_after(value.after)
    if after.strip() and not _CELL_GAP.match(after):
        return None
    # A plain word may be a type or the next heading, unless a variable's name has only it beside it.
    is_alone = not (passage.line_before(name.start) + after).strip(f" \t{_BORDERS}")
    is_firm = is_alone and not value.text.isupper() and not value.text.istitle()
    return value.span_if_secret(name.threshold if is_firm else max(name.threshold, MIXED))


def find_in_columns(passage: Passage, names: list[Name]) -> Iterator[Span]:
    done = 0
    for name in () if passage.is_source else names:
        if name.start < done:
            continue
        header = passage.line_before(name.start) + passage.line_after(name.start)
        done = name.start + len(passage.line_after(name.start))
        cell = _cell_pattern(header)
        if cell is None or len(header) >= REACH or not _HEADER.fullmatch(header):
            continue
        labels = [label.strip(' \t"*') for label in cell.findall(header.strip())]
        thresholds = [threshold_of(label) if label.count(" ") < 3 else 0 for label in labels]
        for start, line in passage.lines_below(name.start) if any(thresholds) and len(thresholds) > 1 else ():
            if line and _RULE.issuperset(line):
                continue
            cells = list(cell.finditer(line.rstrip(), len(line) - len(line.lstrip())))
            if len(cells) != len(thresholds):
                break
            done = start + len(line)
            for found, threshold in zip(cells, thresholds, strict=True):
                word = found[0].strip()
                at = start + found.start() + found[0].find(word)
                if (
                    threshold
                    and word
                    and " " not in word
                    and (span := secret_at(passage.text, at, max(threshold, MIXED)))
                ):
                    yield span[0], min(span[1], at + len(word))


def _cell_pattern(header: str) -> re.Pattern[str] | None:
    if any(border in header for border in _BORDERS):
        return _BOXED_CELL
    if "," in header and ", " not in header:
        return _SEPARATED_CELL
    return _ALIGNED_CELL if "  " in header.strip() or "\t" in header.strip() else None
