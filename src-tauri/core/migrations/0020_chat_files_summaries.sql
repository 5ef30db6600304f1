-- What the person typed in a message, or pasted by itself. It is null for a model's message, and for an older one.
ALTER TABLE messages ADD COLUMN typed TEXT;

-- The gate reads the typed words from this index, and so never loads a message's attachments.
CREATE INDEX typed_by_chat ON messages (chat, typed) WHERE typed IS NOT NULL;

ALTER TABLE chats ADD COLUMN instructions TEXT NOT NULL DEFAULT '';

CREATE TABLE project_instructions (
    project INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    text    TEXT NOT NULL
) STRICT;

-- The files of messages that have not been sent. Sending moves them into the message.
CREATE TABLE draft_files (
    id       TEXT NOT NULL UNIQUE,
    -- It is null for the chat that has not started.
    chat     INTEGER REFERENCES chats ON DELETE CASCADE,
    view     TEXT NOT NULL,
    attached TEXT NOT NULL
) STRICT;

-- A summary is no message, so nothing that reads messages can take it for the person's words.
CREATE TABLE summaries (
    chat    INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    -- The last message that it covers.
    through INTEGER NOT NULL,
    text    TEXT NOT NULL,
    request TEXT,
    PRIMARY KEY (chat, through)
) STRICT;
