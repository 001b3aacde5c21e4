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
