//! Finding columns by their sequence and their cells, where the headers are in another language.

use crate::files::{
    Field,
    formats::{Shape, Slot},
    table::Row,
    values,
};

/// What follows is attributes and metadata.
const MAX_COLUMNS: usize = 64;
/// How many columns of their own people may have put in front.
const MAX_ADDED_COLUMNS: usize = 2;
const FOR_FITTING_CELLS: u32 = 4;
const FOR_A_NEIGHBOUR: u32 = 3;
const FOR_A_KNOWN_HEADER: u32 = 100;
const FOR_A_REQUIRED_SLOT: u32 = 1_000;

/// A header with the rows below it.
pub struct Sample<'a> {
    header: &'a Row,
    rows: Vec<&'a Row>,
}

/// The best way found to fill slots up to one with columns up to one.
#[derive(Clone, Default)]
struct Path {
    score: u32,
    steps: Vec<(usize, usize)>,
}

impl<'a> Sample<'a> {
    pub fn new(header: &'a Row, below: &'a [Row]) -> Self {
        Self { header, rows: below.iter().filter(|row| !row.has_same_text(header)).collect() }
    }

    /// Each column that fills a slot, with the slot's field, or `None` if a required slot stays empty.
    /// `known` are the columns that their headers gave away.
    pub fn align(
        &self,
        slots: &[Slot],
        known: &[(Field, usize)],
    ) -> Option<Vec<(Option<Field>, usize)>> {
        let columns = || self.header.cells().take(MAX_COLUMNS).map(|(column, _)| column);
        // Most rows are no such header, and the first required slot shows that at little cost.
        let (place, first) = slots.iter().enumerate().find(|(_, slot)| slot.is_required)?;
        columns()
            .take(place + MAX_ADDED_COLUMNS + 1)
            .find(|&column| self.score(first, column, known).is_some())?;

        // Before each slot: the best path overall, and the one that ends at the last column.
        let mut best = vec![Path::default(); slots.len() + 1];
        let mut adjoining: Vec<Option<Path>> = vec![None; slots.len() + 1];
        for column in columns() {
            let mut ending = vec![None; slots.len() + 1];
            for (index, slot) in slots.iter().enumerate() {
                let Some(score) = self.score(slot, column, known) else { continue };
                let near = adjoining[index].iter().map(|path| (path, FOR_A_NEIGHBOUR));
                let (path, bonus) = near
                    .chain([(&best[index], 0)])
                    .max_by_key(|(path, bonus)| path.score + bonus)?;
                let steps = [&path.steps[..], &[(index, column)]].concat();
                ending[index + 1] = Some(Path { score: path.score + bonus + score, steps });
            }
            for index in 1..best.len() {
                let rivals = [ending[index].as_ref(), Some(&best[index - 1]), Some(&best[index])];
                best[index] = rivals.into_iter().flatten().max_by_key(|path| path.score)?.clone();
            }
            adjoining = ending;
        }
        let steps = best.pop()?.steps;
        let filled = steps.iter().filter(|(index, _)| slots[*index].is_required).count();
        (filled == slots.iter().filter(|slot| slot.is_required).count())
            .then(|| steps.iter().map(|&(index, column)| (slots[index].field, column)).collect())
    }

    /// The headers of an attribute's name and value, with `#` for its number. Each attribute has four
    /// columns with that number, of which the last two hold flags.
    pub fn option_headers(&self) -> Option<(String, String)> {
        let headers: Vec<_> = self.header.cells().collect();
        let is_flag = |(column, _): (usize, &str)| self.fits(Shape::OneOf("0|1"), column);
        let four = headers.array_windows().find(|four @ [_, _, visible, global]| {
            four.iter().all(|(_, header)| header.matches(char::is_numeric).eq(["1"]))
                && is_flag(*visible) != Some(false)
                && is_flag(*global) == Some(true)
        })?;
        Some((four[0].1.replace('1', "#"), four[1].1.replace('1', "#")))
    }

    /// How well a column suits a slot, if at all.
    fn score(&self, slot: &Slot, column: usize, known: &[(Field, usize)]) -> Option<u32> {
        let base = slot.weight + if slot.is_required { FOR_A_REQUIRED_SLOT } else { 0 };
        if slot.field.is_some_and(|field| known.contains(&(field, column))) {
            // Any sheet may have a column "Type".
            let is_proven = !slot.is_required || self.fits(slot.shape, column) != Some(false);
            return is_proven.then_some(base + FOR_A_KNOWN_HEADER);
        }
        if known.iter().any(|&(field, taken)| taken == column || Some(field) == slot.field) {
            return None;
        }
        let header = self.header.cell(column).text;
        let has_unit = header.contains(['(', '（']);
        match (slot.shape, self.fits(slot.shape, column)) {
            (Shape::Any, _) => Some(base),
            (Shape::Measure, _) if !has_unit => None,
            (Shape::OneOf(words), _) if begins_with_one(header, words) => None,
            (Shape::OneOf(_), None) | (_, Some(false)) => None,
            (_, None) => Some(base),
            (_, Some(true)) => Some(base + FOR_FITTING_CELLS),
        }
    }

    /// Whether most of the column's filled cells have this shape, or `None` if none is filled.
    /// A few faulty cells should be reported, and not make the column another.
    fn fits(&self, shape: Shape, column: usize) -> Option<bool> {
        let filled = || self.rows.iter().filter(|row| !row.cell(column).text.is_empty());
        let fitting = filled().filter(|row| has_shape(row, column, shape)).count();
        let all = filled().count();
        (all > 0).then_some(fitting * 3 > all * 2)
    }
}

fn has_shape(row: &Row, column: usize, shape: Shape) -> bool {
    let text = values::bare_number(row.cell(column).text);
    let is_amount = || {
        let digits = text.trim_matches(|c: char| !c.is_alphanumeric());
        let digits = digits.trim_end_matches(char::is_alphabetic);
        digits.contains(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'".contains(c))
    };
    let is_variant =
        || row.cells().take(2 + MAX_ADDED_COLUMNS).any(|(_, kind)| kind.contains("variation"));
    match shape {
        Shape::Any => true,
        Shape::Words => text.contains(char::is_alphabetic),
        Shape::Integer => text.parse::<i64>().is_ok() || text == "parent",
        Shape::Amount | Shape::Measure => is_amount(),
        Shape::Date => {
            text.matches(['-', '/', '.']).count() >= 2 && text.starts_with(char::is_numeric)
        }
        Shape::Link => text.contains("//"),
        Shape::OneOf(words) => begins_with_one(text, words),
        Shape::OfVariants => is_variant(),
        Shape::OfProducts => !is_variant() && !is_amount() && !text.contains("//"),
        Shape::SoldOut => {
            let quantity = row.cell(column.saturating_sub(1)).text.trim().parse::<i64>();
            quantity.is_ok_and(|quantity| text == if quantity > 0 { "0" } else { "1" })
        }
    }
}

fn begins_with_one(text: &str, words: &str) -> bool {
    let first = text.split_once(", ").map_or(text, |(first, _)| first);
    words.split('|').any(|word| word == first.trim())
}
