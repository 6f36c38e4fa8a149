"""Secrets among a program's arguments, by the table in `programs`, and by what most programs have in common."""

from collections.abc import Iterator
from itertools import pairwise

from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.programs import PROMPTING, USAGES
from hardwon.engine.privacy.secrets.values import ANY, MIXED, NO_HASH, RANDOM, SENTENCE_WORDS, looks_like_password
from hardwon.engine.privacy.secrets.words import Word, words_after

_SEPARATORS = (":", "%", ",", "/", "=")
_USER_FLAGS = ("-u", "-U", "-l", "--user", "--username", "login")
# Short flags that take no value in the programs that let one be bundled with them, as in `curl -su`.
_SWITCHES = frozenset("sSLkvifIGgNnqrjeoZ#0123456789")
# Flags that take a value, and so hide no operand, in the programs that take a secret as one.
_WITH_VALUE = ("-h", "-p", "-n", "-m", "-C", "-salt", "--name", "--project", "--vault-id", "--vault-password-file")


def find_in_arguments(passage: Passage, programs: list[str]) -> Iterator[Span]:
    for program in programs:
        done = 0
        for at in passage.places_of(program):
            # In `docker exec mysql mysql -p…`, the first mention has read the arguments of the second.
            if at < done:
                continue
            words, end = words_after(passage.text, at + len(program))
            # But a quoted script is one word, and may run the program again.
            done = next((word.start for word in words if " " in word.text), end)
            for subcommand, places in USAGES[program]:
                yield from _find_in_usage(words, subcommand, places, MIXED if passage.is_source else ANY)
    yield from _find_beside_users(passage)
    # Many programs take a token after one of these. So few take anything else random there that no table is needed.
    for flag in passage.words & {"-t", "-k"}:
        for at in passage.places_of(flag):
            word = Word(passage.line_after(at + 2)[1:].partition(" ")[0], at + 3)
            is_digest = len(word.text) in (40, 64) or any(char in word.text for char in ":/.")
            if len(word.text) >= 20 and not is_digest:
                yield from word.spans_if_secret(RANDOM)


def _find_in_usage(words: list[Word], subcommand: list[str], places: list[str], threshold: int) -> Iterator[Span]:
    texts = [word.text.lower() for word in words]
    if not set(texts).issuperset(subcommand):
        return
    # A program's name may be a word of a sentence, and then so are its "arguments".
    if not SENTENCE_WORDS.isdisjoint(texts[:4]):
        threshold = MIXED
    last = max((texts.index(word) for word in subcommand if not word.startswith("-")), default=-1)
    for place in places:
        for value in _values_at(place.rstrip("?"), words[last + 1 :]):
            if not _is_port_mapping(value.text):
                yield from value.spans_if_secret(MIXED if place.endswith("?") else threshold)


def _values_at(place: str, words: list[Word]) -> list[Word]:
    if place.endswith("!"):
        return _values_at(place[:-1], words[:4])[:1]
    if place.endswith("@"):
        return [Word(word.text.rsplit("@", 1)[0], word.start) for word in _values_at(place[:-1], words)]
    if place.endswith(_SEPARATORS):
        return [word.after(place[-1]) for word in _values_at(place[:-1], words) if "://" not in word.text]
    if place.startswith(("-", "/")):
        return _values_of_flag(place.rstrip("+"), words, only_joined=place.endswith("+"))
    if place == ">":
        return [word.tail(1) for word in words if word.text.startswith(">") and _follows_rule(word, words)]
    operands = _operands(words)
    if place.endswith(">"):
        # Redis takes a user's name first, or none.
        reach = 3 if place == "auth>" else 2
        positions = [index for index, word in enumerate(operands[:-1]) if word.text.lower() == place[:-1]]
        return [operands[index + 1 : index + reach][-1] for index in positions]
    return operands if place == "*" else operands[int(place) - 1 : int(place)]


def _values_of_flag(flag: str, words: list[Word], *, only_joined: bool = False) -> list[Word]:
    values = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        text = word.text.lower() if flag.startswith("/") else word.text
        is_bundled = len(flag) == 2 and text[:1] == "-" and text[-1] == flag[1] and _SWITCHES.issuperset(text[1:-1])
        if text == flag or is_bundled:
            if following and not only_joined and not following.text.startswith("-"):
                values.append(following)
        elif text.startswith(f"{flag}="):
            values.append(word.tail(len(flag) + 1))
        # `-pass` is a flag of its own, and no `-p` with a value.
        elif text.startswith(flag) and (only_joined or (len(flag) == 2 and not _is_word(text[1:]))):
            values.append(word.tail(len(flag)))
    return values


def _operands(words: list[Word]) -> list[Word]:
    operands = []
    for previous, word in zip([None, *words], words, strict=False):
        if word.text.startswith((">", "2>", "#")):
            break
        if not word.text.startswith("-") and not (previous and previous.text in _WITH_VALUE):
            operands.append(word)
    return operands


def _find_beside_users(passage: Passage) -> Iterator[Span]:
    """Whatever the program, `-u NAME:…` and a `-p` that goes with a user's name give a password."""
    for flag in ("-u", "-l", "--user", "--username", "login"):
        done = 0
        for at in passage.places_of(flag) if flag in passage.words else ():
            if at < done or not passage.text.startswith(_USER_FLAGS, at):
                continue
            words, done = words_after(passage.text, at + len(flag))
            if words and flag in ("-u", "--user") and _is_account(words[0].text):
                yield from words[0].after(":").spans_if_secret(MIXED)
            # Some services take a key as the user's name, with no password.
            if words and flag in ("-u", "--user") and words[0].text.endswith(":"):
                yield from Word(words[0].text[:-1], words[0].start).spans_if_secret(RANDOM)
            prompts = not PROMPTING.isdisjoint(passage.line_before(at).replace("/", " ").split())
            for previous, word in pairwise(words):
                if prompts and not looks_like_password(word.text):
                    continue
                if previous.text in ("-p", "-P") and not _is_port_mapping(word.text):
                    yield from word.spans_if_secret(MIXED)
                elif previous.text in ("-t", "-k"):
                    yield from word.spans_if_secret(RANDOM if flag == "login" else NO_HASH)


def _follows_rule(word: Word, words: list[Word]) -> bool:
    """In Redis's `ACL SETUSER name on >…`, the sign is no redirection."""
    return any(other.text.lower() in ("setuser", "on") and other.start < word.start for other in words)


def _is_account(text: str) -> bool:
    return "://" not in text and text[:1].isalpha() and not text.endswith("/") and "/" not in text.partition(":")[0]


def _is_word(text: str) -> bool:
    return text.replace("-", "").isalpha() and text.islower()


def _is_port_mapping(text: str) -> bool:
    """`docker run --name mongo -p 27017:27017` names a program, but the flag is Docker's."""
    return ":" in text and text.partition("/")[0].replace(":", "").replace(".", "").isdigit()
