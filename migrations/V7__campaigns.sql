-- A plan's row is written only under the locks of all its categories.
ALTER TABLE plans
    ADD categories  text[] COLLATE "C",
    -- How often it has been saved.
    ADD revision    bigint NOT NULL DEFAULT 1;
UPDATE plans SET categories = ARRAY[category];
ALTER TABLE plans ALTER categories SET NOT NULL, DROP category;
CREATE INDEX plans_categories ON plans USING gin (categories);

-- The versions that started the plans which are running there.
ALTER TABLE categories ADD running bigint[] NOT NULL DEFAULT '{}';
UPDATE categories SET running = started.versions
FROM (SELECT category, array_agg(version) AS versions
      FROM changes JOIN plans ON plans.change = changes.id WHERE status = 'active' GROUP BY category) started
WHERE id = started.category;
