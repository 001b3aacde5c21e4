CREATE SCHEMA peer;
CREATE TABLE peer.products AS
SELECT m.category, p.id, p.name, p.price, p.image_url, p.url, p.in_stock, -m.score AS rank,
       substr(p.attributes ->> 'brand', 2)::integer AS brand,
       ARRAY(SELECT DISTINCT (v #>> '{options,Size}')::integer FROM jsonb_array_elements(p.variants) v
             WHERE (v ->> 'in_stock')::boolean) AS sizes
FROM members m JOIN products p ON p.id = m.product;
CREATE INDEX ON peer.products (category, rank);
CREATE INDEX ON peer.products (category, brand) INCLUDE (price, sizes);
CREATE INDEX ON peer.products (category, price) INCLUDE (brand, sizes);
CREATE INDEX ON peer.products USING gin (sizes);
