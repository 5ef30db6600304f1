-- The network that the person has opened to a server's views, while it has this command line or URL.
CREATE TABLE view_sites (
    server      TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    address     TEXT NOT NULL,
    purpose     TEXT NOT NULL,
    PRIMARY KEY (server, target_hash, address, purpose)
) STRICT;
