"""`deny_paths` holds for the lines that tools quote, for recall, and for notes at `scrub`."""

import shutil
import sys

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.git.place import Place
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.privacy.gate import Gate
from tests.support.cart import TEST
from tests.support.cli import ask, run
from tests.support.disk import on_disk
from tests.support.repos import Repo

PYTHON = f"{sys.executable} -B"
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
MERGER = "def price(walrus=[]):\n    narwhal: int = 'manatee'\n    return {'dugong': 740}['final']\n"
HIDDEN = ["acme", "walrus", "narwhal", "manatee", "dugong"]


def deny(store, rule="data/customers/"):
    write_private(store.home.config_file, f"privacy.deny_paths = ['{rule}']".encode())


@pytest.fixture
def repo(tmp_path):
    """Its path has a space, and its rule is anchored, so a path that is split in two would not match."""
    repo = Repo.create(tmp_path / "Ann Lee" / "shop")
    repo.write("data/customers/acme.py", MERGER)
    repo.write("main.py", "from data.customers import acme as m\n\n\ndef test_main():\n    m.price()\n\n\nm.price()\n")
    repo.write("test_main.py", "from data.customers import acme as m\n\n\ndef test_main():\n    m.price()\n")
    repo.commit("Add prices")
    return repo


@pytest.mark.parametrize("is_gone", [False, True], ids=["live", "the file is gone"])
@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (f"{PYTHON} main.py", "KeyError: 'final'"),
        (f"{PYTHON} main.py 2>&1 | tail -3", "KeyError: 'final'"),
        (f"{PYTHON} main.py 2>&1 | sed 's/^/api-1  | /'; false", "KeyError: 'final'"),
        (f"{PYTEST} test_main.py", "KeyError: 'final'"),
        (f"{PYTEST} --showlocals test_main.py", "m.price()"),
        (f"{PYTEST} --tb=short test_main.py", "KeyError: 'final'"),
        (f"{PYTEST} --tb=short --showlocals test_main.py", "KeyError: 'final'"),
        (f"{PYTEST} --tb=native test_main.py", "KeyError: 'final'"),
        (f"{PYTEST} test_main.py | head -15; false", "m.price()"),
        ("ruff check --no-cache --select B006,F841 .", "Found 2 errors"),
        ("ruff check --no-cache --select B006,F841 --preview --unsafe-fixes .", "Found 2 errors"),
        ("ruff format --no-cache --diff .", "would be reformatted"),
        ("mypy --cache-dir /dev/null --pretty --check-untyped-defs --explicit-package-bases .", "Found 1 error"),
        ("grep -rn -A2 'def price' .; echo last words; false", "last words"),
        ("git show --format=; echo last words; false", "last words"),
    ],
    ids=lambda value: value.replace(PYTEST, "pytest").replace(PYTHON, "python"),
)
def test_no_line_of_a_denied_file_is_stored_from_a_real_tool(agent, repo, store, person, command, kept, is_gone):
    deny(store)
    status, output = agent.execute(command)
    assert any(word in output for word in HIDDEN)
    if is_gone:
        shutil.rmtree(repo.path / "data")
        output = output.replace("from data.customers import acme as m", "")
    agent.report(command, status, output)
    assert on_disk(store.home.data, HIDDEN) == []
    assert kept in list_events(store, person)[0].excerpt


MAKE = [("Entering", "a.c:2: walrus\n"), ("Leaving", "")]
FRAMES = {
    "gcc": "data/customers/a.c:2:5: error: x\n    2 |     walrus = 1;\n      |     ^~~~~~\n",
    "javac": "data/customers/A.java:3: error: x\nwalrus = 1;\n^\n",
    "node": "/shop/data/customers/a.js:3\nwalrus.price();\n^\n\n",
    "tsc": "data/customers/a.ts:3:1 - error TS2304: x\n\n3 walrus.price();\n  ~~~~~~\n\n",
    "eslint": "/shop/data/customers/a.js\n  3:1  error  'walrus' is not defined  no-undef\n\n",
    "jest": "  2 |   narwhal();\n> 3 |   walrus();\n    |   ^\n\n      at price (data/customers/a.js:3:3)\n",
    "vitest": " ❯ price data/customers/a.ts:3:3\n      2|   narwhal()\n      3|   walrus()\n       |   ^\n",
    "rustc": "error[E0425]: no `walrus`\n --> data/customers/a.rs:3:5\n  |\n3 |     walrus\n  |     ^^^^^^\n",
    "go": "shop/data.Walrus(...)\n\t/shop/data/customers/a.go:3 +0x1d\n",
    "head": "==> data/customers/a.csv <==\nwalrus,1\n\n==> open.csv <==\n",
    "diff": "--- data/customers/a.py\t2026\n+++ data/customers/a.py\t2026\n@@ -1 +1 @@\n-walrus\n+narwhal\n",
    "make": "".join(f"make: {way} directory '/shop/data/customers'\n{line}" for way, line in MAKE),
    "windows": '  File "data\\customers\\a.py", line 2, in price\n    walrus()\n',
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_frame_of_a_denied_file_goes_and_that_of_another_stays(store, frame):
    deny(store)
    gate, allowed = Gate(store.home, Place("/shop")), frame.replace("customers", "prices").replace("walrus", "otter")
    allowed = allowed.replace("narwhal", "seal").replace("Walrus", "Otter")
    cleaned = gate.clean_output(f"start\n{frame}then\n{allowed}1 failed in 0.1s", "")
    assert cleaned.endswith(f"then\n{allowed}1 failed in 0.1s")
    assert [word for word in (*HIDDEN, "customers") if word in cleaned.lower()] == []
    assert gate.clean_output(cleaned, "") == cleaned


def test_an_import_of_a_denied_module_is_left_out_of_a_patch(repo, store, person):
    deny(store)
    sync(store, person.place)
    assert on_disk(store.home.data, [*HIDDEN, "m.price()"]) == ["m.price()"]


def test_a_word_that_ends_a_sentence_is_no_path(store, person):
    deny(store, "customers/")
    add_note(store, person, Draft("Write to our customers.", "Sort customers.orders by date."))
    assert len(list_notes(store, person.as_agent())) == 1


@pytest.mark.parametrize("route", ["/api/customers/list", "http://localhost/customers/a.json", "customers/42"])
def test_nor_is_a_route(agent, store, person, route):
    deny(store, "customers/")
    agent.report(f"./check.sh {route}", 1, f"ValueError: 404 for GET {route}")
    assert list_events(store, person.as_agent())[0].errors == (f"ValueError: 404 for GET {route}",)


def test_a_link_does_not_get_round_a_denied_path(agent, repo, store):
    deny(store)
    (repo.path / "prices.py").symlink_to("data/customers/acme.py")
    agent.run(f"{PYTHON} -c 'import prices; prices.price()'; make")
    assert on_disk(store.home.data, [*HIDDEN, "import prices"]) == ["import prices"]


def test_nor_does_a_move(agent, repo, store):
    deny(store)
    agent.run(TEST)
    repo.git("mv", "data/customers/acme.py", "prices.py")
    agent.run(TEST)
    assert on_disk(store.home.data, [*HIDDEN, "prices.py"]) == ["prices.py"]


@pytest.mark.parametrize("is_denied", [False, True])
def test_a_fix_is_not_recalled_from_a_path_that_was_since_denied(agent, store, is_denied):
    crash = 'Traceback (most recent call last):\n  File "main.py", line 1, in <module>\nValueError: no tariff'
    agent.report("python3 main.py", 1, crash)
    agent.edit("data/customers/acme.py", "walrus=[]", "walrus=None")
    agent.report("python3 main.py")
    if is_denied:
        deny(store)
    assert (agent.other("second").report("python3 main.py", 1, crash) is None) == is_denied


def test_a_fix_in_a_denied_file_is_not_taken_for_flakiness(agent, repo, store, person):
    deny(store)
    agent.run(f"{PYTHON} main.py")
    agent.edit("data/customers/acme.py", "'final'", "'dugong'")
    agent.run(f"{PYTHON} main.py")
    assert [(chain.status, chain.fix) for chain in list_chains(store, person)] == [("resolved", None)]


def test_source_lines_that_the_first_release_kept_are_withheld_and_scrubbed(agent, repo, store, person):
    agent.report(TEST, 1, "Traceback (most recent call last):\n[withheld]\n    return walrus()\nKeyError: 'final'")
    deny(store)
    assert list_events(store, person.as_agent()) == []
    ask(repo, "scrub", "--yes")
    assert on_disk(store.home.data, ["walrus"]) == []
    assert list_events(store, person.as_agent())[0].errors == ("KeyError: 'final'",)


def test_scrub_lists_and_erases_the_notes_that_name_a_denied_path(repo, store, person):
    add_note(store, person, Draft("The walrus price", "It is set in data/customers/acme.py."))
    add_note(store, person, Draft("The narwhal price", paths=("data/customers/acme.py",)))
    reworded = add_note(store, person, Draft("See data/customers/acme.py for the manatee"))
    edit_note(store, person, reworded.id, Draft("Prices are in cents"))
    ask(repo, "goal", "add", "Tidy up", "--item", "Split data/customers/acme.py", "--item", "Rename cart.py")
    deny(store)
    shown = run(repo, "scrub").stdout
    assert all(words in shown for words in ("The walrus price", "The narwhal price", "Split data/", "version 1"))
    assert ask(repo, "scrub", "--yes")["counts"] == {"note": 2, "version": 1, "item": 1}
    assert on_disk(store.home.data, [*HIDDEN, "in cents", "Rename cart"]) == ["in cents", "Rename cart"]
