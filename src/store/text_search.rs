//! Text search over products and categories, which both have a `name` and an `id`.

use super::{Db, Result};

/// Returns a `LIKE` pattern for each word of the text, which matches that word literally and anywhere.
pub(super) fn patterns(text: &str) -> Vec<String> {
    let literal = |word: &str| word.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    text.split_whitespace().map(|word| format!("%{}%", literal(word))).collect()
}

/// A table that can be searched.
pub(super) struct Table {
    name: &'static str,
    /// SQL for the other text that finds a row, with one alias on each line.
    aliases: &'static str,
}

pub(super) const PRODUCTS: Table = Table { name: "products", aliases: "skus" };
pub(super) const FORMER_NAMES: Table =
    Table { name: "(SELECT product AS id, name FROM former_names) former", aliases: "''" };
pub(super) const CATEGORIES: Table = Table { name: "categories", aliases: "''" };

/// The [`Table::distance`] of a row that contains the words but is no exact match.
const MAX_DISTANCE: u8 = 4;

impl Table {
    /// Builds SQL for a row's name, id and aliases, one on each line. It must match the indexes on `products`.
    fn search_text(&self) -> String {
        format!(r"fold(name || E'\n' || id || E'\n' || {})", self.aliases)
    }

    /// Builds SQL for a row's name, id and aliases as an array. An index entry cannot hold the longest
    /// names, so those are found by their words alone.
    pub fn search_keys(&self) -> String {
        let aliases = self.aliases;
        format!(
            r"string_to_array(fold(left(name, 600) || E'\n' || id || E'\n' || {aliases}), E'\n')"
        )
    }

    /// Builds SQL that tests whether a row has every word of a text. `patterns` names the parameter
    /// that has the text's [`patterns`].
    pub fn has_all_words(&self, text: &str, patterns: &str) -> String {
        self.has_words(&vec![false; text.split_whitespace().count()], patterns)
    }

    /// Builds the test for [`Self::has_all_words`], but keeps each word marked in `unindexed` from
    /// using the index.
    fn has_words(&self, unindexed: &[bool], patterns: &str) -> String {
        let tests = unindexed.iter().zip(1..).map(|(&is_unindexed, n)| {
            let hint = if is_unindexed { " IS TRUE" } else { "" };
            format!(" AND ({} LIKE fold(({patterns})[{n}])){hint}", self.search_text())
        });
        format!("(true{})", tests.collect::<String>())
    }

    /// Marks each common word that comes with a rare one. The index would list every row with the
    /// common word, when it is enough to test the few with the rare one. Frequency is estimated
    /// from the planner's sample of the index, which has 101 rows.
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

    /// Builds SQL for how far a row is from exactly matching the parameter `text`, where 0 is nearest.
    pub fn distance(&self, text: &str) -> String {
        format!(
            r"CASE WHEN id = trim({text}) THEN 0 WHEN fold(id) = fold(trim({text})) THEN 1
                   WHEN fold(trim({text})) = ANY (string_to_array(fold({}), E'\n')) THEN 2
                   WHEN fold(left(name, 600)) = fold(trim({text})) THEN 3 ELSE {MAX_DISTANCE} END",
            self.aliases
        )
    }

    /// Builds a query for the id and distance of each row that matches the text `$1`, whose patterns are `$3`.
    pub fn scan(&self, text: &str) -> String {
        let (distance, matches) = (self.distance("$1"), self.has_all_words(text, "$3"));
        format!("SELECT id, {distance} AS distance FROM {} WHERE {matches}", self.name)
    }

    /// Builds a query for up to `$4` rows that pass a filter and match the text `$1`, whose
    /// patterns are `$3`. Exact matches come first, and the page starts after the row with the id
    /// `$2`.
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
        // Exact matches are selected separately, so that a common word needs only a page's worth of rows.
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
