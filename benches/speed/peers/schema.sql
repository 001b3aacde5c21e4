-- Three ways to keep one category of 10,000 products in order, each with its history.
CREATE SCHEMA peer;
SET search_path = peer;

CREATE TABLE lists AS
    SELECT 1 AS id, 0 AS version, jsonb_agg('p' || n) AS items FROM generate_series(0, 9999) n;
CREATE TABLE snapshots (list integer, version integer, items jsonb, PRIMARY KEY (list, version));

CREATE TABLE categories AS SELECT 1 AS id, 0 AS version;
CREATE TABLE history (category integer, version integer, product integer, was float8, now float8,
                      at timestamptz DEFAULT now(), PRIMARY KEY (category, version));

CREATE TABLE positions AS SELECT 1 AS category, n AS product, n AS position FROM generate_series(0, 9999) n;
ALTER TABLE positions ADD PRIMARY KEY (category, product);
CREATE INDEX ON positions (category, position);

CREATE TABLE scores AS SELECT 1 AS category, n AS product, n * 2 ^ 32 AS score FROM generate_series(0, 9999) n;
ALTER TABLE scores ADD PRIMARY KEY (category, product);
CREATE INDEX ON scores (category, score);
