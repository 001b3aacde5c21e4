//! Guards against CSV injection, and against spreadsheets converting text to numbers or dates.

use std::borrow::Cow;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The CSV cell for a user's text: with an apostrophe in front if a spreadsheet would take it for a
/// formula or write it back differently. An import takes the apostrophe off again.
pub fn guard_cell(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that a cell stands for: the inverse of [`guard_cell`], less any padding.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or_else(|| cell.trim())
}

fn needs_guard(text: &str) -> bool {
    // Looking past apostrophes makes `'=1` differ from the guarded form of `=1`.
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '#', '＝', '＋', '－', '＠'])
        || text.trim() != text
        || text.eq_ignore_ascii_case("true")
        || text.eq_ignore_ascii_case("false")
        || looks_like_number_or_date(text) && !is_short_integer(text)
}

fn looks_like_number_or_date(text: &str) -> bool {
    let word = text.trim_matches(|c: char| c.is_ascii_digit() || " .,:/-+%$()".contains(c));
    let starts = |month: &&str| {
        month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    text.contains(|c: char| c.is_ascii_digit())
        && (word.is_empty()
            || word.eq_ignore_ascii_case("e") && !text.starts_with(word)
            || word.len() >= 3 && MONTHS.iter().any(starts))
}

/// Spreadsheets show longer numbers with an exponent, and save what they show.
fn is_short_integer(text: &str) -> bool {
    text.len() <= 11 && !text.starts_with('0') && text.bytes().all(|b| b.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn guards_what_a_spreadsheet_would_change() {
        for text in [
            "=1+1",
            "+49",
            "-x",
            "@home",
            "\t=1",
            "00123",
            "4006381333931",
            "1-2",
            "12E3",
            "SEPT2",
            "true",
        ] {
            assert_eq!(guard_cell(text), format!("'{text}"));
        }
        for text in ["", "Mug", "123", "'90s tee", "3 mugs", "E5", "May", "a=b"] {
            assert_eq!(guard_cell(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 2000, ..Default::default() })]

        #[test]
        fn any_text_comes_back(text in "['=0 1.eé\t-]{0,5}") {
            let cell = guard_cell(&text);
            prop_assert_eq!(unguard(&cell), &text);
        }
    }
}
