"""What the setting does before the multilingual model is there. `tests/real` runs the model itself."""

import pytest

from hardwon.engine.embeddings.loading import load_embedder, why_no_model
from hardwon.engine.embeddings.queue import embed_pending
from tests.support.cli import ask, run
from tests.support.model import configure, install_model, shared_model
from tests.support.sessions import note, turn

SETTING = 'embeddings = "multilingual"'


def test_it_is_offered_by_name_and_size_and_the_other_model_never_stands_in(agent, repo, store):
    install_model(store.home)
    note(agent, "Coupons never stack")
    assert embed_pending(store) == 1
    configure(store.home, SETTING)
    assert "multilingual-MiniLM-L12-v2 (480 MB) from huggingface.co. Add --yes" in run(repo, "sync").stderr
    assert load_embedder(store.home) is None and "has not been fetched" in why_no_model(store.home)
    assert len(ask(repo, "search", "coupons")["hits"]) == 1


def test_a_folder_with_the_other_model_is_refused(store):
    configure(store.home, f"{SETTING}\nfolder = '{shared_model()}'")
    assert "holds no model.safetensors" in why_no_model(store.home)


def test_weights_that_are_not_what_they_seem_are_named(store, tmp_path):
    shared_model()
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1\n")
    configure(store.home, f"{SETTING}\nfolder = '{tmp_path}'")
    assert f"{tmp_path} cannot be loaded" in why_no_model(store.home)


@pytest.mark.parametrize(("korean", "english", "is_advised"), [(6, 6, True), (6, 40, False), (2, 0, False)])
def test_doctor_points_at_it_when_much_is_in_other_scripts(agent, repo, store, korean, english, is_advised):
    for number in range(korean):
        turn(agent, f"캐시 만료 시간을 {number}분으로 바꿔줘", by_person=True)
    for number in range(english):
        turn(agent, f"Retry the upload {number} times", by_person=True)
    assert (SETTING in " ".join(run(repo, "doctor").stdout.split())) == is_advised
    configure(store.home, SETTING)
    assert "Latin" not in run(repo, "doctor").stdout
