-- Tool definitions as the person has accepted them. The row with an empty tool name marks a server as listed once.
CREATE TABLE pins (
    server     TEXT NOT NULL,
    tool       TEXT NOT NULL,
    -- Null for a tool that appeared after the first listing and has not been accepted.
    accepted   TEXT,
    -- The definition last seen, if it waits for acceptance.
    pending    TEXT,
    first_seen INTEGER NOT NULL,
    -- Until a new tool is accepted, its definition as first seen.
    first      TEXT,
    PRIMARY KEY (server, tool)
) STRICT;

CREATE INDEX pins_pending ON pins (server, tool) WHERE pending IS NOT NULL;

CREATE TABLE hooks (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    server  TEXT NOT NULL,
    tool    TEXT,
    command TEXT NOT NULL,
    -- Seconds.
    timeout REAL NOT NULL
) STRICT;

-- The servers whose content a chat holds.
CREATE TABLE chat_sources (
    chat   INTEGER NOT NULL,
    server TEXT NOT NULL,
    PRIMARY KEY (chat, server)
) STRICT;

CREATE TRIGGER rule_was_used AFTER INSERT ON calls WHEN new.rule IS NOT NULL BEGIN
    UPDATE rules SET last_used_at = new.started_at WHERE id = new.rule;
END;
