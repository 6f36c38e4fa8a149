"""What the gate takes out of a failure changes nothing about which failure it is."""

import pytest

from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.privacy.secret_files import SecretFileUse, holds_secrets
from hardwon.engine.search.failures import find_failures
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.disk import on_disk

KEYS = ["gh" + "p_" + letter * 36 for letter in "ab"]
ALIKE = {
    "a key": [f"ValueError: unknown key {key}" for key in KEYS],
    "a private span": [f"ValueError: no user <private>{name}</private>" for name in ("walrus", "narwhal")],
    "no readable error": [f"talking to {key}" for key in KEYS],
}


def fail_then_fix(agent, output):
    agent.report("pytest", 1, output)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("pytest", 0, "1 passed in 0.1s")


@pytest.mark.parametrize("outputs", ALIKE.values(), ids=ALIKE)
def test_two_errors_that_redact_alike_stay_two(agent, store, person, outputs):
    fail_then_fix(agent, outputs[0])
    assert agent.other("second").report("pytest", 1, outputs[1]) is None
    assert [chain.status for chain in list_chains(store, person)] == ["open", "resolved"]
    assert on_disk(store.home.data, [*KEYS, "walrus", "narwhal"]) == []


def test_a_redacted_error_is_known_when_it_comes_back(agent, store, person):
    error = ALIKE["a key"][0]
    fail_then_fix(agent, error)
    assert [failure.matched for failure in find_failures(store, person, error=error)] == [("error",)]
    recall = agent.other("second").report("pytest", 1, error)
    assert ("unknown key <redacted>" in recall, FIXED in recall) == (True, True)


def test_two_such_errors_in_one_run_are_both_kept(agent, store, person):
    lines = [f"a.py:{number}:1: E999 bad key {key}" for number, key in enumerate(KEYS, 1)]
    agent.report("flake8", 1, "\n".join(lines))
    assert (len(list_events(store, person)[0].errors), on_disk(store.home.data, KEYS)) == (2, [])


LOADS = [
    "source .env && {}",
    ". ./.env; {}",
    "set -a; . .env; set +a; {}",
    "export $(grep -v '^#' .env | xargs) && {}",
    "env $(cat .env | xargs) {}",
    "cp .env.example .env && {}",
    "test -f .env && {} 2>&1 | tail -20",
    "dotenv -e .env -- {}",
    "uv run --env-file .env {}",
    "docker run --rm --env-file=.env -e CI=1 shop {}",
    "docker compose --env-file .env run api {}",
    "bash -c 'source .env && {} > out.txt; cat out.txt'",
    "ssh -i deploy.pem staging {}",
    "git commit -m 'Stop tracking .env' && {}",
    "jq .signing.key out.json && {}",
    "python3 -c 'print(row.key, app.env)' && {}",
    "go test ./internal/credentials && {}",
    "cat > notes.md <<END\nCopy .env first\nEND\n{}",
]


@pytest.mark.parametrize("line", LOADS)
def test_a_command_that_only_loads_a_file_of_secrets_keeps_its_text_and_its_error(agent, store, person, line):
    agent.report(line.format("pytest"), 1, "FAILED test_a.py::test_x - KeyError: 'cost'\n1 failed in 0.1s")
    [event] = list_events(store, person)
    assert (event.command, event.errors) == (line.format("pytest"), ("test_a.py::test_x: KeyError: 'cost'",))


def test_such_a_command_recalls_the_right_fix_and_no_other(agent, repo):
    repo.write(".env", "A=1\n")
    line = f"source .env && {TEST}"
    agent.run(line)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(line)
    agent.edit("cart.py", "sum(", "1 / 0 + sum(")
    assert agent.other("second").run(line) is None
    repo.git("restore", "cart.py")
    assert FIXED in agent.other("third").run(line)


def test_a_loaded_value_is_masked_wherever_it_is_printed(agent, repo, store, person):
    repo.write(".env", "export COLOUR='walrus blue'\nHOST=localhost\nPORT=5432\n")
    agent.run(
        "set -a; source .env; echo $COLOUR; python3 -c \"import os; e = os.environ; int(e['COLOUR'] + e['HOST'])\""
    )
    assert list_events(store, person)[0].errors[0].endswith("'<redacted>localhost'")
    assert on_disk(store.home.data, ["walrus"]) == []


@pytest.mark.parametrize(
    "line",
    [
        "cat .env",
        "grep COLOUR config/.env.local | head",
        "cut -d= -f2 < .env",
        "git show HEAD:.env",
        "docker exec api cat .env",
        "ssh staging 'tail -1 app/.env'",
        'echo "$(cat token.txt)"',
        "source .env && env",
        "source .env && echo $COLOUR",
        "set -x; source .env",
        "openssl rsa -in deploy.pem -text",
        "./dump.sh .env",
        "for f in .env; do cat $f; done",
    ],
)
def test_a_command_that_may_print_one_keeps_no_output(agent, store, person, line):
    agent.report(f"{line}; make", 2, "ValueError: walrus")
    assert (len(list_events(store, person)), on_disk(store.home.data, ["walrus"])) == (1, [])


@pytest.mark.parametrize(
    "line",
    [
        "echo A=walrus >> .env",
        "sed -i s/A=.*/A=walrus/ .env",
        "echo A=walrus | tee -a .env",
        "export V=walrus; echo A=$V > .env",
        "sh -c 'echo A=walrus > .env'",
        "python3 -c \"open('.env', 'a').write('A=walrus')\"",
    ],
)
def test_a_command_that_writes_one_does_not_keep_its_text(agent, store, line):
    agent.report(f"{line} && pytest", 1, "1 failed in 0.1s")
    assert (SecretFileUse(line).writes, on_disk(store.home.data, ["walrus"])) == (True, [])


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("config.env: missing field `region`", True),
        ("./.env:COLOUR=walrus", False),
        ("config/secrets.yml:  colour: walrus", False),
        (".env: line 3: walrus: command not found", False),
        ("bash: .env: line 3: walrus: command not found", False),
    ],
)
def test_a_line_that_quotes_one_goes_and_a_message_about_it_stays(agent, store, person, line, is_kept):
    agent.report("./job.sh", 1, f"{line}\nlast words")
    assert list_events(store, person)[0].excerpt == f"{line if is_kept else '[line withheld]'}\nlast words"


def test_which_files_hold_secrets():
    secret = ".vault_pass .env-prod .env_backup .flaskenv token.txt run/secrets/db terraform.tfstate.backup".split()
    ordinary = ".env.example .env-sample secrets/client.go tokens.py environment.yml id_rsa.pub".split()
    assert [name for name in secret + ordinary if holds_secrets(name)] == secret
