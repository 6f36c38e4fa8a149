"""Choosing and loading a model."""

import copy
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hardwon.engine.embeddings.builtin import model_is_missing
from hardwon.engine.embeddings.loading import load_embedder, why_no_model
from hardwon.engine.embeddings.numpy_import import import_numpy
from hardwon.engine.embeddings.onnx_files import PREPARED_WEIGHTS, find_onnx_files
from hardwon.engine.embeddings.onnx_model import OnnxEmbedder
from hardwon.engine.embeddings.queue import embed_notes, embed_pending
from hardwon.engine.embeddings.tokenizing import Tokenizers
from hardwon.engine.store import vectors as extension
from tests.bench.worlds import sentences
from tests.support.model import configure, install_model, shared_model


def test_any_text_gets_a_unit_vector(model):
    texts = ["", " \n", "로그인 시간 초과", "half a pair \ud83d", "a\0b", "word " * 100_000, "x" * 100_000, "[SEP]"]
    assert [math.hypot(*vector) for vector in model.embed(texts)] == pytest.approx([1] * len(texts))
    assert (model.space, model.embed([])) == ("onnx:Xenova/all-MiniLM-L6-v2:384", [])


def test_the_model_is_loaded_once_and_as_soon_as_it_is_there(store):
    assert (load_embedder(store.home), embed_pending(store), embed_notes(store)) == (None, 0, 0)
    assert model_is_missing(store.home) and "hardwon sync" in why_no_model(store.home)
    install_model(store.home)
    assert load_embedder(store.home) is load_embedder(store.home) is not None
    assert (model_is_missing(store.home), why_no_model(store.home)) == (False, "")


@pytest.mark.parametrize(
    ("setting", "reason"),
    [('embeddings = "none"', "is off"), ('folder = "/no/such"', "/no/such holds no onnx/model_quantized.onnx")],
)
def test_says_why_there_is_no_model_and_wants_no_download(store, setting, reason):
    configure(store.home, setting)
    assert (load_embedder(store.home), model_is_missing(store.home)) == (None, False)
    assert reason in why_no_model(store.home)


@pytest.mark.parametrize("folder", ["~/copy", "../copy"])
def test_a_copy_in_a_folder_is_the_same_space(store, model, throwaway_home, folder):
    (throwaway_home / "copy").symlink_to(shared_model())
    configure(store.home, f'folder = "{folder}"')
    assert load_embedder(store.home) is not model
    assert load_embedder(store.home).space == model.space


@pytest.mark.parametrize("name", ["tokenizer.json", "onnx/model_quantized.onnx"])
def test_a_damaged_file_is_named_as_such(store, tmp_path, name):
    shutil.copytree(shared_model(), tmp_path / "copy")
    (tmp_path / "copy" / name).write_text("version https://git-lfs.github.com/spec/v1\n")
    configure(store.home, f'folder = "{tmp_path}/copy"')
    assert load_embedder(store.home) is None
    assert f"{tmp_path}/copy cannot be loaded" in why_no_model(store.home)


def test_a_query_gets_the_same_tokens_from_a_tokenizer_of_its_own():
    description = Path(shared_model(), "tokenizer.json").read_text()
    whole, unused = Tokenizers(description, 256), Tokenizers(description, 256)
    odd = ["", "[SEP] parse_HTTPHeader() drops ##pieces?", "[CLS] [mask] Tokenization's 3.14e-10", "word " * 300]
    prose = [line for line in sentences()[::50] if line.isascii() and line.isprintable()]
    for text in [*odd, *prose, "caf\x7fe", "Café", "x" * 101]:
        own = copy.copy(unused)
        assert own.token_ids(text, is_one_of_many=False) == whole.token_ids(text, is_one_of_many=True), text


def test_a_prepared_copy_gives_the_same_vectors_and_is_dropped_if_damaged(store, model):
    files, texts = find_onnx_files(store.home, shared_model()), ["Totals are rounded twice", "로그인 café"]
    model.prepare()
    assert files.prepared_space() == model.space
    assert OnnxEmbedder(files).embed(texts) == model.embed(texts)
    os.truncate(os.path.join(files.prepared, PREPARED_WEIGHTS), 1000)
    assert OnnxEmbedder(files).embed(texts) == model.embed(texts)
    assert not files.prepared_space()


def test_what_hardwon_starts_does_not_inherit_its_limit_on_threads():
    import_numpy()
    assert "OPENBLAS_NUM_THREADS" not in os.environ


def test_there_is_no_model_where_sqlite_vec_cannot_load(store, monkeypatch):
    install_model(store.home)
    monkeypatch.setattr(extension, "_load", lambda db: "wrong architecture")
    assert (load_embedder(store.home), embed_pending(store)) == (None, 0)
    assert "sqlite-vec cannot be loaded here (wrong architecture)" in why_no_model(store.home)


def test_loading_the_model_leaves_no_telemetry_in_the_home_folder(throwaway_home):
    load = "import sys; from hardwon.engine.embeddings.onnx_model import _load_session; _load_session(sys.argv[1])"
    subprocess.run([sys.executable, "-c", load, f"{shared_model()}/onnx/model_quantized.onnx"], check=True)
    assert list(throwaway_home.iterdir()) == []
