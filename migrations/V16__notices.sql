-- One table for all failing work, and the notices and alerts that tell of it.

ALTER TABLE job_failures
    -- The refusal behind `error`, with its code, cause and facts. Null in earlier rows, and for other errors.
    ADD problem  jsonb,
    -- When the work first failed.
    ADD since    timestamptz NOT NULL DEFAULT now();

-- Failing deliveries and pulls join failing jobs in job_failures.
INSERT INTO job_failures (job, subject, attempts, error, retry_at)
SELECT 'deliver_' || target, category, failures,
       coalesce((SELECT error FROM deliveries d WHERE (d.category, d.target) = (o.category, o.target)
                 ORDER BY number DESC LIMIT 1), ''),
       coalesce(due_at, now())
FROM outbox o WHERE failures > 0;

ALTER TABLE outbox DROP failures;

INSERT INTO job_failures (job, subject, attempts, error, retry_at)
SELECT 'pull', stage, 1, state -> stage ->> 'error', now()
FROM shopify_pulls, unnest('{connection,products,collections,orders}'::text[]) stage
WHERE state -> stage ->> 'error' IS NOT NULL;

UPDATE shopify_pulls
SET state = state - '{connection,products,collections,orders}'::text[] || jsonb_build_object('health', (
    SELECT jsonb_build_object('synced', coalesce(jsonb_object_agg(key, value -> 'synced_at'), '{}'))
    FROM jsonb_each(state) WHERE value ->> 'synced_at' IS NOT NULL));

-- Notices follow from the present state, and are not stored. One that arises again has a later `since`.
CREATE TABLE dismissed_notices (
    id     text PRIMARY KEY,
    since  timestamptz NOT NULL
);

-- The notices that ENDCAP_ALERT_URL has been told of, or is to be.
CREATE TABLE alerts (
    id       text PRIMARY KEY,
    text     text NOT NULL,
    -- Null once it is sent.
    due_at   timestamptz,
    -- When its notice went. The row stays for a while, so that a cause that flickers is told once.
    gone_at  timestamptz
);

-- The ids of the database and the table that had this row at its last delivery. A dump is restored into others.
ALTER TABLE outbox ADD home text;
