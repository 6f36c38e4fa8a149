"""When and where each agent's session was at work. Triggers keep that true to the events, whoever writes them."""

_IS_AGENTS = "{0}.session != '' AND {0}.worktree AND {0}.at AND {0}.client NOT IN ('bash', 'zsh', 'fish', 'pwsh')"
_ADD_NEW = f"""
    INSERT INTO session_spans
    SELECT new.session, new.worktree, new.branch, new.project, new.client,
        coalesce((SELECT owner FROM session_forks WHERE session = new.session), new.session), new.at, new.at
    WHERE {_IS_AGENTS.format("new")}
    ON CONFLICT DO UPDATE SET started_at = min(started_at, new.at), ended_at = max(ended_at, new.at);
"""
_IS_OLD = "session = old.session AND worktree = old.worktree AND branch = old.branch"
_LEFT = f"SELECT at FROM events INDEXED BY events_by_session WHERE {_IS_OLD} AND at > 0"
_REMOVE_OLD = f"""
    UPDATE session_spans SET started_at = coalesce(({_LEFT} AND at >= old.at ORDER BY at LIMIT 1), 0)
    WHERE {_IS_OLD} AND started_at = old.at;
    DELETE FROM session_spans WHERE {_IS_OLD} AND started_at = 0;
    UPDATE session_spans SET ended_at = coalesce(({_LEFT} AND at <= old.at ORDER BY at DESC LIMIT 1), started_at)
    WHERE {_IS_OLD} AND ended_at = old.at;
"""

SQL = f"""
CREATE INDEX events_by_session ON events (session, at, kind);

CREATE TABLE session_forks (
    session TEXT PRIMARY KEY,
    owner TEXT NOT NULL             -- the session that it descends from, which is itself no fork
) WITHOUT ROWID;
CREATE INDEX session_forks_by_owner ON session_forks (owner);

CREATE TABLE session_spans (        -- a session's stay on one branch of one worktree
    session TEXT NOT NULL,          -- as its events have it
    worktree INTEGER NOT NULL,
    branch TEXT NOT NULL,
    project INTEGER NOT NULL,
    client TEXT NOT NULL,
    owner TEXT NOT NULL,            -- the session that it counts as: itself, unless it is a fork
    started_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    PRIMARY KEY (session, worktree, branch)
) WITHOUT ROWID;
INSERT INTO session_spans SELECT session, worktree, branch, project, client, session, min(at), max(at) FROM events
NOT INDEXED WHERE {_IS_AGENTS.format("events")} GROUP BY 1, 2, 3;
CREATE INDEX session_spans_by_owner ON session_spans (owner);
CREATE INDEX session_spans_by_time ON session_spans (ended_at);
CREATE INDEX session_spans_by_project ON session_spans (project, ended_at);
CREATE INDEX session_spans_by_branch ON session_spans (project, branch, ended_at);

CREATE TRIGGER spans_of_inserted_events AFTER INSERT ON events
BEGIN {_ADD_NEW} END;

CREATE TRIGGER spans_of_deleted_events AFTER DELETE ON events WHEN old.session != ''
BEGIN {_REMOVE_OLD} END;

CREATE TRIGGER spans_of_updated_events AFTER UPDATE OF session, worktree, branch, at ON events
WHEN (old.session, old.worktree, old.branch, old.at) IS NOT (new.session, new.worktree, new.branch, new.at)
BEGIN {_REMOVE_OLD} {_ADD_NEW} END;
"""
