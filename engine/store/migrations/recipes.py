"""The events that each recipe rests on."""

SQL = """
CREATE TABLE recipe_evidence (
    failure TEXT PRIMARY KEY,       -- the id of the command that failed
    project INTEGER NOT NULL,
    recipe TEXT NOT NULL,           -- keyed hashes: of the slip, of how it was mended, and of its first word
    variant TEXT NOT NULL,
    program TEXT NOT NULL,
    is_about_machine INTEGER NOT NULL,
    followers TEXT NOT NULL         -- the ids of the commands that then worked, separated by spaces
) WITHOUT ROWID;
CREATE INDEX recipe_evidence_by_project ON recipe_evidence (project, program);
CREATE INDEX machine_recipe_evidence ON recipe_evidence (program) WHERE is_about_machine;

CREATE TRIGGER evidence_of_erased_events AFTER DELETE ON events WHEN old.kind = 'command'
BEGIN
    DELETE FROM recipe_evidence WHERE failure = old.id;
END;
"""
