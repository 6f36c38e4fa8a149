import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.base.text import plain
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.events import list_events
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.privacy.spans import drop_spans
from tests.support.cart import TEST
from tests.support.disk import on_disk
from tests.support.recorded import transcript
from tests.support.secrets import made_up_secrets, samples

SECRETS = made_up_secrets()


@pytest.mark.parametrize("code", [False, True])
@pytest.mark.parametrize("name", SECRETS)
def test_each_shape_is_masked_whole(name, code):
    for seed in range(20):
        text, value = made_up_secrets(seed)[name]
        cleaned = redact(drop_spans(f"before {text}\nafter"), code=code)
        assert value[:8] not in cleaned
        assert value[-8:] not in cleaned
        assert cleaned.startswith("before ")
        assert cleaned.endswith("\nafter")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("API_TOKEN=abc make smoke", "API_TOKEN=<redacted> make smoke"),
        ("export DB_PASSWORD='two words' && psql", "export DB_PASSWORD='<redacted>' && psql"),
        ("STRIPE_KEY=abc123def PGPASSWORD=x run", "STRIPE_KEY=<redacted> PGPASSWORD=<redacted> run"),
        (
            "curl 'https://a.example/x?access_token=abc&page=2'",
            "curl 'https://a.example/x?access_token=<redacted>&page=2'",
        ),
        ("curl -u me:hunter2 https://a.example", "curl -u me:<redacted> https://a.example"),
        ("mysql -u root -phunter2 shop", "mysql -u root -p<redacted> shop"),
        ("login --token=abc123 --verbose", "login --token=<redacted> --verbose"),
        ("redis://:p@ss@cache:6379/0", "redis://:<redacted>@cache:6379/0"),
        ('-d "{\\"password\\": \\"a b\\"}"', '-d "{\\"password\\": \\"<redacted>\\"}"'),
        ("-H 'Cookie: sid=abc; x=1' url", "-H 'Cookie: sid=<redacted>; x=1' url"),
        ("migrate -database 'app:hunter2@tcp(db:3306)/x'", "migrate -database 'app:<redacted>@tcp(db:3306)/x'"),
        ("<password>hunter2</password>", "<password><redacted></password>"),
        ("echo 'hunter2' | docker login --password-stdin", "echo '<redacted>' | docker login --password-stdin"),
        ("openssl rsa -passin pass:hunter2", "openssl rsa -passin pass:<redacted>"),
        ("Step 3/9 : ENV API_TOKEN abc123", "Step 3/9 : ENV API_TOKEN <redacted>"),
        ("postgres://app:a/b+c@db/shop", "postgres://app:<redacted>@db/shop"),
        ("PASS=hunter GITHUB_PAT=abc run PASS=12", "PASS=<redacted> GITHUB_PAT=<redacted> run PASS=12"),
        ("SECRET_KEY: correct-horse\n", "SECRET_KEY: <redacted>\n"),
        ("password: hunter\n", "password: <redacted>\n"),
        ("routerctl add guest password ottersinthemarsh", "routerctl add guest password <redacted>"),
    ],
)
def test_only_the_value_is_masked(text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "run --max-tokens=100 --token-file=/run/token MAX_TOKENS=5 TOKEN_COUNT=3",
        "GITHUB_TOKEN=$TOKEN PWD=/home/dev SSH_AUTH_SOCK=/tmp/agent gh pr list",
        'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b',
        "SyntaxError: unexpected token: identifier",
        "KeyError: 'password'",
        "error: use --token to log in",
        "echo $TOKEN | docker login --password-stdin",
        "<password>${env.PASSWORD}</password>",
        "token = fetch_token(user)",
        "--- PASS: TestTokenUsage (0.00s)",
        "git clone git@example.com:team/task-management-service-backend.git",
        "sort --key=2 && git log --author=dev && mkdir -p a",
        "authorization: denied for this bearer token",
    ],
)
def test_ordinary_text_is_stored_unchanged(text):
    assert redact(drop_spans(text)) == text


@pytest.mark.parametrize("seed", range(5))
def test_each_setting_loses_its_secret_and_nothing_else(seed):
    secrets = samples("secrets", seed)
    assert [redact(one.text, **one.origin) for one in secrets] == [one.masked for one in secrets]


@pytest.mark.parametrize(
    "text",
    ["the db pwd is {0}", "+ test -n {0}\n+ DB_PASSWORD={0}", "| Host | Password |\n|:--|:--|\n| wiki | `{0}` |"],
)
def test_two_words_around_a_digit_are_a_password(text):
    assert redact(text.format("Copper7Meadow")) == text.format("<redacted>")


@pytest.mark.parametrize("text", ["The wallet's recovery phrase is {}.", "Mnemonic for the faucet:\n{}\n"])
def test_a_seed_phrase_is_masked_whole(text):
    words = "oyster bench gravity napkin empty tunnel wagon elbow ridge also pigeon cactus"
    assert redact(text.format(words)) == text.format("<redacted>")


def test_text_that_only_resembles_a_secret_is_left_alone():
    ordinary = samples("ordinary")
    assert [redact(one.text, **one.origin) for one in ordinary] == [one.text for one in ordinary]


def test_nine_in_ten_of_the_later_samples_are_judged_right():
    secrets, ordinary = samples("later_secrets"), samples("later_ordinary")
    stored = [one.text for one in secrets if any(value in redact(one.text, **one.origin) for value in one.secrets)]
    altered = [one.text for one in ordinary if redact(one.text, **one.origin) != one.text]
    assert len(stored) <= len(secrets) / 10
    assert len(altered) <= len(ordinary) / 10


def test_redacting_again_under_the_redacted_command_changes_nothing():
    for one in samples("secrets"):
        origin = one.origin | {"command": redact(one.origin.get("command", ""))}
        assert redact(one.masked, **origin) == one.masked


def test_no_setting_lets_a_secret_reach_the_disk(agent, repo, store, person):
    secrets = samples("secrets")
    for one in secrets:
        if "path" in one.origin:
            agent.write(one.origin["path"], one.text + "\n")
        elif "command" in one.origin:
            agent.report(one.origin["command"], 1, one.text)
            add_note(store, person, Draft("What it prints", f"$ {one.origin['command']}\n{one.text}"))
        else:
            agent.report(one.text, 1, one.text)
            add_note(store, person, Draft("A finding", one.text))
    values = [value for one in secrets for value in one.secrets]
    assert on_disk(store.home.data, [*values, "--requirepass"]) == ["--requirepass"]


@pytest.mark.parametrize(
    "code",
    [
        'password = ""',
        "token=self.refresh_token",
        "secret = ctx.cls.pkgs_str",
        "api_key: Optional[str] = None",
        'CACHE_KEY = "9f86d081884c7d659a2feaa0c55ad015"',
        'SECRET_NAME = "base64_encoded_name"',
        'HEADER = "-----BEGIN RSA PRIVATE KEY-----"\nprint(HEADER)',
        "integrity: sha512-Zx9a8B7c6D5e4F3g2H1i0JkLmNoPqRsTuVwXyZ==",
    ],
)
def test_code_keeps_whatever_could_be_code(code):
    assert redact(drop_spans(code), code=True) == code


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b\nc</private> d", "a [private]\n d"),
        ("a <PRIVATE>b <private>c</private> d</Private> e", "a [private] e"),
        ("a <private>never closed", "a [private]"),
        ("cut off</private> b", "[private] b"),
    ],
)
def test_private_spans_are_dropped(text, expected):
    assert drop_spans(text) == expected


@pytest.mark.parametrize("half", [slice(0, 3), slice(2, None)], ids=["head", "tail"])
def test_half_a_private_key_is_masked(half):
    text, value = SECRETS["private key"]
    part = "\n".join(text.split("\n")[half])
    assert value in part
    assert value not in drop_spans(part)


def test_terminal_escapes_cannot_hide_a_secret(agent, store):
    text, value = SECRETS["github"]
    agent.report("./job.sh", 1, f"\x1b[1m{text[:10]}\x1b[0m{text[10:]}\nthe job broke")
    assert on_disk(store.home.data, [value[-20:], "the job broke"]) == ["the job broke"]


PIECES = [
    *"aZ9 \n\r=:\"'\\@/",
    "\x1b[",
    "\x1b]",
    "token",
    "://",
    "<private>",
    "</private>",
    "\ud800",
    "Bearer ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.booleans())
def test_cleaning_keeps_every_line_in_its_place(text, code):
    cleaned = redact(drop_spans(plain(text)), code=code)
    assert cleaned.encode().count(b"\n") == text.count("\n")


def test_no_secret_from_any_source_touches_the_disk(agent, repo, store, person):
    def planted(seed):
        return "\n".join(text for text, _ in made_up_secrets(seed).values())

    for text, _ in made_up_secrets(1).values():
        agent.report(f"./deploy.sh {text}", 1, f"fatal: could not use {text}")
    repo.write("found_dirty.py", planted(2))
    agent.run(TEST)
    agent.write("written.py", planted(3))
    repo.write("cart.py", planted(4).partition("-----BEGIN")[0])
    agent.report(TEST, 0, planted(5))
    repo.write("committed.py", planted(6).partition("-----BEGIN")[0])
    repo.write("README.md", f"# Keys\n\n{planted(7)}")
    repo.commit(f"Add keys\n\n{planted(8)}")
    write_private(store.home.config_file, b"sources.conversations = true")
    session = transcript("session", repo.path)
    for seed, old in ((9, "Fix the failing test"), (10, "running 1 test")):
        session = session.replace(old, json.dumps(planted(seed))[1:-1])
    write_private(str(Path.home() / ".claude/projects/p/one.jsonl"), session.encode())
    assert sync(store, person.place).added.keys() >= {"commit", "patch", "doc", "turn", "command"}
    for text, _ in made_up_secrets(11).values():
        add_note(store, person, Draft("A key", text))
    values = [value for seed in range(1, 12) for _, value in made_up_secrets(seed).values()]
    assert on_disk(store.home.data, [*values, "could not use"]) == ["could not use"]
    assert any(event.outside and "<redacted>" in event.change.diff for event in list_events(store, person))


def test_an_edit_inside_a_private_span_is_not_kept(agent, repo, store):
    filler = "filler\n" * 10
    repo.write("plans.md", f"<private>\n{filler}old wording\n{filler}</private>\n")
    repo.commit("Add plans")
    agent.run(TEST)
    agent.edit("plans.md", "old wording", "new wording")
    agent.run(TEST)
    assert on_disk(store.home.data, ["old wording", "new wording", "plans.md"]) == ["plans.md"]


def test_a_private_span_around_a_lines_only_execution_covers_it(agent, store):
    agent.report("echo '<private>'; ./deploy.sh project-zebra; echo '</private>'")
    assert on_disk(store.home.data, ["zebra", "[private]"]) == ["[private]"]
