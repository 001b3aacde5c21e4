\set from random(0, 9999)
\set to random(0, 9999)
\set step CASE WHEN :from < :to THEN -1 ELSE 1 END
BEGIN;
UPDATE peer.categories SET version = version + 1 RETURNING version \gset
UPDATE peer.positions SET position = CASE position WHEN :from THEN :to ELSE position + :step END
WHERE category = 1 AND position BETWEEN least(:from::int, :to::int) AND greatest(:from::int, :to::int);
INSERT INTO peer.history
SELECT 1, :version, product, :from, position FROM peer.positions WHERE category = 1 AND position = :to;
COMMIT;
