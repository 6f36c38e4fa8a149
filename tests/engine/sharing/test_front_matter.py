import pytest

from hardwon.engine.sharing.front_matter import read_document, write_document

TEXT = "---\nid: 0012345678901234\nTags: [no, 1.10]\ndone: yes\n---\n# Title\n\n---\nmore\n"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n" + TEXT.replace("-\nid", "- \nid"),
    ],
)
def test_values_stay_as_typed_however_the_file_was_saved(text):
    document = read_document(text)
    assert (document.text("id"), document.labels("tags")) == ("0012345678901234", ("no", "1.10"))
    assert document.flag("done")
    assert document.body == "# Title\n\n---\nmore\n"


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ("Just a sentence", "not a set of fields"),
        ("a: b\nc: d: e", "not YAML at line 3"),
        ("a: \0", "not YAML"),
        ("a: \ud800", "not text"),
        ("a: &a [*a]", "not YAML"),
        ("[a]: b", "not YAML"),
        ("a: " + "[" * 90 + "]" * 90, "nested too deeply"),
        ("a: &a [x]\nb: [" + "*a, " * 9 + "]", "too many aliases"),
        ("a: " + "x" * 70_000, "over 64,000"),
    ],
    ids=range(9),
)
def test_a_block_that_is_not_front_matter_stays_in_the_body(block, fault):
    text = f"---\n{block}\n---\nWords\n"
    document = read_document(text)
    assert (document.fields, document.body) == ({}, text)
    assert fault in document.fault


def test_a_tag_builds_no_object():
    assert read_document("---\na: !!python/object/apply:os.getcwd []\n---\n").fields == {"a": []}


def test_what_is_written_reads_back():
    fields = {"id": "123e4", "tags": ["a: b", "#c", "é, ü", "null", "---", "😀"]}
    document = read_document(write_document(fields, "Body\n"))
    assert (document.fields, document.body) == (fields, "Body\n")
