import pytest

from hardwon.engine.sync.sections import MAX_SECTION, sections
from tests.support.disk import on_disk

GUIDE = "# Guide\n\nWelcome.\n\n## Install\n\nUse the walrus.\n\n## Run\n\nPress go.\n"


@pytest.mark.parametrize(
    ("path", "text", "wanted"),
    [
        ("a.md", "Lead\n# A\n## B ##\nb\n# C\nc", [("a.md", "Lead"), ("A > B", "b"), ("C", "c")]),
        ("a.md", "# A\n````\n```\n# no\n````\n## [B](x)\nb", [("A", "````\n```\n# no\n````"), ("A > B", "b")]),
        ("a.md", "A\n===\n\nB\n---\nb\n\n---\n\nc", [("A > B", "b\n\n---\n\nc")]),
        ("a.md", "---\ntitle: 'T'\nauthor: x\n---\nt\n## B\nb", [("T", "t"), ("T > B", "b")]),
        ("a.md", "---\nNot front matter.\n\nMore.", [("a.md", "---\nNot front matter.\n\nMore.")]),
        ("a.rst", "===\nA\n===\n\nB\n~~~\nb\n# c\n\nC\n~~~\nc", [("A > B", "b\n# c"), ("A > C", "c")]),
        ("a.adoc", "= A\n\n== B\nb", [("A > B", "b")]),
    ],
)
def test_text_is_split_at_its_headings(path, text, wanted):
    assert list(sections(path, text)) == wanted


def test_a_long_section_comes_in_parts_that_lose_no_word():
    text = "".join(f"Sentence {number} is here.\n\n" for number in range(400))
    bodies = [body for _, body in sections("a.md", text)]
    assert max(map(len, bodies)) <= MAX_SECTION
    assert " ".join(bodies).split() == text.split()


def test_sections_follow_their_file_and_its_last_commit(repo, store, read, stored):
    def indexed(word):
        return store.connection().execute("SELECT count(*) FROM words WHERE words MATCH ?", (word,)).get

    repo.write("docs/guide.md", GUIDE)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Explain", "--date=2020-01-01T00:00:00Z")
    repo.git("commit", "-qm", "Other", "--allow-empty")
    assert read("docs").added == {"doc": 3}
    assert [(doc.path, doc.headline, f"{doc.at:%F}") for doc in stored("doc")][1] == (
        "docs/guide.md",
        "Guide > Install",
        "2020-01-01",
    )
    assert indexed("walrus") == 1
    repo.write("docs/guide.md", GUIDE.replace("walrus", "narwhal").partition("## Run")[0])
    repo.git("commit", "-qam", "Revise", "--date=2021-01-01T00:00:00Z")
    for tally in (read("docs", dry_run=True), read("docs")):
        assert (tally.added, tally.dropped) == ({"doc": 1}, {"doc": 1})
    assert [(doc.text, doc.at.year) for doc in stored("doc")] == [("Welcome.", 2021), ("Use the narwhal.", 2021)]
    assert (indexed("walrus"), indexed("narwhal")) == (0, 1)
    repo.git("rm", "-q", "docs/guide.md")
    repo.commit("Remove the guide")
    assert read("docs").dropped == {"doc": 2}
    assert indexed("narwhal") == 0


def test_a_doc_is_read_however_it_was_saved(repo, read, stored):
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (repo.path / f"{encoding}.md").write_bytes("# Café\r\n\r\nOpen.\r\n".encode(encoding))
    repo.commit("Explain")
    assert read("docs").skipped == {"doc that is not UTF-8": 1}
    assert [(doc.headline, doc.text) for doc in stored("doc")] == [("Café", "Open.")] * 2


def test_what_is_private_excluded_or_no_doc_stays_out(repo, store, read, stored, configure):
    for name in ("LICENSE.md", "requirements.txt", "node_modules/a/README.md", "drafts/a.md"):
        repo.write(name, "Words.\n")
    repo.write("README", "Open.\n<private>\n# Plans\nwalrus\n# More\n</private>\n")
    repo.commit("Explain")
    read("docs")
    assert [doc.path for doc in stored("doc")] == ["README", "drafts/a.md"]
    assert on_disk(store.home.data, ["walrus"]) == []
    configure('[sources]\nexclude = ["drafts/"]\n')
    assert read("docs").dropped == {"doc": 1}
