CREATE TABLE markets (
    id        text COLLATE "C" PRIMARY KEY,
    name      text NOT NULL,
    currency  text NOT NULL
);

-- By market, the fields that differ there; null if none do. They are part of the product, and so of its history.
ALTER TABLE products ADD markets jsonb;
