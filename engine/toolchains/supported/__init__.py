"""The supported toolchains. Each is a module with `PROGRAMS` and `READERS`."""

from __future__ import annotations

from functools import cache, lru_cache
from importlib import import_module

from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader

# Where two readers claim one line, the earlier wins, so wrappers and shells come last.
TOOLCHAINS = (
    "pytest",
    "python",
    "python_linters",
    "go_test",
    "go",
    "bun",
    "playwright",
    "jest",
    "node_test",
    "javascript_linters",
    "node",
    "rust",
    "c",
    "cmake",
    "jvm",
    "dotnet",
    "ruby",
    "php",
    "task_runners",
    "shells",
)


@lru_cache(1000)
def find_programs(name: str) -> Programs | None:
    """Return the programs of the toolchain that has this one. A hook loads only the toolchains up to that."""
    for toolchain in TOOLCHAINS:
        programs: Programs = import_module(f"{__name__}.{toolchain}").PROGRAMS
        if name in programs.names:
            return programs
    return None


@cache
def all_readers() -> tuple[Reader, ...]:
    return tuple(reader for toolchain in TOOLCHAINS for reader in import_module(f"{__name__}.{toolchain}").READERS)
