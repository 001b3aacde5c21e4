-- A change's record in one category. Within a category, `at` rises with `version`.
CREATE TABLE changes (
    category      text COLLATE "C" NOT NULL,
    version       bigint NOT NULL,
    id            uuid NOT NULL,
    at            timestamptz NOT NULL,
    actor         text NOT NULL,
    reason        text,
    source        text NOT NULL,
    undoes        uuid,
    plan          uuid,
    -- The category's new settings; all null unless they changed.
    name          text,
    new_products  text,
    sold_out      text,
    deleted       boolean,
    -- Each action among its rows, for searching.
    actions       text[] NOT NULL,
    hash          bytea NOT NULL,
    PRIMARY KEY (category, version)
);
CREATE INDEX changes_id ON changes (id);
CREATE INDEX changes_time ON changes (at, category);
CREATE INDEX changes_category_time ON changes (category, at);
CREATE INDEX changes_actor ON changes (actor, at, category);
CREATE INDEX changes_actions ON changes USING gin (actions);
CREATE INDEX changes_settings ON changes (category, version) WHERE name IS NOT NULL;
CREATE INDEX changes_undoing ON changes (category, version) WHERE undoes IS NOT NULL;

-- One row for each member whose score or state a change wrote, with the state that it left.
CREATE TABLE ranking_history (
    category       text COLLATE "C" NOT NULL,
    version        bigint NOT NULL,
    line           integer NOT NULL,
    product        text COLLATE "C" NOT NULL,
    action         text NOT NULL,
    also           text[] NOT NULL,
    from_position  integer,
    to_position    integer,
    old_score      bigint,
    new_score      bigint,
    in_stock       boolean NOT NULL,
    published      boolean NOT NULL,
    pin            integer,
    pin_until      timestamptz,
    hidden         boolean NOT NULL,
    hidden_until   timestamptz,
    PRIMARY KEY (category, version, line)
);
CREATE INDEX ranking_history_product ON ranking_history (product, category, version);

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'history is append-only: % on % is refused', TG_OP, TG_TABLE_NAME;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON changes
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ranking_history
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- A category's members as of a version: the rows untouched since, and the last word of history on
-- the others. Its result never changes, so readers need no snapshot.
CREATE FUNCTION members_at(of_category text, of_version bigint)
RETURNS TABLE (
    product text, score bigint, in_stock boolean, published boolean,
    pin integer, pin_until timestamptz, hidden boolean, hidden_until timestamptz
) LANGUAGE sql STABLE AS $$
    (SELECT product, score, in_stock, published, pin, pin_until, hidden, hidden_until
     FROM members
     WHERE category = of_category AND version <= of_version AND score IS NOT NULL
     ORDER BY score DESC)
    UNION ALL
    (SELECT m.product, h.new_score, h.in_stock, h.published, h.pin, h.pin_until, h.hidden, h.hidden_until
     FROM members m, LATERAL (
         SELECT * FROM ranking_history
         WHERE (product, category) = (m.product, of_category) AND version <= of_version
         ORDER BY version DESC LIMIT 1
     ) h
     WHERE m.category = of_category AND m.version > of_version AND h.new_score IS NOT NULL
     ORDER BY h.new_score DESC)
$$;
