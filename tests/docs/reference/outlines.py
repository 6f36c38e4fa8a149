"""Describes the fields of real JSON answers."""

import os
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.support.isolation import isolated_environment

# The keys of these objects are data, such as kinds or reasons, or explain a ranking that may change.
_TALLIES = set("added chains clients counts dropped failed hit_at remedies score skipped withheld_counts".split())


@contextmanager
def throwaway_home():
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, isolated_environment(folder), clear=True),
    ):
        yield Path(folder).resolve()


def add_fields(outline, answer):
    """Add an object's fields to `outline`, which maps each name to the outline of its value. A list's ends in []."""
    for name, value in answer.items():
        if isinstance(value, list):
            inner = outline.setdefault(f"{name}[]", {})
            for item in value:
                add_fields(inner, item if isinstance(item, dict) else {})
        else:
            is_record = isinstance(value, dict) and name not in _TALLIES
            add_fields(outline.setdefault(name, {}), value if is_record else {})
    return outline


def describe(outline, records=None):
    """Name the fields, with those of a nested object in parentheses. One of `records` stands for its own fields."""
    records = records or {}
    record = next((name for name, fields in records.items() if fields.keys() <= outline.keys()), None)
    rest = {name: inner for name, inner in outline.items() if name not in records.get(record, ())}
    fields = ", ".join(
        f"`{name}` ({describe(inner, records)})" if inner else f"`{name}`" for name, inner in rest.items()
    )
    return " with ".join(filter(None, [record and f"*{record}*", fields]))
