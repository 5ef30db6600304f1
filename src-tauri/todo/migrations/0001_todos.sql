-- AUTOINCREMENT: a deleted to-do's id must never come to mean another one.
CREATE TABLE todos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    priority TEXT NOT NULL,
    due TEXT,
    notes TEXT
) STRICT;
