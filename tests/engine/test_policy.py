"""The privacy policy and the off switches, on the way in and on the way out."""

from datetime import UTC, datetime

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import ConfigError, HardwonError
from hardwon.engine.base.home import write_private
from hardwon.engine.capture.pausing import pause, resume
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.status import list_drops, read_status, why_stopped
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.policy import Policy
from hardwon.engine.search.search import search
from tests.support.agent import Agent, run_hook
from tests.support.cart import BROKEN, FIXED, TEST, solve
from tests.support.disk import on_disk
from tests.support.recorded import payload, transcript
from tests.support.repos import Repo

POLICY = '[privacy]\ndeny_paths = ["customers/"]\ndeny_terms = ["codename-zebra"]\n'


def stored(store, caller):
    events = list_events(store, caller)[::-1]
    return [event.command or event.change.path for event in events if event.kind != "turn"]


@pytest.fixture
def load(repo, store, tmp_path):
    """Imports the recorded session, after replacing some of its text."""

    def imported(old="", new="", **options):
        (tmp_path / "one.jsonl").write_text(transcript("session", repo.path).replace(old, new))
        return import_paths(store, [str(tmp_path / "one.jsonl")], **{"here": None} | options)

    return imported


@pytest.mark.parametrize(
    ("rule", "denied", "allowed"),
    [
        ("customers/", ["customers/a.csv", "src/Customers/a/b"], ["customers.py", "my-customers/a"]),
        ("/build", ["build/a"], ["src/build/a"]),
        ("data/raw", ["data/raw/a"], ["x/data/raw/a", "data/rawer"]),
        ("*.csv", ["a.csv", "x/y/a.csv"], ["a.csv.py"]),
        ("docs/**/secret*", ["docs/secret.md", "docs/a/b/secrets/c"], ["src/secret.md"]),
    ],
)
def test_denied_paths_match_as_in_gitignore(rule, denied, allowed):
    policy = Policy({"privacy.deny_paths": [rule], "privacy.deny_terms": [], "privacy.exclude_dirs": []}, "/p")
    assert [path for path in denied + allowed if policy.denies(path)] == denied


def test_denied_paths_and_terms_are_never_captured(agent, repo, store, person, load):
    repo.write(".hardwon/config.toml", POLICY)
    repo.commit("Add a policy")
    agent.run(TEST)
    agent.write("customers/acme.txt", "walrus one")
    repo.write("customers/by hand.txt", "walrus two")
    agent.report("cat customers/acme.txt", 1, "walrus three")
    agent.report("cd customers && ls", 1, "walrus four")
    agent.report("grep -r wal . && false", 1, "./customers/acme.txt:walrus five\n./cart.py:kept line")
    agent.report("echo CODENAME-Zebra")
    agent.run(TEST)
    load("running 1 test", "codename-zebra")
    assert "echo <redacted>" in stored(store, person)
    assert on_disk(store.home.data, ["walrus", "acme", "codename-zebra", "kept line"]) == ["kept line"]


@pytest.mark.parametrize(
    "draft", [Draft("About Codename-Zebra"), Draft("a", paths=("customers/a",)), Draft("See customers/acme.csv")]
)
def test_a_note_that_breaks_the_policy_is_refused(repo, store, person, draft):
    repo.write(".hardwon/config.toml", POLICY)
    with pytest.raises(HardwonError, match=r"deny_terms|policy denies"):
        add_note(store, person, draft)


def test_a_later_policy_withholds_from_agents_what_is_already_stored(agent, repo, store, person):
    agent.run(TEST)
    agent.report("chmod +x customers/load.sh")
    agent.write("customers/acme.txt", "walrus\n")
    agent.edit("cart.py", BROKEN, f"{FIXED} or 'codename-zebra' and 0")
    agent.run(TEST)
    for headline in ("Walrus of codename-zebra", "Walrus in customers/acme.txt", "Walrus in public"):
        add_note(store, person, Draft(headline))
    repo.write(".hardwon/config.toml", POLICY)
    bot = person.as_agent()
    assert (stored(store, bot), len(stored(store, person))) == ([TEST, TEST], 5)
    assert (list_chains(store, bot), len(list_chains(store, person))) == ([], 1)
    assert [note.headline for note in list_notes(store, bot)] == ["Walrus in public"]
    assert [hit.memory.headline for hit in search(store, bot, "walrus").hits] == ["Walrus in public"]
    repo.git("restore", "cart.py")
    assert agent.other("second").run(TEST) is None


@pytest.mark.parametrize("name", [".env", "config/.env.local", "deploy.pem", "id_ed25519", ".npmrc"])
def test_a_file_of_secrets_never_has_its_content_stored(agent, repo, store, person, name):
    agent.run(TEST)
    agent.write(name, "COLOUR=walrus1\n")
    agent.edit(name, "walrus1", "walrus2")
    agent.run(TEST)
    agent.run(f"cat {name}; false")
    agent.run(f"echo COLOUR=walrus3 >> {name} && {TEST}")
    agent.run(f"cat > {name} <<E\nCOLOUR=walrus4\nE")
    agent.run("grep -r COLOUR . ; false")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    assert on_disk(store.home.data, ["walrus"]) == []
    assert name in [change.path for change in list_chains(store, person)[0].fix.files]


def test_a_template_of_such_a_file_is_kept(agent, store):
    agent.write(".env.example", "COLOUR=walrus\n")
    assert on_disk(store.home.data, ["walrus"]) == ["walrus"]


@pytest.mark.parametrize("broken", ["[privacy", "[privacy]\ndeny_term = []", "recall.match = 'execution'"])
def test_a_policy_that_cannot_be_read_stops_capture_and_recall_there_only(agent, repo, store, person, load, broken):
    solve(agent)
    repo.git("restore", "cart.py")
    repo.write(".hardwon/config.toml", broken)
    assert Agent(repo, session="second").run(TEST) is None
    assert ".hardwon/config.toml" in why_stopped(store, person)
    assert [drop.reason for drop in list_drops(store.home)] == ["the configuration cannot be read"]
    for refused in (load, lambda: list_events(store, person.as_agent()), lambda: add_note(store, person, Draft("a"))):
        with pytest.raises(ConfigError):
            refused()
    Agent(Repo.create(repo.path.parent / "other")).report("elsewhere")
    assert stored(store, person.in_all_projects()) == [TEST, "cart.py", TEST, "elsewhere"]


def test_an_excluded_folder_has_no_capture_import_or_recall(agent, repo, store, person, load, tmp_path):
    solve(agent)
    repo.git("restore", "cart.py")
    write_private(store.home.config_file, f'privacy.exclude_dirs = ["{repo.path}"]'.encode())
    assert agent.other("second").run(TEST) is None
    outside = agent.other(repo=Repo.create(tmp_path / "outside"))
    outside.report(f"cat {repo.path}/cart.py")
    outside.report("ls")
    assert (load().added, stored(store, person.as_agent())) == ({}, [])
    assert stored(store, person.in_all_projects()) == [TEST, "cart.py", TEST, "ls"]
    assert "exclude_dirs" in why_stopped(store, person)


@pytest.mark.parametrize("project_only", [False, True])
def test_a_pause_stops_capture_and_recall_until_it_ends(agent, repo, store, person, tmp_path, project_only):
    solve(agent)
    repo.git("restore", "cart.py")
    hooked, side = Agent(repo, session="second"), Agent(repo.add_worktree(tmp_path / "side", "side"))
    pause(store, person, project_only=project_only)
    assert (hooked.run(TEST), side.run(TEST), "Paused" in why_stopped(store, person)) == (None, None, True)
    Agent(Repo.create(tmp_path / "other")).report("elsewhere")
    assert stored(store, person.in_all_projects()) == [TEST, "cart.py", TEST, *["elsewhere"] * project_only]
    resume(store, person, project_only=False)
    assert why_stopped(store, person) == ""
    assert hooked.run(f"sleep 0.1; {TEST}")


def test_what_happened_while_paused_is_never_brought_in_later(repo, store, person, load):
    hooked = Agent(repo)
    hooked.run(TEST)
    pause(store, person, project_only=True)
    hooked.write("paused.txt", "walrus\n")
    during = datetime.now(UTC).isoformat()
    hooked.report("ls")
    resume(store, person, project_only=True)
    hooked.run(f"sleep 0.1; {TEST}")
    assert load("2026-12-25T08:13:59.295Z", during).skipped == {"policy": 1}
    assert "paused.txt" not in stored(store, person)


def test_a_session_run_under_hardwon_off_is_not_imported_even_where_its_hook_missed_calls(
    repo, store, person, load, monkeypatch
):
    store.connection()
    with monkeypatch.context() as off:
        off.setenv("HARDWON_OFF", "1")
        run_hook(payload(4, repo.path))
    assert load().skipped == {"capture was off": 14}


ODD_NAMES = '[privacy]\ndeny_paths = ["Client Data/", "Vaultfile", "customers/"]\n'


@pytest.mark.parametrize("is_later", [False, True])
def test_a_denied_name_may_have_spaces_or_be_a_bare_word(agent, repo, store, person, is_later):
    if not is_later:
        repo.write(".hardwon/config.toml", ODD_NAMES)
        repo.commit("Add a policy")
    agent.run(TEST)
    for name in ("Client Data/a.txt", "Vaultfile", "customers/a"):
        agent.write(name, "walrus\n")
    for line in ('cat "Client Data/a.txt"', r"cat Client\ Data/a.txt", "cat Vaultfile", "grep -rh a customers"):
        agent.report(line, 1, "walrus")
    agent.report("make", 1, "client data/a.txt:1: walrus")
    agent.report("npm run customers")
    repo.write(".hardwon/config.toml", ODD_NAMES)
    assert stored(store, person.as_agent()) == [TEST, *["make"] * (not is_later), "npm run customers"]
    assert on_disk(store.home.data, ["walrus"]) == ["walrus"] * is_later


def test_a_chain_whose_fix_is_in_a_denied_file_is_withheld(agent, repo, store, person):
    agent.report("make test", 1, "KeyError: 'cost'")
    agent.write("Vaultfile", "walrus\n")
    agent.report("make test")
    assert len(list_chains(store, person.as_agent())) == 1
    repo.write(".hardwon/config.toml", ODD_NAMES)
    assert list_chains(store, person.as_agent()) == []


def test_git_diff_does_not_bring_in_a_denied_or_secret_file(agent, repo, store):
    repo.write(".hardwon/config.toml", POLICY)
    repo.commit("Add a policy")
    lines = {".env": "HOST=walrus", "cart.py": "kept line", "customers/a": "narwhal"}
    parts = [
        f"diff --git a/{name} b/{name}\nindex 1..2\n--- a/{name}\n+++ b/{name}\n@@ -0,0 +1 @@\n+{line}\n"
        for name, line in lines.items()
    ]
    agent.report("git diff --exit-code", 1, "".join(parts) + "last words")
    assert on_disk(store.home.data, ["walrus", "narwhal", "kept line", "last words"]) == ["kept line", "last words"]


def test_an_agent_in_a_repository_with_no_memory_yet_cannot_reach_another(agent, repo, store, tmp_path):
    agent.run(TEST)
    fresh = Repo.create(tmp_path / "fresh")
    bot = Caller.at(str(fresh.path), is_agent=True)
    assert bot.in_directory(store, str(fresh.path)).place.root == bot.place.root
    with pytest.raises(HardwonError, match="only its own project"):
        bot.in_directory(store, str(repo.path))


def test_status_tells_an_agent_of_a_policy_that_cannot_be_read(agent, repo, store, person):
    agent.run(TEST)
    repo.write(".hardwon/config.toml", "[privacy")
    status = read_status(store, person.as_agent())
    assert ("config.toml" in status.stopped, any(status.counts.values())) == (True, False)


def test_a_note_cannot_name_an_excluded_folder_outside_git(store, person, tmp_path):
    folder = tmp_path / "clients" / "walrus"
    folder.mkdir(parents=True)
    write_private(store.home.config_file, f"[privacy]\nexclude_dirs = ['{folder.parent}']\n".encode())
    with pytest.raises(HardwonError, match="Nothing is kept"):
        add_note(store, person, Draft("Use cents", projects=(str(folder),)))
    assert on_disk(store.home.data, ["walrus"]) == []
