"""The write gate, the publishing screen and diffs."""

import pytest
from hypothesis import strategies as st

from hardwon.engine.base.calls import Origin
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.text import plain
from hardwon.engine.clients.codex.patches import from_patch
from hardwon.engine.diffs.hunks import bound, invert, parse, render
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.diffs.net import NetChange
from hardwon.engine.diffs.presence import pieces
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.sharing.screen import PublishingScreen
from tests.fuzz.making import holds, mutants, texts
from tests.support.cli import ask
from tests.support.disk import on_disk
from tests.support.secrets import made_up_secrets, samples

SHAPES = [text for text, _ in made_up_secrets().values()]
WORDS = ("token", "PASSWORD=", "secret: ", "://", "@host", "Bearer ", "--password ", "curl -u ", "Cookie: a=", "x9Kq")
ANY_TEXT = texts(*WORDS, *SHAPES) | mutants(SHAPES, *WORDS)
SETTINGS = [sample.text for sample in (*samples("secrets"), *samples("ordinary"))]
ORIGINS = [{}, {"code": True}, *(sample.origin for sample in samples("secrets") if sample.origin)]
SECRETS = st.integers(0, 1000).flatmap(lambda seed: st.sampled_from(sorted(made_up_secrets(seed).values())))
FILES = st.lists(st.sampled_from(["a", "b", "", " c", "-d", "+e", "@@ -1 +1 @@", "\\ f"]), max_size=14)
DIFF = make_diff("a\nb\nc\n" * 9, "a\nB\nc\n" + "a\nb\nc\n" * 7 + "d\n")


@pytest.fixture
def gate():
    write_private(Home.locate().config_file, b'privacy = {deny_terms = ["zebra"], deny_paths = ["**/our clients/*"]}')
    return Gate(Home.locate(), Place("/shop"))


def applied(diff, lines):
    lines = list(lines)
    for hunk in reversed(parse(diff)):
        start = hunk.old_start - bool(hunk.before)
        assert lines[start : start + len(hunk.before)] == hunk.before
        lines[start : start + len(hunk.before)] = hunk.after
    return lines


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


@holds(secret=SECRETS, before=ANY_TEXT, after=ANY_TEXT, colour=st.sampled_from(["", "\x1b[1m"]), examples=60)
def test_a_planted_secret_never_survives_whatever_lies_around_it(gate, secret, before, after, colour):
    text, value = secret
    whole = f"{before}\n{text.replace(value, value[:5] + colour + value[5:])}\n{after}"
    assert value not in gate.clean(whole) + gate.clean_output(whole, "")


@holds(seed=st.integers(0, 1000), mark=st.sampled_from([" ", "+", "-", "@@ -9,2 +9,2 @@ ", "\\ ", "@"]))
def test_a_key_survives_on_no_kind_of_line_in_a_diff(gate, seed, mark):
    text, value = made_up_secrets(seed)["github"]
    cleaned = gate.clean_diff("a.py", f"{DIFF}{mark}KEY = '{text}' # zebra\n+more\n", 12_000)
    assert value not in cleaned and "zebra" not in cleaned and cleaned.startswith(DIFF)


@holds(text=ANY_TEXT.map(plain), code=st.booleans(), examples=120)
def test_redaction_is_idempotent_and_keeps_each_line_in_its_place(gate, text, code):
    once = redact(text, code=code)
    assert redact(once, code=code) == once
    assert once.count("\n") == gate.clean(text, code=code).count("\n") == text.count("\n")


@holds(text=(mutants(SETTINGS, *WORDS) | texts(*SETTINGS)).map(plain), origin=st.sampled_from(ORIGINS), examples=200)
def test_damaged_settings_are_redacted_once_and_for_all(text, origin):
    once = redact(text, **origin)
    assert once.count("\n") == text.count("\n")
    assert redact(once, **origin | {"command": redact(origin.get("command", ""))}) == once


@holds(text=texts(), examples=40)
def test_plain_text_holds_no_control_and_is_plain_already(text):
    once = plain(text)
    assert plain(once) == once and once.encode().count(b"\n") == text.count("\n")
    assert set(once).isdisjoint("\0\r\x1b\x7f\x9b\u202e")


@holds(text=texts(*WORDS, "10.1.2.3", "db.corp", "/home/ann/", "%0A", "%41", "a@b.io", "．"), examples=40)
def test_the_publishing_screen_finds_something_in_whatever_it_would_mask(text):
    screen = PublishingScreen(Home.locate())
    masked = screen.mask(text)
    assert masked.count("\n") == text.count("\n")
    assert masked == plain(text) or screen.findings(text)


@holds(old=FILES, new=FILES, examples=40)
def test_a_diff_turns_one_text_into_the_other_and_back(old, new):
    diff = make_diff(text_of(old), text_of(new))
    assert applied(diff, old) == new and applied(invert(diff), new) == old
    assert applied(NetChange([diff]).diff(), old) == new


@holds(diff=mutants([DIFF]), size=st.integers(20, 400), examples=60)
def test_a_damaged_diff_can_be_stored_and_read(gate, diff, size):
    stored = gate.clean_diff("a.py", diff, size)
    assert len(stored) <= 5 * size + 40 and bound(stored, 12_000) == stored and plain(stored) == stored
    assert [hunk.after for hunk in parse(invert(stored))] == [hunk.before for hunk in parse(stored)]
    assert all(piece.added != piece.removed for piece in pieces(stored))
    added = {line for hunk in parse(stored) for line in hunk.lines}
    assert {line[1:] for h in parse(NetChange([stored]).diff()) for line in h.lines} <= {line[1:] for line in added}


@holds(patch=mutants([f"*** Begin Patch\n*** Update File: a.py\n{DIFF}*** Add File: b/c\n+x\n*** End Patch\n"]))
def test_a_codex_patch_gives_whole_hunks_and_the_same_with_crlf(patch):
    def edits(text):
        return [(call.file, call.diff) for call in from_patch(Origin("codex", "s", 0, "/shop"), text)]

    patch = patch.replace("\r", "")
    assert edits(patch.replace("\n", "\r\n")) == edits(patch)
    for file, diff in edits(patch):
        assert file.startswith("/") and "\0" not in file and render(parse(diff)) == diff


def test_the_line_that_git_quotes_in_a_hunks_header_passes_the_gate(repo, store):
    secrets = [made_up_secrets()[name] for name in ("github", "openai")]
    # git cuts the second in the middle, where it no longer looks like a key.
    for name, (text, _) in zip(("a", "b" * 50), secrets, strict=True):
        repo.write(f"{name}.py", f"{name} = '{text}'\n" + "    pass\n" * 9)
    repo.commit("Add them")
    for name in ("a", "b" * 50):
        repo.write(f"{name}.py", repo.read(f"{name}.py") + "    more\n")
    repo.commit("Add more")
    ask(repo, "sync", "--no-embed")
    diffs = [ask(repo, "show", e["id"])["diff"] for e in ask(repo, "log")["events"] if e["kind"] == "patch"]
    assert "@@ -9,2 +9,3 @@ a = '<redacted>'\n" in "".join(diffs)
    assert on_disk(store.home.data, [value[:12] for _, value in secrets]) == []
