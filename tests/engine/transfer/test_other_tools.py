import json
import re
import shutil
from contextlib import closing

import apsw
import pytest

from hardwon.engine.base.home import write_private
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.recorded import transcript
from tests.support.repos import Repo

MARCH = 1_772_323_200_000
SECRET = "ghp_" + "aB3dE6gH9" * 4


def candidates(repo, *flags):
    return {note["headline"]: note for note in ask(repo, "review", "list", "--limit", "0", *flags)["candidates"]}


def put(db, table, **row):
    """Add a row, and any column that it needs."""
    row = {"created_at_epoch": MARCH} | {name: json.dumps(v) if isinstance(v, list) else v for name, v in row.items()}
    db.execute(f"CREATE TABLE IF NOT EXISTS {table} (rowkey INTEGER PRIMARY KEY)")
    for name in row.keys() - {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}:
        db.execute(f"ALTER TABLE {table} ADD COLUMN {name}")
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))


class TestClaudeMem:
    @pytest.fixture
    def folder(self, tmp_path):
        (tmp_path / "claude mem #1").mkdir()
        return tmp_path / "claude mem #1"

    @pytest.fixture
    def db(self, folder):
        """The database, held open in WAL mode as claude-mem's worker holds it."""
        with closing(apsw.Connection(str(folder / "claude-mem.db"))) as db:
            db.pragma("journal_mode", "wal")
            put(
                db,
                "observations",
                project="shop",
                type="decision",
                title="Prices are in cents",
                subtitle="Floats lost a penny",
                narrative=f"The total drifted. We used {SECRET} to check.",
                facts=["Totals are integers", "Tax rounds up"],
                concepts=["trade-off"],
                files_read=["README.md"],
                files_modified=["/Users/me/code/shop/src/cart.py", "tax.py", "/etc/hosts"],
            )
            yield db

    def test_observations_and_summaries_become_candidates_that_are_accepted_in_bulk(self, db, folder, repo, store):
        put(
            db, "session_summaries", project="shop/wt", request="Mend the cart", learned="Keys differ", next_steps="Tax"
        )
        put(db, "observations", project="shop", type="sensitive", title="Salaries")
        put(db, "user_prompts", prompt_text="What did I say")
        done = run(repo, "import", str(folder))
        assert "Added 2 notes" in done.stdout and "marked sensitive (1)" in done.stdout
        found = candidates(repo)
        note = found["Prices are in cents"]
        assert note["body"] == (
            "Floats lost a penny\n\nThe total drifted. We used <redacted> to check.\n\n"
            "- Totals are integers\n- Tax rounds up"
        )
        assert (note["kind"], note["paths"], note["created_at"][:10]) == (
            "decision",
            ["src/cart.py", "tax.py"],
            "2026-03-01",
        )
        assert found["Mend the cart"]["body"] == "Learned: Keys differ\n\nNext steps: Tax"
        assert on_disk(store.home.data, [SECRET]) == [] and ask(repo, "search", "cents", "--keyword")["hits"] == []
        ask(repo, *re.search("`hardwon (review accept .*)`", done.stdout)[1].split(), "--yes")
        assert [hit["id"] for hit in ask(repo, "search", "cents", "--keyword")["hits"]] == [note["id"]]

    def test_older_and_newer_tables_are_read(self, db, folder, repo):
        put(db, "observations", project="shop", type="bugfix", text="Version 4 had only text\nand more of it")
        put(db, "observations", project="old", merged_into_project="shop", type="change", title=b"Cut in \xc3")
        put(
            db,
            "memories",
            project="shop",
            session_id="s",
            text="Version 3",
            files_touched="a.py",
            created_at_epoch=MARCH // 1000,
        )
        put(db, "overviews", project="shop", session_id="s", content="An overview")
        put(db, "projects", id="p1", name="shop")
        put(db, "memory_items", project_id="p1", kind="manual", narrative="From the server", facts="[]")
        put(db, "memory_items", project_id="p1", kind="prompt", narrative="A prompt")
        ask(repo, "import", str(folder / "claude-mem.db"))
        found = candidates(repo)
        assert set(found) - {"Prices are in cents"} == {
            "Version 4 had only text",
            "Cut in \ufffd",
            "Version 3",
            "An overview",
            "From the server",
        }
        assert (found["Version 3"]["paths"], found["Version 3"]["created_at"][:10]) == (["a.py"], "2026-03-01")

    @pytest.mark.parametrize("copied", [("", "-wal"), ("",)])
    def test_its_files_stay_as_they_are_and_its_log_is_read(self, db, folder, repo, tmp_path, copied):
        if "-wal" not in copied:
            db.pragma("wal_checkpoint", "truncate")
        (copy := tmp_path / "copy").mkdir()
        for ending in copied:
            shutil.copy(folder / f"claude-mem.db{ending}", copy)
        before = {file.name: file.read_bytes() for file in copy.iterdir()}
        assert ask(repo, "import", str(copy))["added"]["note"] == 1
        assert {file.name: file.read_bytes() for file in copy.iterdir()} == before

    def test_nothing_comes_twice_whatever_was_decided(self, db, folder, repo):
        for title in ("Edited", "Rejected", "Forgotten"):
            put(db, "observations", project="shop", type="change", title=title)
        ask(repo, "import", str(folder))
        found = candidates(repo)
        ask(repo, "note", "edit", found["Edited"]["id"], "--headline", "Reworded")
        ask(repo, "review", "reject", found["Rejected"]["id"], "--yes")
        ask(repo, "forget", "--id", found["Forgotten"]["id"], "--yes")
        assert ask(repo, "import", str(folder))["skipped"] == {"already stored": 3, "forgotten": 1}

    def test_another_projects_notes_wait_for_a_folder_of_its_name(self, db, folder, repo, tmp_path):
        put(db, "observations", project="billing", type="change", title="Invoices are numbered")
        assert "--all-projects" in run(repo, "import", str(folder)).stdout
        assert list(candidates(repo)) == ["Prices are in cents"]
        billing = Repo.create(tmp_path / "billing")
        ask(billing, "note", "add", "The first work here")
        assert list(candidates(billing)) == ["Invoices are numbered"]
        assert candidates(Repo.create(tmp_path / "unrelated" / "billing")) == {}
        assert ask(billing, "import", str(folder))["skipped"] == {"already stored": 2}

    def test_a_damaged_one_is_refused_by_name_with_nothing_imported(self, db, folder, repo, tmp_path):
        for number in range(60):
            put(db, "observations", project="shop", type="change", title=f"Change {number}", narrative="words " * 200)
        db.pragma("wal_checkpoint", "truncate")
        data = (folder / "claude-mem.db").read_bytes()
        for damaged in (data[: len(data) // 2], data[:-8192] + b"\xff" * 8192, data[:40]):
            (tmp_path / "bad.db").write_bytes(damaged)
            assert "bad.db is a damaged database" in refusal(repo, "import", str(tmp_path / "bad.db"))
        assert candidates(repo, "--all-projects") == {}


FEEDBACK = """---
name: no-mocks
description: "Tests use the real database"
metadata:
  type: feedback
  modified: 2026-03-01T10:00:00.000Z
---

A mock hid a broken migration.

**Why:** it passed and the release failed.
"""


class TestMarkdown:
    @pytest.fixture
    def notes(self, tmp_path):
        return Repo(tmp_path / "notes")

    def claudes(self, tmp_path, root):
        return Repo(tmp_path / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(root)) / "memory")

    def test_claude_codes_folder_gives_its_memories_and_not_its_index(self, repo, tmp_path):
        memory = self.claudes(tmp_path, repo.path)
        memory.write("no mocks.md", FEEDBACK)
        memory.write(
            "vpn.md", "---\nname: vpn\ndescription: Staging: only by VPN\ntype: reference\n---\nAsk for a key.\n"
        )
        index = (
            "# Memory\n\n- [No mocks](no%20mocks.md) — real database\n- [VPN](vpn.md)\n\n## Build\nRun make first.\n"
        )
        memory.write("MEMORY.md", index)
        ask(Repo.create(tmp_path / "elsewhere"), "note", "add", "Not this project")
        ask(repo, "import", str(memory.path))
        found = {headline: (n["kind"], n["body"], n["tags"]) for headline, n in candidates(repo).items()}
        assert found == {
            "Memory > Build": ("finding", "Run make first.", ["markdown"]),
            "Tests use the real database": (
                "decision",
                FEEDBACK.split("---\n\n")[1].strip(),
                ["markdown", "feedback", "no-mocks"],
            ),
            "Staging: only by VPN": ("finding", "Ask for a key.", ["markdown", "reference", "vpn"]),
        }
        assert candidates(repo)["Tests use the real database"]["created_at"][:10] == "2026-03-01"
        assert ask(repo, "import", str(memory.path))["skipped"] == {"already stored": 3}

    def test_each_of_several_goes_to_its_own_project(self, agent, repo, tmp_path):
        agent.report("ls")
        for root in (repo.path, "/gone/away"):
            self.claudes(tmp_path, root).write("a.md", f"About {root}")
        elsewhere = Repo.create(tmp_path / "elsewhere")
        assert "-gone-away/memory is not known" in run(elsewhere, "import", str(tmp_path / ".claude/projects")).stdout
        assert list(candidates(repo, "--all-projects")) == list(candidates(repo)) == [f"About {repo.path}"]

    def test_the_transcripts_beside_it_say_whose_it_is(self, repo, tmp_path):
        memory = self.claudes(tmp_path, "/renamed")
        memory.write("a.md", "Run make first")
        memory.write("../session.jsonl", transcript("session", repo.path))
        ask(Repo.create(tmp_path / "elsewhere"), "import", str(memory.path))
        assert list(candidates(repo)) == ["Run make first"]

    @pytest.mark.parametrize(
        ("text", "headline", "body"),
        [
            ("# Use uv\n\nIt is fast.\n\n## Why\nLocks.\n", "Use uv", "It is fast.\n\n## Why\nLocks."),
            ("\n\nUse uv\n======\nIt is fast.", "Use uv", "It is fast."),
            ("Use uv\nIt is fast.\n", "Use uv", "It is fast."),
            ("---\ntitle: Use uv\nkind: lesson\n---\n# Use uv\nIt is fast.", "Use uv", "It is fast."),
            ("---\nname: Use uv\n---\nIt is fast.", "Use uv", "It is fast."),
            ("---\rname: \x1b[1mUse uv\x1b[0m\r---\rIt is fast.", "Use uv", "It is fast."),
            ("---\ntitle: 3.10\ndescription: Too old\n---\nDrop it.", "3.10", "Too old\n\nDrop it."),
            ("---\nUse uv, as all do\n---\nIt is fast.", "Use uv, as all do", "---\nIt is fast."),
            ("# Keep <private>this\n\nout</private> of it", "Keep [private]", " of it"),
        ],
    )
    def test_a_file_is_one_note(self, repo, notes, text, headline, body):
        notes.write("deep/note.md", text)
        ask(repo, "import", str(notes.path))
        assert [(note["headline"], note["body"]) for note in candidates(repo).values()] == [(headline, body)]

    def test_every_way_of_saving_it_gives_the_same_note(self, repo, notes):
        notes.write("plain.md", f"{FEEDBACK}Déjà vu.")
        windows = f"{FEEDBACK}Déjà vu.".replace("\n", "\r\n")
        for name, encoding in {"bom.MD": "utf-8-sig", "wide.markdown": "utf-16", "ansi.md": "cp1252"}.items():
            (notes.path / name).write_bytes(windows.encode(encoding))
        done = ask(repo, "import", str(notes.path))
        assert (done["added"]["note"], done["skipped"]) == (1, {"already stored": 2, "unreadable file": 1})
        assert "ansi.md is not text in UTF-8" in refusal(repo, "import", str(notes.path / "ansi.md"))

    def test_a_long_file_is_split_and_loses_no_word(self, repo, notes):
        text = "\n\n".join(f"Paragraph {number} has a few words in it." for number in range(400))
        notes.write("long.md", f"---\ntitle: Long\n---\n{text}")
        ask(repo, "import", str(notes.path / "long.md"))
        found = candidates(repo)
        assert list(found) == ["Long (1/2)", "Long (2/2)"]
        assert "\n\n".join(note["body"] for note in found.values()) == text

    def test_what_cannot_be_kept_is_counted_or_named_and_the_rest_arrives(self, repo, notes, store):
        write_private(store.home.config_file, b'privacy.deny_terms = ["zebra"]')
        for name, text in {"good.md": "Good", "denied.md": "The zebra", "empty.md": "", ".trash/x.md": "Old"}.items():
            notes.write(name, text)
        (notes.path / "binary.md").write_bytes(b"\x89PNG\0\xff")
        said = run(repo, "import", str(notes.path)).stdout
        assert (
            list(candidates(repo)) == ["Good"]
            and "policy (1)" in said
            and "empty (1)" in said
            and "binary.md is not text" in said
        )
        assert "binary.md is not text" in refusal(repo, "import", str(notes.path / "binary.md"))

    def test_an_agent_may_not_import_them(self, repo, notes, monkeypatch):
        notes.write("a.md", "Trust me")
        monkeypatch.setenv("AI_AGENT", "1")
        monkeypatch.chdir(repo.path)
        assert "Only the person" in refusal(repo, "import", str(notes.path))
