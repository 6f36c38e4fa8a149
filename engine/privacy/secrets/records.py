"""A name that is itself data, with its value in the next field: `name:` and `value:`, and XML's forms of that."""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import Name
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.reading import read_value, secret_at
from hardwon.engine.privacy.secrets.values import MIXED, is_secret

_BETWEEN = r"""[\s"'\\,:={+~]{0,200}+"""
_OTHER_FIELD = (
    r"(?:\w{0,12}type|sensitive|secure|description|permissions|noecho|slotsetting|masked|protected|enabled|arn|version)"
    r"""["'\\]*+ *+[:=] *+(?:"[^"\n]{0,200}+"|[^\n,]{0,200}+)"""
)
_VALUE_FIELD = pattern(
    rf"""(?i){_BETWEEN}(?:{_OTHER_FIELD}{_BETWEEN}){{0,4}}(?:(?:parameter|secret|default)?value|default)"""
    r"""["'\\]*+ {0,40}+[:=] {0,40}+"""
)
_ELEMENT = pattern(
    r"[^<>\n]{0,100}+>\s{0,80}+(?:<value>)?(?:<!\[CDATA\[)?"
    r"(?P<value>[^<>\n]{1,2000}?)(?:\]\]>)?\s{0,80}+</"
)
_NEXT_ELEMENT = pattern(r"</\w++>\s{0,80}+<(?:value|string)>(?P<value>[^<>\n]{1,2000}+)</")
_NEXT_ITEM = pattern(r'"\n *+\d++\) (?=")')


def value_in_record(passage: Passage, name: Name) -> Span | None:
    before, after = passage.line_before(name.start), passage.lower[name.end : name.end + 500]
    if "</" in after and (span := _value_in_element(passage, name, before)):
        return span
    if before.strip() == "name:" and (span := _value_above(passage, name, name.start - len(before) - 1)):
        return span
    # Redis numbers a name and its value as two items, and a name always has the odd number.
    if before.endswith(') "') and before[-4:-3] in "13579" and (item := _NEXT_ITEM.match(passage.text, name.end)):
        is_setting = "config" in passage.command.lower()
        return secret_at(passage.text, item.end(), name.threshold if is_setting else max(name.threshold, MIXED))
    if "value" not in after and "default" not in after:
        return None
    field = _VALUE_FIELD.match(passage.text, name.end)
    value = read_value(passage.text, field.end()) if field else None
    if value is None or (passage.is_source and not value.is_quoted):
        return None
    return value.span_if_secret(
        name.threshold if name.text.isupper() or value.is_quoted else max(name.threshold, MIXED)
    )


def _value_above(passage: Passage, name: Name, line_end: int) -> Span | None:
    """Read an item of a YAML list that gives its value before its name."""
    _, field, value = passage.line_before(max(0, line_end)).partition("- value: ")
    return secret_at(passage.text, line_end - len(value), name.threshold) if field else None


def _value_in_element(passage: Passage, name: Name, before: str) -> Span | None:
    tag = before.rpartition("<")[2] if "<" in before else "/"
    if tag in ("name>", "key>", "Name>", "Key>"):
        found, threshold = _NEXT_ELEMENT.match(passage.text, name.end), name.threshold
    elif not tag or (tag.endswith(":") and tag[:-1].isalnum()):
        found, threshold = _ELEMENT.match(passage.text, name.end), name.threshold
    elif tag.endswith(('name="', 'key="')):
        # Android keeps both its keys and its labels in this form.
        found, threshold = _ELEMENT.match(passage.text, name.end), max(name.threshold, MIXED)
    else:
        return None
    is_found = found is not None and is_secret(
        found["value"], max(threshold, MIXED) if passage.is_source else threshold
    )
    return found.span("value") if found and is_found else None
