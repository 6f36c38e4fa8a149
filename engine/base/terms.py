"""Turns any text into the words that the index holds, and a query into the same words.

Where a script puts no spaces between words, each two neighbouring characters stand for one. So it is with Korean, which
joins nouns to one another and to their particles.
"""

from itertools import pairwise

from hardwon.engine.base.korean import PARTICLES, without_particles
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.scripts import (
    HAN_AND_KANA,
    HANGUL,
    INDIC,
    SOUTHEAST_ASIAN,
    WITH_VOWEL_SIGNS,
    clusters,
    has_non_ascii_words,
    is_hangul,
    normalised,
)

_UNSPACED = HAN_AND_KANA + HANGUL + SOUTHEAST_ASIAN
# With Greek, whose letters serve as symbols within Latin words.
_LATIN = r"\x00-\u03ff\u1e00-\u1fff"
_LATIN_LETTER = r"[^\W_\u0400-\u1dff\u2000-\U0010ffff]"
# A run ends where the script changes, since many languages join their endings to a name from code.
_NON_LATIN_RUN = (
    rf"[{HAN_AND_KANA}]+|[{HANGUL}]+|[{SOUTHEAST_ASIAN}]+|(?:[{WITH_VOWEL_SIGNS}]|[^\W{_LATIN}{_UNSPACED}])+"
)
_RUN = pattern(rf"{_LATIN_LETTER}+|{_NON_LATIN_RUN}")
_NON_ASCII_RUN = pattern(rf"(?<![A-Za-z0-9])[A-Za-z0-9]*+{_LATIN_LETTER}+|(?=[^\x00-\x7f])(?:{_NON_LATIN_RUN})")
# These two spare most commands the time that the others take to compile.
_ASCII_RUN = pattern(r"[A-Za-z0-9]+")
_CAMEL_CASE = pattern(r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]{0,60}?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]))[A-Za-z0-9]+")
_CAMEL_PART = pattern(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_BEFORE_CAPITAL = pattern(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])")
_UNSPACED_START = pattern(f"[{_UNSPACED}]")
# Where a word is sure to end: at a Japanese particle, at the Chinese "of", and where katakana meets kanji.
_BETWEEN_WORDS = pattern(
    r"を|(?<![\u3041-\u3096])[のはがにでともへや](?![\u3041-\u3096])|(?<=..)的(?=..)"
    r"|(?<=[\u30a1-\u30fc])(?![\u3041-\u30fe])|(?<![\u3041-\u30fe])(?=[\u30a1-\u30fa])"
)
# These languages add their cases to a word's end. A shorter word would be the start of too many others.
_INFLECTED = pattern(rf"[{INDIC}]{{5}}")
# SQLite's tokenizer takes a vowel sign for a space, but a character for private use for a letter. Hebrew and Arabic
# letters move there too: `forget` minds vowel points, and would take a word that has lost them for a trace.
_MOVED = pattern(r"(?=[\u0700-\u18ff])\W|[\u05d0-\u06ff]")
_PRIVATE_USE = 0xE000
STOP_WORDS = frozenset(
    "a an and any are as at be been but by can could did do does for from had has have how i if in into is it its "
    "me my of on or our should so that the their then there these this those to us was we were what when where "
    "which who why will with would you your about".split()
)
MAX_TERMS = 32
MAX_QUERY = 4_000
# A sentence has about so many pairs of characters for each of its words.
_PAIRS_PER_WORD = 3


def expand_for_index(text: str) -> str:
    """Return `text` with the parts of each camelCase word after it, and other scripts as the index can hold them."""
    text = normalised(text)
    if has_non_ascii_words(text):
        text = _NON_ASCII_RUN.sub(lambda run: f" {_as_tokens(' '.join(_index_words(run[0])))} ", text)
    return _CAMEL_CASE.sub(lambda run: f" {' '.join(split_run(run[0]))} ", text)


def _index_words(run: str) -> list[str]:
    if not is_unspaced_script(run):
        parts = _BEFORE_CAPITAL.split(run)
        return [word.casefold() for word in ([run, *parts] if len(parts) > 1 else parts)]
    parts = clusters(run)
    if len(parts) == 1:
        return parts
    if is_hangul(run):
        bare = without_particles(run)
        return _pairs(parts) + ([bare] if len(bare) == 1 else [])
    # A word of one character is looked for as the start of a pair, and the last one starts none.
    return [*_pairs(parts), parts[-1]]


def _as_tokens(words: str) -> str:
    return _MOVED.sub(lambda found: chr(_PRIVATE_USE + ord(found[0])), words)


def index_phrase(word: str) -> str:
    """Return what finds one of a query's words in the index."""
    if word.isascii():
        return '"' + word.replace('"', '""') + '"'
    phrase = f'"{_as_tokens(word.casefold())}"'
    if is_hangul(word):
        bare = without_particles(word)
        return phrase if bare == word else f'({phrase} OR "{bare}")'
    is_start = len(clusters(word)) == 1 if is_unspaced_script(word) else _INFLECTED.match(word)
    return f"{phrase}*" if is_start else phrase


def query_terms(query: str) -> list[str]:
    """Return the words to look for. Common ones are left out, unless there are no others."""
    terms, room = [], MAX_TERMS * _PAIRS_PER_WORD
    for term in _all_terms(query):
        room -= 1 if is_unspaced_script(term) else _PAIRS_PER_WORD
        if room < 0:
            break
        terms.append(term)
    return terms


def is_too_long(query: str) -> bool:
    return len(query) > MAX_QUERY or len(_all_terms(query)) > len(query_terms(query))


def _all_terms(query: str) -> list[str]:
    words = list(dict.fromkeys(word.casefold() for run in letter_runs(query[:MAX_QUERY]) for word in split_run(run)))
    return [word for word in words if not is_stop_word(word)] or words


def content_words(text: str) -> list[str]:
    """Return every word of `text` but the common ones, in order."""
    return [word for run in letter_runs(text) for word in map(str.casefold, split_run(run)) if not is_stop_word(word)]


def is_stop_word(word: str) -> bool:
    """A particle stands alone after a name from code, as in "Redis에서" or "Redisを"."""
    return word in STOP_WORDS or word in PARTICLES or (len(word) == 1 and "\u3041" <= word <= "\u3096") or word == "的"


def letter_runs(text: str) -> list[str]:
    """Return each unbroken run of one script's letters and digits, in order."""
    text = normalised(text)
    return (_RUN if has_non_ascii_words(text) else _ASCII_RUN).findall(text)


def is_unspaced_script(word: str) -> bool:
    return not word.isascii() and bool(_UNSPACED_START.match(word))


def split_run(run: str) -> list[str]:
    """Return a run and then its camelCase parts; or, for a script without spaces, its pairs of characters."""
    if is_hangul(run):
        return _korean_words(run)
    if is_unspaced_script(run):
        words = [word for word in _BETWEEN_WORDS.split(run) if word] or [run]
        return [pair for word in words for pair in _pairs(clusters(word))]
    parts = _CAMEL_PART.findall(run) if run.isascii() else []
    return [run, *parts] if len(parts) > 1 and not run.islower() else [run]


def _korean_words(run: str) -> list[str]:
    bare = without_particles(run)
    # What seems a particle after one syllable may be the noun's second, so `index_phrase` looks for both.
    return [run] if len(run) == 2 or run in PARTICLES else _pairs(list(bare))


def _pairs(parts: list[str]) -> list[str]:
    return [first + second for first, second in pairwise(parts)] or parts
