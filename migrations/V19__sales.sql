-- A plan that is on only in half of its periods. While it is off, its `change` is null.
ALTER TABLE plans
    ADD test       jsonb,
    -- Every pair's coin follows from this, so all are tossed beforehand. No answer shows it.
    ADD coin_seed  uuid NOT NULL DEFAULT gen_random_uuid();

CREATE OR REPLACE VIEW ordering_plans AS
SELECT DISTINCT ON (category) category, id AS plan, recipe
FROM plans, unnest(categories) category
WHERE (status = 'active' OR status = 'applied' AND recipe IS NOT NULL)
  AND (recipe IS NOT NULL OR ops @? '$[*] ? (@.op == "sort" || @.op == "copy" || @.op == "rank" || @.op == "restore")')
  AND (test IS NULL OR change IS NOT NULL)
ORDER BY category, starts_at DESC, id DESC;

-- A test starts many times.
DROP INDEX changes_plan_start;
CREATE INDEX changes_plan_start ON changes (plan, category, version) WHERE source = 'plan_start';

-- The periods that a test has begun. One that passed while no instance ran has no row.
CREATE TABLE test_periods (
    plan         uuid NOT NULL REFERENCES plans ON DELETE CASCADE,
    number       integer NOT NULL,
    is_on        boolean NOT NULL,
    -- When Endcap had this period's order. Null if that was late, or did not last.
    served_from  timestamptz,
    -- By category, the version that a shop had to be pushed.
    pushed       jsonb NOT NULL,
    -- When it is next looked at. Only a running test's latest period has this.
    due_at       timestamptz,
    PRIMARY KEY (plan, number)
);
CREATE INDEX test_periods_due ON test_periods (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_pushed ON deliveries (category, version, number) WHERE target <> 'webhook' AND error IS NULL;

-- A file and a pull share no id for a sale, so they find each other's signals by time.
CREATE INDEX signals_from_files ON signals (at) WHERE id LIKE 'file:%';
CREATE INDEX signals_from_pulls ON signals (at) WHERE id LIKE 'gid://shopify/LineItem/%';

-- The orders that a file gave as cancelled or refunded, so that an older file cannot count them.
CREATE TABLE voided_orders (key text COLLATE "C" PRIMARY KEY);
