"""A secret that is known from one place, and stands again where nothing says what it is."""

from collections.abc import Iterable, Iterator

from hardwon.engine.privacy.secrets.passage import Span
from hardwon.engine.privacy.secrets.values import MIXED, is_secret

_MAX_VALUES = 20


def find_repeats(text: str, values: Iterable[str]) -> Iterator[Span]:
    # A short or plain password may be an ordinary word everywhere else.
    distinctive = [value for value in dict.fromkeys(values) if len(value) >= 8 and is_secret(value, MIXED)]
    for value in distinctive[:_MAX_VALUES]:
        end = 0
        while (at := text.find(value, end)) >= 0:
            end = at + len(value)
            yield at, end
