-- The connected apps that the person has accepted.
CREATE TABLE apps (
    name       TEXT PRIMARY KEY,
    -- Otherwise it sees those in app_servers.
    sees_all   INTEGER NOT NULL,
    search     INTEGER NOT NULL,
    token_hash TEXT
) STRICT;

CREATE TABLE app_servers (
    app    TEXT NOT NULL,
    server TEXT NOT NULL,
    PRIMARY KEY (app, server)
) STRICT;

-- One row.
CREATE TABLE gateway (
    confirm_commands INTEGER NOT NULL,
    http_port        INTEGER
) STRICT;

INSERT INTO gateway VALUES (1, NULL);
