"""The write gate holds by construction: mypy checks the types, and these check what mypy cannot."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
WRITES = re.compile(
    r"\b(?:(?:INSERT|REPLACE)(?: OR \w+)? INTO|DELETE FROM|UPDATE(?: OR \w+)? \S* ?SET|VACUUM\b|"
    r"(?:CREATE|DROP|ALTER)(?: TEMP| VIRTUAL)? (?:TABLE|INDEX|TRIGGER))"
)


def nodes_outside(*allowed):
    for folder in ("engine", "hooks", "console"):
        for path in (ROOT / folder).rglob("*.py"):
            name = path.relative_to(ROOT).as_posix()
            if not name.startswith(allowed):
                yield from ((name, node) for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def text_of(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str))


def files_that_write(*allowed):
    return {name for name, node in nodes_outside(*allowed) if WRITES.search(text_of(node))}


def test_only_the_store_has_sql_that_writes():
    # The demo's sample project has a migration of its own, as text.
    assert files_that_write("engine/store/") == {"engine/jobs/demo_agent.py", "engine/jobs/demo_sessions.py"}
    assert {"engine/store/events.py", "engine/store/work.py", "engine/store/purge.py"} <= files_that_write("hooks/")


def makers_of_admitted_values(*allowed):
    calls = ((name, node) for name, node in nodes_outside(*allowed) if isinstance(node, ast.Call))
    # A cast, or `map(AdmittedText, …)`, would make one too.
    return {name for name, call in calls if any(map(is_admitted_type, [call.func, *call.args]))}


def is_admitted_type(node):
    return isinstance(node, ast.Name) and re.fullmatch("Admitted(Event|Draft|Place|Text)", node.id)


def test_only_the_gate_and_the_store_make_admitted_values():
    assert makers_of_admitted_values("engine/privacy/", "engine/store/") == set()
    assert "engine/privacy/gate.py" in makers_of_admitted_values("engine/store/")
