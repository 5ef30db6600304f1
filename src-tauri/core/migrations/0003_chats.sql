CREATE TABLE providers (
    name         TEXT PRIMARY KEY,
    kind         TEXT NOT NULL,
    base_url     TEXT NOT NULL,
    -- Where the key is, and never the key.
    key          TEXT NOT NULL,
    models       TEXT NOT NULL,
    -- The highest `choice` marks the default model.
    chosen_model TEXT,
    choice       INTEGER NOT NULL DEFAULT 0
) STRICT;

-- `folded` columns hold text in lower case, for search: SQLite itself folds only ASCII.
CREATE TABLE chats (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    title      TEXT NOT NULL,
    folded     TEXT NOT NULL,
    model      TEXT NOT NULL,
    switches   TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    usage      TEXT NOT NULL,
    -- Null from the start of a turn to its end. If the chat's lock is free meanwhile, the turn's process has died.
    ending     TEXT,
    outlook    TEXT NOT NULL
) STRICT;

CREATE INDEX chats_by_time ON chats (updated_at);

CREATE TABLE messages (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    chat   INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    folded TEXT NOT NULL,
    entry  TEXT NOT NULL
) STRICT;

CREATE INDEX messages_by_chat ON messages (chat);
