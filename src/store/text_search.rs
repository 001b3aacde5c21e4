//! Finding products and categories by what people type. Both have a `name` and an `id`.

use super::{Db, Result};

/// For each word of the text, a `LIKE` pattern that finds it anywhere, taken literally.
pub(super) fn patterns(text: &str) -> Vec<String> {
    let literal = |word: &str| word.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    text.split_whitespace().map(|word| format!("%{}%", literal(word))).collect()
}

/// A table that can be searched.
pub(super) struct Table {
    name: &'static str,
    /// What else finds a row, one to a line.
    aliases: &'static str,
}

pub(super) const PRODUCTS: Table = Table { name: "products", aliases: "skus" };
pub(super) const CATEGORIES: Table = Table { name: "categories", aliases: "''" };

/// The [`Table::distance`] of a row that only has the words.
const MAX_DISTANCE: u8 = 4;

impl Table {
    /// All that finds a row, one to a line. Indexes on products have this very expression.
    fn search_text(&self) -> String {
        format!(r"fold(name || E'\n' || id || E'\n' || {})", self.aliases)
    }

    /// The same, as an array.
    pub fn search_keys(&self) -> String {
        format!(r"string_to_array({}, E'\n')", self.search_text())
    }

    /// Whether a row has every word of a text, whose [`patterns`] are in this parameter.
    pub fn has_all_words(&self, text: &str, patterns: &str) -> String {
        self.has_words(&vec![false; text.split_whitespace().count()], patterns)
    }

    /// The same, given for each word whether to keep it from the index.
    fn has_words(&self, unindexed: &[bool], patterns: &str) -> String {
        let tests = unindexed.iter().zip(1..).map(|(&is_unindexed, n)| {
            let hint = if is_unindexed { " IS TRUE" } else { "" };
            format!(" AND ({} LIKE fold(({patterns})[{n}])){hint}", self.search_text())
        });
        format!("(true{})", tests.collect::<String>())
    }

    /// For each word, whether it is common and stands beside a rare one. The index would read the
    /// list of all rows with the common word, where testing the few with the rare one is enough.
    /// Both are judged by the planner's sample of the index, which has 101 rows.
    async fn skippable_words(&self, db: &Db, text: &str) -> Result<Vec<bool>> {
        let words: Vec<_> = text.split_whitespace().collect();
        if words.len() < 2 {
            return Ok(vec![false; words.len()]);
        }
        let sql = "WITH sample AS MATERIALIZED (
                       SELECT unnest(histogram_bounds::text::text[]) AS lines FROM pg_stats
                       WHERE (schemaname, tablename) = (current_schema, ($2 || '_words')::name))
                   SELECT (SELECT count(*) FROM sample WHERE lines LIKE fold(pattern))
                   FROM unnest((SELECT $1)::text[]) WITH ORDINALITY word (pattern, n) ORDER BY n";
        let counts: Vec<i64> =
            db.query_prepared(sql, &[&patterns(text), &self.name]).await?.all()?;
        let has_trigram = |word: &str| {
            word.split(|c: char| !c.is_alphanumeric()).any(|it| it.chars().count() > 2)
        };
        let has_rare = words.iter().zip(&counts).any(|(word, n)| *n == 0 && has_trigram(word));
        Ok(counts.iter().map(|count| has_rare && *count > 10).collect())
    }

    /// How far a row is from being exactly the text in this parameter; 0 is nearest.
    pub fn distance(&self, text: &str) -> String {
        format!(
            r"CASE WHEN id = trim({text}) THEN 0 WHEN fold(id) = fold(trim({text})) THEN 1
                   WHEN fold(trim({text})) = ANY (string_to_array(fold({}), E'\n')) THEN 2
                   WHEN fold(name) = fold(trim({text})) THEN 3 ELSE {MAX_DISTANCE} END",
            self.aliases
        )
    }

    /// Up to `$4` rows that pass a filter and have the text `$1`, whose patterns are `$3`. They follow
    /// the row with the id `$2`, and exact matches come first.
    pub async fn search(&self, db: &Db, columns: &str, filter: &str, text: &str) -> Result<String> {
        let (table, has_all_words) =
            (self.name, self.has_words(&self.skippable_words(db, text).await?, "$3"));
        if text.trim().is_empty() {
            return Ok(format!(
                "SELECT {columns}, {MAX_DISTANCE} AS distance FROM {table} WHERE {filter} AND ($2 IS NULL OR id > $2)
                 ORDER BY id LIMIT $4"
            ));
        }
        let (distance, is_exact) =
            (self.distance("$1"), format!("{} @> ARRAY[fold(trim($1))]", self.search_keys()));
        let cursor_distance = format!("(SELECT {distance} FROM {table} WHERE id = $2)");
        // Apart, since a common word then needs only as many rows as a page has.
        Ok(format!(
            "(SELECT {columns}, {distance} AS distance FROM {table}
              WHERE {filter} AND {is_exact} AND ($2 IS NULL OR ({distance}, id) > ({cursor_distance}, $2))
              ORDER BY distance, id LIMIT $4)
             UNION ALL
             (SELECT {columns}, {MAX_DISTANCE} AS distance FROM {table}
              WHERE {filter} AND {has_all_words} AND NOT {is_exact}
                AND ($2 IS NULL OR id > CASE WHEN {cursor_distance} = {MAX_DISTANCE} THEN $2 ELSE '' END)
              ORDER BY id LIMIT $4)
             ORDER BY distance, id LIMIT $4"
        ))
    }
}
