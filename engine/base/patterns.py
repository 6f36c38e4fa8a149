"""Regular expressions that compile when first used. A hook loads hundreds, and needs a few."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self.pattern = source

    def __getattr__(self, name: str) -> object:
        member: object = getattr(re.compile(self.pattern), name)
        setattr(self, name, member)
        return member


def pattern(source: str) -> re.Pattern[str]:
    """Give flags inline, as `(?m)`."""
    return cast(re.Pattern[str], _LazyPattern(source))
