-- Every new column is null in the rows before it, so no row is rewritten and every hash holds.

ALTER TABLE changes
    -- Of the hash. Null is format 1.
    ADD format      integer,
    ADD actor_kind  text,
    ADD actor_id    uuid,
    -- The steps that were asked for. JSON as text, since its very bytes are hashed.
    ADD request     text;

-- The versions whose changes last did each thing to the member.
ALTER TABLE ranking_history ADD added_in bigint, ADD placed_in bigint, ADD pinned_in bigint, ADD hidden_in bigint;
ALTER TABLE members         ADD added_in bigint, ADD placed_in bigint, ADD pinned_in bigint, ADD hidden_in bigint;

-- Null unless it keeps its position through recipes' runs.
ALTER TABLE ranking_history ADD held boolean;
ALTER TABLE members         ADD held boolean;

ALTER TABLE plans ADD author_kind text, ADD author_id uuid;

ALTER TABLE categories RENAME tag TO digest;

-- A category's members as of a version: the rows untouched since, and the last word of history on
-- the others. Its result never changes, so readers need no snapshot.
DROP FUNCTION members_at;
CREATE FUNCTION members_at(of_category text, of_version bigint)
RETURNS TABLE (
    product text, score bigint, in_stock boolean, published boolean,
    pin integer, pin_until timestamptz, hidden boolean, hidden_until timestamptz,
    added_in bigint, placed_in bigint, pinned_in bigint, hidden_in bigint, held boolean
) LANGUAGE sql STABLE AS $$
    (SELECT product, score, in_stock, published, pin, pin_until, hidden, hidden_until,
            added_in, placed_in, pinned_in, hidden_in, held
     FROM members
     WHERE category = of_category AND version <= of_version AND score IS NOT NULL
     ORDER BY score DESC)
    UNION ALL
    (SELECT m.product, h.*
     FROM members m, LATERAL (
         SELECT new_score, in_stock, published, pin, pin_until, hidden, hidden_until,
                added_in, placed_in, pinned_in, hidden_in, held
         FROM ranking_history
         WHERE (product, category) = (m.product, of_category) AND version <= of_version
         ORDER BY version DESC LIMIT 1
     ) h
     WHERE m.category = of_category AND m.version > of_version AND h.new_score IS NOT NULL
     ORDER BY h.new_score DESC)
$$;

-- Work that a job has failed at, until it succeeds.
CREATE TABLE job_failures (
    job       text NOT NULL,
    subject   text NOT NULL,
    attempts  integer NOT NULL,
    error     text NOT NULL,
    retry_at  timestamptz NOT NULL,
    PRIMARY KEY (job, subject)
);

-- Writes so large that the planner's statistics need refreshing.
CREATE TABLE bulk_writes (at timestamptz NOT NULL);
