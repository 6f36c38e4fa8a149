"""Chooses the embedding model that the settings name, and keeps it loaded."""

import os
import threading
import time
from typing import NamedTuple

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import load_settings
from hardwon.engine.embeddings.builtin import is_fetched, model_folder, why_no_runtime
from hardwon.engine.embeddings.embedder import Embedder, ModelError, Vector, knows_script
from hardwon.engine.embeddings.models import LOCAL_MODELS
from hardwon.engine.embeddings.onnx_files import find_onnx_files
from hardwon.engine.store.vectors import why_no_extension

__all__ = [
    "Embedder",
    "ModelError",
    "Vector",
    "is_current_space",
    "is_model_named",
    "knows_script",
    "load_embedder",
    "why_no_model",
]

# A model that failed is left alone for this long, so that not every search waits for it.
_RETRY_SECONDS = 30

_lock = threading.Lock()
_loaded: dict[tuple[object, ...], Embedder] = {}
_failed: dict[tuple[object, ...], tuple[float, str]] = {}


class _Source(NamedTuple):
    """The settings under `models` that choose one."""

    choice: str
    folder: str
    timeout: int


def load_embedder(home: Home) -> Embedder | None:
    """Return the model, or None if `why_no_model` has a reason. It downloads nothing."""
    found = _find(home)
    return None if isinstance(found, str) else found


def is_model_named(home: Home) -> bool:
    """Whether the settings name a model that may be there. It loads none."""
    return not isinstance(_source(home), str)


def why_no_model(home: Home) -> str:
    """Return one line with the cause and the remedy, or "" if there is a model."""
    found = _find(home)
    return found if isinstance(found, str) else ""


def is_current_space(home: Home, space: str | None) -> bool:
    """Whether the model that the settings name is known to make these vectors. It loads no model."""
    source = _source(home)
    if isinstance(source, str) or not space:
        return False
    try:
        if model := LOCAL_MODELS.get(source.choice):
            return find_onnx_files(home, source.folder, model).prepared_space() == space
        from hardwon.engine.embeddings.ollama_model import is_ollama_space

        return is_ollama_space(space, source.choice.removeprefix("ollama:"), source.timeout)
    except ModelError:
        return False


def _source(home: Home) -> _Source | str:
    try:
        settings = load_settings(home)
    except ConfigError as error:
        return str(error)
    choice, folder, timeout = (settings[f"models.{name}"] for name in ("embeddings", "folder", "timeout_seconds"))
    if choice == "none":
        return f'Search by meaning is off: {home.config_file} sets models.embeddings to "none".'
    if not (model := LOCAL_MODELS.get(choice)):
        return _Source(choice, "", timeout)
    if cause := why_no_runtime():
        return cause
    if not folder and not is_fetched(home, model):
        return "The model for search by meaning has not been fetched. Run `hardwon sync` in your own terminal."
    folder = os.path.join(home.config, os.path.expanduser(folder)) if folder else model_folder(home, model)
    return _Source(choice, folder, timeout)


def _find(home: Home) -> Embedder | str:
    source = _source(home)
    if isinstance(source, str):
        return source
    where = (home.data, source.folder) if source.folder else (source.timeout, os.environ.get("OLLAMA_HOST"))
    key = (source.choice, *where)
    with _lock:
        if key in _failed and time.monotonic() < _failed[key][0]:
            return _failed[key][1]
        if key not in _loaded:
            try:
                _loaded[key] = _load(home, source)
            except ModelError as error:
                _failed[key] = time.monotonic() + _RETRY_SECONDS, str(error)
                return str(error)
        return _loaded[key]


def _load(home: Home, source: _Source) -> Embedder:
    if cause := why_no_extension():
        raise ModelError(cause)
    if model := LOCAL_MODELS.get(source.choice):
        from hardwon.engine.embeddings.onnx_model import OnnxEmbedder

        return OnnxEmbedder(find_onnx_files(home, source.folder, model))
    from hardwon.engine.embeddings.ollama_model import OllamaEmbedder

    return OllamaEmbedder(source.choice.removeprefix("ollama:"), source.timeout)
