"""Every start-up trick of the hook's path, each with a fallback to the public module.

A hook runs on every tool call, and importing `json`, `re`, `signal` or `hashlib` costs more than all its
own work. Their C cores cost almost nothing, so this module calls those directly. Regular
expressions compile on first use, and a hook keeps the compiled programs in a cache file that is
tied to the interpreter's version. Our own modules load from one bundle beside their bytecode.
"""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    import signal as signal
    from hashlib import blake2b
    from importlib.machinery import ModuleSpec
    from io import FileIO
    from types import ModuleType
    from typing import Any
else:
    try:
        import _signal as signal
        from _blake2 import blake2b
    except ImportError:
        import signal as signal
        from hashlib import blake2b

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def digest(*parts: str, key: bytes = b"") -> str:
    """Return 16 hex digits that stand for `parts`."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=8, key=key).hexdigest()


def keyed_bytes(data: bytes, key: bytes, size: int) -> bytes:
    """Return `size` bytes that only the holder of `key` can derive from `data`."""
    blocks = (blake2b(data, key=key, salt=block.to_bytes(8)).digest() for block in range(size // 64 + 1))
    return b"".join(blocks)[:size]


def datetime_core() -> Any:
    """Return a module that has `datetime` and `timezone`."""
    try:
        return __import__("_datetime")
    except ImportError:
        return __import__("datetime")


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
            self.known = _read_cache(path)
        if source not in self.known:
            self.known[source] = _build_program(source)
            self.grew = True
        program = marshal.loads(self.known[source])
        compiled: re.Pattern[str] = __import__("_sre").compile(source, *program)
        return compiled


def _read_cache(path: str) -> dict[str, Any]:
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


def preload_apsw() -> None:
    """Import apsw without `collections`, of which it wants only the classes that Python has already loaded."""
    core = sys.modules.get("_collections_abc")
    if core is None or "collections" in sys.modules:
        return
    stand_ins = dict.fromkeys(("collections", "collections.abc"), core)
    sys.modules.update(stand_ins)
    try:
        __import__("apsw")
    except Exception:  # The usual import follows, and says what is wrong.
        pass
    finally:
        for name in stand_ins:
            del sys.modules[name]


class _Bundle:
    """Loads our modules from one file of their bytecode, which spares each a search of its folder.

    A module whose source has changed since is left to the usual import, and bundled anew. The file opens with the
    size of its index, so that a hook reads only the modules that it uses.
    """

    def __init__(self) -> None:
        self.path = f"{__file__.removesuffix('quick.py')}__pycache__/hook.{sys.implementation.cache_tag}.bundle"
        # By name: the source, its stamp, and where the bytecode lies after the index.
        self.modules: dict[str, tuple[str, tuple[int, int], int, int]] = {}
        self.missed: list[str] = []
        self._file: FileIO | None = None
        try:
            # It stays open, since another hook may replace it meanwhile.
            self._file = open(self.path, "rb", buffering=0)  # noqa: SIM115
            size = int.from_bytes(self._file.read(3))
            version, modules, length = marshal.loads(self._file.read(size))
            self._start = 3 + size
            if version == sys.version and os.fstat(self._file.fileno()).st_size == self._start + length:
                self.modules = dict(modules)
        except (OSError, EOFError, ValueError, TypeError):
            pass

    def _bytecode(self, name: str) -> bytes:
        assert self._file is not None
        _, _, offset, size = self.modules[name]
        self._file.seek(self._start + offset)
        return self._file.read(size)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        source, stamp, _, _ = self.modules.get(name, ("", None, 0, 0))
        # A copied install brings its bundle along, which names the sources of the original.
        if not source.startswith(_PACKAGE) or _stamp(source) != stamp:
            self.missed += [name] if name.startswith("hardwon.") else []
            return None
        spec = type(__spec__)(name, self, origin=source)  # type: ignore[arg-type]
        spec.has_location = True
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [source[: -len("/__init__.py")]]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self._bytecode(module.__name__)), vars(module))

    def save(self) -> None:
        kept = {name: (source, stamp, self._bytecode(name)) for name, (source, stamp, _, _) in self.modules.items()}
        for name in self.missed:
            module: Any = sys.modules[name]
            kept[name] = (module.__file__, _stamp(module.__file__), marshal.dumps(module.__loader__.get_code(name)))
        modules, codes = {}, bytearray()
        for name, (source, stamp, code) in kept.items():
            modules[name] = (source, stamp, len(codes), len(code))
            codes += code
        index, draft = marshal.dumps((sys.version, modules, len(codes))), f"{self.path}.{os.getpid()}"
        with open(draft, "wb") as file:
            file.write(len(index).to_bytes(3) + index + codes)
        if self._file is not None:
            self._file.close()  # Windows replaces no open file.
        os.replace(draft, self.path)


def _stamp(source: str) -> tuple[int, int]:
    try:
        found = os.stat(source)
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size


def use_bundle() -> None:
    """Import our own modules from the bundle from now on."""
    sys.meta_path.insert(0, _Bundle())


def leave_bundle() -> None:
    """Keep what is imported from now on out of the bundle, whose index every hook has to read."""
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, _Bundle)]


def save_bundle() -> None:
    """Add the modules that this process missed. Where the install is read-only, only speed is lost."""
    for finder in sys.meta_path:
        if isinstance(finder, _Bundle) and finder.missed and not sys.dont_write_bytecode:
            try:
                finder.save()
            except Exception:
                pass
