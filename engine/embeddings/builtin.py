"""The files of the models that run in this process: where they are, and how they get there."""

import glob
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from importlib.util import find_spec

from hardwon.engine.base.home import Home, make_private_folder, private_opener
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.settings import load_settings
from hardwon.engine.base.text import one_line
from hardwon.engine.embeddings.embedder import ModelError
from hardwon.engine.embeddings.models import BUILTIN, LOCAL_MODELS, LocalModel, ModelFile

_TIMEOUT_SECONDS = 30


def chosen_model(home: Home) -> LocalModel:
    """Return the one that the settings name, or else the built-in one. Raises `ConfigError`."""
    return LOCAL_MODELS.get(load_settings(home)["models.embeddings"], BUILTIN)


def model_folder(home: Home, model: LocalModel = BUILTIN) -> str:
    return home.path("models", model.repository.partition("/")[2])


def is_fetched(home: Home, model: LocalModel = BUILTIN) -> bool:
    folder = model_folder(home, model)
    try:
        return all(os.path.getsize(os.path.join(folder, file.name)) == file.size for file in model.files)
    except OSError:
        return False


def why_no_runtime() -> str:
    """Return why no built-in model could run here, or "". Hardwon installs without what a platform has no build of."""
    if not find_spec("sqlite_vec"):
        return "Search goes by words here, since sqlite-vec is not installed. It has no build for Windows on Arm."
    if not find_spec("onnxruntime"):
        return (
            "Search goes by words here, since onnxruntime is not installed. It has no build for some versions of "
            'Python and macOS. Install Hardwon under Python 3.12, or set models.embeddings to "ollama:MODEL".'
        )
    return ""


def model_is_missing(home: Home) -> bool:
    """Return whether the settings ask for a model that has yet to be fetched. Raises `ConfigError`."""
    settings = load_settings(home)
    model = None if settings["models.folder"] else LOCAL_MODELS.get(settings["models.embeddings"])
    return model is not None and not is_fetched(home, model) and not why_no_runtime()


def describe_model(home: Home) -> str:
    """Say what `download_model` would fetch, from where, and how large it is."""
    return _describe(chosen_model(home))


def _describe(model: LocalModel) -> str:
    return f"{model.repository} ({model.size / 1e6:.0f} MB) from {_hub_host()}"


def describe_download(home: Home) -> str:
    """The same in a few words."""
    return f"a {chosen_model(home).size / 1e6:.0f} MB model from {_hub_host()}"


def download_model(home: Home, progress: Callable[[int, int], None] | None = None) -> None:
    """Fetch the model, whole or not at all, once the person has agreed. `progress` gets bytes. Raises `ModelError`."""
    model = chosen_model(home)
    folder = model_folder(home, model)
    _name_socks_version()
    try:
        with job_lock(home, "model", wait_seconds=_TIMEOUT_SECONDS) as is_ours:
            if not is_ours:
                raise ModelError("Another process is fetching the model. Try again when it has finished.")
            if is_fetched(home, model):
                return
            parent = os.path.dirname(folder)
            make_private_folder(parent)
            for killed in glob.glob(os.path.join(glob.escape(parent), "*.tmp")):
                shutil.rmtree(killed, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=parent, suffix=".tmp") as scratch:
                draft, done = os.path.join(scratch, "model"), 0
                for file in model.files:
                    _fetch(model, file, draft, done, progress)
                    done += file.size
                shutil.rmtree(folder, ignore_errors=True)
                os.rename(draft, folder)
    except OSError as error:
        raise ModelError(f"Cannot write {folder} ({error.strerror}). Check its permissions and free space.") from error


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _hub_host() -> str:
    return _hub().rpartition("://")[2].rpartition("@")[2]


def _name_socks_version() -> None:
    """Desktops write a proxy as `socks://`, which httpx refuses even where it would not use it."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = f"socks5h{value.removeprefix('socks')}"


def _fetch(
    model: LocalModel, file: ModelFile, folder: str, done: int, progress: Callable[[int, int], None] | None
) -> None:
    # The hub's own downloader would send the person's token, and write outside Hardwon's home.
    import httpx

    def failure(cause: str) -> ModelError:
        return ModelError(f"Could not fetch {_describe(model)}: {cause}. Try again, or set models.folder to a copy.")

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise failure("HF_HUB_OFFLINE is set")
    url = f"{_hub()}/{model.repository}/resolve/{model.revision}/{file.name}"
    patience = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    timeout = max(_TIMEOUT_SECONDS, int(patience) if patience.isdecimal() else 0)
    path, checksum, size = os.path.join(folder, file.name), hashlib.sha256(), 0
    make_private_folder(os.path.dirname(path))
    with open(path, "wb", opener=private_opener) as copy:
        try:
            with httpx.stream("GET", url, follow_redirects=True, timeout=timeout) as response:
                if response.status_code != httpx.codes.OK:
                    raise failure(f"it answered {response.status_code} {response.reason_phrase}")
                for block in response.iter_bytes():
                    size += copy.write(block)
                    checksum.update(block)
                    if size > file.size:
                        break
                    if progress:
                        progress(done + size, model.size)
        # A proxy or certificate setting that httpx cannot use raises one of the last three.
        except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            raise failure(one_line(str(error), 160).rstrip(".") or type(error).__name__) from error
    if checksum.hexdigest() != file.sha256:
        raise failure(f"{file.name} arrived with the wrong checksum")
