\set by_brand random(0, 1)
\set first_brand :by_brand * random(0, 38)
\set last_brand :first_brand + CASE WHEN :by_brand = 1 THEN 1 ELSE 39 END
\set size random(0, 1) * random(1, 8)
\set by_price random(0, 1)
\set least :by_price * random(10, 150)
\set most :least + CASE WHEN :by_price = 1 THEN 60 ELSE 1000 END
WITH tested AS NOT MATERIALIZED (
    SELECT *, brand BETWEEN :first_brand AND :last_brand AS of_brand, price BETWEEN :least AND :most AS of_price,
           :size = 0 OR sizes @> ARRAY[:size::integer] AS of_size
    FROM peer.products WHERE category = 'c')
SELECT (SELECT json_agg(page) FROM (
            SELECT id, name, price, image_url, url, in_stock, brand FROM tested
            WHERE of_brand AND of_price AND of_size ORDER BY rank LIMIT 24) page),
       (SELECT json_agg(counts) FROM (SELECT brand, count(*) FROM tested WHERE of_price AND of_size GROUP BY 1) counts),
       (SELECT json_agg(counts) FROM (SELECT unnest(sizes), count(*) FROM tested WHERE of_price AND of_brand GROUP BY 1) counts),
       (SELECT ARRAY[min(price), max(price)] FROM tested WHERE of_brand AND of_size);
