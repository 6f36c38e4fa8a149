"""Makes inputs: free text, real samples with a few changes, and the forms in which editors save a file."""

import copy
import os

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

# How many times the usual number of examples. It is read before any test's environment is replaced.
ROUNDS = int(os.environ.get("HARDWON_FUZZ") or 1)
_SEED = int(os.environ.get("HARDWON_FUZZ_SEED") or 0)
# Most inputs come from a seed, which shrinking cannot make smaller.
_PHASES = (Phase.explicit, Phase.generate)

# Whatever some reader could take for more than text.
MARKS = (
    *"\"'`\\/$%&|;<>()[]{}#*?!~=:,.-+@^_ \t\n\r\0\x1b\x7f\x83\x9b\xa0İß²٣漢é",
    *("\ufeff", "\u2028", "\u202e", "\ud800", "😀", "\r\n", "\x1b[31m", "\x1b]0;", "$(", "<<", "--", "..", "-1"),
    *("9" * 25, "9" * 5000, "1e999", "\n@@ -", "\n@@ -x +y @@", "<private>", "</private>", "<hardwon-recall>"),
)
_ODD_VALUES = (None, True, 0, -1, 1.5, 1e308, float("nan"), 1 << 52, 1 << 70, "", [], {}, [[]], [{}], [None], {"": {}})


def holds(*, examples=20, **strategies):
    """Make a property. Its examples are the same on every run, and fixtures last for all of them."""

    def decorate(test):
        chosen = settings(max_examples=examples * ROUNDS, deadline=None, database=None, phases=_PHASES)
        return seed(_SEED)(settings(chosen, suppress_health_check=list(HealthCheck))(given(**strategies)(test)))

    return decorate


def texts(*words, size=25):
    """Free text, rich in a format's own `words`."""
    pieces = st.sampled_from([*MARKS, *words * max(1, 2 * len(MARKS) // max(1, len(words)))])
    return st.lists(pieces | pieces | st.text(max_size=6), max_size=size).map("".join)


def mutants(samples, *words):
    """One of `samples`, with a few stretches cut, repeated, moved or replaced."""
    return st.builds(mutated, st.sampled_from(samples), st.randoms(use_true_random=True), st.just(words))


def mutated(text, chance, words=()):
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = start + chance.choice((0, 0, 1, 3, 20, 200, len(text)))
        elsewhere = chance.randint(0, len(text))
        choices = ("", text[start:end] * 2, text[elsewhere : elsewhere + 60], *chance.sample([*MARKS, *words], 3))
        text = text[:start] + chance.choice(choices) + text[end:]
    return text


def reshaped(value, chance):
    """Return JSON's `value` with a few of its parts missing, of another type, or changed as text."""
    value = copy.deepcopy(value)
    for _ in range(chance.randint(1, 3)):
        if slots := list(_slots(value)):
            parent, key = chance.choice(slots)
            if isinstance(parent[key], str) and chance.random() < 0.6:
                parent[key] = mutated(parent[key], chance)
            elif chance.random() < 0.2:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(chance.choice(_ODD_VALUES + MARKS[-12:]))
    return value


def _slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def encoded(text):
    """Half a surrogate pair becomes bytes that are not UTF-8."""
    return text.encode("utf-8", "surrogatepass")


def resaved(text):
    """Return the same file with CRLF, with a byte order mark, and as UTF-16."""
    crlf = text.replace("\n", "\r\n")
    return [crlf.encode(), text.encode("utf-8-sig"), crlf.encode("utf-16")]


chances = st.randoms(use_true_random=True)
# Text of one line that every format can hold.
lines = st.text(st.characters(categories=("L", "N", "P", "S")) | st.sampled_from(" '\"\\$`#:-[{"), max_size=30)
