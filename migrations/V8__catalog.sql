ALTER TABLE products
    ADD compare_at_price  numeric,
    ADD tags              text[] NOT NULL DEFAULT '{}',
    ADD variants          jsonb NOT NULL DEFAULT '[]',
    -- Those of its variants, one to a line, for searches.
    ADD skus              text NOT NULL DEFAULT '',
    ADD launched_at       timestamptz NOT NULL DEFAULT now(),
    ADD external_id       text COLLATE "C",
    -- Unpublished only because a complete source lacked it.
    ADD absent            boolean NOT NULL DEFAULT false;
-- With no index on what a feed writes, and room in the page, its updates touch no index at all.
DROP INDEX products_revision;
ALTER TABLE products SET (fillfactor = 90);
UPDATE products SET launched_at = timestamptz 'epoch' + created * interval '1 microsecond', revision = 0;
CREATE INDEX products_external_id ON products (external_id) WHERE external_id IS NOT NULL;

-- Each variant's SKU. Several products may share one.
CREATE TABLE skus (
    sku      text COLLATE "C" NOT NULL,
    product  text COLLATE "C" NOT NULL,
    PRIMARY KEY (sku, product)
);

-- Categories whose members come from a list of collections, and not from their products' own rows.
CREATE TABLE collections (category text COLLATE "C" PRIMARY KEY);

-- One hash-chained record for each write to products. Versions are in the order of commits. A revision is
-- drawn once the products are locked, so revisions are in order for any one product.
CREATE TABLE catalog_changes (
    version     bigint PRIMARY KEY,
    revision    bigint NOT NULL UNIQUE,
    id          uuid NOT NULL,
    at          timestamptz NOT NULL,
    actor       text NOT NULL,
    actor_kind  text,
    actor_id    uuid,
    reason      text,
    source      text NOT NULL,
    undoes      uuid,
    hash        bytea NOT NULL
);
CREATE INDEX catalog_changes_id ON catalog_changes (id);
CREATE INDEX catalog_changes_time ON catalog_changes (at, revision);
CREATE INDEX catalog_changes_undoing ON catalog_changes (undoes) WHERE undoes IS NOT NULL;

-- Each product that such a write altered, as it left it.
CREATE TABLE product_history (
    revision  bigint NOT NULL,
    line      integer NOT NULL,
    product   text COLLATE "C" NOT NULL,
    deleted   boolean NOT NULL,
    absent    boolean NOT NULL,
    -- As the API shows a product. JSON as text, since its very bytes are hashed.
    details   text NOT NULL,
    PRIMARY KEY (revision, line)
);
CREATE INDEX product_history_product ON product_history (product, revision, line);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON catalog_changes
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON product_history
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- The chain opens with the products as they are now. docs/audit.md specifies the hash.
INSERT INTO product_history (revision, line, product, deleted, absent, details)
SELECT 0, row_number() OVER (ORDER BY id), id, deleted, false, jsonb_build_object(
    'id', id, 'name', name, 'price', price::text, 'compare_at_price', NULL, 'currency', currency,
    'image_url', image_url, 'url', url, 'in_stock', in_stock, 'published', published,
    'attributes', attributes, 'tags', tags, 'variants', variants, 'variants_in_stock', in_stock::integer,
    'launched_at', to_char(launched_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
    'external_id', NULL)::text
FROM products;

WITH opening AS MATERIALIZED (
    SELECT gen_random_uuid() AS id, now() AS at, encode(sha256(string_agg(sha256(convert_to(
        format('%s:%s,%s:%s,5:false,%s:%s,', octet_length(product), product, length(deleted::text), deleted::text,
               octet_length(details), details), 'UTF8')), '' ORDER BY line)), 'hex') AS lines
    FROM product_history HAVING count(*) > 0
)
INSERT INTO catalog_changes (version, revision, id, at, actor, actor_kind, source, hash)
SELECT 1, 0, id, at, 'system:upgrade', 'system', 'catalog', sha256(convert_to(
    format('64:%s,1:1,1:0,36:%s,%s:%s,14:system:upgrade,6:system,-,-,7:catalog,-,64:%s,',
           repeat('0', 64), id, length(micros), micros, lines), 'UTF8'))
FROM opening, LATERAL (SELECT trunc(extract(epoch FROM at) * 1e6)::text AS micros) m;

-- The chain says which revisions there have been.
ALTER TABLE categories DROP revisions, ADD revision bigint NOT NULL DEFAULT 0;
DROP TABLE catalog_revisions;
