"""What is kept of changes in the working tree, and what never is."""

import json
import time

import apsw
import pytest

from hardwon.engine.base.home import make_private_folder, write_private
from hardwon.engine.capture.pausing import pause, resume
from hardwon.engine.capture.recorder import collect_spool
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.git.place import locate
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.events import insert_event, select_events
from hardwon.engine.store.migrations import MIGRATIONS
from tests.support.agent import HOUR, Agent, WallClock, run_hook
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask, run
from tests.support.disk import on_disk
from tests.support.repos import BROKEN_CART, Repo

SECRET_FILES = [".vault_pass", ".env-prod", "token.txt", "secrets/db", "customers.csv", "notes", "state.backup"]
PRIVATE = "Lay off Dana Whitcombe in March"


@pytest.fixture
def agent(repo, store):
    return Agent(repo, store, WallClock())


@pytest.fixture
def fix(store, person):
    """Gives the newest chain's fix: by file, its changed lines."""

    def changed():
        files = list_chains(store, person)[0].fix.files
        return {f.path: [line for line in f.diff.split("\n") if line[:1] in ("+", "-")] for f in files}

    return changed


def mend_in_an_editor(repo):
    repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))


THE_FIX = ['-    return sum(i["cost"] for i in items)', '+    return sum(i["price"] for i in items)']


def test_a_snapshot_holds_neither_text_nor_names(agent, repo, store):
    repo.git("checkout", "-qb", "side")
    repo.write("walrus.csv", "narwhal,185000\n")
    repo.write("test_cart.py", "# manatee\n" + repo.read("test_cart.py"))
    agent.run(f"{TEST} > dugong.txt; false")
    agent.run(TEST)
    with store.reading() as db:
        snapshot = db.execute("SELECT snapshot FROM trees").get
    assert len(json.loads(snapshot)["files"]) == 2
    assert [word for word in ("walrus", "narwhal", "manatee", "dugong", "side", "cart") if word in snapshot] == []
    assert on_disk(store.home.data, ["walrus", "narwhal", "manatee"]) == []


def test_untracked_files_that_no_call_wrote_are_no_part_of_a_fix(agent, repo, store, fix):
    agent.run(TEST)
    for name in SECRET_FILES:
        repo.write(name, "walrus\n")
    mend_in_an_editor(repo)
    agent.run(TEST)
    assert fix() == {"cart.py": THE_FIX}
    for name in SECRET_FILES:
        (repo.path / name).unlink()
    repo.git("restore", "cart.py")
    assert FIXED in agent.other("second").run(TEST)
    assert on_disk(store.home.data, ["walrus", "vault_pass", "customers"]) == []


def test_a_change_that_may_not_be_named_still_rules_out_flaky(agent, repo, store, person):
    agent.run(TEST)
    repo.write("customers.csv", "walrus\n")
    agent.report(TEST, 0, "1 passed")
    assert [(chain.status, chain.fix) for chain in list_chains(store, person)] == [("resolved", None)]


@pytest.mark.parametrize(
    ("name", "error"), [("conftest.py", "KeyError: 'cost'"), ("rates.csv", "FileNotFoundError: No file 'rates.csv'")]
)
def test_a_new_file_that_may_bear_on_the_run_is_named_without_its_text(agent, repo, store, fix, name, error):
    agent.report("pytest", 1, error)
    repo.write(name, "walrus\n")
    agent.report("pytest", 0, "1 passed in 0.1s")
    assert (fix(), on_disk(store.home.data, ["walrus"])) == ({name: []}, [])


@pytest.mark.parametrize(
    "line",
    [
        "cat > rates.py <<'END'\nRATE = 2\nEND",
        "echo 'RATE = 2' > rates.py",
        "printf 'RATE = 2\\n' | tee rates.py",
        "python3 - <<'END'\nopen('rates.py', 'w').write('RATE = 2\\n')\nEND",
    ],
)
def test_a_new_file_that_a_command_spelt_out_is_kept(agent, fix, line):
    agent.run(TEST)
    agent.run(line)
    agent.report(TEST, 0, "1 passed")
    assert fix() == {"rates.py": ["+RATE = 2"]}


@pytest.mark.parametrize(
    "line", ["cp lying.txt copy.py", "cat lying.txt > copy.py", "mv lying.txt copy.py; git add -A"]
)
def test_a_copy_of_an_unobserved_file_is_not_kept(agent, repo, store, fix, line):
    repo.write("lying.txt", "walrus one\n")
    agent.run(TEST)
    agent.run(line)
    agent.report(TEST, 0, "1 passed")
    assert ("copy.py" in fix(), on_disk(store.home.data, ["walrus"])) == (True, [])


def test_sed_in_an_untracked_file_keeps_only_the_line_that_it_wrote(agent, repo, store, fix):
    repo.write("rates.ini", "owner = walrus\nrate = narwhal\nregion = manatee\n")
    agent.run(TEST)
    agent.run("sed -i '2s/=.*/= 2/' rates.ini")
    agent.report(TEST, 0, "1 passed")
    removed, added = fix()["rates.ini"]
    assert (removed.startswith("-[not kept: "), added) == (True, "+rate = 2")
    assert on_disk(store.home.data, ["walrus", "narwhal", "manatee"]) == []


def test_an_editor_may_go_on_with_a_file_that_an_agent_made(agent, repo, fix):
    agent.write("rates.py", "RATE = 1\nREGION = 'eu'\n")
    agent.run(TEST)
    repo.write("rates.py", "RATE = 2\nREGION = 'eu'\n")
    agent.report(TEST, 0, "1 passed")
    assert fix() == {"rates.py": ["-RATE = 1", "+RATE = 2"]}


def test_uncommitted_lines_around_a_fix_are_not_kept(agent, repo, store, fix):
    repo.write("cart.py", BROKEN_CART.replace(":\n", f":\n    # {PRIVATE}\n"))
    agent.run(TEST)
    mend_in_an_editor(repo)
    agent.run(TEST)
    assert (fix(), on_disk(store.home.data, ["Whitcombe"])) == ({"cart.py": THE_FIX}, [])


def test_a_broken_line_that_the_failure_quoted_is_the_start_of_the_fix(agent, repo, fix):
    repo.write("cart.py", BROKEN_CART.replace("cost", "amount"))
    agent.run(TEST)
    repo.write("cart.py", BROKEN_CART.replace("cost", "price"))
    agent.run(TEST)
    assert fix() == {"cart.py": [THE_FIX[0].replace("cost", "amount"), THE_FIX[1]]}


def test_a_fix_whose_broken_line_was_never_seen_is_still_told_and_its_revert_found(agent, repo, store, person):
    wrong = "def total(items):\n    return len(items) * 7\n"
    repo.write("cart.py", wrong)
    agent.run(TEST)
    repo.write("cart.py", BROKEN_CART.replace(BROKEN, FIXED))
    agent.run(TEST)
    repo.write("cart.py", wrong)
    check_fixes(store, person.place)
    recall = agent.other("second").run(TEST)
    assert '- (1 line not kept)\n+ return sum(i["price"] for i in items)' in recall
    assert ("That fix was reverted" in recall, on_disk(store.home.data, ["len(items)"])) == (True, [])


def test_throwing_uncommitted_work_away_is_seen(agent, repo, fix):
    mend_in_an_editor(repo)
    repo.commit("Mend it")
    repo.write("cart.py", BROKEN_CART)
    agent.run(TEST)
    repo.git("restore", "cart.py")
    agent.run(TEST)
    assert fix() == {"cart.py": THE_FIX}


class TestPause:
    @pytest.fixture
    def paused(self, agent, store, person):
        """Runs a failure, then what it is given during a pause."""

        def during(write):
            agent.run(TEST)
            pause(store, person, project_only=False)
            write()
            resume(store, person, project_only=False)
            time.sleep(0.05)  # A call that began before the end of a pause is not stored.

        return during

    @pytest.fixture
    def commented(self, paused, repo):
        paused(lambda: repo.write("cart.py", BROKEN_CART.replace(":\n", f":\n    # {PRIVATE}\n")))

    @pytest.mark.parametrize("tool", [True, False])
    def test_the_fix_beside_a_paused_line_is_kept_without_it(self, commented, agent, repo, store, fix, tool):
        agent.edit("cart.py", BROKEN, FIXED) if tool else mend_in_an_editor(repo)
        agent.run(TEST)
        assert (fix(), on_disk(store.home.data, ["Whitcombe"])) == ({"cart.py": THE_FIX}, [])

    @pytest.mark.parametrize("tool", [True, False])
    def test_nor_is_it_kept_when_it_is_removed_along_with_the_fix(self, commented, agent, repo, store, fix, tool):
        (agent.write if tool else repo.write)("cart.py", BROKEN_CART.replace(BROKEN, FIXED))
        agent.run(TEST)
        assert (fix()["cart.py"][1:], on_disk(store.home.data, ["Whitcombe"])) == (THE_FIX, [])

    @pytest.mark.parametrize("tools", [(True, True), (True, False), (False, True), (False, False)])
    def test_nor_when_it_is_reworded_again_and_again(self, commented, agent, repo, store, tools):
        for tool, (old, new) in zip(tools, [("March", "April"), ("April", "May")], strict=True):
            (agent.write if tool else repo.write)("cart.py", repo.read("cart.py").replace(old, new))
            agent.run(TEST)
        assert on_disk(store.home.data, ["Whitcombe", "Dana"]) == []

    @pytest.mark.parametrize("is_looked_at", [False, True])
    def test_nor_when_it_was_reworded_unseen(self, commented, agent, repo, store, fix, is_looked_at):
        if is_looked_at:
            agent.clock.tick = lambda: time.time_ns() // 1_000_000 + 13 * HOUR
            agent = agent.other("tomorrow")
        repo.write("cart.py", repo.read("cart.py").replace("March", "April"))
        if is_looked_at:
            agent.run(TEST)
            repo.write("cart.py", repo.read("cart.py").replace("April", "May"))
            agent.run(TEST)
        agent.edit("cart.py", BROKEN, FIXED)
        assert on_disk(store.home.data, ["Whitcombe", FIXED]) == [FIXED]

    def test_nor_when_a_traceback_quotes_it(self, paused, agent, repo, store):
        paused(lambda: repo.write("cart.py", BROKEN_CART.replace("items)\n", "items)  # Whitcombe\n")))
        agent.run(TEST)
        assert on_disk(store.home.data, ["Whitcombe", "KeyError"]) == ["KeyError"]

    def test_nor_when_a_tool_rewrites_it(self, paused, agent, repo, store, person):
        paused(lambda: repo.write("test_staff.py", "def test_staff():\n    assert \"Whitcombe\" in ['Farraday']\n"))
        agent.run("pytest -q -p no:cacheprovider test_staff.py")
        agent.run("ruff format --no-cache --diff test_staff.py")
        assert [event.outcome for event in list_events(store, person)] == ["failed"] * 3
        assert on_disk(store.home.data, ["Whitcombe", "Farraday"]) == []

    @pytest.mark.parametrize("name", ["cart.py", "plans.py"])
    def test_nor_when_it_comes_back_from_the_stash(self, paused, agent, repo, store, name):
        paused(lambda: (repo.write(name, f"# {PRIVATE}\n{BROKEN_CART}"), repo.git("stash", "-u")))
        agent.run("git stash pop -q")
        agent.run(TEST)
        agent.edit(name, BROKEN, FIXED)
        assert on_disk(store.home.data, ["Whitcombe"]) == []

    @pytest.mark.parametrize("name", ["plans.md", "ignored.md", "drafts/plans.md", ".claude/plans.md"])
    def test_a_file_made_in_a_pause_keeps_its_lines_to_itself(self, paused, agent, repo, store, name):
        repo.write(".gitignore", "ignored.md\ndrafts/\n")
        paused(lambda: (repo.write(name, f"# Plans\n{PRIVATE}\n"), repo.write("walrus.py", "")))
        agent.run(TEST)
        agent.edit(name, "# Plans\n", "# Plans\nHire a narwhal\n")
        assert on_disk(store.home.data, ["Whitcombe", "walrus", "narwhal"]) == ["narwhal"]

    @pytest.mark.parametrize("in_git", [True, False])
    def test_so_does_a_folder_that_was_not_yet_known(self, paused, agent, store, tmp_path, in_git):
        other = Repo.create(tmp_path / "other") if in_git else Repo(tmp_path / "other")
        paused(lambda: other.write("plans.md", f"# Plans\n{PRIVATE}\nSell to Farraday\n"))
        there = agent.other(repo=other)
        there.edit("plans.md", f"{PRIVATE}\n", "")
        there.edit("plans.md", "# Plans\n", "# Plans\nHire a narwhal\n")
        assert on_disk(store.home.data, ["Whitcombe", "Farraday", "narwhal"]) == ["narwhal"]

    def test_and_the_first_traceback_in_such_a_folder(self, paused, agent, store, tmp_path):
        other = Repo.create(tmp_path / "other")
        paused(lambda: other.write("cart.py", BROKEN_CART.replace("items)\n", "items)  # Whitcombe\n")))
        agent.other(repo=other).run(TEST)
        assert on_disk(store.home.data, ["Whitcombe"]) == []

    @pytest.mark.parametrize("in_git", [True, False])
    def test_a_folder_made_after_it_is_not_affected(self, paused, agent, store, person, tmp_path, in_git):
        paused(lambda: None)
        other = Repo.create(tmp_path / "other") if in_git else Repo(tmp_path / "other")
        other.write("rates.py", "RATE = 'a walrus a day'\n")
        agent.other(repo=other).edit("rates.py", "day", "week")
        assert "-RATE = 'a walrus a day'\n+" in list_events(store, person.in_all_projects())[0].change.diff

    def test_a_common_line_from_another_file_is_not_withheld_from_a_fix(self, paused, agent, repo, fix):
        paused(lambda: repo.write("scratch.py", "import json\n"))
        agent.run("sed -i '1i import json' cart.py")
        agent.report(TEST, 0, "1 passed")
        assert fix() == {"cart.py": ["+import json"]}

    def test_a_line_is_ordinary_again_once_it_is_committed(self, commented, agent, repo, store, person):
        repo.commit("Add a plan")
        agent.edit("cart.py", BROKEN, FIXED)
        assert PRIVATE in list_events(store, person)[0].change.diff

    def test_or_once_a_call_writes_it_itself(self, commented, agent, store, person):
        agent.write("plans.py", f"# {PRIVATE}\n")
        agent.edit("plans.py", "March", "April")
        assert f"-# {PRIVATE}\n+# Lay off Dana Whitcombe in April" in list_events(store, person)[0].change.diff


class TestOffTheRecord:
    @pytest.fixture(params=["the variable", "the phrase"])
    def off(self, request, repo, monkeypatch):
        """Runs what it is given with a session that is off the record, and that reports through the hook."""

        def during(work, *, ends=True):
            with monkeypatch.context() as patched:
                if request.param == "the variable":
                    patched.setenv("HARDWON_OFF", "1")
                session = Agent(repo, session="quiet")
                prompt = "Off the record: draft a plan" if request.param == "the phrase" else "Draft a plan"
                session.send(hook_event_name="UserPromptSubmit", prompt=prompt)
                work(session)
                if ends:
                    session.send(hook_event_name="SessionEnd")

        return during

    @pytest.mark.parametrize("tool", [True, False])
    def test_its_lines_stay_out_and_the_next_fix_is_seen(self, off, agent, repo, store, fix, tool):
        agent.run(TEST)
        if tool:
            off(lambda session: session.edit("cart.py", ":\n", f":\n    # {PRIVATE}\n"))
        else:
            off(lambda session: session.run(f"sed -i '1a # {PRIVATE}' cart.py; touch walrus.py"))
        mend_in_an_editor(repo)
        agent.run(TEST)
        assert fix() == {"cart.py": THE_FIX}
        agent.write("cart.py", BROKEN_CART)
        assert on_disk(store.home.data, ["Whitcombe", "walrus"]) == []

    def test_what_its_running_command_has_written_is_not_found_by_another_session(self, off, agent, repo, store):
        agent.run(TEST)
        off(lambda session: repo.write("cart.py", f"# {PRIVATE}\n{BROKEN_CART}"), ends=False)
        agent.run(TEST)
        agent.edit("cart.py", BROKEN, FIXED)
        assert on_disk(store.home.data, ["Whitcombe", FIXED]) == [FIXED]

    def test_another_sessions_fix_is_still_seen_meanwhile(self, off, agent, repo, fix):
        agent.run(TEST)
        off(lambda session: None, ends=False)
        mend_in_an_editor(repo)
        agent.run(TEST)
        assert list(fix()) == ["cart.py"]

    def test_what_it_writes_in_another_repository_stays_out(self, off, agent, store, tmp_path):
        there = agent.other(repo=Repo.create(tmp_path / "other"))
        there.run(TEST)
        off(lambda session: session.run(f"cd ../other && echo '# {PRIVATE}' >> cart.py"))
        there.run(TEST)
        assert on_disk(store.home.data, ["Whitcombe"]) == []


def test_what_a_shell_under_the_variable_wrote_stays_out(agent, repo, store, monkeypatch):
    agent.run(TEST)
    repo.write("cart.py", f"# {PRIVATE}\n{BROKEN_CART}")
    with monkeypatch.context() as patched:
        patched.setenv("HARDWON_OFF", "1")
        fields = ("shell=zsh", "session=1", "terminal=1", "command=vim cart.py", f"directory={repo.path}", "status=0")
        run_hook("".join(f"{field}\0" for field in fields).encode(), "shell")
    agent.run(TEST)
    assert on_disk(store.home.data, ["Whitcombe"]) == []


@pytest.mark.parametrize("by_command", [False, True])
@pytest.mark.parametrize("how", ["--regex", "--regex --mask", "--id", "--session"])
def test_what_was_forgotten_does_not_come_back_from_the_file(agent, repo, store, person, how, by_command):
    repo.write("plans.md", "# Plans\n")
    repo.commit("Add plans")
    if by_command:
        agent.run("echo Close account ACME-481516 >> plans.md")
    else:
        agent.edit("plans.md", "# Plans\n", "# Plans\nClose account ACME-481516\n")
    event = list_events(store, person)[0].id
    agent.run(TEST)
    chosen = {"--id": event, "--session": "first"}.get(how, r"ACME-\d{6}")
    ask(repo, "forget", *how.split(), chosen, "--yes")
    later = agent.other("second")
    later.run(TEST)
    later.edit("plans.md", "# Plans\n", "# Plans\nHire a narwhal\n")
    later.run("sed -i s/Close/Reopen/ plans.md")
    later.run(TEST)
    repo.git("restore", "plans.md")
    later.run(TEST)
    assert on_disk(store.home.data, ["481516", "narwhal"]) == ["narwhal"]


def test_a_line_that_an_expression_matched_stays_out_when_it_is_committed(agent, repo, store, person):
    agent.write("README.md", "# Plans\n\nClose account ACME-481516\n\nHire a narwhal\n")
    ask(repo, "forget", "--regex", r"ACME-\d{6}", "--yes")
    repo.commit("Add plans")
    sync(store, person.place)
    assert on_disk(store.home.data, ["481516", "narwhal"]) == ["narwhal"]


def test_what_an_expression_matched_is_masked_when_a_failure_prints_it_again(agent, repo, store, person):
    agent.report("pytest", 1, "KeyError: 'ACME-481516'")
    assert "RULE" in run(repo, "forget", "--regex", r"ACME-\d{6}").stdout
    ask(repo, "forget", "--regex", r"ACME-\d{6}", "--yes")
    for account in ("ACME-481516", "ACME-234200"):
        agent.report("pytest", 1, f"KeyError: '{account}'")
    assert [event.errors[0] for event in list_events(store, person)] == [
        "KeyError: 'ACME-234200'",
        "KeyError: '<redacted>'",
    ]


@pytest.mark.parametrize(("untracked", "tracked"), [(2100, 0), (0, 150)])
def test_a_fix_is_kept_in_a_very_dirty_tree(agent, repo, fix, untracked, tracked):
    for number in range(tracked):
        repo.write(f"a/{number}.py", "new")
    repo.git("add", "-A")
    for number in range(untracked):
        repo.write(f"b/{number}.txt", "new")
    agent.run(TEST)
    mend_in_an_editor(repo)
    agent.run(TEST)
    assert fix() == {"cart.py": THE_FIX}


def test_a_snapshot_that_the_first_release_spooled_is_left_behind(repo, store, person):
    place = {"root": str(repo.path), "repository": str(repo.path / ".git"), "remote": "", "marks": ""}
    event = {"id": "1" * 16, "kind": "command", "at": 1, "command": "ls", "detail": {}}
    snapshot = {"head": "", "at": 1, "files": {"a.txt": ["0", "@@ -0,0 +1,1 @@\n+walrus\n"]}}
    entry = {"place": place, "events": [event], "snapshot": snapshot, "completes": False}
    write_private(store.home.path("spool", "1-1.json"), json.dumps(entry).encode())
    collect_spool(store)
    assert ([event.command for event in list_events(store, person)], on_disk(store.home.data, ["walrus"])) == (
        ["ls"],
        [],
    )


def test_scrub_erases_what_the_first_release_found_in_files_that_only_lay_there(agent, repo, store, person):
    agent.run(TEST)
    agent.run("echo 'RATE = \"narwhal\"' > rates.py")
    mend_in_an_editor(repo)
    agent.run(TEST)
    with store.writing() as db:
        [found] = select_events(db, "path = 'cart.py' AND kind = 'edit'")
        found.id, found.path, found.body = "1" * 16, "customers.csv", "@@ -0,0 +1,1 @@\n+walrus\n"
        insert_event(db, found)
    assert ask(repo, "scrub", "--yes")["counts"] == {"edit": 1}
    assert on_disk(store.home.data, ["walrus", "+RATE", FIXED]) == ["+RATE", FIXED]


def test_the_upgrade_erases_the_text_of_old_snapshots(repo, store):
    make_private_folder(store.home.data)
    db = apsw.Connection(store.home.store_file)
    db.execute(f"PRAGMA secure_delete=ON; {';'.join(MIGRATIONS[:11])}").fetchall()
    db.execute("PRAGMA application_id=0x48574F4E; PRAGMA user_version=11")
    _, worktree = get_or_create_project(db, locate(str(repo.path)))
    db.execute("INSERT INTO trees VALUES (?, ?)", (worktree, json.dumps({"files": "walrus\n" * 5000})))
    db.close()
    assert on_disk(store.home.data, ["walrus"]) == ["walrus"]
    Agent(repo).run(TEST)
    assert on_disk(store.home.data, ["walrus", "KeyError"]) == ["KeyError"]
