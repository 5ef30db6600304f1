-- The folders that the person has accepted. Whatever belongs to a project refers to its row, so a removal is one DELETE.
CREATE TABLE projects (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    -- It is absolute, and has no links.
    path     TEXT NOT NULL UNIQUE,
    -- Otherwise its sessions may use only the servers in project_servers.
    sees_all INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE project_servers (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    server  TEXT NOT NULL REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    PRIMARY KEY (project, server)
) STRICT;

CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,
    -- A session is found again by its kind and this key: a chat's id, a script's name, the day of the person's runs, or
    -- what an app's gateway calls itself.
    key        TEXT,
    -- The app's or the script's name.
    name       TEXT,
    chat       INTEGER,
    -- How an app is connected.
    link       TEXT,
    project    INTEGER REFERENCES projects ON DELETE SET NULL,
    -- The project's folder, which stays on record after the project is removed.
    folder     TEXT,
    -- Names the lock file of the process that is at work in the session.
    process    TEXT,
    paused     INTEGER NOT NULL DEFAULT 0,
    -- The person ended it, so an app that attaches again does not get it back.
    dismissed  INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    UNIQUE (kind, key)
) STRICT;

CREATE INDEX sessions_at_work ON sessions (process) WHERE process IS NOT NULL;

-- This is no foreign key, since checking one would slow every call.
ALTER TABLE calls ADD COLUMN session INTEGER;

-- Older calls get a session for each chat, for each app in one process on one day, and for the person's runs of a day.
CREATE TEMP TABLE old_calls AS
SELECT id, started_at, app, chat,
       CASE WHEN chat IS NOT NULL THEN 'chat' WHEN app IS NOT NULL THEN 'app' ELSE 'person' END AS kind,
       CASE WHEN chat IS NOT NULL THEN CAST(chat AS TEXT)
            ELSE ifnull(app || ' ' || process || ' ', '') || date(started_at / 1000, 'unixepoch', 'localtime') END AS key
FROM calls;

INSERT INTO sessions (kind, key, name, chat, started_at, ended_at)
SELECT kind, key, app, chat, min(started_at), iif(kind = 'app', max(started_at), NULL)
FROM old_calls GROUP BY kind, key ORDER BY min(id);

UPDATE calls SET session = sessions.id FROM old_calls JOIN sessions USING (kind, key) WHERE old_calls.id = calls.id;

DROP TABLE old_calls;

CREATE INDEX calls_by_session ON calls (session);
CREATE INDEX calls_not_allowed ON calls (session, verdict) WHERE verdict != 'allowed';

-- A session that can get no more calls. A chat's row holds its project, so it lasts as long as the chat.
CREATE VIEW past_sessions AS
SELECT id, started_at, ended_at FROM sessions WHERE process IS NULL AND CASE kind
    WHEN 'chat' THEN NOT EXISTS (SELECT 1 FROM chats WHERE chats.id = sessions.chat)
    WHEN 'person' THEN started_at < (unixepoch() - 2 * 86400) * 1000
    ELSE true
END;

CREATE TRIGGER session_goes_with_its_calls AFTER DELETE ON calls
WHEN NOT EXISTS (SELECT 1 FROM calls WHERE session = old.session) BEGIN
    DELETE FROM sessions WHERE id = (SELECT id FROM past_sessions WHERE id = old.session);
END;

CREATE TRIGGER session_ends_with_its_chat AFTER DELETE ON chats BEGIN
    UPDATE sessions SET ended_at = unixepoch() * 1000, paused = 0 WHERE kind = 'chat' AND key = CAST(old.id AS TEXT);
END;
