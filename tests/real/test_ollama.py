"""A real Ollama from conda-forge, on a loopback port of its own: up, down, slow, and without the model."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, nullcontext

import httpx
import ollama
import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.curator.chat_model import why_no_chat
from hardwon.engine.embeddings import loading as embedders
from hardwon.engine.embeddings.embedder import ModelError
from hardwon.engine.embeddings.loading import load_embedder, why_no_model
from hardwon.engine.embeddings.nearest import nearest
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.notes.write import add_note
from tests.real.installers import TOOLS, _folder, conda_program
from tests.support.cli import ask
from tests.support.curating import TALK, noted, say, settings, struggle
from tests.support.isolation import isolated_environment
from tests.support.model import add_events, ask_hub, configure, install_model, is_complete

VERSION = "0.24.0"
HEADLINES = ["Fix the login timeout", "Draw the chart in brighter colours"]
EMBEDDER, CHATTER = "sentence-transformers/all-MiniLM-L6-v2", "HuggingFaceTB/SmolLM2-135M-Instruct"
_FETCH = """
import sys
from huggingface_hub import snapshot_download
wanted = ["model.safetensors", "*.json", "vocab.txt", "merges.txt"]
snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=wanted)
"""


class Server:
    def __init__(self, program, home):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.host = f"127.0.0.1:{probe.getsockname()[1]}"
        self.program, self.home = program, home
        self.client = ollama.Client(self.host, timeout=120, trust_env=False)

    def start(self):
        environment = isolated_environment(self.home) | {"OLLAMA_HOST": self.host, "OLLAMA_NO_CLOUD": "1"}
        log = self.home / "log"
        with open(log, "w") as file:
            self.process = subprocess.Popen(
                [self.program, "serve"], env=environment, stdout=file, stderr=file, start_new_session=True
            )
        # Its own word that it holds the port, before anything is sent there.
        give_up = time.monotonic() + 60
        while f"Listening on {self.host}" not in log.read_text():
            assert self.process.poll() is None and time.monotonic() < give_up, log.read_text()
            time.sleep(0.05)
        self.client.list()

    def create(self, model, source, **options):
        weights = fetch_weights(model, source)
        paths = {path.relative_to(weights).as_posix(): path for path in weights.rglob("*") if path.is_file()}
        files = {name: self.client.create_blob(path) for name, path in paths.items() if not name.startswith(".")}
        self.client.create(model, files=files, **options)

    def stop(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


def fetch_weights(name, source):
    with _folder(f"{name}-safetensors") as folder:
        if folder and (reason := ask_hub(_FETCH, source, folder)):
            pytest.fail(f"Could not fetch a model for Ollama: {reason}", pytrace=False)
    return TOOLS / f"{name}-safetensors"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(conda_program("ollama", VERSION, "ollama", build="cpu*"), tmp_path_factory.mktemp("ollama"))
    try:
        server.start()
        server.create("minilm", EMBEDDER)
        yield server
    finally:
        server.stop()


@pytest.fixture(autouse=True)
def only_our_ollama(server, store, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    monkeypatch.setattr(embedders, "_loaded", {})
    monkeypatch.setattr(embedders, "_failed", {})
    configure(store.home, 'embeddings = "ollama:minilm"\ntimeout_seconds = 120')


def found_by_keyword(store, person, repo):
    add_note(store, person, Draft("Store money as Decimal"))
    return [hit["headline"] for hit in ask(repo, "search", "money Decimal")["hits"]] == ["Store money as Decimal"]


def test_memories_are_found_by_meaning_whatever_the_proxy(store, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        login, *_ = add_events(store, [*HEADLINES, "로그 " * 5000, "a=1;" * 5000])
        assert embed_pending(store) == 4
    model = load_embedder(store.home)
    assert model.space.startswith("ollama:minilm:latest@") and model.space.endswith(":384")
    query, _ = model.embed(["signing in takes too long", ""])
    assert nearest(store, model.space, query, "events", "1", 1, 1)[0][0] == login


def test_a_change_to_the_built_in_model_embeds_anew(store):
    add_events(store, HEADLINES)
    embed_pending(store)
    old = load_embedder(store.home)
    install_model(store.home)
    configure(store.home, "")
    assert embed_pending(store) == 2
    assert nearest(store, old.space, old.embed(["login"])[0], "events", "1", 5) == []


def test_a_missing_model_is_named_and_not_pulled(store, person, repo, server):
    configure(store.home, 'embeddings = "ollama:absent"')
    assert (load_embedder(store.home), embed_pending(store)) == (None, 0)
    assert why_no_model(store.home) == f"Ollama at {server.host} has no model absent. Run `ollama pull absent`."
    assert found_by_keyword(store, person, repo)
    assert "absent:latest" not in [model.model for model in server.client.list().models]


@pytest.mark.parametrize(("fault", "cause"), [("down", "is not running"), ("frozen", "did not answer within 3 s")])
def test_keyword_search_answers_without_it(store, person, repo, server, fault, cause):
    with getattr(server, fault)():
        assert load_embedder(store.home) is None
        assert cause in why_no_model(store.home)
        assert found_by_keyword(store, person, repo)


@pytest.mark.parametrize(("fault", "cause"), [("down", "is not running"), ("frozen", "did not answer within 5 s")])
def test_embedding_stops_when_it_fails_and_resumes_with_nothing_skipped(store, server, fault, cause):
    server.client.embed("minilm", "Load the model, which may take longer than the timeout.")
    configure(store.home, 'embeddings = "ollama:minilm"\ntimeout_seconds = 5')
    space = load_embedder(store.home).space
    add_events(store, HEADLINES)
    with getattr(server, fault)(), pytest.raises(ModelError, match=cause):
        embed_pending(store)
    assert not is_complete(store, space, 1)
    server.client.embed("minilm", "Load it again.")
    assert embed_pending(store) == 2


@pytest.fixture(scope="module")
def chatter(server):
    server.create("smollm2", CHATTER)
    return 'models.chat = "ollama:smollm2"'


def test_a_session_is_put_to_the_chat_model_once_and_only_what_it_supports_is_kept(store, repo, agent, chatter):
    settings(store, TALK, chatter, "curator.max_seconds = 300")
    assert why_no_chat(store.home) == ""
    say(agent, "We decided to keep all prices in integer cents, because floats lose money.")
    struggle(agent)
    report = ask(repo, "curate")
    assert (report["model_calls"], report["warning"]) == (1, None)
    # So small a model seldom has anything right to say, but the schema holds it to the form.
    assert set(report["skipped"]) <= {"unsupported answer", "already known"}
    assert not (report["candidates"] and "unsupported answer" in report["skipped"])
    for note in report["candidates"]:
        assert {ask(repo, "show", item)["session"] for item in note["evidence"]} == {agent.session}
    assert ask(repo, "note", "list")["notes"] == []
    assert ask(repo, "curate")["model_calls"] == 0


def test_a_pair_of_notes_is_judged_once_and_neither_is_changed(store, person, repo, chatter):
    settings(store, chatter, "curator.max_seconds = 300")
    older = noted(store, person, "We deploy the shop from the main branch")
    newer = noted(store, person, "We no longer deploy the shop from main, but from signed tags")
    report = ask(repo, "consolidate")
    assert (report["model_calls"], report["warning"]) == (1, None)
    assert set(report["skipped"]) <= {"unsupported answer"}
    flagged = [(note["proposal"]["subject"], note["proposal"]["other"]) for note in report["candidates"]]
    assert flagged in ([], [(older.id, newer.id)])
    assert len(ask(repo, "note", "list")["notes"]) == 2
    assert ask(repo, "consolidate")["model_calls"] == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("down", "is not running"), ("frozen", "did not answer within 2 s"), ("absent", "Run `ollama pull absent`")],
)
def test_the_rules_still_curate_without_the_chat_model(store, repo, agent, server, fault, cause):
    settings(store, TALK, 'models.chat = "ollama:absent"', "curator.max_seconds = 2")
    say(agent, "Remember that the staging database is read-only.")
    with getattr(server, fault, nullcontext)():
        report = ask(repo, "curate")
    assert cause in report["warning"]
    assert [note["headline"] for note in report["candidates"]] == ["The staging database is read-only"]


def test_a_model_that_the_server_would_pass_on_is_refused(store, server):
    """Its remote is this same server, so nothing could leave the machine even if it were asked."""
    request = {"model": "relay", "from": "minilm", "remote_host": f"http://{server.host}", "stream": False}
    httpx.post(f"http://{server.host}/api/create", json=request, trust_env=False).raise_for_status()
    configure(store.home, 'embeddings = "ollama:relay"\nchat = "ollama:relay"')
    assert "runs in Ollama's cloud" in why_no_model(store.home)
    assert "cloud" in why_no_chat(store.home)
