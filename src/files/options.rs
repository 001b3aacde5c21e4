//! What a user can say about a file that is not recognised by itself.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString};
use utoipa::{IntoParams, ToSchema};

use crate::domain::CategoryId;

/// The command's options and the route's query, as far as they are about reading.
#[derive(Debug, Clone, Default, clap::Args, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ReadOptions {
    /// Put every product into this category, whatever the file says
    #[arg(long, value_name = "ID")]
    #[param(value_type = Option<String>)]
    pub category: Option<CategoryId>,
    /// Read a field from this column, or with `FIELD=` from none. Give it once for each field: id,
    /// name, category, position, price, sale_price, compare_at_price, currency, image, url, stock,
    /// published, brand, tags, launched_at, external_id, sku, parent, attributes.NAME; and option,
    /// once for each option
    #[arg(long, value_name = "FIELD=HEADER")]
    #[param(value_type = Option<Vec<String>>)]
    pub column: Vec<Column>,
    /// Rows that repeat an id, or have none, are variants of that product
    #[arg(long)]
    pub variants: bool,
    /// What stands between the categories in a cell that lists several
    #[arg(long, value_name = "TEXT")]
    pub category_separator: Option<String>,
    /// For prices such as 1,299, if the file does not show which it uses
    #[arg(long, value_name = "MARK")]
    #[param(inline)]
    pub decimal_mark: Option<DecimalMark>,
    /// What comes first in dates such as 1/3/2026, if the file does not show it
    #[arg(long, value_name = "PART")]
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// The address that images given only as paths are under
    #[arg(long, value_name = "URL")]
    pub image_base: Option<String>,
    /// A text file's encoding, such as windows-1252, if it is detected wrongly
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The character between a text file's cells, if it is detected wrongly
    #[arg(long, value_name = "CHAR")]
    #[param(value_type = Option<String>)]
    pub separator: Option<char>,
    /// A workbook's sheet, if not the first that has products
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
}

impl ReadOptions {
    /// Whether the user has said which column a field is in, or that it is in none.
    pub(super) fn names(&self, field: Field) -> bool {
        self.column.iter().any(|column| column.field == field)
    }
}

/// What a column can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumCount, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Field {
    Id,
    Name,
    Category,
    Position,
    Price,
    SalePrice,
    CompareAtPrice,
    Currency,
    #[strum(to_string = "image", serialize = "image_url")]
    Image,
    Url,
    #[strum(to_string = "stock", serialize = "in_stock")]
    Stock,
    Published,
    Brand,
    Tags,
    LaunchedAt,
    ExternalId,
    /// The SKU of the variant, or of a product that has another id.
    Sku,
    /// The product that this row is a variant of.
    Parent,
    /// The value of the option that the column's header names.
    #[strum(to_string = "option", serialize = "options")]
    Choice,
    /// One of the product's attributes, which [`Column::attribute`] names.
    Attribute,

    /// All of a variant's options, with their names.
    Choices,
    /// Tells variant rows from product rows.
    Kind,
    /// The SKUs of this product's variants, or of the members of its group.
    Children,
    /// The SKUs of what this bundle is made of.
    Parts,
    /// Where the product is shown, apart from whether it is switched on.
    Visibility,
    /// Whether the product is shown by itself, as yes or no.
    Listed,
    /// Filled in rows that only alter another row for one language or region.
    StoreView,
    /// Whether the sale price is in force.
    OnSale,
    SaleStart,
    SaleEnd,
    /// The sale's start and end, with a slash between them.
    SalePeriod,
    AmountOff,
    PercentOff,
    /// Whether `AmountOff` is a percentage after all.
    DiscountMode,
    /// What a variant costs more than its product.
    Surcharge,
    /// Whether and how the shop counts this stock.
    Tracker,
    /// Whether the shop's default setting overrides `Tracker`.
    TrackerIsDefault,
    /// Whether the variant is still sold when none is left.
    Backorder,
    MainImage,
    CategoryId,
    Version,
    /// Shows whether the name is still as Endcap exported it.
    NameCheck,
    /// Shows whether the version is of this shop's history.
    VersionCheck,
}

impl Field {
    /// The fields that a user can assign a column to. The others belong to particular formats.
    pub const ASSIGNABLE: [Self; 19] = {
        use Field::*;
        [
            Id,
            Name,
            Category,
            Position,
            Price,
            SalePrice,
            CompareAtPrice,
            Currency,
            Image,
            Url,
            Stock,
            Published,
            Brand,
            Tags,
            LaunchedAt,
            ExternalId,
            Sku,
            Parent,
            Choice,
        ]
    };
}

/// `FIELD=HEADER`. With an empty header, the field is not read at all.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Column {
    pub field: Field,
    /// The name in `attributes.NAME`.
    pub attribute: Option<String>,
    pub header: String,
}

impl TryFrom<String> for Column {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, header) = text
            .split_once('=')
            .ok_or_else(|| format!("write {text:?} as FIELD=HEADER, such as id=SKU"))?;
        let attribute =
            field.trim().strip_prefix("attributes.").map(str::trim).filter(|it| !it.is_empty());
        let known = field.trim().parse().ok().filter(|field| Field::ASSIGNABLE.contains(field));
        let field = attribute.map(|_| Field::Attribute).or(known).ok_or_else(|| {
            let fields = Field::ASSIGNABLE.map(|field| field.to_string()).join(", ");
            format!("there is no field {field:?}; the fields are {fields} and attributes.NAME")
        })?;
        Ok(Self { field, attribute: attribute.map(Into::into), header: header.trim().to_owned() })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Day,
    Month,
}
