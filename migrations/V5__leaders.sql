-- A metric's row is also the lock of those who send its signals.
CREATE TABLE metrics (
    id        text COLLATE "C" PRIMARY KEY,
    -- The last batch that brought it a signal. In microseconds since 1970, so that none repeats
    -- after a restore.
    revision  bigint NOT NULL DEFAULT 0,
    -- The zone whose days its totals are counted in.
    timezone  text NOT NULL
);

-- Never altered or deleted. Totals follow from these, and Redis catches up by them.
CREATE TABLE signals (
    id        text COLLATE "C" PRIMARY KEY,
    metric    text COLLATE "C" NOT NULL,
    product   text COLLATE "C" NOT NULL,
    value     numeric NOT NULL,
    at        timestamptz NOT NULL,
    revision  bigint NOT NULL
);
CREATE INDEX signals_revision ON signals (metric, revision);

-- No index holds `total`, so that adding to one rewrites no index.
CREATE TABLE totals (
    metric   text COLLATE "C" NOT NULL,
    period   text COLLATE "C" NOT NULL,
    -- The period's first day; 1970-01-01 for all time.
    start    date NOT NULL,
    product  text COLLATE "C" NOT NULL,
    total    numeric NOT NULL,
    PRIMARY KEY (metric, period, start, product)
) WITH (fillfactor = 80);

-- The latest writes to products. They tell a stamp that is behind from one of another history.
CREATE TABLE catalog_revisions (revision bigint PRIMARY KEY);

-- To 15 significant digits. The wide dividend makes equal ratios round alike.
CREATE FUNCTION gain(total numeric, previous numeric) RETURNS numeric LANGUAGE sql IMMUTABLE AS $$
    SELECT ((coalesce(total, 0) - previous)::numeric(100, 60) / nullif(greatest(previous, 0), 0))::float8::numeric
$$;
