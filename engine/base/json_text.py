"""JSON as Hardwon stores it."""

import json


def to_json(value: object) -> str:
    """Return compact JSON that leaves non-ASCII text as it is, so that a forget can search it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
