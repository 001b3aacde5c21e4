-- The names by which imports have found categories, so that a file still finds one that was renamed here.
CREATE TABLE category_aliases (
    name      text COLLATE "C" PRIMARY KEY,
    category  text COLLATE "C" NOT NULL,
    -- Of two names that differ only in case or escaping, the later counts.
    at        timestamptz NOT NULL
);
-- So far, that is the name which a category had when an import first gave it members.
INSERT INTO category_aliases (name, category, at)
SELECT DISTINCT ON (name) name, category, at
FROM (SELECT category, min(version) AS version, min(at) AS at FROM changes
      WHERE source = 'import' AND 'add' = ANY (actions) GROUP BY category) filled,
     LATERAL (SELECT name FROM changes
              WHERE category = filled.category AND version <= filled.version AND name IS NOT NULL
              ORDER BY version DESC LIMIT 1) named
ORDER BY name, at DESC;

CREATE INDEX catalog_changes_imports ON catalog_changes (version) WHERE source = 'import' OR revision = 0;

-- An index entry holds about 2,700 bytes, which a whole name can exceed.
DROP INDEX products_keys;
CREATE INDEX products_keys ON products
    USING gin (string_to_array(fold(left(name, 600) || E'\n' || id || E'\n' || skus), E'\n'));

-- Conditions mean something else now, so each rule for members is tested on the whole catalog again.
DELETE FROM rule_runs WHERE kind = 'members';
