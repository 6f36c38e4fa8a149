"""A fix is everything that it took, and nothing that cannot have borne on it."""

import pytest

from hardwon.engine.memories.events import list_events
from tests.engine.chains.parcels import SED, SUITE, WITH_POUNDS, WITHOUT_POUNDS, fixed_paths, mend, require, solve
from tests.support.sessions import start

pytestmark = pytest.mark.usefixtures("parcels")


def add_table(agent):
    return agent.write("units.py", f"GRAMS = {WITH_POUNDS}\n")


def use_table(agent):
    return agent.edit("parcel.py", f"return {WITHOUT_POUNDS}", "from units import GRAMS\n    return GRAMS")


def test_the_first_of_two_needed_edits_is_no_dead_end(agent, repo, chains):
    agent.run(SUITE)
    add_table(agent)
    agent.run(SUITE)
    use_table(agent)
    agent.run(SUITE)
    assert sorted(fixed_paths(chains()[0])) == ["parcel.py", "units.py"]
    agent.run("git restore parcel.py && rm units.py")
    second = agent.other("second")
    recall = second.run(SUITE)
    assert ("units.py:" in recall, "parcel.py:" in recall, "without success" in recall) == (True, True, False)
    assert add_table(second) is None


@pytest.mark.parametrize(
    ("condition", "remedy", "passing", "told"),
    [
        ('os.getenv("DEPOT")', "", f"DEPOT=north {SUITE}", f"when run as `DEPOT=north {SUITE}`"),
        ('os.getenv("DEPOT")', "", f"export DEPOT=north && {SUITE}", "`export DEPOT=north`"),
        ('os.getenv("DEPOT")', "", f"source depot.sh && {SUITE}", "`source depot.sh`"),
        ('os.path.exists(".env")', "cp depot.sh .env", SUITE, "`cp depot.sh .env`"),
        ('os.path.exists(".env")', "sh prepare.sh", SUITE, "`sh prepare.sh`"),
    ],
)
def test_a_variable_or_a_command_can_be_the_fix(agent, repo, chains, condition, remedy, passing, told):
    repo.write("depot.sh", "export DEPOT=north\n")
    repo.write("prepare.sh", "touch .env\n")
    require(repo, condition)
    agent.run(SUITE)
    agent.edit("README.md", "Parcels", "Parcels and letters")
    if remedy:
        agent.run(remedy)
    agent.run(passing)
    assert [(chain.status, fixed_paths(chain)) for chain in chains()] == [("resolved", [])]
    (repo.path / ".env").unlink(missing_ok=True)
    recall = agent.other("second").run(SUITE)
    assert (told in recall, "stale" in recall) == (True, False)


def test_another_launcher_can_be_the_fix(agent, chains):
    missing = "E   ModuleNotFoundError: No module named 'parcel'\nERROR tests/test_parcel.py\n1 error in 0.1s"
    agent.report("pytest", 2, missing)
    agent.report("python -m pytest", 0, "2 passed in 0.1s")
    assert [chain.status for chain in chains()] == ["resolved"]
    assert "when run as `python -m pytest`" in agent.other("second").report("pytest", 2, missing)


def test_a_started_service_can_be_the_fix(agent, repo):
    refused = "FAILED test_parcel.py::test_weight - ConnectionRefusedError: [Errno 111]\n1 failed in 0.1s"
    agent.report("pytest", 1, refused)
    agent.report("python3 depot.py > /dev/null 2>&1 &")
    agent.report("pytest", 0, "1 passed in 0.1s")
    assert "after `python3 depot.py" in agent.other("second").report("pytest", 1, refused)


def test_prose_is_no_fix_for_a_flaky_test(agent, statuses):
    agent.run(SUITE)
    agent.edit("README.md", "Parcels", "Parcels and letters")
    agent.report(SUITE, 0, "Ran 2 tests in 0.001s\n\nOK")
    assert statuses() == ["flaky"]


def test_a_parallel_sessions_edit_is_no_part_of_the_fix(agent, chains):
    agent.run(SUITE)
    agent.other("second").edit("banner.py", "red", "blue")
    mend(agent)
    agent.run(SUITE)
    assert fixed_paths(chains()[0]) == ["parcel.py"]


def test_a_subagents_edit_is(agent, chains):
    agent.run(SUITE)
    mend(agent.other(agent_id="helper"))
    agent.run(SUITE)
    assert fixed_paths(chains()[0]) == ["parcel.py"]


def test_an_edit_is_credited_to_whoever_made_it(agent, repo, store, person):
    agent.run(SUITE)
    agent.run(SED)
    agent.run(SUITE)
    agent.run("git commit -qam Pounds")
    repo.write("parcel.py", repo.read("parcel.py").replace("post", "pigeon"))
    agent.run(SUITE)
    repo.write("parcel.py", repo.read("parcel.py").replace("pigeon", "post"))
    agent.run(SUITE)
    assert [event.session for event in list_events(store, person) if event.kind == "edit"] == ["", "first"]


def test_a_command_is_not_credited_with_a_file_that_it_does_not_name(agent, repo, store, person):
    agent.run(SUITE)
    agent.other("second").run(SED)
    repo.write("banner.py", 'COLOUR = "blue"\n')
    agent.run(SUITE)
    edits = {event.path: event.session for event in list_events(store, person) if event.kind == "edit"}
    assert edits == {"parcel.py": "second", "banner.py": ""}


def test_every_fix_that_an_error_has_had_is_kept(agent, repo):
    require(repo, 'os.getenv("DEPOT") or os.path.exists(".env")')
    agent.run(SUITE)
    agent.run(f"DEPOT=north {SUITE}")
    second = agent.other("second")
    second.run(SUITE)
    second.run("cp README.md .env")
    second.run(SUITE)
    (repo.path / ".env").unlink()
    recall = agent.other("third").run(SUITE)
    assert ("`cp README.md .env`" in recall, f"`DEPOT=north {SUITE}`" in recall) == (True, True)


@pytest.mark.parametrize(
    ("status", "output"),
    [(127, "bash: quick: command not found"), (2, "error: unrecognized subcommand 'bun'\n\nUsage: quick <COMMAND>")],
)
def test_a_command_that_was_itself_wrong_collects_no_edits(agent, chains, status, output):
    for colour in ("red", "red!", "red!!"):
        agent.report("quick bun test", status, output)
        agent.edit("banner.py", colour, f"{colour}!")
    second = agent.other("second")
    assert "Recent failures" not in start(second)
    assert second.report("quick bun test", status, output) is None
    assert chains() == []


def test_a_revert_is_seen_through_reformatting(agent, repo, statuses):
    solve(agent)
    wrapped = "{\n        'kg': 1000,\n        'lb': 454,\n    }"
    agent.edit("parcel.py", WITH_POUNDS, wrapped)
    assert statuses() == ["resolved"]
    agent.edit("parcel.py", "        'lb': 454,\n", "")
    assert statuses() == ["reverted"]


def test_a_revert_is_seen_through_a_rename(agent, repo, statuses):
    solve(agent)
    repo.commit("Know the pound")
    agent.run("git mv parcel.py packet.py && sed -i 's/import parcel/import packet as parcel/' test_parcel.py")
    assert statuses() == ["resolved"]
    agent.edit("packet.py", WITH_POUNDS, WITHOUT_POUNDS)
    assert "reverted: it was undone in packet.py" in agent.other("second").run(SUITE)


def test_a_revert_is_seen_although_unrelated_edits_stay(agent, repo):
    agent.run(SUITE)
    agent.edit("banner.py", "red", "blue")
    mend(agent)
    agent.run(SUITE)
    repo.git("restore", "parcel.py")
    recall = agent.other("second").run(SUITE)
    assert ("That fix was reverted: it" in recall, "blue" in recall) == (True, False)


def test_a_build_file_that_lists_a_new_source_is_part_of_the_core(agent, repo):
    unlinked = "main.c:(.text+0x9): undefined reference to `grams_of'\ncollect2: error: ld returned 1 exit status"
    repo.write("Makefile", "SOURCES = main.c\n")
    repo.commit("Build it")
    agent.report("make", 2, unlinked)
    agent.write("units.c", "int grams_of(int pounds);\n")
    agent.edit("Makefile", "main.c", "main.c units.c")
    agent.report("make")
    agent.execute("git restore Makefile && rm units.c")
    assert "+ SOURCES = main.c units.c" in agent.other("second").report("make", 2, unlinked)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_slip_is_told_only_where_a_commit_undid_its_fix(agent, repo, is_committed):
    undefined = "parcel.py:2:12: F821 Undefined name `os`\nFound 1 error."
    agent.report("ruff check", 1, undefined)
    agent.edit("parcel.py", "def grams", "import os, pathlib\ndef grams")
    agent.report("ruff check", 0, "All checks passed!")
    repo.commit("Import os")
    agent.edit("parcel.py", "import os, pathlib\n", "")
    if is_committed:
        repo.commit("Tidy up")
    recall = agent.other("second").report("ruff check", 1, undefined) or ""
    assert (f"by commit {repo.git('log', '-1', '--format=%h')}" in recall, bool(recall)) == (is_committed, is_committed)
