//! Prices as people write them: `1299`, `$1,299.00`, `1.299,00 €`, `4.00 USD`, `29,-`.

use rust_decimal::Decimal;

use super::{
    DecimalMark::{self, Comma, Point},
    problem::{Cure, Remark, quoted},
    table::{Cell, CellKind},
    values::normalize_width,
};

/// Currency symbols, each with its code if only one currency uses the symbol.
const CURRENCY_SYMBOLS: &[(&str, Option<&str>)] = &[
    ("€", Some("EUR")),
    ("£", Some("GBP")),
    ("₩", Some("KRW")),
    ("원", Some("KRW")),
    ("円", Some("JPY")),
    ("₹", Some("INR")),
    ("zł", Some("PLN")),
    ("R$", Some("BRL")),
    ("$", None),
    ("¥", None),
    ("kr", None),
];
/// These currencies have no decimals, so `12,000` is twelve thousand.
const NO_DECIMALS: &[&str] = &["KRW", "JPY", "VND", "CLP", "ISK"];

#[derive(Debug, PartialEq)]
pub struct Price {
    pub amount: Decimal,
    pub currency: Option<String>,
}

/// Reads the prices of one file, and learns its decimal mark from them.
#[derive(Default)]
pub struct PriceReader {
    given: Option<DecimalMark>,
    seen_point: bool,
    seen_comma: bool,
    saw_ambiguous: bool,
}

impl PriceReader {
    pub fn new(given: Option<DecimalMark>) -> Self {
        Self { given, ..Self::default() }
    }

    /// The mark that would settle the ambiguous prices, if there were any and all the others agree.
    pub fn settling_mark(&self) -> Option<DecimalMark> {
        (self.saw_ambiguous && self.seen_point != self.seen_comma).then_some(if self.seen_point {
            Point
        } else {
            Comma
        })
    }

    pub fn read(&mut self, cell: Cell<'_>, row_currency: Option<&str>) -> Result<Price, Remark> {
        let invalid = || format!("{} is not a price; write it like 29.90", quoted(cell.text));
        let text = normalize_width(cell.text);
        let (number, currency) = split_currency(&text);
        let (has_dash, number) = (without_dash(number) != number, without_dash(number));
        let amount = if cell.kind == CellKind::Number || number.contains(['e', 'E']) {
            // Parsing as a float drops the noise of a computed cell such as 19.990000000000002.
            number.parse::<f64>().ok().and_then(|number| Decimal::try_from(number).ok())
        } else {
            let is_whole = has_dash
                || currency.or(row_currency).is_some_and(|code| NO_DECIMALS.contains(&code));
            let mark = self.decimal_mark(number, is_whole).ok_or_else(|| {
                let cause = format!(
                    "the mark in {} may stand for decimals or thousands; choose the decimal mark",
                    quoted(number)
                );
                Cure::DecimalMark.remark(cause, " with --decimal-mark point or comma")
            })?;
            parse(number, mark)
        };
        let amount = amount.filter(|amount| !amount.is_sign_negative()).ok_or_else(invalid)?;
        Ok(Price { amount, currency: currency.map(str::to_owned) })
    }

    fn decimal_mark(&mut self, number: &str, is_whole: bool) -> Option<DecimalMark> {
        if self.given.is_some() {
            return self.given;
        }
        let mark = match (parse(number, Point), parse(number, Comma)) {
            (Some(_), None) => Point,
            (None, Some(_)) => Comma,
            (Some(by_point), Some(by_comma)) if by_point != by_comma => {
                self.saw_ambiguous |= !is_whole;
                return is_whole.then_some(if by_point > by_comma { Point } else { Comma });
            }
            _ => return Some(Point),
        };
        *(if mark == Point { &mut self.seen_point } else { &mut self.seen_comma }) = true;
        Some(mark)
    }
}

fn split_currency(text: &str) -> (&str, Option<&str>) {
    let is_code = |code: &&str| code.bytes().all(|byte| byte.is_ascii_uppercase());
    let ends = [text.get(..3), text.get(text.len().saturating_sub(3)..)];
    let code = ends.into_iter().flatten().find(|code| code.len() == 3 && is_code(code));
    let mut symbols =
        code.map(|code| (code, Some(code))).into_iter().chain(CURRENCY_SYMBOLS.iter().copied());
    symbols
        .find_map(|(symbol, currency)| {
            Some((text.strip_prefix(symbol).or(text.strip_suffix(symbol))?.trim(), currency))
        })
        .unwrap_or((text, None))
}

/// Strips the dash that stands for no cents, as in `29,-`.
fn without_dash(number: &str) -> &str {
    let whole = number.trim_end_matches(['-', '–', '—']);
    whole.strip_suffix([',', '.']).filter(|_| whole.len() < number.len()).unwrap_or(number)
}

/// The number, if it is well formed with this decimal mark.
fn parse(number: &str, mark: DecimalMark) -> Option<Decimal> {
    let (decimal, thousands) = if mark == Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = number.split_once(decimal).unwrap_or((number, ""));
    let groups: Vec<_> = whole.split([thousands, ' ', '\'', '’']).collect();
    let is_well_grouped = match groups[..] {
        // Groups of two are the Indian way: 1,29,900.
        [first, ref middle @ .., last] => {
            matches!(first.len(), 1..=3)
                && !first.starts_with('0')
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                && last.len() == 3
        }
        _ => true,
    };
    let digits = groups.concat() + fraction;
    let is_number = is_well_grouped && digits.bytes().all(|byte| byte.is_ascii_digit());
    Decimal::try_from_i128_with_scale(
        digits.parse().ok().filter(|_| is_number)?,
        fraction.len() as u32,
    )
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        let price = PriceReader::default().read(Cell { text, kind: CellKind::Text }, None);
        let price = price.map_err(|remark| remark.to_string())?;
        Ok(format!("{}{}", price.amount, price.currency.unwrap_or_default()))
    }

    #[test]
    fn reads_prices_as_they_are_written() {
        for (text, price) in [
            ("29.90", "29.90"),
            ("29,9", "29.9"),
            (".5", "0.5"),
            ("29,-", "29"),
            ("1.249,– €", "1249EUR"),
            ("0.125", "0.125"),
            ("1299.000", "1299.000"),
            ("$1,299.00", "1299.00"),
            ("1.299,00 €", "1299.00EUR"),
            ("1\u{a0}299,5", "1299.5"),
            ("CHF 1'299.50", "1299.50CHF"),
            ("1,29,900", "129900"),
            ("12,000원", "12000KRW"),
            ("4.00 USD", "4.00USD"),
            ("１２.５", "12.5"),
            ("1.25e+01", "12.5"),
        ] {
            assert_eq!(read(text).as_deref(), Ok(price), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_price_or_could_be_two() {
        for text in
            ["n/a", "NaN", "inf", "1e999", "-5", "about 12", "1,2,3", "12 5", "$", ".", "#DIV/0!"]
        {
            assert!(read(text).unwrap_err().contains("is not a price"), "{text}");
        }
        for text in ["1,299", "12.500"] {
            assert!(read(text).unwrap_err().contains("--decimal-mark"), "{text}");
        }
    }
}
