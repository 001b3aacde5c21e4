//! The values that the catalog has for the fields that conditions test.

use super::{Db, Result};

const SAMPLE_SIZE: i64 = 5_000;
const MAX_FIELDS: i64 = 100;
const MAX_VALUES: i64 = 500;
const MAX_VALUE_LENGTH: i32 = 100;

/// Returns each field with its values, commonest first, from a sample of recent and other products.
pub async fn commonest(db: &Db) -> Result<Vec<(String, Vec<String>)>> {
    let sql = "
        WITH recent AS (
            SELECT tags, attributes, variants FROM products WHERE NOT deleted AND id = ANY (ARRAY(
                (SELECT product FROM product_history ORDER BY revision DESC, line DESC LIMIT $1)
                UNION (SELECT id FROM products WHERE NOT deleted LIMIT $1)))
        ), found (field, value) AS (
            SELECT 'tags', unnest(tags) FROM recent
            UNION ALL
            SELECT CASE key WHEN 'brand' THEN key ELSE 'attributes.' || key END, item #>> '{}'
            FROM recent, jsonb_each(attributes), jsonb_path_query(value, '$[*]') item
            WHERE jsonb_typeof(item) IN ('string', 'number', 'boolean')
            UNION ALL
            SELECT 'options.' || named.key, named.value
            FROM recent, jsonb_array_elements(variants) variant, jsonb_each_text(variant -> 'options') named
        ), counted AS (
            SELECT field, value, count(*) AS uses,
                   row_number() OVER (PARTITION BY field ORDER BY count(*) DESC, value) AS place
            FROM found WHERE length(value) BETWEEN 1 AND $4 GROUP BY field, value
        )
        SELECT field, array_agg(value ORDER BY place) FROM counted WHERE place <= $3
        GROUP BY field ORDER BY sum(uses) DESC, field LIMIT $2";
    db.query(sql, &[&SAMPLE_SIZE, &MAX_FIELDS, &MAX_VALUES, &MAX_VALUE_LENGTH]).await?.all()
}
