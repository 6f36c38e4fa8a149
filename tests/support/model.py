"""The real models, each fetched once into `.tools/`."""

import functools
import os
import subprocess
import sys
import tempfile

import pytest

from hardwon.engine.base.events import Event
from hardwon.engine.base.home import Home, make_private_folder, write_private
from hardwon.engine.embeddings.builtin import is_fetched, model_folder, why_no_runtime
from hardwon.engine.embeddings.models import BUILTIN
from hardwon.engine.store.events import insert_event
from hardwon.engine.store.vectors import IS_WORTH_EMBEDDING, NOTE_LACKS_VECTOR, last_queued_event, stored_vector_space
from tests.support.isolation import ROOT, isolated_environment

_SETTINGS = {
    "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY",
    "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE",
    "HF_ENDPOINT", "HF_HUB_DISABLE_XET", "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT", "HF_HUB_OFFLINE",
}  # fmt: skip
# Read during collection, before each test's environment is replaced.
_MACHINE = {name: value for name, value in os.environ.items() if name.upper() in _SETTINGS}
WHY_NO_RUNTIME = why_no_runtime()
_TOOLS = Home(str(ROOT / ".tools"))
_FETCH = """
import sys
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.builtin import download_model
download_model(Home(sys.argv[1], sys.argv[2]))
"""


def ask_hub(script, *arguments):
    """Run Python that may reach the model hub. Return why it failed, or ""."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-c", script, *map(str, arguments)]
        done = subprocess.run(command, env=isolated_environment(home) | _MACHINE, capture_output=True, text=True)
    return done.stderr.strip().rpartition("\n")[2] or "no reason given" if done.returncode else ""


@functools.cache
def _why_not_fetched(model):
    if WHY_NO_RUNTIME or is_fetched(_TOOLS, model):
        return WHY_NO_RUNTIME
    with tempfile.TemporaryDirectory() as config:
        configure(Home(_TOOLS.data, config), f'embeddings = "{model.choice}"')
        return ask_hub(_FETCH, _TOOLS.data, config)


def shared_model(model=BUILTIN):
    """Return the folder of the one copy, or skip the test. Never change what is in it."""
    if reason := _why_not_fetched(model):
        pytest.skip(f"needs the {model.choice} model: {reason}")
    return model_folder(_TOOLS, model)


def install_model(home, model=BUILTIN):
    """Make it as if the person had agreed to the download."""
    source, link = shared_model(model), model_folder(home, model)
    make_private_folder(os.path.dirname(link))
    os.symlink(source, link)


def choose_model(home, model):
    install_model(home, model)
    configure(home, f'embeddings = "{model.choice}"')


@pytest.fixture
def model(throwaway_home):
    """The loaded model, in this test's home."""
    from hardwon.engine.embeddings.loading import load_embedder

    install_model(Home.locate())
    return load_embedder(Home.locate())


def configure(home, text):
    """Make `text` the [models] section, which is then the whole of config.toml."""
    write_private(home.config_file, f"[models]\n{text}\n".encode())


def add_events(store, headlines, kind="commit", project=1, at=0):
    """Store one event for each headline, each a moment after the last, and return their numbers."""
    events = [Event(os.urandom(8).hex(), kind, at + number) for number in range(len(headlines))]
    with store.writing() as db:
        for event, headline in zip(events, headlines, strict=True):
            event.project, event.headline = project, headline
            insert_event(db, event)
    return [event.seq for event in events]


def is_complete(store, space, project):
    """Return whether every note, and every event of `project` (None: of any), has had its turn with this model."""
    own = "1" if project is None else f"project = {project:d}"
    with store.reading() as db:
        waiting = (
            f"SELECT EXISTS (SELECT 1 FROM unembedded WHERE {own}) "
            f"OR EXISTS (SELECT 1 FROM events WHERE seq > {last_queued_event(db)} AND +({own}) "
            f"AND {IS_WORTH_EMBEDDING}) "
            f"OR EXISTS (SELECT 1 FROM notes WHERE {NOTE_LACKS_VECTOR})"
        )
        return stored_vector_space(db) == space and not db.execute(waiting).get
