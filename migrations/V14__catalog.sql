-- Markets, shorter history for feeds, names that have changed, and files of orders.

CREATE TABLE markets (
    id        text COLLATE "C" PRIMARY KEY,
    name      text NOT NULL,
    currency  text NOT NULL
);

-- By market, the fields that differ there; null if none do. They are part of the product, and so of its history.
ALTER TABLE products ADD markets jsonb;

-- Every new column is null in the rows before it, so no row is rewritten and every hash holds.
ALTER TABLE catalog_changes
    -- As in `changes`, for an undo of several. It lists revisions.
    ADD request      text,
    -- How many of its lines did each thing, for searching. They follow from the lines, and are not hashed.
    ADD unpublished  integer,
    ADD sold_out     integer,
    ADD repriced     integer;
CREATE INDEX catalog_changes_imports ON catalog_changes (version) WHERE source = 'import' OR revision = 0;

-- A line that alters only prices and stock has those as `offers`, in place of the whole product. docs/audit.md has the format.
ALTER TABLE product_history
    ALTER details DROP NOT NULL,
    ADD offers text,
    ADD CONSTRAINT product_history_one_form CHECK ((details IS NULL) <> (offers IS NULL));
CREATE INDEX product_history_whole ON product_history (product, revision, line) WHERE details IS NOT NULL;

-- Each line with the details that its offers are laid over, which are those of the product's last whole line.
CREATE VIEW product_lines AS
SELECT revision, line, product, deleted, absent, coalesce(details, (
    SELECT details FROM product_history
    WHERE product = h.product AND (revision, line) < (h.revision, h.line) AND details IS NOT NULL
    ORDER BY revision DESC, line DESC LIMIT 1)) AS details, offers
FROM product_history h;

-- The names that products no longer have, so that history finds a product by them. product_history has them too, but
-- only inside each row's JSON.
CREATE TABLE former_names (
    product  text COLLATE "C" NOT NULL,
    name     text NOT NULL
);
-- An index entry cannot hold the longest names.
CREATE UNIQUE INDEX former_names_once ON former_names (product, hashtextextended(name, 0));

INSERT INTO former_names (product, name)
SELECT DISTINCT product, details::jsonb ->> 'name' FROM product_history JOIN products ON id = product
WHERE details::jsonb ->> 'name' <> name
ON CONFLICT DO NOTHING;

CREATE FUNCTION keep_former_name() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO former_names (product, name) VALUES (OLD.id, OLD.name) ON CONFLICT DO NOTHING;
    RETURN NULL;
END
$$;
CREATE TRIGGER renamed AFTER UPDATE OF name ON products
    FOR EACH ROW WHEN (OLD.name <> NEW.name) EXECUTE FUNCTION keep_former_name();

-- An index entry holds about 2,700 bytes, which a whole name can exceed.
DROP INDEX products_keys;
CREATE INDEX products_keys ON products
    USING gin (string_to_array(fold(left(name, 600) || E'\n' || id || E'\n' || skus), E'\n'));

-- The names by which imports have found categories, so that a file still finds one that was renamed here.
CREATE TABLE category_aliases (
    name      text COLLATE "C" PRIMARY KEY,
    category  text COLLATE "C" NOT NULL,
    -- Of two names that differ only in case or escaping, the later counts.
    at        timestamptz NOT NULL
);
-- So far, that is the name which a category had when an import first gave it members.
INSERT INTO category_aliases (name, category, at)
SELECT DISTINCT ON (name) name, category, at
FROM (SELECT category, min(version) AS version, min(at) AS at FROM changes
      WHERE source = 'import' AND 'add' = ANY (actions) GROUP BY category) filled,
     LATERAL (SELECT name FROM changes
              WHERE category = filled.category AND version <= filled.version AND name IS NOT NULL
              ORDER BY version DESC LIMIT 1) named
ORDER BY name, at DESC;

-- The currency that files of orders count in `revenue`.
ALTER TABLE metrics ADD currency text;

-- A file and a pull share no id for a sale, so they find each other's signals by time.
CREATE INDEX signals_from_files ON signals (at) WHERE id LIKE 'file:%';
CREATE INDEX signals_from_pulls ON signals (at)
    WHERE starts_with(id, 'gid://shopify/LineItem/') OR starts_with(id, 'vendure/') OR starts_with(id, 'ordli_');

-- The orders that a file gave as cancelled or refunded, so that an older file cannot count them.
CREATE TABLE voided_orders (key text COLLATE "C" PRIMARY KEY);

-- The most that an export gave as refunded of an order. An export with less is older.
CREATE TABLE refunded_orders (key text COLLATE "C" PRIMARY KEY, refunded numeric NOT NULL);
