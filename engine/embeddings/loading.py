"""Chooses the embedding model that the settings name, and keeps it loaded."""

import os
import threading
import time

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import load_settings
from hardwon.engine.embeddings.builtin import is_fetched, model_folder
from hardwon.engine.embeddings.embedder import Embedder, ModelError, Vector
from hardwon.engine.store.vectors import why_no_extension

__all__ = ["Embedder", "ModelError", "Vector", "load_embedder", "why_no_model"]

# A model that failed is left alone for this long, so that not every search waits for it.
_RETRY_SECONDS = 30

_lock = threading.Lock()
_loaded: dict[tuple[object, ...], Embedder] = {}
_failed: dict[tuple[object, ...], tuple[float, str]] = {}


def load_embedder(home: Home) -> Embedder | None:
    """Return the model, or None if `why_no_model` has a reason. It downloads nothing."""
    found = _find(home)
    return None if isinstance(found, str) else found


def why_no_model(home: Home) -> str:
    """Return one line with the cause and the remedy, or "" if there is a model."""
    found = _find(home)
    return found if isinstance(found, str) else ""


def _find(home: Home) -> Embedder | str:
    try:
        settings = load_settings(home)
    except ConfigError as error:
        return str(error)
    choice, folder, timeout = (settings[f"models.{name}"] for name in ("embeddings", "folder", "timeout_seconds"))
    if choice == "none":
        return f'Search by meaning is off: {home.config_file} sets models.embeddings to "none".'
    if choice == "builtin" and not folder and not is_fetched(home):
        return "The model for search by meaning has not been fetched. Run `hardwon sync` in your own terminal."
    folder = os.path.join(home.config, os.path.expanduser(folder)) if folder else model_folder(home)
    key = (folder,) if choice == "builtin" else (choice, timeout, os.environ.get("OLLAMA_HOST"))
    with _lock:
        if key in _failed and time.monotonic() < _failed[key][0]:
            return _failed[key][1]
        if key not in _loaded:
            try:
                _loaded[key] = _load(choice, folder, timeout)
            except ModelError as error:
                _failed[key] = time.monotonic() + _RETRY_SECONDS, str(error)
                return str(error)
        return _loaded[key]


def _load(choice: str, folder: str, timeout: int) -> Embedder:
    if cause := why_no_extension():
        raise ModelError(cause)
    if choice == "builtin":
        from hardwon.engine.embeddings.onnx_model import OnnxEmbedder

        return OnnxEmbedder(folder)
    from hardwon.engine.embeddings.ollama_model import OllamaEmbedder

    return OllamaEmbedder(choice.removeprefix("ollama:"), timeout)
