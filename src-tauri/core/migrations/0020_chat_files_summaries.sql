-- What the person typed in a message, or pasted by itself. It is null for a model's message, and for an older one.
ALTER TABLE messages ADD COLUMN typed TEXT;

-- The gate reads the typed words from this index, and so never loads a message's attachments.
CREATE INDEX typed_by_chat ON messages (chat, typed) WHERE typed IS NOT NULL;
