//! The file formats that are recognised without options, as data: one file for each platform.
//!
//! `layout` takes the first entry of [`FORMATS`] that matches a header, so a new format is one more
//! entry. Headers match whatever their case, accents, spaces and punctuation. A `|` separates
//! alternatives, of which the first that a file has is taken.

mod bigcommerce;
mod google;
mod magento;
pub(super) mod orders;
mod plain;
mod prestashop;
mod shopify;
mod squarespace;
mod wix;
mod woocommerce;

pub use google::GOOGLE;
pub use plain::PLAIN;

use super::Field;

pub const FORMATS: &[Format] = &[
    plain::ENDCAP,
    orders::LINE_ITEMS,
    orders::NUMBERED,
    orders::SHEET,
    orders::SHEET_OF_UNITS,
    wix::WIX,
    shopify::COLLECTIONS,
    shopify::COLLECTIONS_WITHOUT_PRODUCTS,
    shopify::NEW_HEADERS,
    shopify::MATRIXIFY,
    shopify::SHOPIFY,
    shopify::HANDLES_ONLY,
    woocommerce::ENGLISH,
    woocommerce::FEW_COLUMNS,
    woocommerce::TRANSLATED,
    woocommerce::REARRANGED,
    magento::MAGENTO,
    prestashop::TEMPLATE,
    prestashop::LIST,
    prestashop::OLD_LIST,
    squarespace::SQUARESPACE,
    bigcommerce::BIGCOMMERCE,
    bigcommerce::BULK_EDIT,
    bigcommerce::DEFAULT_TEMPLATE,
    GOOGLE,
    woocommerce::ANY_LANGUAGE,
    prestashop::TRANSLATED_LIST,
];

pub struct Format {
    pub name: &'static str,
    /// A file is in this format if it has all of these headers,
    pub signature: &'static [&'static str],
    /// and none of these,
    pub unless: &'static str,
    /// and one of these words in most cells of its `Kind` column, if any are given,
    pub kinds: &'static str,
    /// and a column for each required entry of `sequence`.
    pub sequence: &'static [ColumnSpec],
    /// Each entry is one column. Where a field has several, a later one stands in for an empty cell.
    /// A field that none is found for is read as in a plain sheet, unless it has an empty entry.
    pub columns: &'static [(Field, &'static str)],
    /// The headers of an option's name and of its value, with `#` for the option's number.
    pub options: &'static [(&'static str, &'static str)],
    pub variants: VariantStyle,
    pub categories: ListSyntax<'static>,
    pub images: ListSyntax<'static>,
    /// The base URL for images that are given only by file name.
    pub image_base: Option<&'static str>,
    /// Whether names hold HTML entities.
    pub escapes_html: bool,
    /// Whether a product with neither a SKU nor an external id uses its name as its id.
    pub name_may_be_id: bool,
    /// Whether rows are the members of collections, and say nothing else of their products.
    pub lists_collections: bool,
    /// Whether rows are sales, which `files::orders` reads.
    pub lists_orders: bool,
    /// Whether a variant without a price cannot be bought.
    pub variants_need_price: bool,
    /// Whether a variant that names an option but no value is sold in each of its product's values.
    pub has_open_options: bool,
    /// Whether no variant can be bought if its product's own row is out of stock.
    pub parent_stock_counts: bool,
    /// Fields that the format never has, so that their absence needs no note.
    pub unused_fields: &'static [Field],
}

/// How a variant's row is tied to its product.
#[derive(Clone, Copy, PartialEq)]
pub enum VariantStyle {
    /// A `Parent` or `Children` cell links them. Rows that repeat an id must agree.
    Linked,
    /// Each row is a variant, and repeats its product's id.
    Repeating,
    /// Like `Repeating`, but rows after a product's first may have no id.
    Continuing,
    /// Variants follow their product's row, and the `Kind` column marks them.
    Below,
}

#[derive(Clone, Copy)]
pub enum ListSyntax<'a> {
    Single,
    Between(&'a str),
    /// Commas separate category paths, but may also appear unescaped within names.
    Paths,
    Spaces,
    /// A `|` separates descriptions, each of which ends in this label and its value.
    After(&'a str),
}

/// A column of an exporter that translates its headers, but keeps their sequence.
#[derive(Clone, Copy)]
pub struct ColumnSpec {
    /// `None` for a column that is not read.
    pub field: Option<Field>,
    pub pattern: CellPattern,
    /// Breaks ties between specs that a column fits equally well.
    pub weight: u32,
    pub is_required: bool,
    /// Whether it must come right after the one before.
    pub is_next: bool,
}

#[derive(Clone, Copy)]
pub enum CellPattern {
    Any,
    Words,
    Integer,
    Amount,
    /// An amount whose header has a unit in brackets.
    Measure,
    Date,
    Link,
    /// These words, or lists that begin with one.
    OneOf(&'static str),
    /// Filled in variants' rows only.
    OfVariants,
    /// Filled in products' rows only.
    OfProducts,
    /// The cell is 1 if the quantity in the previous column is 0 or less, and otherwise 0.
    SoldOut,
}

impl ColumnSpec {
    const fn read(field: Field, pattern: CellPattern, weight: u32) -> Self {
        Self { field: Some(field), pattern, weight, is_required: false, is_next: false }
    }

    const fn skip(pattern: CellPattern, weight: u32) -> Self {
        Self { field: None, pattern, weight, is_required: false, is_next: false }
    }

    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn required_next(self) -> Self {
        Self { is_next: true, ..self.required() }
    }
}

impl Format {
    pub fn is_plain(&self) -> bool {
        self.name == PLAIN.name
    }

    /// Whether a shop's software writes it, and not a person.
    pub fn is_platform(&self) -> bool {
        !self.is_plain() && self.name != plain::ENDCAP.name
    }
}
