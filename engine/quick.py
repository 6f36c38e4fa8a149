"""Every start-up trick of the hook's path, each with a fallback to the public module.

A hook runs on every tool call, and importing `json`, `re`, `signal` or `hashlib` costs more than all its
own work. Their C cores cost almost nothing, so this module calls those directly. Regular
expressions compile on first use, and a hook keeps the compiled programs in a cache file that is
tied to the interpreter's version.
"""

from __future__ import annotations

import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    import signal as signal
    from hashlib import blake2b
    from typing import Any
else:
    try:
        import _signal as signal
        from _blake2 import blake2b
    except ImportError:
        import signal as signal
        from hashlib import blake2b


def digest(*parts: str, key: bytes = b"") -> str:
    """Return 16 hex digits that stand for `parts`."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=8, key=key).hexdigest()


class _ScannerOptions:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")


try:
    _json: Any = __import__("_json")
    _scan = _json.make_scanner(_ScannerOptions)
    _encode = _json.make_encoder(None, _refuse, _json.encode_basestring, None, ":", ",", False, False, True)
except (ImportError, AttributeError, TypeError):
    _scan = _encode = None


def loads(text: str) -> Any:
    """Parse JSON, allowing control characters in strings. Raises `ValueError` or `RecursionError`."""
    if _scan is not None:
        text = text.strip()
        try:
            value, end = _scan(text, 0)
            if end == len(text):
                return value
        except (StopIteration, SystemError, ValueError):
            pass  # The scanner needs `json` loaded to word its complaint.
    import json

    return json.loads(text, strict=False)


def dumps(value: object) -> str:
    """Return compact JSON that leaves non-ASCII text as it is."""
    if _encode is not None:
        return "".join(_encode(value, 0))
    import json

    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class _Programs:
    """Compiled regular expressions by source, read from `path` when the first is needed."""

    def __init__(self) -> None:
        self.path: str | None = None
        self.known: dict[str, bytes] | None = None
        self.grew = False

    def compile(self, source: str) -> re.Pattern[str]:
        if self.path is not None:
            try:
                return self._from_cache(self.path, source)
            except Exception:  # The engine's internals are private, and may differ.
                pass
        import re

        return re.compile(source)

    def _from_cache(self, path: str, source: str) -> re.Pattern[str]:
        if self.known is None:
            self.known = _read_programs(path)
        if source not in self.known:
            self.known[source] = _build_program(source)
            self.grew = True
        program = marshal.loads(self.known[source])
        compiled: re.Pattern[str] = __import__("_sre").compile(source, *program)
        return compiled


def _read_programs(path: str) -> dict[str, bytes]:
    try:
        with open(path, "rb") as file:
            version, known = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return {}
    return dict(known) if version == sys.version else {}


def _build_program(source: str) -> bytes:
    engine: Any = __import__("re")
    parsed = engine._parser.parse(source, 0)
    code = [int(word) for word in engine._compiler._code(parsed, 0)]
    numbers = dict(parsed.state.groupdict)
    names: list[str | None] = [None] * parsed.state.groups
    for name, number in numbers.items():
        names[number] = name
    return marshal.dumps((int(parsed.state.flags), code, parsed.state.groups - 1, numbers, tuple(names)))


_programs = _Programs()


def use_pattern_cache(path: str) -> None:
    """Take compiled patterns from the file at `path` from now on."""
    _programs.path = path


def grown_pattern_cache() -> bytes | None:
    """Return what the cache file should hold, if this process compiled a pattern that it lacks."""
    return marshal.dumps((sys.version, _programs.known)) if _programs.grew else None


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self.pattern = source
        self._compiled: re.Pattern[str] | None = None

    def __getattr__(self, name: str) -> object:
        if self._compiled is None:
            self._compiled = _programs.compile(self.pattern)
        member: object = getattr(self._compiled, name)
        setattr(self, name, member)
        return member


def pattern(source: str) -> re.Pattern[str]:
    """Return a regular expression that compiles when first used. Give flags inline, as `(?m)`.

    A replacement with a backslash in it makes `sub` import `re`; pass a function instead.
    """
    return _LazyPattern(source)  # type: ignore[return-value]
