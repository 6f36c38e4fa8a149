"""A forgotten value is erased and refused in the encodings that programs print it in."""

import base64
import html
import json
import random
import re
import textwrap
from html.entities import codepoint2name
from urllib.parse import quote, quote_plus

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import write_private
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.rules import export_rules, import_rules, lift_rule, list_rules, read_export
from hardwon.engine.forget.selectors import ByCurrentPolicy, ByValue
from hardwon.engine.memories.events import list_events
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.rules import Rules, read_rules
from tests.support.disk import on_disk

VALUES = ("dana.whit@acme-corp.example", "José Müller-Ortiz", 'Tr0ub/4&d"or+9x', "k\\n%41&lt;😀?>~", "김철수")


def in_json(text):
    return json.dumps(text)[1:-1]


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


def named_entity(char):
    return f"&{codepoint2name[ord(char)]};" if ord(char) in codepoint2name else char


FORMS = {
    "URL": quote,
    "URL with nothing safe": lambda text: quote(text, safe=""),
    "URL with more safe": lambda text: quote(text, safe="@+&/"),
    "URL in lower case": lambda text: re.sub("%..", lambda found: found[0].lower(), quote(text)),
    "URL twice": lambda text: quote(quote(text)),
    "form": quote_plus,
    "JSON": in_json,
    "JSON with slashes": lambda text: in_json(text).replace("/", "\\/"),
    "JSON twice": lambda text: in_json(in_json(text)),
    "JSON in a URL": lambda text: quote_plus(in_json(text)),
    "ascii()": lambda text: ascii(text)[1:-1],
    "bytes": lambda text: repr(text.encode())[2:-1],
    "octal": lambda text: "".join(f"\\{byte:03o}" for byte in text.encode()),
    "HTML": html.escape,
    "HTML names": lambda text: "".join(map(named_entity, text)),
    "HTML numbers": lambda text: "".join(char if char.isalnum() else f"&#{ord(char)};" for char in text),
    "HTML hex": lambda text: "".join(f"&#x{ord(char):X};" for char in text),
    "base64": in_base64,
    "base64 of echo": lambda text: in_base64(f"{text}\n"),
    "URL-safe base64": lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    "base64 in a URL": lambda text: quote(in_base64(text), safe=""),
    "base64 of JSON": lambda text: in_base64(json.dumps({"sub": text})),
    **{
        f"base64 after {user}": lambda text, user=user: in_base64(f"{user}{text}!") for user in ("al:", "ann:", "dana:")
    },
}


@pytest.fixture
def forget(store, person):
    return lambda selector: erase(store, person, make_plan(store, person, selector))


@pytest.mark.parametrize("value", VALUES)
def test_a_rule_blanks_each_form_and_nothing_beside_it(store, forget, value):
    forget(ByValue(value, mask=True))
    rules = Rules(read_rules(store.home))
    masked = {name: rules.mask(f"a%20b\\t&amp; [{encode(value)}] end") for name, encode in FORMS.items()}
    assert masked == dict.fromkeys(FORMS, "a%20b\\t&amp; [<redacted>] end")
    others = [encode(value[:-1] + "_") for encode in FORMS.values()]
    assert [rules.mask(text) for text in others] == others


@pytest.mark.parametrize("mask", [False, True])
@pytest.mark.parametrize("value", VALUES[:3])
def test_every_form_is_counted_erased_and_then_refused(agent, store, person, forget, value, mask):
    forms = sorted({encode(value) for encode in FORMS.values()})
    for number, form in enumerate(forms):
        agent.report(f"cat file{number}", 1, f"cat: cannot load {form}")
    # Redaction may have taken one for a key.
    stored = on_disk(store.home.data, forms)
    plan = make_plan(store, person, ByValue(value, mask=mask))
    assert plan.counts["command"] >= len(stored) >= len(forms) - 3
    assert erase(store, person, plan).leftovers == ()
    for form in forms:
        agent.report("cat again", 1, f"cat: cannot load {form}")
    assert on_disk(store.home.data, forms) == []
    again = [event for event in list_events(store, person, limit=0) if event.command == "cat again"]
    assert (len(again), len(list_rules(store, person))) == (len(forms) if mask else 0, 1)


@pytest.mark.parametrize("before", range(45, 58, 2))
def test_base64_that_is_broken_into_lines_is_found_in_a_diff(agent, forget, before):
    lines = textwrap.wrap(in_base64("." * before + VALUES[0] + "." * 30), 76)
    agent.write("page.txt", "".join(f"  {line}\n" for line in lines))
    assert forget(ByValue(VALUES[0])).counts == {"edit": 1}


@pytest.mark.parametrize("prefix", ["/a/", "/ab/", "/abc/", "/abcd/"])
def test_base64_is_found_wherever_it_starts_in_a_path(prefix):
    assert ByValue(VALUES[0]).find(f"GET {prefix}{in_base64(VALUES[0])}/avatar")


def test_a_note_is_erased_for_an_encoded_form_and_refused_until_the_rule_is_lifted(store, person, forget):
    draft = Draft("The page fails", f"See /users?name={quote_plus(VALUES[1])}")
    add_note(store, person, draft)
    receipt = forget(ByValue(VALUES[1]))
    assert receipt.counts == {"note": 1}
    with pytest.raises(HardwonError, match="was forgotten"):
        add_note(store, person, draft)
    lift_rule(store, person, receipt.rule)
    add_note(store, person, draft)


def test_scrub_applies_an_imported_rule_to_encoded_forms(agent, store, person, forget, tmp_path):
    rule = forget(ByValue(VALUES[1])).rule
    export_rules(store, person, str(tmp_path / "rules.json"))
    lift_rule(store, person, rule)
    agent.report(f"curl localhost/{quote(VALUES[1])}")
    import_rules(store, person, read_export(str(tmp_path / "rules.json")))
    assert forget(ByCurrentPolicy(store)).counts == {"command": 1}


@pytest.mark.parametrize("form", ["form", "JSON", "bytes", "base64", "base64 after ann:", "base64 after dana:"])
def test_the_final_search_names_a_file_that_holds_an_encoded_form(store, forget, form):
    write_private(store.home.path("stray"), FORMS[form](VALUES[1]).encode())
    assert forget(ByValue(VALUES[1])).leftovers == (store.home.path("stray"),)


def test_broken_escapes_neither_raise_nor_hide_the_value():
    pieces = ["%", "%e9", "%ud800", "\\", "\\ud83d", "\\u{ffffff}", "\\377", "\\x", "&#", "&#99999999;", "&nope;", "="]
    chance, selector = random.Random(1), ByValue(VALUES[1], mask=True)
    for _ in range(300):
        before, after = ("".join(chance.choices([*pieces, "A", "+", "é"], k=6)) for _ in range(2))
        assert selector.rewrite(f"{before} {quote(VALUES[1])} {after}") == f"{before} <redacted> {after}"
