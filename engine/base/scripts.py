"""What each script needs before its words can be compared: one spelling, and a way to tell where a word ends."""

import unicodedata

from hardwon.engine.base.patterns import pattern

_KANA = r"\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe"
HAN_AND_KANA = rf"{_KANA}\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HANGUL = r"\uac00-\ud7a3"
# Thai, Lao, Myanmar and Khmer, without their digits and punctuation.
SOUTHEAST_ASIAN = (
    r"\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e\u0e81-\u0eae\u0eb0-\u0ec4\u0ec8-\u0ece\u0edc-\u0edf"
    r"\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
)
# The scripts of India and Sri Lanka, without their full stops.
INDIC = r"\u0900-\u0963\u0966-\u0dff"
# Python's `\w` has no vowel signs, so it would cut a word at each. The last are those of Thaana and Tibetan.
WITH_VOWEL_SIGNS = rf"{INDIC}\u07a6-\u07b0\u0f71-\u0f84\u0f86-\u0fbc"

_NON_ASCII = pattern(r"[^\x00-\x7f]+")
_OPTIONAL = pattern(
    # A stress mark, and the vowel points of Hebrew and Arabic.
    r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    r"\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed]"
    # What only chooses a letter's shape, or lets a line break.
    rf"|[\ufe00-\ufe02\U000e0100-\U000e01ef]|[\u200b-\u200d\u2060](?<=[{INDIC}{SOUTHEAST_ASIAN}].)"
)
# Arabic letters that are typed for one another: the forms of alef, and the Persian yeh and kaf.
_ARABIC_VARIANTS = str.maketrans("\u0622\u0623\u0625\u0671\u06cc\u06a9", "\u0627\u0627\u0627\u0627\u064a\u0643")
_ARABIC_VARIANT = pattern(r"[\u0622\u0623\u0625\u0671\u06cc\u06a9]")
# The least that no word ends within: a consonant with the vowels, signs and consonants that cling to it.
_CLUSTER = pattern(
    r"[\u0e40-\u0e44\u0ec0-\u0ec4]?."
    r"(?:[\u1039\u17d2].|[\u1000-\u1021](?=\u1037?\u103a)"
    r"|[\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebd\u0ec8-\u0ece\u102b-\u103e\u17b4-\u17d3])*"
)


def normalised(text: str) -> str:
    """Return one spelling for composed and decomposed letters, for both widths, and with or without vowel points."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    if not has_non_ascii_words(text):
        return text
    text = _OPTIONAL.sub("", text)
    return _ARABIC_VARIANT.sub(lambda letter: letter[0].translate(_ARABIC_VARIANTS), text)


def has_non_ascii_words(text: str) -> bool:
    """Most text that is not ASCII is English with a dash or a tick, and is spared patterns that are slow to compile."""
    return not text.isascii() and any(map(str.isalnum, "".join(_NON_ASCII.findall(text))))


def is_southeast_asian(word: str) -> bool:
    first = word[:1]
    return "\u0e01" <= first <= "\u0eff" or "\u1000" <= first <= "\u108f" or "\u1780" <= first <= "\u17d3"


def is_hangul(word: str) -> bool:
    return "\uac00" <= word[:1] <= "\ud7a3"


def clusters(run: str) -> list[str]:
    """Split a run of a script without spaces into what its readers take for single characters."""
    return _CLUSTER.findall(run) if is_southeast_asian(run) else list(run)


def is_mostly_latin(text: str) -> bool:
    letters = [char for char in text if char.isalpha()]
    return 2 * sum(char < "\u0250" or "\u1e00" <= char <= "\u1eff" for char in letters) > len(letters)
