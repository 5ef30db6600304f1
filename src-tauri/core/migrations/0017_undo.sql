-- The calls around which files were compared, and the undos. Times are microseconds since 1970.
CREATE TABLE watched_calls (
    call    INTEGER PRIMARY KEY REFERENCES calls ON DELETE CASCADE,
    began   INTEGER NOT NULL,
    -- It is null until the changes are on record.
    ended   INTEGER,
    -- JSON: the copied folders, each with the moment of its copy.
    folders TEXT NOT NULL,
    -- JSON: the paths that the call names.
    named   TEXT NOT NULL
) STRICT;

CREATE INDEX watched_calls_by_end ON watched_calls (ended);

-- One file, folder, database or repository that a call changed.
CREATE TABLE changes (
    id        INTEGER PRIMARY KEY,
    call      INTEGER NOT NULL REFERENCES watched_calls ON DELETE CASCADE,
    -- It is null for an undo, which is no part of a session's work.
    session   INTEGER,
    -- The path's bytes, which need not be Unicode.
    path      BLOB NOT NULL,
    change    TEXT NOT NULL,
    -- Why something other than the call may have made the change.
    doubt     TEXT,
    -- A folder that came or went with files in it is not counted, as the files stand for it.
    is_listed INTEGER NOT NULL,
    added     INTEGER,
    removed   INTEGER,
    undone    INTEGER NOT NULL DEFAULT 0,
    -- The last undo that set out to take it back.
    undone_by INTEGER,
    -- Its copies have been removed for their age or their size.
    expired   INTEGER NOT NULL DEFAULT 0,
    -- The entries before and after, as the crate wicket-snapshots writes them.
    item      BLOB NOT NULL,
    UNIQUE (call, path)
) STRICT;

CREATE INDEX changes_by_session ON changes (session, path);
CREATE INDEX changes_by_undo ON changes (undone_by, path) WHERE undone_by IS NOT NULL;
CREATE INDEX changes_with_copies ON changes (call) WHERE NOT expired;

-- Its one row says what the last cleanup of the copies left, and how many calls have been deleted since.
CREATE TABLE copies_cleanup (
    cleaned_at INTEGER NOT NULL,
    usage      INTEGER NOT NULL,
    deletions  INTEGER NOT NULL
) STRICT;

INSERT INTO copies_cleanup VALUES (unixepoch() * 1000, 0, 0);

CREATE TRIGGER copies_go_with_their_call AFTER DELETE ON watched_calls BEGIN
    UPDATE copies_cleanup SET deletions = deletions + 1;
END;
