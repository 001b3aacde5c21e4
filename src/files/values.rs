//! The meaning of one cell. An error is the cause, in words for the user.

use std::{borrow::Cow, str::FromStr};

use unicode_normalization::UnicodeNormalization;

use super::{
    guard::unguard,
    layout::simplify,
    problem::quoted,
    table::{Cell, Kind},
};
use crate::{ranking::Version, refusal::Refusal};

const MAX_LABEL_CHARACTERS: usize = 500;
const YES: &[&str] =
    &["1", "true", "yes", "y", "x", "on", "wahr", "vrai", "verdadero", "vero", "waar"];
const NO: &[&str] = &["0", "false", "no", "n", "off", "falsch", "faux", "falso", "onwaar"];
const SHOWN: &[&str] =
    &["active", "published", "publish", "enabled", "visible", "both", "catalog", "catalogsearch"];
const NOT_SHOWN: &[&str] = &[
    "draft",
    "archived",
    "unlisted",
    "unpublished",
    "inactive",
    "disabled",
    "private",
    "pending",
    "hidden",
    "search",
    "none",
    "notvisibleindividually",
];
const BUYABLE: &[&str] =
    &["instock", "available", "limitedavailability", "preorder", "backorder", "onbackorder"];
const NOT_BUYABLE: &[&str] = &["outofstock", "soldout", "unavailable", "discontinued"];
const SPREADSHEET_ERRORS: &[&str] =
    &["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"];

pub fn text(cell: Cell<'_>) -> Result<&str, String> {
    if cell.kind == Kind::Date {
        Err("the spreadsheet made a date of this cell; format the column as text and enter it again".into())
    } else if SPREADSHEET_ERRORS.contains(&cell.text) {
        Err(format!("the cell holds the spreadsheet error {}", cell.text))
    } else if cell.text.contains('\0') {
        Err(format!("{} has a NUL character in it", quoted(cell.text)))
    } else {
        Ok(unguard(cell.text))
    }
}

pub fn id<Id: FromStr<Err = Refusal>>(cell: Cell<'_>) -> Result<Id, String> {
    if has_exponent(cell.text) {
        return Err(format!(
            "a spreadsheet shortened this id to {}; format the column as text and enter it again",
            quoted(cell.text)
        ));
    }
    text(cell)?.parse().map_err(|refusal: Refusal| refusal.detail)
}

/// The name of a category or a brand.
pub fn check_label(name: &str) -> Result<(), String> {
    match name.chars().count() {
        ..=MAX_LABEL_CHARACTERS => Ok(()),
        _ => Err(format!("{} is longer than {MAX_LABEL_CHARACTERS} characters", quoted(name))),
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
    !has_exponent(original) && text(Cell { text: original, kind: Kind::Text }) == Ok(original)
}

pub fn position(cell: Cell<'_>) -> Result<f64, String> {
    let text = plain_characters(cell.text);
    let invalid =
        || format!("{} is not a position; write it like 3, 1200 or 2.5", quoted(cell.text));
    // `1,200` is far more likely to be a thousand than a fraction, but neither is certain.
    let may_be_grouped = cell.kind == Kind::Text
        && text.rsplit_once(['.', ',']).is_some_and(|(whole, end)| end.len() == 3 && whole != "0");
    let number = text.replace(',', ".").parse::<f64>().map_err(|_| invalid())?;
    if number.is_finite() && number >= 0.0 && !may_be_grouped {
        Ok(number.abs())
    } else {
        Err(invalid())
    }
}

/// A word, or a quantity.
pub fn in_stock(cell: Cell<'_>) -> Result<bool, String> {
    let digits = plain_characters(cell.text).replace([',', ' ', '\''], "");
    let quantity = digits.parse::<f64>().ok().or_else(|| digits.replace('.', "").parse().ok());
    quantity
        .filter(|quantity| quantity.is_finite())
        .map(|quantity| quantity > 0.0)
        .or_else(|| flag(cell.text, BUYABLE, NOT_BUYABLE))
        .ok_or_else(|| {
            format!(
                "{} is not a quantity, yes or no; --column stock= skips this column",
                quoted(cell.text)
            )
        })
}

pub fn published(cell: Cell<'_>) -> Result<bool, String> {
    match cell.text.trim().trim_start_matches('\'').parse::<f64>() {
        Ok(1.0) => Some(true),
        // WooCommerce's draft is -1, and Magento's disabled is 2.
        Ok(0.0 | -1.0 | 2.0) => Some(false),
        _ => flag(cell.text, SHOWN, NOT_SHOWN),
    }
    .ok_or_else(|| {
        format!(
            "{} is neither yes nor no; --column published= skips this column",
            quoted(cell.text)
        )
    })
}

pub fn allows_backorders(cell: Cell<'_>) -> Result<bool, String> {
    flag(cell.text, &["continue"], &["deny"])
        .ok_or_else(|| format!("{} is neither continue nor deny", quoted(cell.text)))
}

pub fn currency(cell: Cell<'_>) -> Result<String, String> {
    let code = simplify(cell.text).to_ascii_uppercase();
    if code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase()) {
        Ok(code)
    } else {
        Err(format!("{} is not a currency code such as EUR or USD", quoted(cell.text)))
    }
}

pub fn version(cell: Cell<'_>) -> Result<Version, String> {
    let version = cell.text.trim().parse::<u32>();
    version
        .map(|version| Version(version.into()))
        .map_err(|_| format!("{} is not a version; export the category again", quoted(cell.text)))
}

/// The items of a cell that lists several. A backslash keeps a separator in its item.
pub fn list(text: &str, separator: Option<&str>) -> Vec<String> {
    let Some(separator) = separator.filter(|separator| !separator.is_empty()) else {
        return vec![text.to_owned()];
    };
    // No text has a NUL in it, so one can stand in for the escaped separator.
    let hidden = text.replace(&format!("\\{separator}"), "\0");
    hidden
        .split(separator)
        .map(|item| item.trim().replace('\0', separator))
        .filter(|item| !item.is_empty())
        .collect()
}

pub fn is_web_address(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
}

/// With full-width digits and no-break spaces as their ordinary forms.
pub fn plain_characters(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() { text.into() } else { text.nfkc().collect() }
}

fn flag(text: &str, also_yes: &[&str], also_no: &[&str]) -> Option<bool> {
    let word = simplify(text);
    let is_among = |words: &[&str]| words.contains(&word.as_str());
    (is_among(YES) || is_among(also_yes))
        .then_some(true)
        .or((is_among(NO) || is_among(also_no)).then_some(false))
}
