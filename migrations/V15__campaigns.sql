-- Plans with recipes, tests and approval, and rights by category.

ALTER TABLE plans
    ADD recipe         text COLLATE "C",
    ADD skipped_steps  jsonb NOT NULL DEFAULT '[]',
    -- The refusal behind `error`, with its code, cause and facts. Null in earlier rows, and for other errors.
    ADD problem        jsonb,
    -- Who wrote it, and how its approval stands.
    ADD review         jsonb,
    -- Null unless it is on only in half of its periods. While it is off, its `change` is null.
    ADD test           jsonb,
    -- Every pair's coin follows from this, so all are tossed beforehand. No answer shows it.
    ADD coin_seed      uuid NOT NULL DEFAULT gen_random_uuid();
UPDATE plans SET review = jsonb_build_object('needs_approval', false, 'writers', array_remove(ARRAY[author_id], NULL));
ALTER TABLE plans ALTER review SET NOT NULL;
CREATE INDEX plans_running ON plans (starts_at) WHERE status = 'active' OR status = 'applied' AND recipe IS NOT NULL;

-- The plan that decides a category's whole order for now: by its recipe or, if that is null, by a sort.
CREATE VIEW ordering_plans AS
SELECT DISTINCT ON (category) category, id AS plan, recipe
FROM plans, unnest(categories) category
WHERE (status = 'active' OR status = 'applied' AND recipe IS NOT NULL)
  AND (recipe IS NOT NULL OR ops @? '$[*] ? (@.op == "sort" || @.op == "copy" || @.op == "rank" || @.op == "restore")')
  AND (test IS NULL OR change IS NOT NULL)
ORDER BY category, starts_at DESC, id DESC;

-- Null in the rows before it, so every hash holds.
ALTER TABLE changes ADD approved_by text;
-- A test starts many times.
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

-- What was done to recipes and plans, and by whom.
CREATE TABLE edit_history (
    number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL,
    actor       text NOT NULL,
    actor_kind  text,
    actor_id    uuid,
    kind        text NOT NULL,
    id          text COLLATE "C" NOT NULL,
    action      text NOT NULL,
    -- As the API shows a recipe or a plan.
    before      jsonb,
    after       jsonb
);
CREATE INDEX edit_history_subject ON edit_history (kind, id, number);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON edit_history
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- The categories that a holder is limited to; null for all.
ALTER TABLE users ADD categories text[] COLLATE "C";
ALTER TABLE tokens ADD categories text[] COLLATE "C";
ALTER TABLE access_history ADD categories text[] COLLATE "C", ADD previous_categories text[] COLLATE "C";
