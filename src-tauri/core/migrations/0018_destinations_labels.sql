-- The destinations that the person has chosen to remember, in the form in which they are compared.
CREATE TABLE destinations (
    server TEXT NOT NULL REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    value  TEXT NOT NULL,
    PRIMARY KEY (server, value)
) STRICT, WITHOUT ROWID;

CREATE TABLE labels (
    server          TEXT NOT NULL REFERENCES servers (name) ON UPDATE CASCADE ON DELETE CASCADE,
    tool            TEXT NOT NULL,
    -- The definition that the person had before them. For any other, only the marks that make Wicket ask still hold.
    definition_hash TEXT NOT NULL,
    label           TEXT NOT NULL,
    PRIMARY KEY (server, tool)
) STRICT;

-- The conditions of the allow rules that can be read, one in each row.
CREATE VIEW allow_conditions AS
SELECT rules.id AS rule, condition.value AS condition
FROM rules, json_each(iif(json_valid(rules.conditions), rules.conditions, '[]')) AS condition
WHERE rules.effect = 'allow' AND condition.type = 'object';

-- Deny and ask rules stay, so that removing a project and adding it again loosens nothing.
CREATE TRIGGER rules_follow_project AFTER DELETE ON projects BEGIN
    DELETE FROM rules WHERE id IN (
        SELECT rule FROM allow_conditions WHERE condition ->> 'kind' = 'project' AND condition ->> 'folder' = old.path);
END;

CREATE TRIGGER rules_end_with_session AFTER UPDATE OF ended_at ON sessions WHEN new.ended_at IS NOT NULL BEGIN
    DELETE FROM rules WHERE id IN (
        SELECT rule FROM allow_conditions WHERE condition ->> 'kind' = 'session' AND condition ->> 'id' = new.id);
END;
