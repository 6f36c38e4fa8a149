"""The connection's type, the format's number and the helpers that every query uses."""

from typing import Any

import apsw

Database = apsw.Connection
# The number of migrations, which are loaded only for an upgrade.
FORMAT = 21
RECOVER_HINT = "Run `hardwon recover`, which sets it aside and saves what can be read."
# Tests for any item of a JSON list, which one parameter can carry however long it is.
IN_JSON_LIST = "IN (SELECT value FROM json_each(?))"


def rows(db: Database, sql: str, *values: str | int | bytes | None) -> list[Any]:
    """Return every row of a query, so that no cursor stays open."""
    return db.execute(sql, values).fetchall()


def sql_literal(text: str) -> str:
    """Return `text` as SQL, for a condition that is passed around without its values."""
    return f"CAST(x'{text.encode(errors='replace').hex()}' AS TEXT)"
