\set from random(0, 9999)
\set to random(0, 9999)
BEGIN;
UPDATE peer.lists
SET version = version + 1, items = jsonb_insert(items - :from::int, ARRAY[:to::text], items -> :from::int);
INSERT INTO peer.snapshots SELECT * FROM peer.lists;
COMMIT;
