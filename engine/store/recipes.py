"""What each recipe rests on, and which of them the person has rejected. It holds only ids and keyed hashes."""

from collections.abc import Iterable
from typing import NamedTuple

from hardwon.engine.store.database import Database


class RecipeEvidence(NamedTuple):
    failure: str
    project: int
    recipe: str
    variant: str
    program: str
    is_about_machine: bool
    followers: str


def add_recipe_evidence(db: Database, found: Iterable[RecipeEvidence]) -> None:
    # The failure may have been forgotten since it was read.
    sql = "INSERT OR IGNORE INTO recipe_evidence SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 FROM events WHERE id = ?1"
    db.executemany(sql, found)


def delete_recipe_evidence(db: Database) -> None:
    db.execute("DELETE FROM recipe_evidence")


def set_recipe_rejected(db: Database, recipe: str, *, is_rejected: bool) -> None:
    """A recipe rests on no one event, so its rejection names none and outlives them all."""
    if is_rejected:
        db.execute("INSERT OR REPLACE INTO rejections VALUES (?, 0)", (recipe,))
    else:
        db.execute("DELETE FROM rejections WHERE memory = ?", (recipe,))
