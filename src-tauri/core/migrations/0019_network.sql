-- The entries of a server's "network" list that the person has agreed to. An entry that only mcp.json has allows nothing,
-- since any program that can write that file could have added it.
CREATE TABLE agreed_hosts (
    server     TEXT NOT NULL REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    entry      TEXT NOT NULL,
    -- When the person took it away. That also ends what other processes have allowed until an instance stops.
    removed_at INTEGER,
    PRIMARY KEY (server, entry)
) STRICT;

-- What a server did with each host and port.
CREATE TABLE host_counts (
    server      TEXT NOT NULL REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    host        TEXT NOT NULL,
    port        INTEGER NOT NULL,
    connections INTEGER NOT NULL,
    refused     INTEGER NOT NULL,
    sent        INTEGER NOT NULL,
    received    INTEGER NOT NULL,
    last_at     INTEGER NOT NULL,
    PRIMARY KEY (server, host, port)
) STRICT;

CREATE TABLE session_hosts (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    host    TEXT NOT NULL,
    PRIMARY KEY (session, host)
) STRICT;
