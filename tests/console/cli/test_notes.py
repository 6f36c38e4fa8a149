"""`note`, `review`, `reject`, `search` and `audit`, as scripts and people see them."""

import sys

import pytest

from tests.support.cart import solve
from tests.support.cli import ask, refusal, run
from tests.support.repos import Repo

AS_AGENT = {"env": {"CLAUDECODE": "1"}}


def headlines(repo, *arguments, **options):
    return [note["headline"] for note in ask(repo, "note", "list", *arguments, **options)["notes"]]


@pytest.fixture
def editor(tmp_path):
    """Returns an environment whose editor applies a Python expression to `text`."""

    def using(expression):
        script = tmp_path / "my editor.py"
        script.write_text(f"import sys\ntext = open(sys.argv[1]).read()\nopen(sys.argv[1], 'w').write({expression})")
        return {"env": {"EDITOR": f"{sys.executable} '{script}'"}}

    return using


def test_a_note_comes_from_arguments_with_every_label(repo):
    flags = ["--kind", "decision", "--headline", "Use Decimal", "--tag", "money", "--trigger", "round, then sum"]
    added = ask(repo, "note", "add", "Floats lose cents.", *flags, "--path", str(repo.path / "cart.py"))
    assert added | {"id": ""} == {"id": "", "status": "active", "reach": "project", "claimed_reach": "project"}
    note = ask(repo, "show", added["id"][:6])
    assert (note["kind"], note["body"], note["paths"]) == ("decision", "Floats lose cents.", ["cart.py"])
    assert "Use Decimal  high confidence" in run(repo, "note", "list").stdout


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_note_comes_from_stdin_however_it_was_saved(repo, encoding, ending):
    text = ending.join(["Größe zählt", "", "Zeile eins", "zwei", ""])
    added = ask(repo, "note", "add", "-", input=text.encode(encoding))
    note = ask(repo, "show", added["id"])
    assert (note["headline"], note["body"]) == ("Größe zählt", "Zeile eins\nzwei")


def test_a_lesson_is_written_in_the_editors_template_and_a_refusal_loses_no_text(repo, editor):
    headline = "text.replace('---\\n\\n', '---\\nDo not retry\\n')"
    result = run(repo, "note", "add", "--kind", "lesson", **editor(headline + ".replace('Cause: ', 'Cause: DNS')"))
    assert (result.exit_code, "Cause: DNS" in result.stderr) == (1, True)
    assert "lacks: approach, symptom, evidence, retry-when" in result.stderr
    ask(repo, "note", "add", "--kind", "lesson", **editor(headline + ".replace(': \\n', ': known\\n')"))
    assert headlines(repo, "--kind", "lesson") == ["Do not retry"]


def test_an_edit_keeps_the_earlier_version(repo, editor):
    note = ask(repo, "note", "add", "First wording", "--tag", "kept")["id"]
    ask(repo, "note", "edit", note, **editor("text.replace('First', 'Second')"))
    ask(repo, "note", "edit", note, "--headline", "Third wording")
    shown = ask(repo, "show", note, "--history")
    assert [version["headline"].split()[0] for version in shown["history"]] == ["First", "Second", "Third"]
    assert shown["tags"] == ["kept"]


def test_an_agents_note_waits_and_it_learns_only_the_count(repo):
    added = ask(repo, "note", "add", "Walrus rumour", **AS_AGENT)
    assert ask(repo, "review", "list", **AS_AGENT) == {"count": 1, "candidates": []}
    for words in (["note", "list", "--status", "all"], ["search", "walrus", "--explain"], ["audit"], ["status"]):
        printed = run(repo, *words, "--json", **AS_AGENT).stdout
        assert "Walrus" not in printed
        assert added["id"] not in printed
    assert "Add --yes" in run(repo, "review", "accept", added["id"]).stderr
    assert ask(repo, "status")["pending"] == 1
    ask(repo, "review", "accept", added["id"], "--yes")
    assert ask(repo, "search", "walrus", **AS_AGENT)["hits"][0]["headline"] == "Walrus rumour"
    assert [entry["action"] for entry in ask(repo, "audit")["entries"]] == ["accept", "propose"]


@pytest.mark.parametrize(
    "words",
    ["review", "review accept ID --yes", "review reject ID --yes", "reject ID", "note link ID relates ID"]
    + [f"note {action} ID" for action in ("edit", "archive", "restore", "promote", "demote", "pin", "done")],
)
def test_the_persons_commands_refuse_an_agent(repo, words):
    note = ask(repo, "note", "add", "A claim")["id"]
    assert "Only the person" in refusal(repo, *words.replace("ID", note).split(), **AS_AGENT)


def test_an_agent_may_name_its_own_project_only(repo, tmp_path):
    ask(Repo.create(tmp_path / "billing"), "note", "add", "Theirs")
    assert ask(repo, "note", "add", "A", "--reach", "general", "--project", "shop", **AS_AGENT)["reach"] == "project"
    assert "only its own project" in refusal(repo, "note", "add", "B", "--project", "billing", **AS_AGENT)


def test_archive_and_restore_take_several_notes_or_none(repo):
    ids = [ask(repo, "note", "add", name)["id"] for name in "ab"]
    assert "No note has the id" in refusal(repo, "note", "archive", *ids, "ffff")
    assert headlines(repo) == ["b", "a"]
    ask(repo, "note", "archive", *ids)
    ask(repo, "note", "restore", ids[0])
    assert (headlines(repo), headlines(repo, "--status", "archived")) == (["a"], ["b"])


def test_show_draws_the_links_as_a_tree(agent, repo):
    solve(agent)
    chain = ask(repo, "chains")["chains"][0]["id"]
    lesson = ask(repo, "note", "add", "--from-chain", chain, "--headline", "Items have a price")["id"]
    todo = ask(repo, "note", "add", "Rename cost", "--kind", "todo")["id"]
    ask(repo, "note", "link", todo, "relates", lesson)
    tree = run(repo, "show", todo).stdout.partition("Links\n")[2].splitlines()
    assert tree[0] == f"└─ relates {lesson[:8]} lesson  Items have a price"
    assert tree[1].startswith(f"   └─ evidence {chain[:8]} chain  resolved")


def test_a_rejected_event_is_marked_for_the_person_and_gone_for_an_agent(agent, repo):
    agent.report("make one")
    agent.report("make two")
    ask(repo, "reject", ask(repo, "log")["events"][0]["id"])
    assert [event["rejected"] for event in ask(repo, "log")["events"]] == [True, False]
    assert [event["command"] for event in ask(repo, "log", **AS_AGENT)["events"]] == ["make one"]
