\set product random(0, 9999)
\set anchor random(0, 9999)
BEGIN;
UPDATE peer.categories SET version = version + 1 RETURNING version \gset
SELECT (score + coalesce((SELECT min(score) FROM peer.scores WHERE category = 1 AND score > anchor.score),
                         score + 2 ^ 33)) / 2 AS midpoint
FROM peer.scores anchor WHERE category = 1 AND product = :anchor \gset
INSERT INTO peer.history
SELECT 1, :version, product, score, :midpoint FROM peer.scores WHERE category = 1 AND product = :product;
UPDATE peer.scores SET score = :midpoint WHERE category = 1 AND product = :product;
COMMIT;
