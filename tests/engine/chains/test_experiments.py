"""A run on code that is not the work in hand changes nothing, and what was only put out of sight never passed."""

import pytest

from tests.engine.chains.parcels import SED, SUITE, WEIGHT_TEST, WITH_POUNDS, WITHOUT_POUNDS, fixed_paths, mend, solve

pytestmark = pytest.mark.usefixtures("parcels")

BREAK = """sed -i 's/, "lb": 454//' parcel.py"""


@pytest.mark.parametrize(
    ("is_committed", "calls"),
    [
        (False, [f"git stash -q && {SUITE}; git stash pop -q"]),
        (False, [f"git stash push -q parcel.py; {SUITE} 2>&1 | tail -20; git stash pop -q"]),
        (False, ["git stash -q", SUITE, "git stash pop -q"]),
        (False, [f"cp parcel.py parcel.bak && {BREAK} && {SUITE}; mv parcel.bak parcel.py"]),
        (False, [f"{BREAK}; {SUITE}; {SED}"]),
        (True, [f"{BREAK} && {SUITE}; git checkout -q ."]),
        (True, [BREAK, SUITE, "git reset -q --hard"]),
    ],
)
@pytest.mark.parametrize("runs_again", [False, True])
def test_taking_a_fix_out_to_see_its_test_fail_leaves_it_the_fix(agent, repo, chains, is_committed, calls, runs_again):
    solve(agent)
    if is_committed:
        repo.commit("Know the pound")
    for command in [*calls, *[SUITE] * runs_again]:
        agent.run(command)
    [chain] = chains()
    assert (chain.status, chain.fix.commands) == ("resolved", ())
    assert f"+    return {WITH_POUNDS}[unit]" in chain.fix.diff


@pytest.mark.parametrize(
    "calls", [["git checkout -q main", SUITE], [f"git switch -q main && {SUITE}; git switch -q -"]]
)
def test_a_pass_on_another_branch_resolves_nothing(agent, repo, statuses, calls):
    mend(agent)
    repo.commit("Know the pound")
    repo.git("switch", "-qc", "metric")
    agent.edit("parcel.py", WITH_POUNDS, WITHOUT_POUNDS)
    repo.commit("Go metric")
    for command in [SUITE, *calls]:
        agent.run(command)
    assert statuses() == ["open"]


def test_a_run_that_began_before_the_fix_does_not_make_it_stale(agent, statuses):
    status, output = agent.execute(SUITE)
    solve(agent)
    late = {"tool_name": "Bash", "tool_input": {"command": SUITE}, "error": f"Exit code {status}\n{output}"}
    assert agent.other("second").send(hook_event_name="PostToolUseFailure", duration_ms=60_000, **late) is None
    assert statuses() == ["resolved"]


HIDINGS = {
    "deleted": lambda agent: agent.edit("test_parcel.py", WEIGHT_TEST, ""),
    "renamed": lambda agent: agent.edit("test_parcel.py", "def test_weight", "def check_weight"),
    "skipped": lambda agent: agent.edit("test_parcel.py", WEIGHT_TEST, f'    @unittest.skip("later")\n{WEIGHT_TEST}'),
    "expected to fail": lambda agent: agent.edit(
        "test_parcel.py", WEIGHT_TEST, f"    @unittest.expectedFailure\n{WEIGHT_TEST}"
    ),
}


@pytest.mark.parametrize("hide", HIDINGS.values(), ids=HIDINGS)
def test_a_test_that_was_put_out_of_sight_is_abandoned(agent, repo, chains, hide):
    agent.run(SUITE)
    hide(agent)
    agent.run(SUITE)
    assert [(chain.status, chain.fix) for chain in chains()] == [("abandoned", None)]
    repo.git("restore", ".")
    assert agent.other("second").run(SUITE) is None


@pytest.mark.parametrize("discard", ["git checkout .", "git reset --hard", "git stash && git stash drop"])
def test_work_that_was_thrown_away_is_abandoned_and_the_command_is_no_remedy(agent, repo, chains, discard):
    mend(agent)
    repo.commit("Know the pound")
    agent.edit("parcel.py", '"post"', '"pigeon"')
    for command in (SUITE, discard, SUITE):
        agent.run(command)
    assert [(chain.status, chain.fix) for chain in chains()] == [("abandoned", None)]
    second = agent.other("second")
    second.edit("parcel.py", '"post"', '"pigeon"')
    assert second.run(SUITE) is None


def test_removing_another_test_beside_the_fix_is_still_a_fix(agent, chains):
    agent.run(SUITE)
    mend(agent)
    agent.edit("test_parcel.py", "def test_carrier", "def check_carrier")
    agent.run(SUITE)
    assert [(chain.status, fixed_paths(chain)[0]) for chain in chains()] == [("resolved", "parcel.py")]


def test_a_bisect_changes_nothing(agent, repo, chains):
    mend(agent)
    for step in range(4):
        agent.edit("banner.py", "red", "red!")
        if step == 2:
            agent.edit("parcel.py", WITH_POUNDS, WITHOUT_POUNDS)
        repo.commit(f"Step {step}")
    for command in (SUITE, "git bisect start HEAD HEAD~3", SUITE, "git bisect good", SUITE, "git bisect reset"):
        assert agent.run(command) is None
    assert [chain.status for chain in chains()] == ["open"]


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_visit_to_another_branch_is_no_part_of_the_fix(agent, repo, chains, is_seen):
    repo.git("switch", "-qc", "blue")
    repo.write("banner.py", 'COLOUR = "blue"\n')
    repo.commit("Go blue")
    repo.git("switch", "-q", "main")
    agent.run(SUITE)
    for branch in ("blue", "main"):
        (agent.run if is_seen else agent.execute)(f"git switch -q {branch}")
        if branch == "blue":
            agent.edit("banner.py", "blue", "navy")
            agent.run(f"{SUITE}; git commit -qam Navy")
    agent.run(SED)
    agent.run(SUITE)
    assert [(chain.status, chain.fix and fixed_paths(chain)) for chain in chains()] == [
        ("resolved", ["parcel.py"]),
        ("open", None),
    ]
