-- The file in which a server's saved checks are kept.
CREATE TABLE check_files (
    server TEXT PRIMARY KEY REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    path   TEXT NOT NULL
) STRICT;
