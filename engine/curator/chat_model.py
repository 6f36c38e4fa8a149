"""Puts questions to the person's chat model, within the limits of one run."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import TYPE_CHECKING, Any

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.settings import load_settings
from hardwon.engine.base.text import decode, plain
from hardwon.engine.curator.agent_chat import AGENT_CHATS, AgentChat
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.embeddings.embedder import ModelError, SlowModelError

if TYPE_CHECKING:
    from hardwon.engine.embeddings.ollama_model import OllamaChat

PROMPTS = ("session", "contradiction")
_MAX_PROMPT = 8_000
_SHORTEST_QUOTE = 8
_MOST_TIMEOUTS = 3


class UnusableAnswerError(Exception):
    """Its text is the reason, and never repeats the answer."""


class NonsenseError(Exception):
    """The person's agent answered, but not in the form asked for. The question waits for the next run."""


class ChatModel:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer = proposer
        self.max_bytes: int = proposer.settings["curator.max_bytes"]
        self._calls: int = proposer.settings["curator.max_calls"]
        self._seconds: int = proposer.settings["curator.max_seconds"]
        self._deadline = time.monotonic() + self._seconds

    @property
    def is_spent(self) -> bool:
        return self.proposer.report.model_calls >= self._calls or time.monotonic() >= self._deadline

    def ask(self, prompt: str, material: str, schema: dict[str, Any], mark: str) -> dict[str, Any]:
        """Return an answer that fits `schema`. Raises `ModelError` if the question is worth asking again."""
        proposer = self.proposer
        instructions = read_prompt(proposer.store.home, prompt)
        timeouts = proposer.mark("timeouts", mark)
        chat = _chat(proposer.settings["models.chat"], self._seconds)
        # One question that is too much for a local model must not block the others for ever.
        if proposer.position(timeouts) >= _MOST_TIMEOUTS and not isinstance(chat, AgentChat):
            raise UnusableAnswerError("too slow to answer")
        proposer.report.model_calls += 1
        proposer.report.notice = plan_notice(proposer.settings["models.chat"])
        try:
            text = chat.ask(instructions, material, schema, max(0.1, self._deadline - time.monotonic()))
        except SlowModelError:
            proposer.advance(timeouts, proposer.position(timeouts) + 1)
            raise
        try:
            return _parse_answer(text, schema)
        except UnusableAnswerError:
            if not isinstance(chat, AgentChat):
                raise
            proposer.report.warning = (
                f"{chat.title} did not answer with the JSON that was asked for. The next run asks again."
            )
            raise NonsenseError from None


@contextmanager
def exclusive_chat_model(proposer: Proposer, *, unasked: bool, waits: bool = True) -> Iterator[ChatModel | None]:
    """Yield None if no chat model is set or free. One process asks at a time, so no question is asked twice."""
    choice = proposer.settings["models.chat"]
    if choice in AGENT_CHATS and (unasked or proposer.is_run_by_agent):
        proposer.report.notice = (
            f"{AGENT_CHATS[choice].title} was not asked: only the person's command spends their plan."
        )
        yield None
        return
    if choice == "none":
        yield None
        return
    wait_seconds = proposer.settings["curator.max_seconds"] if waits else 0
    with job_lock(proposer.store.home, "curator", wait_seconds=wait_seconds) as is_ours:
        if waits and not is_ours:
            raise ModelError("Another process is using the chat model. Try again when it has finished.")
        yield ChatModel(proposer) if is_ours else None


def why_no_chat(home: Home) -> str:
    """Return why the chat model that is set cannot be asked, with the remedy; "" if it can, or if none is set."""
    try:
        if (choice := load_settings(home)["models.chat"]) != "none":
            for name in PROMPTS:
                read_prompt(home, name)
            _chat(choice, 0).check()
    except HardwonError as error:
        return str(error)
    return ""


def plan_notice(choice: str) -> str:
    """Return what the person must know of the cost of this chat model; "" if it runs on their computer."""
    if choice not in AGENT_CHATS:
        return ""
    return (
        f"`hardwon curate` and `hardwon consolidate` send stored text to {AGENT_CHATS[choice].title}, "
        "which uses your plan or API credit."
    )


def _chat(choice: str, seconds: int) -> "OllamaChat | AgentChat":
    if choice in AGENT_CHATS:
        return AGENT_CHATS[choice](seconds)
    from hardwon.engine.embeddings.ollama_model import OllamaChat

    return OllamaChat(choice.removeprefix("ollama:"), seconds, "curator.max_seconds")


def prompt_file(home: Home, name: str) -> str:
    return os.path.join(home.config, "prompts", f"{name}.txt")


def default_prompt(name: str) -> str:
    return (resources.files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


def copy_prompts(home: Home) -> list[str]:
    """Give the person a file for each prompt that has none, and return the paths of all."""
    for name in PROMPTS:
        try:
            write_private(prompt_file(home, name), default_prompt(name).encode(), replace=False)
        except OSError as error:
            raise HardwonError(
                f"Cannot write {prompt_file(home, name)} ({error.strerror}). Check its folder."
            ) from error
    return [prompt_file(home, name) for name in PROMPTS]


def read_prompt(home: Home, name: str) -> str:
    """The person's own file takes the place of the one that comes with Hardwon."""
    path = prompt_file(home, name)
    if not os.path.lexists(path):
        return default_prompt(name)
    try:
        with open(path, "rb") as file:
            text = decode(file.read())
    except ValueError:
        raise ModelError(f"{path} is not UTF-8. Save it as UTF-8, or remove it to use the default.") from None
    except OSError as error:
        raise ModelError(f"Cannot read {path} ({error.strerror}). Fix it, or remove it to use the default.") from error
    text = plain(text.replace("\r\n", "\n").replace("\r", "\n"))
    if not text.strip() or len(text) > _MAX_PROMPT:
        raise ModelError(f"{path} must hold 1 to {_MAX_PROMPT:,} characters. Fix it, or remove it to use the default.")
    return text


def object_schema(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def string_schema(length: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": length}


def find_quote(quote: str, text: str) -> tuple[int, int]:
    """Return where `text` has these words, whatever their case and the punctuation between them."""
    words = re.findall(r"\w+", quote)
    found = re.search(r"(?i)" + r"\W+".join(words), text) if len("".join(words)) >= _SHORTEST_QUOTE else None
    if found is None:
        raise UnusableAnswerError("unsupported answer")
    return found.span()


def clipped(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _parse_answer(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Ollama holds a model to the schema, but not every server that speaks its protocol does."""
    import jsonschema  # type: ignore[import-untyped]

    try:
        # JSON Schema takes 2.0 for an integer, which could not index a list. No schema here has a fraction.
        answer: dict[str, Any] = json.loads(text, parse_float=str)
        jsonschema.validate(answer, schema)
    except (ValueError, RecursionError, jsonschema.ValidationError):
        raise UnusableAnswerError("malformed answer") from None
    return answer
