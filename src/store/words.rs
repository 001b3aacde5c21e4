//! Finding products and categories by what people type. Both have a `name` and an `id`.

/// An id's own collation knows only ASCII case.
const ID: &str = r#"id COLLATE "default""#;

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

impl Table {
    /// Whether a row has every one of the [`patterns`] in this parameter.
    pub fn has_all(&self, patterns: &str) -> String {
        format!("(name || ' ' || {ID} || ' ' || {}) ILIKE ALL ({patterns})", self.aliases)
    }

    /// How far a row is from being exactly the text in this parameter; 0 is nearest.
    pub fn distance(&self, text: &str) -> String {
        format!(
            "CASE WHEN id = trim({text}) THEN 0 WHEN lower({ID}) = lower(trim({text})) THEN 1
                  WHEN lower(trim({text})) = ANY (string_to_array(lower({}), E'\\n')) THEN 2
                  WHEN lower(name) = lower(trim({text})) THEN 3 ELSE 4 END",
            self.aliases
        )
    }

    /// Ends a search for the text `$1`: the rows after the id `$2`, exact matches first.
    pub fn nearest_first(&self, text: &str) -> String {
        if text.trim().is_empty() {
            return "($2 IS NULL OR id > $2) ORDER BY id".into();
        }
        let (table, distance) = (self.name, self.distance("$1"));
        format!(
            "($2 IS NULL OR ({distance}, id) > ((SELECT {distance} FROM {table} WHERE id = $2), $2))
             ORDER BY {distance}, id"
        )
    }
}
