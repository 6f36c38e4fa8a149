"""A model that would run off the machine is sent nothing."""

import pytest

from hardwon.engine.curator.chat_model import why_no_chat
from hardwon.engine.embeddings.loading import why_no_model
from tests.support.cli import ask, run
from tests.support.curating import TALK, say, settings, struggle

REMOTE = {"remote_host": "https://ollama.com:443", "remote_model": "gpt-oss:120b"}
MODELS = [("gpt-oss:120b-cloud", {}), ("glm-4.6:cloud", {}), ("tiny", REMOTE)]


@pytest.mark.parametrize(("name", "shown"), MODELS)
def test_a_cloud_chat_model_is_refused_and_doctor_says_so(agent, repo, store, ollama, name, shown):
    ollama.shown = shown
    settings(store, TALK, f'models.chat = "ollama:{name}"')
    say(agent, "We will keep prices in integer cents, because floats lose money.")
    struggle(agent)
    assert "runs in Ollama's cloud" in run(repo, "curate").output
    [check] = [check for check in ask(repo, "doctor")["checks"] if check["name"] == "chat"]
    assert (check["state"], "cloud" in check["detail"], ollama.requests) == ("warn", True, [])


@pytest.mark.parametrize(("name", "shown"), MODELS)
def test_so_is_a_cloud_embedding_model(store, ollama, name, shown):
    ollama.shown = shown
    settings(store, f'models.embeddings = "ollama:{name}"')
    assert ("runs in Ollama's cloud" in why_no_model(store.home), ollama.requests) == (True, [])


def test_a_local_model_whose_name_only_mentions_clouds_is_used(store, ollama):
    settings(store, 'models.chat = "ollama:cloud-ops:7b"')
    assert why_no_chat(store.home) == ""
