"""The models that run in this process: which files each one is, and what its cosines mean."""

from typing import NamedTuple


class ModelFile(NamedTuple):
    name: str
    size: int
    sha256: str


class Thresholds(NamedTuple):
    """One model finds any two texts nearer than another does, so each has its own."""

    # A model that does not know a script finds all texts in it alike.
    knows_only_latin: bool
    # Search declines below a closeness that grows with the store. This is where that starts.
    search_floor: float
    # A session with a turn this near to a query is no weak match.
    session_match: float
    # A prompt calls a note, or names a session, by meaning alone if its cosine and its lead over the next reach this.
    sure_note: float
    sure_session: float
    # Any two texts about software, or any two turns of one project, are about this near. No lead counts from lower.
    usual_note: float
    usual_turn: float
    # A note that only shares words with a prompt, and is further from it than this, shares them by chance.
    unrelated_note: float


class LocalModel(NamedTuple):
    # Its value of `models.embeddings`.
    choice: str
    repository: str
    revision: str
    tokenizer: ModelFile
    weights: ModelFile
    # What a copy in `models.folder` may call the weights instead.
    other_weights: tuple[str, ...]
    max_tokens: int
    thresholds: Thresholds

    @property
    def files(self) -> tuple[ModelFile, ModelFile]:
        return self.tokenizer, self.weights

    @property
    def size(self) -> int:
        return self.tokenizer.size + self.weights.size

    def has_space(self, space: str) -> bool:
        """Whether these vectors come from its own pinned weights."""
        return space.startswith(f"onnx:{self.repository}:")


BUILTIN = LocalModel(
    "builtin",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ModelFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    ModelFile(
        "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
    ),
    other_weights=("model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
    max_tokens=256,
    thresholds=Thresholds(
        knows_only_latin=True,
        search_floor=0.26,
        session_match=0.55,
        sure_note=0.7,
        sure_session=0.7,
        usual_note=0.2,
        usual_turn=0.35,
        unrelated_note=0.3,
    ),
)
MULTILINGUAL = LocalModel(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ModelFile("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    ModelFile("model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    other_weights=(),
    max_tokens=128,
    thresholds=Thresholds(
        knows_only_latin=False,
        search_floor=0.29,
        session_match=0.6,
        sure_note=0.75,
        sure_session=0.8,
        usual_note=0.3,
        usual_turn=0.45,
        unrelated_note=0.3,
    ),
)
LOCAL_MODELS = {model.choice: model for model in (BUILTIN, MULTILINGUAL)}
# Nothing is known of a model that Ollama serves, so it is given every script.
UNMEASURED = BUILTIN.thresholds._replace(knows_only_latin=False)
