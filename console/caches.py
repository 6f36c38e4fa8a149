"""Empties the caches in which drawing leaves text: ours, Textual's and Rich's."""

import gc
import sys
from functools import _lru_cache_wrapper

_DRAWING_PACKAGES = ("hardwon.console.", "textual.", "rich.")


def empty_caches() -> None:
    """They are found rather than named, since each release of those libraries has its own."""
    for name, module in list(sys.modules.items()):
        if not name.startswith(_DRAWING_PACKAGES):
            continue
        for member in list(vars(module).values()):
            is_own_class = isinstance(member, type) and member.__module__ == name
            for found in vars(member).values() if is_own_class else (member,):
                function = found.__func__ if isinstance(found, classmethod | staticmethod) else found
                if isinstance(function, _lru_cache_wrapper):
                    function.cache_clear()
    # Removed widgets refer to each other, and would otherwise wait for a collection.
    gc.collect()
