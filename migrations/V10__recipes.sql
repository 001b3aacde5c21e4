CREATE TABLE recipes (
    id        text COLLATE "C" PRIMARY KEY,
    name      text NOT NULL,
    rank      jsonb NOT NULL,
    every     text NOT NULL,
    revision  bigint NOT NULL
);

-- The settings `recipe` and `members`. The second is JSON as text, since its very bytes are hashed.
ALTER TABLE categories ADD recipe text COLLATE "C", ADD member_rule text;
ALTER TABLE changes    ADD recipe text COLLATE "C", ADD member_rule text;
CREATE INDEX categories_recipe ON categories (recipe) WHERE recipe IS NOT NULL;
CREATE INDEX categories_member_rule ON categories (id) WHERE member_rule IS NOT NULL;
CREATE INDEX changes_sorting ON changes (category, version) WHERE request ~ '"op":"(sort|copy|rank|reorder)"';

-- What a category's recipe, or its rule for members, knew when it last ran. It is due again when
-- any of that has changed, so a write to an order has nothing to add.
CREATE TABLE rule_runs (
    category  text COLLATE "C" NOT NULL,
    kind      text NOT NULL,
    -- The recipe's id and revision, or the condition.
    rule      text NOT NULL,
    -- The categories that it depends on, its own among them, and their versions.
    sources   text[] COLLATE "C" NOT NULL,
    versions  bigint[] NOT NULL,
    next_at   timestamptz,
    PRIMARY KEY (category, kind)
);

-- The last write to products that every rule for members has been tested on.
CREATE TABLE matched_catalog AS SELECT coalesce(max(version), 0) AS version FROM catalog_changes;

-- Each category's latest run of a recipe, whether or not it moved anything.
CREATE TABLE rankings (
    category  text COLLATE "C" PRIMARY KEY,
    -- The category's, once it had run.
    version   bigint NOT NULL,
    at        timestamptz NOT NULL,
    -- Null if it moved nothing.
    change    uuid,
    recipe    text COLLATE "C",
    name      text,
    rank      jsonb NOT NULL,
    -- By product, the values that it was ranked by.
    measured  json NOT NULL
);
