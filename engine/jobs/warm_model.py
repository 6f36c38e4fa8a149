"""Loads the model beside a process that answers hooks, and gives new notes their vectors. No hook waits."""

import os
import threading
from contextlib import closing, suppress

from hardwon.engine.base.home import Home, file_stamp
from hardwon.engine.base.settings import load_settings
from hardwon.engine.embeddings.builtin import model_folder
from hardwon.engine.embeddings.embedder import Embedder
from hardwon.engine.embeddings.loading import load_embedder
from hardwon.engine.embeddings.models import LOCAL_MODELS
from hardwon.engine.embeddings.queue import embed_notes
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import stored_vector_space


class WarmModel:
    def __init__(self, home: Home) -> None:
        # None until it is loaded.
        self.embedder: Embedder | None = None
        self._home = home
        self._thread: threading.Thread | None = None
        self._seen: list[object] | None = None

    def catch_up(self) -> None:
        """Start on whatever has changed since the last call, and return at once."""
        # The second copy is written whenever a note is, and hardly ever else.
        folders = [model_folder(self._home, model) for model in LOCAL_MODELS.values()]
        watched = (self._home.copy_file, self._home.config_file, *folders)
        seen: list[object] = [file_stamp(path) for path in watched]
        if seen != self._seen and not (self._thread and self._thread.is_alive()):
            self._seen, self._thread = seen, threading.Thread(target=self._load, daemon=True)
            self._thread.start()

    def _load(self) -> None:
        # Prompts are then matched by their words, and `doctor` says what is wrong with the model.
        with suppress(Exception), closing(Store(self._home)) as store:
            model = LOCAL_MODELS.get(load_settings(self._home)["models.embeddings"])
            embedder = load_embedder(self._home) if model and _has_something_to_match(store) else None
            if embedder:
                embedder.embed(["one of", "many"])  # That builds its whole tokenizer, which a prompt must not wait for.
            # Another model's cosines would need other thresholds.
            self.embedder = embedder if model and embedder and model.has_space(embedder.space) else None
            while self.embedder and embed_notes(store):
                pass


def _has_something_to_match(store: Store) -> bool:
    """The model takes more memory than all the rest of the process."""
    if not os.path.exists(store.home.store_file):
        return False
    with store.reading() as db:
        return bool(stored_vector_space(db) or rows(db, "SELECT 1 FROM notes WHERE status = 'active' LIMIT 1"))
