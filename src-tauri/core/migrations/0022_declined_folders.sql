-- The folders that the person has said no to, when an app started in them.
CREATE TABLE declined_folders (
    path TEXT PRIMARY KEY
) STRICT;

-- A folder that was accepted after all is asked about again once its project is removed.
CREATE TRIGGER accepted_after_all AFTER INSERT ON projects BEGIN
    DELETE FROM declined_folders WHERE path = NEW.path;
END;
