"""The import of every agent's past sessions."""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

import apsw
import pytest

from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.handle import Handle
from hardwon.engine.base.errors import StoreBusyError
from hardwon.engine.base.home import Home
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.tally import Tally
from hardwon.engine.jobs.background import run_job
from hardwon.engine.jobs.first_import import run_import
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.jobs.past_sessions import SessionCounts, count_past_sessions, import_past_sessions
from hardwon.engine.sessions.browsing import session_endings
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store
from tests.console.driver import configure
from tests.support.cli import ask, run
from tests.support.past_sessions import past_session, records, save
from tests.support.recorded import database


@pytest.fixture
def other(tmp_path):
    (tmp_path / "blog").mkdir()
    return tmp_path / "blog"


def stored(store, sql="SELECT session FROM events GROUP BY session ORDER BY min(seq)"):
    with store.reading() as db:
        return [row[0] if len(row) == 1 else row for row in rows(db, sql)]


def import_all(store, person):
    import_past_sessions(store, person.place, tally := Tally(), None)
    return tally


def test_this_project_comes_first_and_the_newest_first_whatever_the_dates_of_the_files(store, person, repo, other):
    days = {"new": (repo.path, 9), "blog-new": (other, 20), "old": (repo.path, 2), "blog-old": (other, 1)}
    for age, (name, (folder, day)) in enumerate(days.items()):
        os.utime(past_session(name, folder, day), (2e9 + age, 2e9 + age))
    assert count_past_sessions(store, person.place) == SessionCounts(here=2, elsewhere=2, projects=2)
    import_all(store, person)
    assert stored(store) == ["new", "old", "blog-new", "blog-old"]
    assert count_past_sessions(store, person.place).total == 0


@pytest.mark.parametrize("copied_from", [0, 3], ids=["whole", "after a compaction"])
def test_a_fork_that_does_not_name_its_parent_still_counts_as_the_older_session(store, person, repo, copied_from):
    parent = records("parent", repo.path, 2, "Round the totals", ["ls", "pwd"])
    os.utime(save("parent", parent), (1e9, 1e9))
    past_session("between", repo.path, 5)
    save("fork", parent[copied_from:] + records("fork", repo.path, 9, "Now the tax", ["date"]))
    import_all(store, person)
    assert stored(store, "SELECT * FROM session_forks") == [("fork", "parent")]
    assert stored(store) == ["parent", "fork", "between"]


def test_a_fork_is_counted_with_its_parent_as_it_is_listed(store, person, repo):
    folder = Path.home() / ".local/share/opencode"
    folder.mkdir(parents=True)
    apsw.Connection(str(folder / "opencode.db")).execute(database("opencode", repo.path))
    promised = count_past_sessions(store, person.place).total
    import_all(store, person)
    assert promised == len(session_endings(store, person)) == 2


def test_an_excluded_folder_is_neither_counted_nor_read(store, person, repo, other):
    configure(store, f"[privacy]\nexclude_dirs = [{json.dumps(str(other))}]\n")
    past_session("own", repo.path, 2)
    past_session("secret", other, 3)
    assert count_past_sessions(store, person.place) == SessionCounts(1, 0, 1)
    import_all(store, person)
    assert stored(store) == ["own"]
    assert stored(store, "SELECT name FROM projects") == [repo.path.name]


def test_a_session_that_went_off_the_record_stays_out_with_its_newer_fork(store, person, repo):
    parent = records("parent", repo.path, 2, "off the record: my salary", ["ls"])
    save("parent", parent)
    save("fork", parent + records("fork", repo.path, 9, "Go on", ["date"]))
    past_session("plain", repo.path, 5)
    import_all(store, person)
    assert stored(store) == ["plain"]


def test_a_project_with_broken_settings_is_reported_and_stops_no_other(store, person, repo, other, tmp_path):
    (other / ".hardwon").mkdir()
    (other / ".hardwon" / "config.toml").write_text("[privacy")
    past_session("broken", other, 9)
    past_session("gone", tmp_path / "removed", 2)
    tally = import_all(store, person)
    assert "config.toml" in tally.failed[str(other)]
    assert stored(store) == ["gone"]


def test_aiders_sessions_are_found_in_a_project_that_another_agent_worked_in(store, person, other):
    (other / ".aider.chat.history.md").write_text(
        "\n# aider chat started at 2026-03-01 10:00:00\n\n#### Shorten the title  \n\nIt is shorter now.\n"
    )
    past_session("claude", other, 2)
    import_all(store, person)
    assert stored(store, "SELECT DISTINCT client FROM events ORDER BY 1") == ["aider", "claude"]


def test_declining_the_import_keeps_the_later_sessions_of_a_client_without_hooks(store, person, repo):
    FirstRun(Handle(store, person)).save_answer(wants_model=False, declines_import=True)
    later = datetime.now() + timedelta(seconds=2)
    (repo.path / ".aider.chat.history.md").write_text(
        "\n# aider chat started at 2020-03-01 10:00:00\n\n#### An old request  \n"
        f"\n# aider chat started at {later:%Y-%m-%d %H:%M:%S}\n\n#### A new request  \n"
    )
    run_job(store.home, str(repo.path))
    assert stored(store, "SELECT at / 1000 FROM events WHERE client = 'aider'") == [int(later.timestamp())]


def test_an_import_that_was_stopped_goes_on_and_only_one_process_has_it(store, person, repo):
    for day in (1, 2, 3):
        past_session(f"day{day}", repo.path, day)
    first_run = FirstRun(Handle(store, person))
    assert not run_import(store, person.place)
    first_run.begin_import()

    def stop_after_two():
        if len(stored(store)) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_import(store, person.place, stop_after_two)
    assert 0 < first_run.import_state().percent < 99
    with job_lock(store.home, "import"):
        assert not run_import(store, person.place)
    assert run_import(store, person.place)
    assert stored(store) == ["day3", "day2", "day1"]
    assert first_run.import_state() == (100, False)


def import_with_a_step_after_the_first(store, person, step):
    steps = [step]
    import_past_sessions(store, person.place, Tally(), lambda done, total: steps and steps.pop()())


@pytest.mark.parametrize("setting", ['privacy.deny_terms = ["zebra"]', "sources.conversations = false"])
def test_what_is_set_during_the_import_holds_for_the_rest_of_it(store, person, repo, setting):
    past_session("new", repo.path, 9)
    past_session("old", repo.path, 1, "Feed the zebra")
    import_with_a_step_after_the_first(store, person, lambda: configure(store, setting))
    assert stored(store) == ["new", "old"]
    assert "zebra" not in run(repo, "show", "old").stdout


def test_a_project_that_is_forgotten_during_the_import_does_not_come_back(store, person, repo, other):
    past_session("new", repo.path, 9)
    past_session("old", repo.path, 1)
    past_session("post", other, 5)
    import_with_a_step_after_the_first(store, person, lambda: ask(repo, "project", "forget", "shop", "--yes"))
    assert stored(store, "SELECT name FROM projects") == ["blog"]


def test_a_busy_store_does_not_end_the_import(store, person, repo):
    past_session("new", repo.path, 9)
    past_session("old", repo.path, 1)
    FirstRun(Handle(store, person)).begin_import()

    def meet_a_long_forget():
        raise StoreBusyError("Another process is holding the store.")

    with pytest.raises(StoreBusyError):
        run_import(store, person.place, meet_a_long_forget)
    assert run_import(store, person.place)
    assert stored(store) == ["new", "old"]


def test_the_public_sessions_give_the_same_memories_as_in_the_order_of_their_files(store, person, public_data):
    source = public_data / "public-transcripts" / "context-evaluator"
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude" / "projects").symlink_to(source)
    folder = str(Path.home() / "plain")
    plain = Store(Home(folder, folder))
    import_paths(plain, [str(source)], here=None)
    import_all(store, person)
    for sql in ("SELECT id, session, outcome FROM events", "SELECT id, status FROM chains WHERE status IS NOT NULL"):
        assert sorted(stored(store, sql), key=repr) == sorted(stored(plain, sql), key=repr) != []
