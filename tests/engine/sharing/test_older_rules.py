"""Notes that were stored, committed or pushed while redaction missed the secret in them."""

from contextlib import contextmanager

import pytest

from hardwon.engine.privacy import gate
from hardwon.engine.sharing import screen
from tests.engine.sharing.machines import all_objects
from tests.support.secrets import samples

SECRET = "Violet" + "4821!"
LINE = f"sqlcmd -U sa -P {SECRET}"


@pytest.fixture
def older_rules(monkeypatch):
    @contextmanager
    def applied():
        with monkeypatch.context() as patch:
            for module in (gate, screen):
                patch.setattr(module, "redact", lambda text, **_: text)
            yield

    return applied


def test_a_stored_secret_is_held_in_every_setting(machine, hub, older_rules):
    a, secrets = machine("--personal"), [one for one in samples("secrets") if not one.origin]
    with older_rules():
        for number, one in enumerate(secrets):
            a.add(f"Way {number}", body=one.text)
    report = a.share()
    assert (report["pushed"], report["quarantined"], hub.objects) == (0, len(secrets), "")


def test_only_the_corrected_version_leaves_and_names_no_file_or_commit(machine, hub, older_rules):
    a = machine("--personal")
    with older_rules():
        note = a.add(LINE)
    assert a.share()["quarantined"] == 1
    a.edit(note, "Reach the database as sa")
    assert a.share()["pushed"] == 1
    assert SECRET not in hub.objects
    assert hub.git("log", "--format=%s", "--name-only").split() == ["Add", "1", "note", f"notes/{note}.md"]


@pytest.mark.parametrize("has_history", [False, True])
def test_a_commit_that_was_never_pushed_does_not_leave_with_the_next(machine, hub, older_rules, has_history):
    a = machine("--personal")
    if has_history:
        a.add("An earlier note"), a.share()
    refusing = hub.hook("pre-receive", "exit 1")
    with older_rules():
        a.add("Reach the database", body=LINE)
        assert a.run("share", "--yes").exit_code == 1
    assert SECRET in all_objects(a.clones[0])
    refusing.unlink()
    a.add("A later note")
    report = a.share()
    assert (report["pushed"], report["quarantined"], SECRET in hub.objects) == (1, 1, False)


def test_a_change_of_state_does_not_push_the_secret_again(machine, hub, older_rules):
    a, b = machine("--personal"), machine("--personal")
    with older_rules():
        note = a.add("Reach the database", body=LINE, triggers=(LINE,))
        a.share(), b.share()
    a.ask("note", "archive", note)
    assert a.share()["pushed"] == 1
    assert ("status: archived" in hub.file(note), SECRET in hub.file(note)) == (True, False)
    b.share()
    assert (list(b.notes("archived")), b.notes("pending")) == ([note], {})
    assert (a.share()["pushed"], b.share()["pushed"]) == (0, 0)


def test_publishing_refuses_a_stored_secret(machine, older_rules):
    a = machine(store=False)
    with older_rules():
        note = a.add("Reach the database", body=LINE)
    assert "credential in line 1 of the body" in a.refusal("note", "publish", note, "--yes")
    assert not (a.repo.path / ".hardwon").exists()


def test_publishing_a_replacement_does_not_write_the_secret_again(machine, older_rules):
    a = machine(store=False)
    with older_rules():
        old = a.add("Reach the database", body=LINE)
        a.ask("note", "publish", old, "--yes")
    a.ask("note", "publish", a.add("Reach it through the proxy", replaces=old), "--yes")
    page = a.repo.read(f".hardwon/notes/{old}.md")
    assert ("status: superseded" in page, SECRET in page) == (True, False)
