use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

/// The options that seem to fit the columns which are not read. They are guesses, for a person to check.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[schema(as = FileSuggestion)]
pub struct Suggestion {
    /// Each as `FIELD=HEADER`.
    pub column: Vec<String>,
    pub variants: bool,
    #[schema(required)]
    pub category_separator: Option<String>,
}

/// Lines to follow an error, with flags that can be pasted into a shell.
impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.column.is_empty() {
            return Ok(());
        }
        let columns = self.column.iter().map(|column| ("--column", column));
        let separator = self.category_separator.iter().map(|text| ("--category-separator", text));
        write!(f, "\nThese options seem to fit; check them with --dry-run:\n ")?;
        for (flag, value) in columns.chain(separator) {
            write!(f, " {flag} {}", shell_words::quote(value))?;
        }
        f.write_str(if self.variants { " --variants" } else { "" })
    }
}
