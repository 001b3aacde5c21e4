-- A plan's row is written only under its category's lock.
CREATE TABLE plans (
    id            uuid PRIMARY KEY,
    category      text COLLATE "C" NOT NULL,
    name          text NOT NULL,
    ops           jsonb NOT NULL,
    author        text NOT NULL,
    starts_at     timestamptz,
    ends_at       timestamptz,
    status        text NOT NULL,
    -- The change that applied it, if that altered anything.
    change        uuid,
    skipped       text[] NOT NULL,
    error         text,
    due_at        timestamptz GENERATED ALWAYS AS (
        CASE status WHEN 'scheduled' THEN starts_at WHEN 'active' THEN ends_at END
    ) STORED
);
CREATE INDEX plans_category ON plans (category, id);
CREATE INDEX plans_due ON plans (due_at) WHERE due_at IS NOT NULL;
