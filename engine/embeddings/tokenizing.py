"""Turns a text into a model's token ids."""

import json
from functools import cached_property
from typing import Any

_TRUNCATION = {"direction": "Right", "strategy": "LongestFirst", "stride": 0}
_LONGEST_QUERY, _LONGEST_WORD = 2_000, 100
# So many tokenizers of their own cost as much as the whole one.
_MANY_USES = 40


class Tokenizers:
    """Building a tokenizer for 30,000 words takes far longer than a search, so a query gets one of its own pieces."""

    def __init__(self, description: str, max_tokens: int) -> None:
        """`description` is the text of a `tokenizer.json`."""
        truncation = _TRUNCATION | {"max_length": max_tokens}
        self._description: dict[str, Any] = json.loads(description) | {"padding": None, "truncation": truncation}
        self._uses = 0

    def token_ids(self, text: str, *, is_one_of_many: bool) -> list[int]:
        if self._description["model"].get("type") == "Unigram":
            return self._unigram.token_ids(text)
        self._uses += _MANY_USES if is_one_of_many else 1
        is_whole_worth_it = self._uses >= _MANY_USES or "_whole" in vars(self)
        tokenizer = self._whole if is_whole_worth_it or not self._is_plain(text) else self._for_only(text)
        ids: list[int] = tokenizer.encode(text).ids
        return ids

    @cached_property
    def _whole(self) -> Any:
        return _build(self._description)

    @cached_property
    def _unigram(self) -> "_UnigramTokenizers":
        return _UnigramTokenizers(self._description)

    def _is_plain(self, text: str) -> bool:
        """Whether each of its tokens is sure to be a part of one of its words, at most in lower case."""
        kinds = [(self._description.get(part) or {}).get("type") for part in ("model", "normalizer")]
        is_bert = kinds == ["WordPiece", "BertNormalizer"]
        is_short = len(text) <= _LONGEST_QUERY and all(len(word) <= _LONGEST_WORD for word in text.split())
        return is_bert and is_short and text.isascii() and text.isprintable()

    def _for_only(self, text: str) -> Any:
        model = self._description["model"]
        words = {*text.split(), *text.lower().split()}
        parts = {word[start:end] for word in words for end in range(len(word) + 1) for start in range(end)}
        special = [model["unk_token"], *(token["content"] for token in self._description["added_tokens"])]
        wanted = [*parts, *(model["continuing_subword_prefix"] + part for part in parts), *special]
        vocabulary = {piece: model["vocab"][piece] for piece in wanted if piece in model["vocab"]}
        return _build(self._description | {"model": model | {"vocab": vocabulary}})


class _UnigramTokenizers:
    """A whole tokenizer of 250,000 pieces takes a second and 340 MB, so every text gets one of its own pieces."""

    def __init__(self, description: dict[str, Any]) -> None:
        self._vocabulary: list[tuple[str, float]] = description["model"]["vocab"]
        self._ids = {piece: number for number, (piece, _) in enumerate(self._vocabulary)}
        self._longest = max(map(len, self._ids))
        # The marks of a text's start and end, and of an unknown character, come first and keep their numbers.
        self._special = range(description["model"]["unk_id"] + 1)
        added = [token for token in description["added_tokens"] if token["id"] in self._special]
        self._description: dict[str, Any] = description | {"added_tokens": added}
        self._characters = [*self._special, *(number for piece, number in self._ids.items() if len(piece) == 1)]
        self._by_character = self._with_only(self._characters, truncation=None)

    def token_ids(self, text: str) -> list[int]:
        # This spells the text as the model's own normaliser does.
        spelt = "".join(self._vocabulary[self._characters[at]][0] for at in self._by_character.encode(text).ids)
        parts = {spelt[at : at + length + 1] for at in range(len(spelt)) for length in range(self._longest)}
        kept = sorted({*self._special, *(self._ids[part] for part in parts if part in self._ids)})
        return [kept[at] for at in self._with_only(kept).encode(text).ids]

    def _with_only(self, ids: list[int], **changes: object) -> Any:
        model = self._description["model"] | {"vocab": [self._vocabulary[number] for number in ids]}
        return _build(self._description | {"model": model} | changes)


def _build(description: dict[str, Any]) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(json.dumps(description))
    # From version 1.0, only a compiled tokenizer encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
