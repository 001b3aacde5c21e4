//! Parsers for single cells. Each error is a message for the user.

use std::{borrow::Cow, str::FromStr};

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use super::{
    formats::ListSyntax,
    formula_guard::unguard,
    problem::{Cure, Remark, quoted},
    table::{Cell, CellKind},
    words::{self, Visibility, normalize, parse_bool},
};
use crate::{
    domain::{Version, catalog::is_sku},
    refusal::Refusal,
};

const MAX_LABEL_CHARACTERS: usize = 500;
/// In English, and as a German, French or Spanish spreadsheet saves them.
const SPREADSHEET_ERRORS: &str = "#N/A|#REF!|#NAME?|#VALUE!|#DIV/0!|#NUM!|#NULL!|#ERROR!|#SPILL!|#CALC!|\
    #NV|#BEZUG!|#WERT!|#ZAHL!|#NOM?|#VALEUR!|#N/D|#¿NOMBRE?|#¡VALOR!|#¡REF!";

pub fn text(cell: Cell<'_>) -> Result<&str, String> {
    if cell.kind == CellKind::Date {
        Err("the spreadsheet made a date of this cell; format the column as text and enter it again".into())
    } else if is_spreadsheet_error(cell.text.trim()) {
        Err(format!(
            "the cell holds the spreadsheet error {}; enter its value again",
            cell.text.trim()
        ))
    } else if cell.text.contains('\0') {
        Err(format!("{} has a NUL character in it; take that out", quoted(cell.text)))
    } else {
        Ok(unguard(cell.text))
    }
}

fn is_spreadsheet_error(text: &str) -> bool {
    text.starts_with('#') && SPREADSHEET_ERRORS.split('|').any(|error| error == text)
}

pub fn id<Id: FromStr<Err = Refusal>>(cell: Cell<'_>) -> Result<Id, String> {
    if has_exponent(cell.text) {
        return Err(format!(
            "a spreadsheet shortened this id to {}; format the column as text and enter it again",
            quoted(cell.text)
        ));
    }
    identifier(cell)?.parse().map_err(|refusal: Refusal| refusal.detail)
}

/// An id or a SKU, without the `.0` that some programs add to a whole number.
pub fn identifier(cell: Cell<'_>) -> Result<&str, String> {
    whole_number(cell.text).map_or_else(|| text(cell), Ok)
}

/// The `70` in `70.0`.
pub fn whole_number(text: &str) -> Option<&str> {
    let is_number = |whole: &&str| whole.parse::<u64>().is_ok_and(|it| it.to_string() == *whole);
    text.trim().strip_suffix(".0").filter(is_number)
}

/// A SKU or an external id, unless it is damaged.
pub fn code(cell: Cell<'_>) -> Option<&str> {
    // Shopify puts an apostrophe before any that is a number.
    let is_number = |digits: &&str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let code = identifier(cell).ok().filter(|_| !has_exponent(cell.text))?;
    Some(code.strip_prefix('\'').filter(is_number).unwrap_or(code)).filter(|code| is_sku(code))
}

/// Strips the apostrophes that WooCommerce puts around a negative number, and the `.0` that some
/// programs add to a whole one.
pub fn trim_number(text: &str) -> &str {
    let text = text.trim().trim_matches('\'');
    text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(text)
}

/// Checks the length of a category's or a brand's name.
pub fn check_label(name: &str) -> Result<(), String> {
    match name.chars().count() {
        ..=MAX_LABEL_CHARACTERS => Ok(()),
        _ => Err(format!(
            "{} is longer than {MAX_LABEL_CHARACTERS} characters; shorten it",
            quoted(name)
        )),
    }
}

fn has_exponent(text: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    text.trim()
        .split_once("E+")
        .is_some_and(|(digits, power)| is_digits(digits) && is_digits(power))
}

/// Whether a cell with just this text in it is read as this text.
pub fn survives_unguarded(original: &str) -> bool {
    !has_exponent(original)
        && identifier(Cell { text: original, kind: CellKind::Text }) == Ok(original)
}

pub fn position(cell: Cell<'_>) -> Result<f64, String> {
    let text = normalize_width(cell.text);
    let invalid =
        || format!("{} is not a position; write it like 3, 1200 or 2.5", quoted(cell.text));
    // `1,200` is far more likely to be a thousand than a fraction, but neither is certain.
    let may_be_grouped = cell.kind == CellKind::Text
        && text.rsplit_once(['.', ',']).is_some_and(|(whole, end)| end.len() == 3 && whole != "0");
    let number = text.replace(',', ".").parse::<f64>().map_err(|_| invalid())?;
    if number.is_finite() && number >= 0.0 && !may_be_grouped {
        Ok(number.abs())
    } else {
        Err(invalid())
    }
}

/// Reads stock from either a word or a quantity.
pub fn in_stock(cell: Cell<'_>) -> Result<bool, Remark> {
    let digits = normalize_width(cell.text).replace([',', ' ', '\''], "");
    let digits = digits.trim_start_matches('>').trim_end_matches('+');
    let quantity = digits.parse::<f64>().ok().or_else(|| digits.replace('.', "").parse().ok());
    quantity
        .filter(|quantity| quantity.is_finite())
        .map(|quantity| quantity > 0.0)
        .or_else(|| words::in_stock(cell.text))
        .ok_or_else(|| {
            let cause = format!(
                "{} is not a quantity, yes or no; replace it, or read stock from no column",
                quoted(cell.text)
            );
            Cure::Column.remark(cause, " with --column stock=")
        })
}

/// Reads a cell under a header such as "Sold out": yes, no, or a phrase that speaks for itself.
pub fn sold_out(cell: Cell<'_>) -> Result<bool, String> {
    flag(cell).or_else(|error| words::in_stock(cell.text).map(|in_stock| !in_stock).ok_or(error))
}

/// The error must not suggest skipping the column, because drafts would then be served.
pub fn published(cell: Cell<'_>) -> Result<bool, String> {
    match trim_number(cell.text).parse::<f64>() {
        Ok(1.0) => Some(true),
        // WooCommerce's draft is -1, and Magento's disabled is 2.
        Ok(0.0 | -1.0 | 2.0) => Some(false),
        _ => parse_bool(cell.text, &words::PUBLISHED),
    }
    .ok_or_else(|| {
        format!(
            "{} does not say whether the product is published; replace it with yes or no",
            quoted(cell.text)
        )
    })
}

/// The text of an attribute, which may well be a date.
pub fn attribute(cell: Cell<'_>) -> Result<&str, String> {
    text(Cell { kind: CellKind::Text, ..cell })
}

pub fn visibility(cell: Cell<'_>) -> Result<Visibility, String> {
    words::visibility(cell.text).ok_or_else(|| {
        format!("{} is no known visibility; replace it with visible, catalog, search or hidden, or export \
             the file in English", quoted(cell.text))
    })
}

pub fn flag(cell: Cell<'_>) -> Result<bool, String> {
    parse_bool(cell.text, &words::FLAGS).ok_or_else(|| {
        format!("{} is neither yes nor no; replace it with one of them", quoted(cell.text))
    })
}

pub fn allows_backorders(cell: Cell<'_>) -> Result<bool, String> {
    parse_bool(cell.text, &words::BACKORDERS).ok_or_else(|| {
        format!("{} is neither continue nor deny; replace it with one of them", quoted(cell.text))
    })
}

pub fn signed_amount(cell: Cell<'_>) -> Result<Decimal, String> {
    let amount = trim_number(cell.text).replace(',', ".").parse();
    amount.map_err(|_| format!("{} is not an amount; write it like -2.50", quoted(cell.text)))
}

pub fn currency(cell: Cell<'_>) -> Result<String, String> {
    let code = normalize(cell.text).to_ascii_uppercase();
    if code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase()) {
        Ok(code)
    } else {
        Err(format!("{} is not a currency code; write it like EUR or USD", quoted(cell.text)))
    }
}

pub fn version(cell: Cell<'_>) -> Result<Version, String> {
    let version = cell.text.trim().parse::<u32>();
    version
        .map(|version| Version(version.into()))
        .map_err(|_| format!("{} is not a version; export the category again", quoted(cell.text)))
}

/// The items of a cell that lists several. A backslash keeps a separator in its item.
pub fn list(text: &str, list: ListSyntax<'_>) -> Vec<String> {
    let separator = match list {
        ListSyntax::Single | ListSyntax::Between("") => return vec![text.to_owned()],
        ListSyntax::Spaces => return text.split_whitespace().map(Into::into).collect(),
        ListSyntax::Paths => return paths(text),
        ListSyntax::After(label) => {
            let items = text.split('|').filter_map(|item| item.rsplit_once(label));
            let items = items.map(|(_, item)| item.trim().replace("\\/", "/"));
            return items.filter(|item| !item.is_empty()).collect();
        }
        ListSyntax::Between(separator) => separator,
    };
    // No text has a NUL in it, so one can stand in for the escaped separator.
    let hidden = text.replace(&format!("\\{separator}"), "\0");
    hidden
        .split(separator)
        .map(|item| item.trim().replace('\0', separator))
        .filter(|item| !item.is_empty())
        .collect()
}

/// Exporters join paths with a bare comma. One before a space or within a number is part of a name,
/// unless the first path's root follows it.
fn paths(text: &str) -> Vec<String> {
    let root = text.split_inclusive(['/', '>']).next().filter(|root| root.len() < text.len());
    let mut paths: Vec<String> = Vec::new();
    for piece in text.split(',') {
        let is_root = root.is_some_and(|root| piece.trim_start().starts_with(root));
        let continues = |last: &&mut String| {
            last.ends_with('\\')
                || piece.starts_with(' ') && !is_root
                || last.ends_with(char::is_numeric) && piece.starts_with(char::is_numeric)
        };
        match paths.last_mut().filter(continues) {
            Some(last) => {
                last.truncate(last.trim_end_matches('\\').len());
                last.extend([",", piece]);
            }
            None => paths.push(piece.into()),
        }
    }
    let paths = paths.iter().map(|path| path.trim().replace("\\/", "/"));
    paths.filter(|path| !path.is_empty()).collect()
}

pub fn is_web_address(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
}

/// Trims, and turns full-width digits and no-break spaces into their ordinary forms.
pub fn normalize_width(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() { text.into() } else { text.nfkc().collect() }
}
