"""What the curator drafts with no model, and that it does so once."""

import subprocess
import sys

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import IDLE_MS, RECENT_MS, curate, curate_finished
from hardwon.engine.forget.choosing import by_session
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.proposals import CuratorRecord, curator_record
from hardwon.engine.notes import write
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.review import accept, reject
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.search.search import search
from tests.support.agent import HOUR
from tests.support.curating import CRASH, NO_TALK, TALK, say, settings, struggle
from tests.support.disk import on_disk

GUESSES = ("RETRIES = 3", "TIMEOUT = 60")


def lint(agent, name):
    agent.write(f"src/{name}.py", f"raise Missing('{name}')\n")
    agent.report("ruff check", 1, f"src/{name}.py:1:1: B904 Raise with `raise ... from err`\nFound 1 error.\n")
    agent.edit(f"src/{name}.py", "')", "') from err")
    agent.report("ruff check", 0, "All checks passed!")


def crash(agent, package):
    agent.report("pytest", 1, CRASH)
    agent.report(f"pip install {package}")
    agent.report("pytest")


def test_a_hard_won_fix_becomes_a_lesson_that_waits_for_review(store, person, agent, queue):
    struggle(agent, *GUESSES)
    report = curate(store, person)
    [lesson] = queue()
    assert (report.sessions, report.proposed) == (1, [lesson.id])
    assert (lesson.kind, lesson.author, lesson.status) == ("lesson", "curator", "pending")
    assert lesson.headline == "KeyError: 'cost'; passed after a change to cart.py"
    assert all(part in lesson.body for part in (*GUESSES, 'i["price"]'))
    assert (lesson.paths, lesson.tags) == (("cart.py",), ("pytest",))
    assert lesson.evidence == (list_chains(store, person)[0].id,)
    assert not search(store, person, "KeyError cost", kinds=["note"], keyword=True).hits
    accept(store, person, [lesson])
    assert (
        "authored by the curator" in search(store, person, "KeyError cost", kinds=["note"], keyword=True).hits[0].text
    )


@pytest.mark.parametrize("guesses", [(), GUESSES[:1]])
def test_an_ordinary_fix_proposes_nothing(store, person, agent, guesses):
    struggle(agent, *guesses)
    assert curate(store, person).proposed == []


@pytest.mark.parametrize(("path", "is_lesson"), [("cart.py", True), ("settings.py", False)])
def test_attempts_that_stay_make_a_fix_hard_won_if_they_are_related(store, person, agent, queue, path, is_lesson):
    agent.write("settings.py", "")
    struggle(agent, solved=False)
    for guess in GUESSES:
        agent.write(path, f"{agent.repo.read(path)}{guess}\n")
        agent.report("pytest", 1, CRASH)
    say(agent, "Found it! The items have a price and no cost. Let me fix that.", by_person=False)
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("pytest")
    settings(store, TALK)
    curate(store, person)
    assert [note.headline for note in queue()] == ["KeyError: 'cost': The items have a price and no cost."] * is_lesson
    assert not any("did not end it" in note.body for note in queue())


def test_a_rejected_chain_teaches_nothing(store, person, agent):
    struggle(agent, *GUESSES)
    reject_memory(store, person, list_chains(store, person)[0].id)
    assert curate(store, person).proposed == []


@pytest.mark.parametrize("is_on", [True, False])
def test_the_agents_explanation_is_quoted_only_while_conversations_are_on(store, person, agent, queue, is_on):
    struggle(agent, *GUESSES, solved=False)
    say(agent, "Found it! The items have a price and no cost. Let me fix that.", by_person=False)
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("pytest")
    settings(store, TALK if is_on else NO_TALK)
    curate(store, person)
    assert ("The items have a price and no cost." in queue()[0].body) == is_on


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_dead_end_is_brought_up_to_date_when_the_resumed_session_solves_it(store, person, agent, queue, is_accepted):
    struggle(agent, *GUESSES, "DEBUG = True", solved=False)
    curate(store, person)
    [unsolved] = queue()
    assert unsolved.headline == "KeyError: 'cost'; 3 attempts failed"
    accept(store, person, [unsolved] * is_accepted)
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("pytest")
    curate(store, person)
    [solved] = queue()
    assert "passed after" in solved.headline
    assert (solved.replaces if is_accepted else solved.id) == unsolved.id


def test_a_lint_rule_never_becomes_a_lesson(store, person, agent):
    for name in ("tax", "fee", "tip", "vat"):
        lint(agent.other(name), name)
    assert curate(store, person).proposed == consolidate(store, person).proposed == []


@pytest.mark.parametrize(
    ("added", "is_lesson"),
    [("# noqa", False), ("# type: ignore", False), ("pytest.skip('later')", False), ("rows.skip(1)", True)],
)
def test_a_fix_that_silences_a_check_is_not_taught(store, person, agent, added, is_lesson):
    struggle(agent, *GUESSES, solved=False)
    agent.write("cart.py", agent.repo.read("cart.py").replace('"cost"', '"price"') + f"{added}\n")
    agent.report("pytest")
    assert len(curate(store, person).proposed) == is_lesson


def test_a_fix_that_deletes_is_not_taught(store, person, agent):
    for name in ("one", "two"):
        agent.other(name).report("pytest", 1, CRASH)
        agent.other(name).report(f"rm -rf data/{name}")
        agent.other(name).report("pytest")
    assert curate(store, person).proposed == []


@pytest.mark.parametrize(
    ("guesses", "cause", "is_lesson"),
    [
        (GUESSES[:1], "The items have a price and no cost.", True),
        ((), "The items have a price and no cost.", False),
        (GUESSES[:1], "We have to skip the test on this platform.", False),
    ],
)
def test_the_agents_own_words_make_a_lesson_of_one_dead_end(store, person, agent, queue, guesses, cause, is_lesson):
    settings(store, TALK)
    struggle(agent, *guesses, solved=False)
    say(agent, f"Found it! {cause}", by_person=False)
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("pytest")
    curate(store, person)
    assert [note.headline for note in queue()] == [f"KeyError: 'cost': {cause}"] * is_lesson


@pytest.mark.parametrize(
    ("words", "is_quoted"),
    [
        ("The lookup failed because items have a price and no cost.", True),
        ("Let me run the whole suite because more may be broken.", False),
        ("Here is a summary of the changes to the cart.", False),
    ],
)
def test_what_the_agent_explains_after_the_pass_is_quoted(store, person, agent, queue, words, is_quoted):
    settings(store, TALK)
    struggle(agent, *GUESSES)
    say(agent, f"The tests pass now! {words}", by_person=False)
    curate(store, person)
    assert [words in note.headline for note in queue()] == [is_quoted]


def test_a_lesson_quotes_the_edit_that_the_agent_explained(store, person, agent, queue):
    settings(store, TALK)
    for guess in GUESSES:
        agent.report("pytest", 1, CRASH)
        agent.write("cart.py", guess)
    agent.report("pytest", 1, CRASH)
    agent.write("cart.py", "cost = 1\n" * 5)
    agent.write("settings.py", "LEGACY_PRICES = True\n")
    agent.report("pytest", 0, "1 passed in 0.02s")
    words = "Setting `LEGACY_PRICES` makes every item carry the old field again."
    say(agent, f"The tests pass now! {words}", by_person=False)
    curate(store, person)
    [lesson] = queue()
    assert lesson.headline == f"KeyError: 'cost'. Why it passes now: {words}"
    assert "It passed after:\n  settings.py:\n  + LEGACY_PRICES = True" in lesson.body


def test_consolidation_sums_up_a_failure_that_came_back(store, person, agent, queue):
    for session in ("one", "two"):
        agent.other(session).report("pytest", 1, CRASH)
        agent.other(session).report(f"pip install prices-{session}")
        agent.other(session).report("pytest")
    consolidate(store, person)
    assert [note.headline for note in queue()] == ["Recurring: KeyError: 'cost'; passed after `pip install prices-two`"]


def test_a_long_headline_is_cut_between_words(store, person, agent, queue):
    for session in ("one", "two"):
        agent.other(session).report("pytest", 1, CRASH.replace("'cost'", ", ".join(["shop.billing.prices"] * 12)))
        agent.other(session).report(f"pip install prices-{session}")
        agent.other(session).report("pytest")
    consolidate(store, person)
    assert queue()[0].headline.endswith(", shop.billing.prices…; passed after `pip install prices-two`")


@pytest.mark.parametrize("decision", ["reject", "edit"])
def test_what_the_person_did_to_a_candidate_stands_when_the_failure_recurs(store, person, agent, queue, decision):
    for name in ("tax", "fee", "tip"):
        crash(agent.other(name), name)
    curate(store, person)
    [lesson] = queue()
    if decision == "reject":
        reject(store, person, [lesson])
    else:
        edit_note(store, person, lesson.id, Draft("Always chain exceptions", kind="finding"))
    crash(agent.other("vat"), "vat")
    curate(store, person)
    assert [note.headline for note in queue()] == ["Always chain exceptions"] * (decision == "edit")


@pytest.mark.parametrize(("line", "drafts"), [("TIMEOUT = {}", 0), ("cheerio = {}", 1)])
def test_a_recurring_error_is_no_lesson_if_nothing_ties_it_to_the_edits(store, person, agent, queue, line, drafts):
    for number in range(3):
        session = agent.other(f"session-{number}")
        session.report("pytest", 1, "ModuleNotFoundError: No module named 'cheerio'")
        session.write(f"part{number}.py", line.format(number) + "\n")
        session.report("pytest", 0, "1 passed in 0.02s")
    curate(store, person)
    assert len(queue()) == drafts


def test_forgetting_one_session_erases_a_draft_that_quotes_it_among_others(store, person, agent, queue):
    for name in ("tax", "fee", "quokkafare"):
        crash(agent.other(name[:3]), name)
    curate(store, person)
    assert "quokkafare" in queue()[0].body
    erase(store, person, make_plan(store, person, by_session(store, "quo")))
    assert queue() == []
    assert not on_disk(store.home.data, ["quokkafare"])


@pytest.mark.parametrize(
    ("words", "headline", "kind"),
    [
        ("Remember that the staging database is read-only.", "The staging database is read-only", "finding"),
        (
            "Good. Also, please remember: we always deploy from main! Now go on.",
            "We always deploy from main",
            "decision",
        ),
        ("ok, from now on use pnpm, not npm", "Use pnpm, not npm", "decision"),
        ("Can you remember that v1.2 needs Python 3.11?", "v1.2 needs Python 3.11", "finding"),
        ("remember to always run the linter first", "Always run the linter first", "decision"),
        ("For future reference, this repo squashes merges", "This repo squashes merges", "finding"),
        ("Don\u2019t forget that prices\nare in cents.", "prices are in cents", "finding"),
    ],
)
def test_an_explicit_request_to_remember_is_picked_up(store, person, agent, queue, words, headline, kind):
    settings(store, TALK)
    say(agent, words)
    curate(store, person)
    assert [(note.headline, note.kind, len(note.evidence)) for note in queue()] == [(headline, kind, 1)]


def test_other_talk_of_remembering_is_not(store, person, agent):
    settings(store, TALK)
    for words in (
        "I remember that the staging database was slow.",
        "Do you remember that the staging database was slow?",
        "Remember that the staging database was slow?",
        "Remember to update the changelog when you are done.",
        "Remember that.",
        "Remember that it needs the other flag.",
        "Add a remember me checkbox to the login form",
        "```\n# Remember that the pool is shared.\nRemember that the pool is shared.\n```",
        "> Remember that the pool is shared.",
    ):
        say(agent, words)
    say(agent, "Remember that the pool is shared.", by_person=False)
    assert curate(store, person).proposed == []


def test_a_remark_gets_its_tags_and_paths_and_no_trigger(store, person, agent, queue):
    settings(store, TALK)
    agent.write("billing/tax.py", "RATE = 1\n")
    say(agent, "Remember that tax rounding in tax.py and cart.py must use `Decimal`, never floats.")
    curate(store, person)
    [note] = queue()
    assert note.paths == ("billing/tax.py", "cart.py")
    assert {"rounding", "decimal"} <= set(note.tags)
    assert note.triggers == ()


def test_stored_words_are_left_unread_while_conversations_are_off(store, person, agent):
    say(agent, "Remember that the staging database is read-only.")
    assert [event.kind for event in list_events(store, person)] == ["turn"]
    settings(store, NO_TALK)
    assert curate(store, person).proposed == []


def test_a_remark_that_is_known_or_denied_stores_nothing(store, person, agent, queue):
    settings(store, TALK)
    add_note(store, person.as_agent(), Draft("Staging database is read-only", "Writes go to the replica."))
    say(agent, "Remember that the staging database is read-only.")
    say(agent, "Remember that zebra ships on Fridays.")
    settings(store, TALK, 'privacy.deny_terms = ["zebra"]')
    assert curate(store, person).proposed == []
    assert len(queue()) == 1


def test_a_resumed_session_is_read_from_where_it_stopped(store, person, agent, queue):
    settings(store, TALK)
    struggle(agent, *GUESSES)
    say(agent, "Remember that the staging database is read-only.")
    assert len(curate(store, person).proposed) == 2
    assert curate(store, person).sessions == 0
    reject(store, person, queue()[:1])
    say(agent, "Remember that the staging database is read-only. Remember that refunds go through the queue.")
    assert len(curate(store, person).proposed) == 1
    assert curator_record(store, person) == CuratorRecord(proposed=3, accepted=0, rejected=1, waiting=2)


def test_a_session_that_ends_in_several_processes_at_once_is_curated_once(store, person, agent, queue):
    settings(store, TALK)
    struggle(agent, *GUESSES)
    say(agent, "Remember that the staging database is read-only.")
    script = (
        "import sys; from hardwon.engine.curator.curate import Caller, Store, curate_finished\n"
        "from hardwon.engine.base.home import Home\n"
        "print(flush=True); input()\n"
        "print(len(curate_finished(Store(Home.locate()), Caller.at(sys.argv[1]), 'first').proposed))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    jobs = [subprocess.Popen([sys.executable, "-c", script, agent.repo.path], **pipes) for _ in range(4)]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        job.stdin.write(b"\n")
        job.stdin.flush()
    assert sum(int(job.communicate()[0]) for job in jobs) == len(queue()) == 2


def test_unasked_it_takes_the_ended_and_the_idle_but_neither_the_live_nor_the_old(store, person, agent, queue):
    settings(store, TALK)
    for session, age in (("old", RECENT_MS + HOUR), ("idle", 2 * IDLE_MS), ("live", 9000), ("ended", 9000)):
        agent.clock.now = now() - age
        say(agent.other(session), f"Remember that {session} matters.")
    curate_finished(store, person, "ended")
    assert sorted(note.headline for note in queue()) == ["ended matters", "idle matters"]
    settings(store, TALK, "curator.background = false")
    assert curate_finished(store, person, "live").proposed == []
    assert len(curate(store, person, "ol").proposed) == 1
    with pytest.raises(HardwonError, match="no session 'absent'"):
        curate(store, person, "absent")


def test_a_full_queue_puts_the_session_off_and_loses_nothing(store, person, agent, queue, monkeypatch):
    monkeypatch.setattr(write, "MAX_UNSEEN", 1)
    add_note(store, person.as_agent(), Draft("An import takes no room"), author="import")
    add_note(store, person.as_agent(), Draft("Something else"))
    struggle(agent, *GUESSES)
    assert "queue is full" in curate(store, person).warning
    reject(store, person, queue())
    assert len(curate(store, person).proposed) == 1
