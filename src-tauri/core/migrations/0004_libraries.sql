-- A server's resources, templates and prompts, as it listed them with these launch settings.
CREATE TABLE libraries (
    server         TEXT PRIMARY KEY,
    launch_hash    TEXT NOT NULL,
    -- Templates included.
    resource_count INTEGER NOT NULL,
    prompt_count   INTEGER NOT NULL,
    contents       TEXT NOT NULL
) STRICT;
