-- Each change that connecting an app has made to one of its files, so that disconnecting can take it back.
CREATE TABLE connected_files (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    app    TEXT NOT NULL,
    -- Null if there was no keychain, in which case the change is not sealed.
    key_id TEXT REFERENCES secret_keys,
    -- The file before and after, and the edits between them, sealed as a secret is.
    change BLOB NOT NULL
) STRICT;

-- The pin with an empty tool name now holds a server's instructions. Those last listed count as first seen.
UPDATE pins SET accepted = (
    SELECT json_patch('{}', json_object('instructions', facts ->> 'instructions'))
    FROM catalogs WHERE catalogs.server = pins.server AND json_valid(facts)
) WHERE tool = '';
