import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hardwon.hooks.setup.json_edit import JsonText
from hardwon.hooks.setup.json_tree import parse

GAPS = st.lists(
    st.sampled_from([" ", "\t", "\n", "\r\n", "\n  ", "// a, ] }\n", '/* " , */', "/* a\n// b */"]),
    max_size=3,
).map("".join)
SCALARS = st.sampled_from(["1", "-2.5e3", "true", "null", '"a"', '"// \\" ]"', '"é\\u00e9"'])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


@st.composite
def containers(draw, depth=1):
    """An object or array with a gap wherever one may stand."""
    is_object = draw(st.booleans())
    parts = []
    for number in range(draw(st.integers(0, 3))):
        label = f'"k{number}"{draw(GAPS)}:{draw(GAPS)}' if is_object else ""
        value = draw(SCALARS | containers(depth - 1) if depth else SCALARS)
        parts.append(draw(GAPS) + label + value + draw(GAPS))
    body = ",".join(parts) + ("," if parts and draw(st.booleans()) else "") + draw(GAPS)
    return f"{{{body}}}" if is_object else f"[{body}]"


@settings(deadline=None)
@given(VALUES, st.sampled_from([None, 2, "\t"]))
def test_reads_plain_json_as_the_standard_library_does(value, indent):
    assert parse(json.dumps(value, indent=indent)).value == value


@example("[\n1 \n]", None)
@settings(deadline=None)
@given(containers(), VALUES)
def test_removing_what_was_appended_restores_the_text(text, value):
    document = JsonText(text)
    before, padding = document.root.value, document.padding(())
    if isinstance(before, dict):
        step, expected = "new", {**before, "new": value}
        document.append((), value, step)
    else:
        step, expected = len(before), [*before, value]
        document.append((), value)
    assert document.root.value == expected

    document.remove((step,))
    if not before:
        document.pad((), padding)
    assert document.text == text


@settings(deadline=None)
@given(containers(), st.integers(0, 2))
def test_removing_any_item_leaves_the_others_and_the_comments_between_them(text, number):
    document = JsonText(text)
    items = document.root.items
    if not items:
        return
    gone = items[number % len(items)]
    document.remove((gone.step,))
    assert [item.node.value for item in document.root.items] == [i.node.value for i in items if i is not gone]
    outside = text[: gone.start] + text[gone.node.end :]
    assert document.text.count("/") == outside.count("/")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n\t"a": 1\n}', '{\n\t"a": 1,\n\t"b": [\n\t\t2\n\t]\n}'),
        ('{\r\n "a": 1\r\n}\r\n', '{\r\n "a": 1,\r\n "b": [\r\n  2\r\n ]\r\n}\r\n'),
        ('{\n "a": 1 // one\n}', '{\n "a": 1, // one\n "b": [\n  2\n ]\n}'),
        ('{\n "a": 1,\n}', '{\n "a": 1,\n "b": [\n  2\n ],\n}'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ("{}", '{\n  "b": [\n    2\n  ]\n}'),
    ],
)
def test_an_addition_follows_the_style_of_the_text(before, after):
    document = JsonText(before)
    document.append((), [2], "b")
    assert document.text == after


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        '{"a"}',
        '{"a": }',
        '{"a": 1 "b": 2}',
        "[,]",
        "[1,,]",
        "{a: 1}",
        "[01]",
        '["\n"]',
        "{} {}",
        "[/* ]",
    ],
)
def test_refuses_what_is_not_json(text):
    with pytest.raises(json.JSONDecodeError):
        parse(text)


def test_refuses_endless_nesting_without_overflowing():
    with pytest.raises(json.JSONDecodeError, match="nested too deeply"):
        parse("[" * 5000)
