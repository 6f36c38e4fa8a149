"""Finds every regular expression in the source, and spells text that nearly matches each."""

import ast
import importlib
import random
import re
import string
from dataclasses import dataclass
from functools import cache

from hardwon.engine.base.patterns import pattern
from tests.support.isolation import ROOT

_METHODS = ("match", "fullmatch", "search", "finditer", "findall", "sub", "subn", "split")
_LETTERS = "a1 A.-/:_\t\n\"'漢" + string.punctuation + string.ascii_letters + string.digits
_PATTERNS = (re.Pattern, type(pattern("")))


@dataclass(frozen=True)
class Expression:
    place: str
    source: str
    flags: int = 0
    # One that is only ever matched at a given place is not searched for.
    method: str = "search"

    def runner(self):
        compiled = re.compile(self.source, self.flags)
        return compiled.findall if self.method == "search" else getattr(compiled, self.method)


@cache
def modules():
    """Return each module of the product, with its syntax tree."""
    files = sorted(
        file for folder in ("console", "engine", "hooks", "themes") for file in (ROOT / folder).rglob("*.py")
    )
    names = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in files if file.stem[:2] != "__"}
    return {n: (importlib.import_module(f"hardwon.{n}"), ast.parse(file.read_text())) for n, file in names.items()}


def expressions():
    """Return those that can be read from the source, and the places of those that are built from a value."""
    found, built = {}, []
    for name, (module, tree) in modules().items():
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for label, value in vars(module).items():
            if isinstance(value, _PATTERNS):
                methods = {n.attr for n in ast.walk(tree) if isinstance(n, ast.Attribute) and _named(n.value, label)}
                one = Expression(f"{name}.{label}", _text(value.pattern), value.flags, _widest(methods))
                found.setdefault(one.source, one)
        for hints, shape in getattr(module, "SHAPES", ()) if name.endswith("secrets.issuers") else ():
            found[shape.pattern] = Expression(f"{name} {hints[0]}", shape.pattern)
        for call in calls:
            method = getattr(call.func, "attr", getattr(call.func, "id", ""))
            is_direct = _named(getattr(call.func, "value", None), "re") and method in (*_METHODS, "compile")
            if call.args and (is_direct or method in ("pattern", "_like")):
                try:
                    source = _text(eval(ast.unparse(call.args[0]), dict(vars(module))))
                except NameError:
                    built.append(f"{name}:{call.lineno}")
                    continue
                method = "fullmatch" if method == "_like" else method
                found.setdefault(source, Expression(f"{name}:{call.lineno}", source, 0, _widest({method})))
    return list(found.values()), built


def _text(value):
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _named(node, name):
    return isinstance(node, ast.Name) and node.id == name


def _widest(methods):
    return min(methods) if methods and methods <= {"match", "fullmatch"} else "search"


def literals(*names):
    """Return the short strings in the code of those modules."""
    nodes = (node for name in names for node in ast.walk(modules()[name][1]) if isinstance(node, ast.Constant))
    texts = (_text(node.value) for node in nodes)
    return sorted({text for text in texts if isinstance(text, str) and 0 < len(text) <= 24})


def fragments(source, flags=0):
    """Return shapes: an opening that leads into the expression, then one or two pieces to repeat."""
    tree, chance, pairs = re._parser.parse(source, flags), random.Random(0), {}
    for _ in range(min(40, 4 + 2 * source.count("|"))):
        pieces = []
        _spell(tree, chance, pieces)
        pieces = [text for text, _ in pieces if text]
        for start in range(len(pieces)):
            opening = "".join(pieces[:start])
            pairs["", opening + pieces[start]] = None
            for length in (1, 2, 3):
                pairs[opening, "".join(pieces[start : start + length])] = None
            # What one repeat gives back, the next may read again.
            pairs[opening, pieces[start], "".join(pieces[start + 1 : start + 2]) or "a"] = None
            # A repeat may also swallow what should follow it.
            pairs[opening, "".join(pieces[start + 1 : start + 2]) or " "] = None
    return list(pairs)


def _spell(nodes, chance, pieces):
    """Add one way through `nodes`, as pairs of a text and whether it is a literal."""
    for operator, argument in nodes:
        kind = str(operator)
        if kind == "LITERAL":
            pieces.append(((pieces.pop()[0] if pieces and pieces[-1][1] else "") + chr(argument), True))
        elif kind in ("IN", "ANY", "NOT_LITERAL"):
            pieces.append((chance.choice(_members(operator, argument)), False))
        elif kind == "BRANCH":
            _spell(chance.choice(argument[1]), chance, pieces)
        elif kind.endswith("_REPEAT"):
            pieces.append(("", False))
            for _ in range(max(argument[0], int(argument[1] > 1 or chance.random() < 0.5))):
                _spell(argument[2], chance, pieces)
            pieces.append(("", False))
        elif kind in ("SUBPATTERN", "ATOMIC_GROUP"):
            _spell(argument[3] if kind == "SUBPATTERN" else argument, chance, pieces)
        elif kind.startswith("ASSERT") and argument[0] > 0 and chance.random() < 0.3:
            _spell(argument[1], chance, pieces)


_classes = {}


def _members(operator, argument):
    """Return a few characters of a class."""
    if (key := repr((operator, argument))) not in _classes:
        accepts = re._compiler.compile(re._parser.SubPattern(re._parser.State(), [(operator, argument)])).match
        own = [chr(value) for kind, value in argument if str(kind) == "LITERAL"] if str(operator) == "IN" else []
        _classes[key] = [letter for letter in (*_LETTERS, *own) if accepts(letter)][:6] or ["\x01"]
    return _classes[key]
