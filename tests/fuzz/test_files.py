"""Front matter, note files, Markdown, bundles and configuration."""

import gzip
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import strategies as st

from hardwon.engine.base.config_parser import DEFAULTS, parse_config
from hardwon.engine.base.drafts import NOTE_KINDS, REACHES, Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import plain
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.sharing.front_matter import read_document, write_document
from hardwon.engine.sharing.note_file import NoteFile, parse, render
from hardwon.engine.store.store import Store
from hardwon.engine.sync.sections import sections
from hardwon.engine.transfer.bundle import read_bundle, write_bundle
from tests.fuzz.making import chances, encoded, holds, lines, mutants, resaved, reshaped, texts
from tests.fuzz.stored import assert_readable
from tests.support.cart import solve
from tests.support.cli import ask

ID = "0123456789abcdef"
LABELS = st.lists(lines.map(str.strip).filter(bool), max_size=3, unique=True).map(tuple)
NOTE = render(
    NoteFile(ID, Draft("Cents", "# Why\n```\nx\n```\nSo.", "todo", "general", tags=("a", "b")), created_at=10**12)
)
YAML = ("---\n", "\n...\n", "&a ", "*a", "<<: ", "!!python/name:os.system ", "? ", "- ", ": ", "|\n", '"\\e\\0\\ud800"')
ANY_NOTE = mutants([NOTE], *YAML, "\ncreated: 0001-01-01T00:00+23:00\n") | texts(*YAML).map("---\n{}\n---\nA".format)
CONFIG = (
    '[privacy]\ndeny_paths = ["a/"] # why\n[retention]\ndays = 30\n[console]\nkeys.app.quit = "x"\ntheme = "light"\n'
)


def or_refusal(read, *arguments, **options):
    try:
        return read(*arguments, **options)
    except HardwonError as error:
        assert str(error).isprintable() and len(str(error)) < 500
        return None


@holds(fields=st.dictionaries(st.sampled_from(["a", "no", "1"]), st.text() | st.lists(st.text())), body=lines)
def test_front_matter_comes_back_as_it_was_written(fields, body):
    document = read_document(write_document(fields, body))
    assert (document.fields, document.body, document.fault) == (fields, body.rstrip() + "\n", "")


@holds(text=ANY_NOTE.map(lambda text: text.replace("\r", "").lstrip("\ufeff")), examples=40)
def test_any_document_is_read_the_same_with_crlf_and_a_mark_and_a_fault_loses_nothing(text):
    document = read_document(text)
    assert read_document("\ufeff" + text.replace("\n", "\r\n")) == document
    assert text.endswith(document.body) and (not document.fault or (document.body, document.fields) == (text, {}))


@holds(words=LABELS, tags=LABELS, kind=st.sampled_from(NOTE_KINDS), reach=st.sampled_from(REACHES))
def test_a_note_file_comes_back_as_it_was_written_however_it_was_saved(words, tags, kind, reach):
    body = "\n".join(f"x{word}" for word in words)
    draft = Draft(" ".join(("A", *words)), body, kind, reach, "high", tags=tags, paths=tags, triggers=words)
    note = NoteFile(ID, draft, author="agent", created_at=10**12)
    assert [parse(data, "") for data in (render(note).encode(), *resaved(render(note)))] == [note] * 4


@holds(text=ANY_NOTE, examples=60)
def test_a_damaged_note_file_is_refused_or_can_be_written_again_without_controls(text):
    if note := or_refusal(parse, encoded(text), ID):
        assert plain(render(note)) == render(note)
        again = or_refusal(parse, render(note).encode(), "")
        assert again is None or replace(again, draft=note.draft, created_at=note.created_at) == note


@holds(text=ANY_NOTE, name=st.sampled_from(["a.md", "MEMORY.md"]), examples=16)
def test_a_markdown_memory_becomes_candidates_without_controls_or_is_refused(store, person, tmp_path, text, name):
    (tmp_path / name).write_bytes(encoded(text))
    or_refusal(import_paths, store, [str(tmp_path / name)], here=person.place)
    for note in list_candidates(store, person, limit=3):
        whole = "\n".join([note.headline, note.body, *note.tags, *note.paths])
        assert note.headline and plain(whole) == whole


@holds(
    text=texts("\n# ", "\n===\n", "\n```\n", "\n\n", "\n== ", " needle "), ending=st.sampled_from(["md", "rst", "adoc"])
)
def test_no_paragraph_is_lost_between_sections(text, ending):
    found = list(sections(f"a.{ending}", f"first\n\n{text}\n\nlast words\n"))
    assert found[0][1].startswith("first") and found[-1][1].endswith("last words")


@pytest.fixture
def bundle(agent, repo, tmp_path):
    solve(agent)
    ask(repo, "sync", "--no-embed")
    ask(repo, "note", "add", "Prices are in cents", "--tag", "money")
    ask(repo, "goal", "add", "Ship it")
    ask(repo, "project", "export", str(tmp_path / "whole.hardwon"), "--yes")
    return tmp_path / "whole.hardwon"


@holds(chance=chances)
def test_a_bundle_with_changed_bytes_is_refused_or_unharmed(bundle, chance):
    whole, is_packed = bundle.read_bytes(), chance.random() < 0.5
    data = bytearray(whole if is_packed else gzip.decompress(whole))
    at = chance.randrange(len(data))
    data[at : at + chance.choice((0, 1, 50, len(data)))] = chance.randbytes(chance.randint(0, 2))
    bundle.with_name("changed").write_bytes(data)
    assert or_refusal(list, read_bundle(str(bundle.with_name("changed")))) in (None, list(read_bundle(str(bundle))))


@holds(chance=chances, examples=12)
def test_a_reshaped_bundle_with_a_true_checksum_is_imported_whole_or_not_at_all(bundle, person, chance):
    records, folder = list(read_bundle(str(bundle))), bundle.with_name(str(chance.getrandbits(64)))
    at = chance.randrange(len(records))
    records[at] = reshaped(records[at], chance)
    folder.mkdir(exist_ok=True)
    (folder / "one.hardwon").unlink(missing_ok=True)
    write_bundle(str(folder / "one.hardwon"), records)
    with closing(Store(Home(str(folder)))) as store:
        if or_refusal(import_paths, store, [str(folder / "one.hardwon")], here=person.place) is None:
            with store.reading() as db:
                assert db.execute("SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM notes)").get == 0
        assert_readable(store, 20)


@holds(text=mutants([CONFIG], "[[", '"""', "\\u001b", '"\\u001b[2J" = 1\n'), examples=60)
def test_a_configuration_has_values_of_the_right_types_or_is_refused_in_one_line(text):
    values = or_refusal(parse_config, encoded(text), "config.toml", in_repository=False)
    assert all(type(value) is type(DEFAULTS[key]) for key, value in (values or {}).items())
    if values is not None and set(text).isdisjoint("\r\ufeff"):
        assert [parse_config(data, "", in_repository=False) for data in resaved(text)] == [values] * 3
