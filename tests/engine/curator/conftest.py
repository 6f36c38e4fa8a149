import pytest

from hardwon.engine.memories.proposals import review_queue
from tests.support.chat import FakeOllama
from tests.support.curating import CHAT, TALK, settings


@pytest.fixture
def queue(store, person):
    return lambda: review_queue(store, person)


@pytest.fixture
def ollama(store, monkeypatch):
    fake = FakeOllama()
    monkeypatch.setenv("OLLAMA_HOST", fake.host)
    settings(store, TALK, CHAT)
    yield fake
    fake.close()
