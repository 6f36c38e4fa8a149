"""The multilingual model itself, which is too large for `make test`. It is fetched once into `.tools/`."""

import os
from pathlib import Path

import pytest

from hardwon.engine.embeddings.builtin import model_folder
from hardwon.engine.embeddings.loading import load_embedder
from hardwon.engine.embeddings.models import BUILTIN, MULTILINGUAL
from hardwon.engine.embeddings.nearest import count_vectors
from hardwon.engine.embeddings.onnx_files import find_onnx_files
from hardwon.engine.embeddings.onnx_model import OnnxEmbedder
from hardwon.engine.embeddings.queue import embed_pending, has_embedding_to_do
from hardwon.engine.embeddings.tokenizing import Tokenizers
from hardwon.engine.jobs.warm_model import WarmModel
from hardwon.engine.recall.meaning import Meaning
from hardwon.engine.search.search import search
from tests.bench.languages import SAMPLES
from tests.support.cli import ask, run
from tests.support.model import choose_model, configure, shared_model
from tests.support.sessions import note, say, turn

RULE, QUESTION = "ต้องสำรองฐานข้อมูลก่อนอัปเกรดทุกครั้ง", "should I back up the database before upgrading"
# The start of each text's vector, as PyTorch and `transformers` compute it from the same weights.
REFERENCE = {
    "how long until the cache expires": [-0.03193, 0.00312, -0.00571, -0.10977],
    "캐시 만료 시간은 5분이다": [0.02864, 0.03072, 0.02951, 0.01679],
    RULE: [-0.04955, 0.05007, -0.10397, -0.06111],
    "": [0.05572, 0.02008, 0.00578, -0.00742],
}


@pytest.fixture
def embedder(store):
    choose_model(store.home, MULTILINGUAL)
    return load_embedder(store.home)


def test_its_vectors_are_those_of_the_reference_before_and_after_it_is_prepared(store, embedder):
    embedder.prepare()
    files = find_onnx_files(store.home, model_folder(store.home, MULTILINGUAL), MULTILINGUAL)
    assert MULTILINGUAL.has_space(files.prepared_space()) and len(os.listdir(files.prepared)) == 1
    for loaded in (embedder, OnnxEmbedder(files)):
        for vector, start in zip(loaded.embed(list(REFERENCE)), REFERENCE.values(), strict=True):
            assert vector[:4] == pytest.approx(start, abs=1e-4)


def test_a_tokenizer_of_a_texts_own_pieces_agrees_with_the_whole_one():
    tokenizers = Tokenizers(Path(shared_model(MULTILINGUAL), "tokenizer.json").read_text("utf-8"), 128)
    texts = [value for sample in SAMPLES for value in sample.values() if isinstance(value, str)]
    for text in [*texts, "ＡＰＩ ﬁ 𓀀𓀁 x\u200by", "<s> a </s>", "word " * 400, "a\0b", ""]:
        assert tokenizers.token_ids(text, is_one_of_many=False) == tokenizers._whole.encode(text).ids, text


def test_a_question_finds_a_note_in_another_language_and_an_unrelated_one_is_declined(agent, repo, embedder):
    written = note(agent, RULE)
    note(agent, "优惠券不能叠加使用")
    for question in (QUESTION, "升级之前需要备份数据库吗"):
        assert [hit["id"] for hit in ask(repo, "search", question)["hits"]] == [written]
    assert ask(repo, "search", "วิธีทำต้มยำกุ้ง")["hits"] == []
    assert "The multilingual model is ready" in run(repo, "doctor").stdout


def test_a_warm_process_loads_it_and_a_prompt_calls_a_note_by_meaning(agent, store, embedder):
    say(agent, "start on the work")
    note(agent, RULE)
    warm = WarmModel(store.home)
    warm.catch_up()
    warm._thread.join()
    agent.meaning = Meaning(store, warm.embedder)
    assert say(agent, "ช่วยเปลี่ยนชื่อตัวแปรนี้") is None
    assert RULE in say(agent, QUESTION)


def test_a_change_of_model_makes_every_vector_anew_and_never_compares_two_kinds(agent, store, person):
    note(agent, "Coupons never stack")
    turn(agent, "The CSV export hangs on large accounts", by_person=True)
    spaces = []
    for model in (BUILTIN, MULTILINGUAL):
        choose_model(store.home, model)
        assert [hit.score.cosine for hit in search(store, person, "CSV export hangs").hits] == [None]
        assert has_embedding_to_do(store) and embed_pending(store) and not has_embedding_to_do(store)
        assert search(store, person, "CSV export hangs").hits[0].score.cosine > 0.5
        spaces.append(load_embedder(store.home).space)
    assert [count_vectors(store, space, table, None) for space in spaces for table in ("notes", "events")] == [
        0,
        0,
        1,
        1,
    ]


def test_a_copy_in_a_folder_serves_too(store):
    configure(store.home, f"embeddings = 'multilingual'\nfolder = '{shared_model(MULTILINGUAL)}'")
    assert MULTILINGUAL.has_space(load_embedder(store.home).space)
