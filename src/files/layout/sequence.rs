//! Finding columns by their sequence and their cells, where the headers are in another language.

use crate::files::{
    Field,
    formats::{CellPattern, ColumnSpec},
    table::{Cell, Row},
    values,
};

/// Later columns are attributes and metadata, which need no aligning.
const MAX_ALIGNED_COLUMNS: usize = 64;
/// How many columns of their own people may have put in front.
const MAX_ADDED_COLUMNS: usize = 2;
const CELL_MATCH_BONUS: u32 = 4;
const ADJACENCY_BONUS: u32 = 3;
const KNOWN_HEADER_BONUS: u32 = 100;
const REQUIRED_BONUS: u32 = 1_000;

/// A header with the rows below it.
pub struct SampleRows<'a> {
    header: &'a Row,
    pub rows: Vec<&'a Row>,
}

/// A partial alignment: pairs of a spec's index and a column, with their total score.
#[derive(Clone, Default)]
struct Alignment {
    score: u32,
    steps: Vec<(usize, usize)>,
}

impl<'a> SampleRows<'a> {
    pub fn new(header: &'a Row, below: &'a [Row]) -> Self {
        Self { header, rows: below.iter().filter(|row| !row.has_same_text(header)).collect() }
    }

    /// Aligns columns with specs by dynamic programming, and returns each match's field and column,
    /// or `None` if a required spec has no match. `known` were matched by header already.
    pub fn align(
        &self,
        specs: &[ColumnSpec],
        known: &[(Field, usize)],
    ) -> Option<Vec<(Option<Field>, usize)>> {
        let columns = || self.header.cells().take(MAX_ALIGNED_COLUMNS).map(|(column, _)| column);
        // Most rows are not such a header, which the first required spec shows cheaply.
        let (place, first) = specs.iter().enumerate().find(|(_, spec)| spec.is_required)?;
        columns()
            .take(place + MAX_ADDED_COLUMNS + 1)
            .find(|&column| self.score(first, column, known).is_some())?;

        // Per spec, keep the best alignment before it, and the one that ends at the last column.
        let mut best = vec![Alignment::default(); specs.len() + 1];
        let mut adjoining: Vec<Option<Alignment>> = vec![None; specs.len() + 1];
        for column in columns() {
            let mut ending = vec![None; specs.len() + 1];
            for (index, spec) in specs.iter().enumerate() {
                let Some(score) = self.score(spec, column, known) else { continue };
                let near = adjoining[index].iter().map(|alignment| (alignment, ADJACENCY_BONUS));
                let any = (!spec.is_next).then_some((&best[index], 0));
                let before =
                    near.chain(any).max_by_key(|(alignment, bonus)| alignment.score + bonus);
                let Some((alignment, bonus)) = before else { continue };
                let steps = [&alignment.steps[..], &[(index, column)]].concat();
                ending[index + 1] =
                    Some(Alignment { score: alignment.score + bonus + score, steps });
            }
            for index in 1..best.len() {
                let choices = [ending[index].as_ref(), Some(&best[index - 1]), Some(&best[index])];
                best[index] = choices.into_iter().flatten().max_by_key(|it| it.score)?.clone();
            }
            adjoining = ending;
        }
        let steps = best.pop()?.steps;
        let filled = steps.iter().filter(|(index, _)| specs[*index].is_required).count();
        (filled == specs.iter().filter(|spec| spec.is_required).count())
            .then(|| steps.iter().map(|&(index, column)| (specs[index].field, column)).collect())
    }

    /// The headers of an attribute's name and value, with `#` for its number. Each attribute has four
    /// columns with that number, of which the last two hold flags.
    pub fn option_headers(&self) -> Option<(String, String)> {
        let headers: Vec<_> = self.header.cells().collect();
        let is_flag = |(column, _): (usize, &str)| self.fits(CellPattern::OneOf("0|1"), column);
        let four = headers.array_windows().find(|four @ [_, _, visible, global]| {
            four.iter().all(|(_, header)| header.matches(char::is_numeric).eq(["1"]))
                && is_flag(*visible) != Some(false)
                && is_flag(*global) == Some(true)
        })?;
        Some((four[0].1.replace('1', "#"), four[1].1.replace('1', "#")))
    }

    /// A column's filled cells.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = Cell<'a>> {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.text.is_empty())
    }

    /// Whether at least half of a column's filled cells have one of these words in them.
    pub fn mostly_contains(&self, column: usize, words: &str) -> bool {
        let has_word =
            |cell: &Cell<'_>| words.split('|').any(|it| cell.text.to_lowercase().contains(it));
        self.cells(column).filter(has_word).count() * 2 >= self.cells(column).count()
    }

    /// How well a column suits a spec, or `None` if it does not.
    fn score(&self, spec: &ColumnSpec, column: usize, known: &[(Field, usize)]) -> Option<u32> {
        let base = spec.weight + if spec.is_required { REQUIRED_BONUS } else { 0 };
        if spec.field.is_some_and(|field| known.contains(&(field, column))) {
            // Any sheet may have a column "Type", so a required spec's cells must fit too.
            let is_proven = !spec.is_required || self.fits(spec.pattern, column) != Some(false);
            return is_proven.then_some(base + KNOWN_HEADER_BONUS);
        }
        if known.iter().any(|&(field, taken)| taken == column || Some(field) == spec.field) {
            return None;
        }
        let header = self.header.cell(column).text;
        let has_unit = header.contains(['(', '（']);
        match (spec.pattern, self.fits(spec.pattern, column)) {
            (CellPattern::Any, _) => Some(base),
            (CellPattern::Measure, _) if !has_unit => None,
            (CellPattern::OneOf(words), _) if starts_with_any(header, words) => None,
            (CellPattern::OneOf(_), None) | (_, Some(false)) => None,
            (_, None) => Some(base),
            (_, Some(true)) => Some(base + CELL_MATCH_BONUS),
        }
    }

    /// Whether most of the column's filled cells match the pattern, or `None` if none is filled. A
    /// few bad cells should be reported as errors, and not change what the column is taken for.
    fn fits(&self, pattern: CellPattern, column: usize) -> Option<bool> {
        let filled = || self.rows.iter().filter(|row| !row.cell(column).text.is_empty());
        let fitting = filled().filter(|row| matches_pattern(row, column, pattern)).count();
        let all = filled().count();
        (all > 0).then_some(fitting * 3 > all * 2)
    }
}

fn matches_pattern(row: &Row, column: usize, pattern: CellPattern) -> bool {
    let text = values::trim_number(row.cell(column).text);
    let is_amount = || {
        let digits = text.trim_matches(|c: char| !c.is_alphanumeric());
        let digits = digits.trim_end_matches(char::is_alphabetic);
        digits.contains(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'".contains(c))
    };
    let is_variant =
        || row.cells().take(2 + MAX_ADDED_COLUMNS).any(|(_, kind)| kind.contains("variation"));
    match pattern {
        CellPattern::Any => true,
        CellPattern::Words => text.contains(char::is_alphabetic),
        CellPattern::Integer => text.parse::<i64>().is_ok() || text == "parent",
        CellPattern::Amount | CellPattern::Measure => is_amount(),
        CellPattern::Date => {
            text.matches(['-', '/', '.']).count() >= 2 && text.starts_with(char::is_numeric)
        }
        CellPattern::Link => text.contains("//"),
        CellPattern::OneOf(words) => starts_with_any(text, words),
        CellPattern::OfVariants => is_variant(),
        CellPattern::OfProducts => !is_variant() && !is_amount() && !text.contains("//"),
        CellPattern::SoldOut => {
            let quantity = row.cell(column.saturating_sub(1)).text.trim().parse::<i64>();
            quantity.is_ok_and(|quantity| text == if quantity > 0 { "0" } else { "1" })
        }
    }
}

fn starts_with_any(text: &str, words: &str) -> bool {
    let first = text.split_once(", ").map_or(text, |(first, _)| first);
    words.split('|').any(|word| word == first.trim())
}
