"""Logs every change to what the second copy holds, so that no writer can leave that copy behind."""

_KEYS = {
    "projects": "seq",
    "worktrees": "seq",
    "bundle_salts": "project",
    "former_salts": "salt",
    "notes": "seq",
    "note_versions": "note",
    "note_scopes": "note",
    "links": "source",
    "work": "seq",
    "rejections": "memory",
    "proposals": "seq",
    "curated": "mark",
    "tombstones": "id",
    "local_tombstones": "id",
    "stores": "seq",
    "shared_notes": "note",
    "shared_edits": "candidate",
}
# Hooks count disorder, which the copy does not hold.
_UPDATE_IF = {"projects": "WHEN new.disordered = old.disordered"}
_TRIGGERS = """
CREATE TRIGGER copy_inserted_{table} AFTER INSERT ON {table}
BEGIN INSERT INTO copy_log (name, key) VALUES ('{table}', new.{key}); END;
CREATE TRIGGER copy_deleted_{table} AFTER DELETE ON {table}
BEGIN INSERT INTO copy_log (name, key) VALUES ('{table}', old.{key}); END;
CREATE TRIGGER copy_updated_{table} AFTER UPDATE ON {table} {condition}
BEGIN INSERT INTO copy_log (name, key) VALUES ('{table}', old.{key}), ('{table}', new.{key}); END;
"""

SQL = """
CREATE TABLE copy_log (         -- the first row is the last change that the copy is known to have
    seq INTEGER PRIMARY KEY,
    token INTEGER NOT NULL DEFAULT (random()),  -- tells this change from another that took the same number
    name TEXT NOT NULL,         -- of a table; '' where no row changed
    key                         -- a number or an id, and never any text that was typed
);
INSERT INTO copy_log (name) VALUES (''), ('');

CREATE TABLE copy_state (       -- one row
    lineage INTEGER NOT NULL,   -- the same in a store and its copy
    modified INTEGER NOT NULL,  -- the copy's time of change, in nanoseconds, when it was last written or checked
    checked_on INTEGER NOT NULL -- the day on which all of it was last read
);
INSERT INTO copy_state VALUES (random(), 0, 0);

-- A rejection outlives the loss of its event, and takes the event up again once a sync has brought it back.
CREATE TRIGGER rejections_of_lost_events AFTER UPDATE OF disordered ON projects WHEN new.disordered = 0
BEGIN
    UPDATE rejections SET event = found.event FROM (
        SELECT memory, coalesce(
            (SELECT seq FROM events WHERE id = memory),
            (SELECT state ->> '$.marks[0].seq' FROM chains WHERE id = memory)
        ) AS event FROM rejections AS lost WHERE NOT EXISTS (SELECT 1 FROM events WHERE seq = lost.event)
    ) AS found WHERE found.memory = rejections.memory AND found.event IS NOT NULL;
END;
""" + "".join(_TRIGGERS.format(table=t, key=key, condition=_UPDATE_IF.get(t, "")) for t, key in _KEYS.items())
