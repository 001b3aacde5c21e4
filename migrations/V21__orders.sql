-- The currency that files of orders count in `revenue`.
ALTER TABLE metrics ADD currency text;

-- The most that an export gave as refunded of an order. An export with less is older.
CREATE TABLE refunded_orders (key text COLLATE "C" PRIMARY KEY, refunded numeric NOT NULL);

DROP INDEX signals_from_pulls;
CREATE INDEX signals_from_pulls ON signals (at)
    WHERE starts_with(id, 'gid://shopify/LineItem/') OR starts_with(id, 'vendure/') OR starts_with(id, 'ordli_');
