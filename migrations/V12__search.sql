-- Lower case for searches. A database in the locale C knows only ASCII case, so it borrows a collation.
DO $$ BEGIN
    EXECUTE format(
        'CREATE FUNCTION fold(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS %L',
        format('SELECT pg_catalog.lower($1 COLLATE pg_catalog.%I)', coalesce((
            SELECT name FROM unnest('{pg_c_utf8, und-x-icu, C.utf8, C.UTF-8}'::text[]) WITH ORDINALITY known (name, n)
            WHERE lower(U&'\00C9') <> U&'\00E9' AND name IN (SELECT collname FROM pg_collation)
            ORDER BY n LIMIT 1), 'default')));
END $$;

-- A product's name, id and SKUs, each as a whole.
CREATE INDEX products_keys ON products
    USING gin (string_to_array(fold(name || E'\n' || id || E'\n' || skus), E'\n'));

-- Any part of those. Without the extension, a search takes a pass over the products.
DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    EXECUTE format(
        $index$ CREATE INDEX products_words ON products
                USING gin (fold(name || E'\n' || id || E'\n' || skus) %s.gin_trgm_ops) $index$,
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file THEN
    NULL;
END $$;
