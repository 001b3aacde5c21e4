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

-- The refusal behind an error, with its code, cause and facts. Null in earlier rows, and for other errors.
ALTER TABLE job_failures ADD problem jsonb;
ALTER TABLE plans ADD problem jsonb;
