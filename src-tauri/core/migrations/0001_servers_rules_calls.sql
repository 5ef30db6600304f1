-- Times are milliseconds since 1970. Hashes are SHA-256 in hex.

CREATE TABLE consents (
    server      TEXT PRIMARY KEY,
    launch_hash TEXT NOT NULL,
    given_at    INTEGER NOT NULL
) STRICT;

-- What a server said when it was last started with these launch settings.
CREATE TABLE catalogs (
    server      TEXT PRIMARY KEY,
    launch_hash TEXT NOT NULL,
    facts       TEXT NOT NULL,
    tool_count  INTEGER NOT NULL,
    notices     TEXT NOT NULL,
    tools       TEXT NOT NULL
) STRICT;

CREATE TABLE rules (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    effect          TEXT NOT NULL,
    server          TEXT NOT NULL,
    tool            TEXT,
    origin          TEXT,
    -- These narrow the origin to one chat, one connected app or one view.
    chat            INTEGER,
    app             TEXT,
    view            TEXT,
    conditions      TEXT NOT NULL,
    expires_at      INTEGER,
    definition_hash TEXT,
    -- Of each command line or URL that the rule was made for, with spaces between.
    target_hash     TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    last_used_at    INTEGER
) STRICT;

CREATE TABLE calls (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Names the lock file of the process that made the call.
    process         TEXT NOT NULL,
    kind            TEXT NOT NULL,
    server          TEXT NOT NULL,
    tool            TEXT NOT NULL,
    definition_hash TEXT NOT NULL,
    origin          TEXT NOT NULL,
    chat            INTEGER,
    app             TEXT,
    -- The URI of the view that shows its result.
    view            TEXT,
    risk            TEXT NOT NULL,
    verdict         TEXT NOT NULL,
    reason          TEXT NOT NULL,
    rule            INTEGER,
    edited          INTEGER NOT NULL DEFAULT 0,
    outcome         TEXT NOT NULL,
    started_at      INTEGER NOT NULL,
    duration_ms     INTEGER,
    error           TEXT,
    output_problems TEXT NOT NULL DEFAULT '[]',
    -- The server's id for a call that became a task, and the hash of its URL at the time.
    task            TEXT,
    task_target     TEXT,
    -- Last, so that reading the other columns does not page through them.
    arguments       TEXT NOT NULL,
    result          TEXT
) STRICT;

CREATE INDEX calls_unfinished ON calls (process) WHERE outcome IN ('waiting', 'running');
CREATE INDEX calls_with_tasks ON calls (server) WHERE task IS NOT NULL;
CREATE INDEX calls_by_tool ON calls (server, tool);
CREATE INDEX calls_by_time ON calls (started_at);

-- Drafts and pane sizes.
CREATE TABLE window_memory (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
