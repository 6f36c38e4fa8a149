"""A bounded cache for the hook's path, which cannot afford to import `functools`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import TypeVar

    Key = TypeVar("Key", bound=Hashable)
    Value = TypeVar("Value")


def remembered(work: Callable[[Key], Value], limit: int = 2000) -> Callable[[Key], Value]:
    """Return `work` with a memory of its results, which starts afresh whenever it holds `limit`."""

    class Results(dict):  # type: ignore[type-arg]
        def __missing__(self, key: Key) -> Value:
            if len(self) >= limit:
                self.clear()
            self[key] = value = work(key)
            return value

    return Results().__getitem__
