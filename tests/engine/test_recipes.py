"""Recipes: what is learnt from a slip, when it is told, and how it comes to be wrong."""

import pytest

from hardwon.engine.base.home import write_private
from tests.support.cart import BROKEN, FIXED, solve
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.repos import Repo
from tests.support.sessions import start
from tests.support.typed import type_line

NO_MODULE = "E   ModuleNotFoundError: No module named 'shop'\nERROR tests/test_cart.py\n1 error in 0.1s"
FAILING = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 2 passed in 0.1s"
PASSED = "3 passed in 0.1s"
NO_BUN = "error: unrecognized subcommand 'bun'\n\nUsage: quiet <COMMAND>"
NO_GO = "bash: line 1: go: command not found"
HOOK = "The API client is out of date.\nhusky - pre-commit script failed (code 1)"


def play(agent, *calls):
    """Each call is a command, with its status and output if it has any. Return the last recall."""
    return [agent.report(*([call] if isinstance(call, str) else call)) for call in calls][-1]


def learnt(repo, *arguments):
    recipes = ask(repo, "how", *arguments)["recipes"]
    return [recipe for recipe in recipes if recipe["instead_of"] or recipe["first"]]


@pytest.mark.parametrize(
    ("slip", "cure", "instead_of", "command"),
    [
        (("quiet bun run test", 2, NO_BUN), "bun run test", "quiet bun", "bun"),
        (("git status; quiet bun run test 2>&1 | tail; ls", 0, NO_BUN), "bun run test | tail", "quiet bun", "bun"),
        (("pytest -q", 2, NO_MODULE), ("PYTHONPATH=src pytest -q", 0, PASSED), "pytest", "PYTHONPATH=src pytest"),
        (("pytest tests/a.py", 2, NO_MODULE), ("uv run pytest", 0, PASSED), "pytest", "uv run pytest"),
        (("pytest", 2, NO_MODULE), ("python -m pytest", 0, PASSED), "pytest", "python -m pytest"),
        (("pytest", 2, NO_MODULE), ("source env.sh && pytest", 0, PASSED), "pytest", "source env.sh && pytest"),
        (("pytest", 127, "sh: 1: pytest: not found"), ("poetry run pytest", 1, FAILING), "pytest", "poetry run pytest"),
        (("python job.py", 127, "zsh:1: command not found: python"), "python3 job.py", "python", "python3"),
        (("go build ./... | head", 0, NO_GO), "/opt/go/bin/go build ./...", "go", "/opt/go/bin/go"),
        (("go vet", 127, NO_GO), "export PATH=$PATH:/opt/go/bin; go vet", "go", "export PATH=$PATH:/opt/go/bin && go"),
        (("npm test", 127, "bash: npm: command not found"), "pnpm test", "npm", "pnpm"),
        (("timeout 60 make test", 127, "zsh:1: command not found: timeout"), "make test", "timeout 60 make", "make"),
        (
            ("npm run unit", 1, 'npm error Missing script: "unit"'),
            "npm run test:fast",
            "npm run unit",
            "npm run test:fast",
        ),
        (("grep -P 'a+' cart.py", 2, "grep: invalid option -- P"), "grep -E 'a+' cart.py", "grep -P", "grep -E"),
        (("head cart.py | cat -A", 1, "cat: illegal option -- A"), "head cart.py | od -c", "cat -A", "od -c"),
        (
            ("sed -i s/a/b/ x.py", 1, 'sed: 1: "x.py": invalid command code x'),
            "sed -i '' s/a/b/ x.py",
            "sed -i",
            "sed -i ''",
        ),
        (
            ("cargo test", 101, "error: target needs the features: `fuse`"),
            "cargo test --features fuse",
            "cargo test",
            "cargo test --features fuse",
        ),
    ],
)
def test_a_replacement_is_the_part_that_mattered(agent, repo, slip, cure, instead_of, command):
    play(agent, slip, "ls", cure)
    assert [(recipe["instead_of"], recipe["command"]) for recipe in learnt(repo)] == [(instead_of, command)]
    assert f"`{command}` worked instead (1 session)" in start(agent.other("second"))
    # The error's own history may say it first.
    assert f"`{command.partition(' && ')[0]}" in play(agent.other("third"), slip)


@pytest.mark.parametrize(("usage", "recipes"), [("git", 1), ("quiet git", 0)])
def test_a_program_is_not_blamed_for_a_wrapper_that_was_never_typed(agent, repo, usage, recipes):
    play(
        agent,
        ("git log --mine", 2, f"error: unexpected argument '--mine' found\n\nUsage: {usage} [OPTIONS]"),
        "git log",
    )
    assert len(learnt(repo)) == recipes


def test_a_directory_can_be_the_difference(agent, repo):
    repo.write("web/package.json", "{}")
    play(agent, ("npm test", 254, "npm error enoent Could not read package.json"), "cd web && npm test")
    assert [(recipe["command"], recipe["directory"]) for recipe in learnt(repo)] == [("npm test", "web")]


@pytest.mark.parametrize(
    ("calls", "command", "first"),
    [
        ([("npm run lint", 1, "Found 1 error."), "npm run lint:fix"], "npm run lint", "npm run lint:fix"),
        (
            [
                ("git add . && git commit -m A", 1, HOOK),
                "pnpm api:generate | tail",
                "git rm --cached a && git commit -m B",
            ],
            "git commit",
            "pnpm api:generate",
        ),
        (
            [("pytest -x", 1, FAILING), "docker compose up -d db", ("pytest", 0, PASSED)],
            "pytest",
            "docker compose up -d db",
        ),
    ],
)
def test_a_step_that_came_first_is_a_recipe(agent, repo, calls, command, first):
    play(agent, *calls)
    assert [(recipe["command"], recipe["first"]) for recipe in learnt(repo)] == [(command, first)]
    assert f"it passed after `{first}`" in start(agent.other("second"))


@pytest.mark.parametrize(
    "then",
    [
        [("pytest -v", 0, PASSED)],
        [("pytest -k 'not total'", 0, "2 passed, 1 deselected in 0.1s")],
        [("SKIP_SLOW=1 pytest", 0, PASSED)],
        [("QUICK=1 pytest", 0, "2 passed, 1 skipped in 0.1s")],
        [("pytest --snapshot-update", 0, PASSED)],
        [("sudo pytest", 0, PASSED)],
        ["rm -rf build", ("pytest", 0, PASSED)],
        ["make clean", ("pytest", 0, PASSED)],
        ["git checkout .", ("pytest", 0, PASSED)],
        ["npm run db:reset", ("pytest", 0, PASSED)],
        ["./deploy.sh", ("pytest", 0, PASSED)],
        ["sed -i s/1/2/ cart.py", ("pytest", 0, PASSED)],
        [("DATABASE_URL=postgres://shop:Xk29sLq81mPz@db/shop pytest", 0, PASSED)],
    ],
    ids=str,
)
def test_what_dodges_a_check_destroys_something_or_holds_a_secret_is_never_suggested(agent, repo, then):
    play(agent, ("pytest", 1, FAILING), *then)
    assert learnt(repo) == []


def test_a_pass_after_an_edit_teaches_nothing(agent, repo):
    play(agent, ("pytest", 1, FAILING))
    agent.edit("cart.py", BROKEN, FIXED)
    play(agent, "make generate", ("DEBUG=1 pytest", 0, PASSED), ("pytest", 0, PASSED))
    assert learnt(repo) == []


def test_a_complaint_that_was_only_printed_is_no_slip(agent, repo):
    play(agent, ("grep -n verbose cli.py", 0, "cli.py:4: error: unknown flag: verbose"), "grep verbose cli.py")
    assert (learnt(repo), [event["outcome"] for event in ask(repo, "log")["events"]]) == ([], ["passed"] * 2)
    assert on_disk(agent.store.home.data, ["unknown flag"]) == []


class TestTelling:
    @pytest.fixture(autouse=True)
    def learnt_once(self, agent):
        play(agent, ("pytest", 2, NO_MODULE), ("PYTHONPATH=src pytest", 0, PASSED))
        play(agent, ("quiet bun run test", 2, NO_BUN), "bun run test")

    def test_it_carries_over_to_other_arguments_and_is_told_once(self, agent):
        second = agent.other("second")
        assert "`quiet bun` failed, and `bun` worked" in play(second, ("quiet bun x tsc | head", 0, NO_BUN))
        assert play(second, ("quiet bun run lint", 2, NO_BUN)) is None

    def test_it_is_not_told_to_whoever_found_it_or_was_briefed_on_it(self, agent):
        assert play(agent, ("quiet bun run lint", 2, NO_BUN)) is None
        assert "quiet bun" in start(agent.other("second"))
        assert play(agent.other("second"), ("quiet bun run lint", 2, NO_BUN)) is None

    def test_the_same_command_failing_for_another_reason_is_not_told(self, agent):
        assert play(agent.other("second"), ("pytest", 1, FAILING)) is None

    def test_a_slip_of_two_sessions_comes_first_in_the_brief_and_then_the_usual_commands(self, agent):
        play(agent.other("second"), ("pytest", 2, NO_MODULE), "bun run test")
        lines = start(agent.other("third")).partition("How things run here:\n")[2].split("\n")
        assert [line.partition("] ")[2] or line for line in lines[:3]] == [
            # The second session never tried the cure.
            "`pytest` failed, and `PYTHONPATH=src pytest` worked instead (1 session).",
            "`quiet bun` failed, and `bun` worked instead (1 session).",
            "- Usually: test `bun run test`.",
        ]

    @pytest.mark.parametrize("wrong", [("pytest -q", 0, PASSED), ("PYTHONPATH=src pytest", 2, NO_MODULE)])
    def test_it_weakens_and_then_retires_until_the_slip_fails_again(self, agent, repo, wrong):
        def standing():
            return next(recipe["standing"] for recipe in learnt(repo, "--all") if recipe["instead_of"] == "pytest")

        second = agent.other("second")
        assert (standing(), play(second, wrong, "ls"), standing()) == ("sound", None, "weak")
        play(second, wrong)
        assert (standing(), len(learnt(repo))) == ("retired", 1)
        assert "PYTHONPATH=src pytest` worked" not in start(agent.other("third"))
        play(second, ("pytest", 2, NO_MODULE), ("PYTHONPATH=src pytest", 0, PASSED))
        assert standing() == "sound"

    def test_the_person_can_reject_one_and_take_that_back(self, agent, repo):
        [recipe] = learnt(repo, "quiet")
        assert recipe["headline"] in run(repo, "show", recipe["id"][:8]).stdout
        assert "Only the person" in refusal(repo, "reject", recipe["id"], env={"CLAUDECODE": "1"})
        ask(repo, "reject", recipe["id"][:8])
        ask(repo, "sync", "--rebuild", "--yes", "--no-embed")
        assert "quiet" not in start(agent.other("second"))
        assert play(agent.other("third"), ("quiet bun run test", 2, NO_BUN)) is None
        ask(repo, "reject", recipe["id"], "--undo")
        assert "quiet" in start(agent.other("fourth"))

    def test_or_turn_it_into_a_note(self, repo):
        note = ask(repo, "how", "--keep", learnt(repo, "quiet")[0]["id"][:8])
        assert (note["headline"], note["status"]) == ("Use `bun`, not `quiet bun`", "active")

    def test_it_goes_with_what_it_rests_on(self, agent, repo, store):
        assert "PYTHONPATH" in start(agent.other("second"))
        ask(repo, "forget", "PYTHONPATH=src", "--yes")
        assert [recipe["command"] for recipe in learnt(repo)] == ["bun"]
        assert on_disk(store.home.data, ["PYTHONPATH"]) == []

    def test_status_counts_what_came_of_it(self, agent, repo):
        for session, then in [
            ("a", [("PYTHONPATH=src pytest", 0, PASSED)]),
            ("b", [("pytest", 2, NO_MODULE)]),
            ("c", []),
        ]:
            size = len(start(agent.other(session)))
            play(agent.other(session), "ls", *then)
        told = ask(repo, "status")["told"]
        assert [told[name] for name in ("recalls", "followed", "slipped", "unknown")] == [4, 1, 1, 2]
        assert told["characters"] > size


def test_making_the_fix_that_was_recalled_counts_as_following_it(agent, repo):
    solve(agent)
    repo.git("restore", "cart.py")
    solve(agent.other("second"))
    assert ask(repo, "status")["told"]["followed"] == 1


@pytest.mark.parametrize(
    ("cure", "travels"),
    [("/opt/go/bin/go build ./billing", True), ("./tools/go build ./billing", False), ("{root}/bin/go build", False)],
)
def test_one_about_the_machine_reaches_other_projects_with_nothing_of_the_first(
    agent, repo, store, tmp_path, cure, travels
):
    play(agent, ("go build ./billing", 127, NO_GO), cure.format(root=repo.path))
    other = Repo.create(tmp_path / "elsewhere" / "blog")
    brief = start(agent.other("second", repo=other)) or ""
    shown = str(ask(other, "how", env={"CLAUDECODE": "1"}))
    assert ("`go` failed on this machine, and `/opt/go/bin/go` worked" in brief, "go" in shown) == (travels, travels)
    assert not any(word in brief + shown for word in ("billing", "shop", ask(repo, "log")["events"][0]["id"]))
    write_private(store.home.config_file, b'privacy.deny_terms = ["opt/go"]')
    assert start(agent.other("third", repo=other)) is None


def test_each_part_of_a_monorepo_has_its_usual_commands(agent, repo):
    repo.write("web/package.json", "{}")
    for session in ("a", "b"):
        calls = [
            "cd web && npm run lint",
            "pnpm --filter api test",
            ("pytest tests/a.py::test_one", 0, PASSED),
            "cargo run",
        ]
        play(agent.other(session), *calls)
    play(agent, "cd web && npx eslint .")
    found = {(one["purpose"], one["command"], one["directory"], one["sessions"]) for one in ask(repo, "how")["recipes"]}
    assert found == {
        ("lint", "npm run lint", "web", 2),
        ("test", "pnpm --filter api test", ".", 2),
        ("run", "cargo run", ".", 2),
    }
    assert [one["command"] for one in ask(repo, "how", "how do I run the tests")["recipes"]] == [
        "pnpm --filter api test"
    ]


def test_lint_rules_that_keep_failing_get_one_line(agent):
    for session in ("a", "b", "c"):
        findings = (
            f"{session}.py:1:1: B006 Do not use mutable defaults\n{session}.py:2:1: F401 `os` imported but unused"
        )
        play(agent.other(session), ("ruff check", 1, f"{findings}\nFound 2 errors."))
    assert "- Lint rules that keep failing: B006.\n" in start(agent.other("fourth"))


def test_the_persons_own_shell_teaches_too_but_not_their_typos(agent, repo, store):
    for command, status in [("pytest", 2), ("PYTHONPATH=src pytest", 0), ("mkae test", 127), ("make test", 0)]:
        type_line(store, repo, command, status)
    assert [recipe["command"] for recipe in learnt(repo)] == ["PYTHONPATH=src pytest"]


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        (("go test ./...", 1, "--- FAIL: TestTotal (0.00s)\nFAIL"), "go vet ./..."),
        (("mypy cart.py", 1, "cart.py:1: error: Bad  [misc]"), "ruff check cart.py"),
        (("npm run lint", 1, "Found 1 error."), "npm run typecheck"),
        (("python job.py", 1, "ValueError: no tariff"), "cat job.py"),
        (("python job.py", 1, "ValueError: no tariff"), "python job.py --help"),
        (("python job.py", 127, "sh: 1: python: not found"), "cat job.py"),
        (("pytest test_cart.py", 127, "sh: 1: pytest: not found"), "ruff check test_cart.py"),
        (("node job.js", 1, "Error: no tariff"), "prettier job.js"),
        (("pytest test_a.py", 1, FAILING), ("pytest test_b.py", 0, PASSED)),
        (("npm run unit", 1, 'npm error Missing script: "unit"'), "npm run"),
    ],
    ids=lambda call: call if isinstance(call, str) else call[0],
)
def test_another_job_on_the_same_files_is_no_replacement(agent, repo, failed, passed):
    play(agent, failed, passed)
    assert learnt(repo) == []


def test_every_projects_recipes_are_listed_for_the_person_alone(agent, repo, tmp_path):
    play(agent, ("quiet bun run test", 2, NO_BUN), "bun run test")
    other = Repo.create(tmp_path / "billing")
    assert learnt(other) == []
    assert [(one["project"], one["command"]) for one in learnt(other, "--all-projects")] == [(repo.path.name, "bun")]
    assert "only its own project" in refusal(other, "how", "--all-projects", env={"AI_AGENT": "1"})
    recipe_id = learnt(repo)[0]["id"]
    assert f"project {repo.path.name}" in run(other, "show", recipe_id).stdout
    assert "No memory" in refusal(other, "show", recipe_id, env={"AI_AGENT": "1"})


def test_only_sessions_in_which_the_cure_worked_are_counted_beside_it(agent, repo):
    slip = ("head cart.py | cat -A", 1, "cat: illegal option -- A")
    play(agent, slip, "head cart.py | od -c")
    play(agent.other("second"), slip, "head cart.py | od -c")
    play(agent.other("third"), slip, "head cart.py | xxd")
    play(agent.other("fourth"), slip)
    assert [(recipe["command"], recipe["sessions"]) for recipe in learnt(repo)] == [("od -c", 2)]
    assert "`od -c` worked instead (2 sessions)" in start(agent.other("fifth"))
