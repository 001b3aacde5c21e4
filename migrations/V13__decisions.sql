-- Holds that end, products that are away, and undos of several changes.

-- Every new column is null in the rows before it, so no row is rewritten and every hash holds.
ALTER TABLE ranking_history
    -- In microseconds since 1970, which are hashed alike in every time zone.
    ADD held_until     bigint,
    ADD held_in        bigint,
    -- Null unless it was last placed at the very end.
    ADD put_last       boolean,
    -- The position that it is to have again, once it is back and the category is long enough.
    ADD owed_position  integer,
    -- Null unless the product is away. Then it is the product before it, or empty at the top.
    ADD away_after     text COLLATE "C";
ALTER TABLE members
    ADD held_until bigint, ADD held_in bigint, ADD put_last boolean, ADD owed_position integer, ADD away_after text COLLATE "C";

-- How many products are away.
ALTER TABLE categories ADD away integer NOT NULL DEFAULT 0;

CREATE INDEX members_away ON members (category, away_after) WHERE away_after IS NOT NULL;
CREATE INDEX members_held ON members (category) WHERE held AND score IS NOT NULL;
DROP INDEX members_pinned, members_expiry;
CREATE INDEX members_pinned ON members (category) WHERE pin IS NOT NULL AND (score IS NOT NULL OR away_after IS NOT NULL);
CREATE INDEX members_expiry ON members (least(pin_until, hidden_until, to_timestamp(held_until / 1e6)))
    WHERE least(pin_until, hidden_until, to_timestamp(held_until / 1e6)) IS NOT NULL
      AND (score IS NOT NULL OR away_after IS NOT NULL);
-- Public rankings leave out the products that are hidden wherever they are.
CREATE INDEX members_hidden ON members (product) WHERE hidden AND score IS NOT NULL;

-- A category's members as of a version: the rows untouched since, and the last word of history on
-- the others. Its result never changes, so readers need no snapshot.
DROP FUNCTION members_at;
CREATE FUNCTION members_at(of_category text, of_version bigint)
RETURNS TABLE (
    product text, score bigint, in_stock boolean, published boolean,
    pin integer, pin_until timestamptz, hidden boolean, hidden_until timestamptz,
    added_in bigint, placed_in bigint, pinned_in bigint, hidden_in bigint,
    held boolean, held_until bigint, held_in bigint, put_last boolean, owed_position integer
) LANGUAGE sql STABLE AS $$
    (SELECT product, score, in_stock, published, pin, pin_until, hidden, hidden_until,
            added_in, placed_in, pinned_in, hidden_in, held, held_until, held_in, put_last, owed_position
     FROM members
     WHERE category = of_category AND version <= of_version AND score IS NOT NULL
     ORDER BY score DESC)
    UNION ALL
    (SELECT m.product, h.*
     FROM members m, LATERAL (
         SELECT new_score, in_stock, published, pin, pin_until, hidden, hidden_until,
                added_in, placed_in, pinned_in, hidden_in, held, held_until, held_in, put_last, owed_position
         FROM ranking_history
         WHERE (product, category) = (m.product, of_category) AND version <= of_version
         ORDER BY version DESC LIMIT 1
     ) h
     WHERE m.category = of_category AND m.version > of_version AND h.new_score IS NOT NULL
     ORDER BY h.new_score DESC)
$$;

-- What a category would have been at a version, without the changes that have been taken back since.
-- It follows from history, and only saves a plan's end from reading all of that.
CREATE TABLE checkpoints (
    category  text COLLATE "C" NOT NULL,
    version   bigint NOT NULL,
    json      text NOT NULL,
    PRIMARY KEY (category, version)
);

-- An undo of several changes lists, in its request, the versions that it takes back or puts back.
CREATE INDEX changes_reversing ON changes (category, version) WHERE undoes IS NOT NULL AND request ~ '"op":"reverse"';
CREATE VIEW listed_reversals AS
SELECT category, version, (flip ->> 0)::bigint AS original, (flip ->> 1)::boolean AS stands
FROM changes, jsonb_path_query(request::jsonb, '$[*].stands[*]') flip
WHERE undoes IS NOT NULL AND request ~ '"op":"reverse"';

CREATE INDEX changes_mass_removal ON changes (at) WHERE source = 'rule' AND request ~ '"op":"mass_removal"';

-- Conditions mean something else now, so each rule for members is tested on the whole catalog again.
DELETE FROM rule_runs WHERE kind = 'members';
