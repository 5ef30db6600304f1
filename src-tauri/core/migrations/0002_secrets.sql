-- The keychain holds each key; only its id is here.
CREATE TABLE secret_keys (
    id TEXT PRIMARY KEY
) STRICT;

CREATE TABLE secrets (
    name       TEXT PRIMARY KEY,
    -- A JSON array of the servers that may receive it.
    servers    TEXT NOT NULL DEFAULT '[]',
    -- Both are null for a value that was only ever held in memory.
    key_id     TEXT REFERENCES secret_keys,
    -- AES-256-GCM: a 12-byte nonce, the ciphertext, the tag.
    sealed     BLOB,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
