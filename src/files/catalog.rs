//! What a file says, whatever its format.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use crate::ranking::{CategoryId, ProductEdit, ProductId, Version};

#[derive(Debug)]
pub struct Catalog {
    /// In the order in which the file first names them, as are the categories.
    pub products: Vec<Product>,
    pub categories: Vec<Category>,
    pub source: Source,
}

#[derive(Debug)]
pub struct Product {
    pub id: ProductId,
    pub line: u32,
    /// Leaves out the fields that the file has no column for, and the attributes.
    pub edit: ProductEdit,
    /// The one attribute that a file brings. The others stay as they are.
    pub brand: Option<Option<String>>,
}

#[derive(Debug, Default)]
pub struct Category {
    /// As the file first spells it.
    pub name: String,
    /// The id and version at which Endcap exported this category.
    pub id: Option<CategoryId>,
    pub version: Option<Version>,
    /// Those with a position come first, by position; the others follow in the file's order.
    pub members: Vec<Member>,
}

impl Category {
    pub fn has_positions(&self) -> bool {
        self.members.first().is_some_and(|member| member.position.is_some())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// An index into [`Catalog::products`].
    pub product: usize,
    pub line: u32,
    /// Any number will do: `2.5` goes between 2 and 3.
    pub position: Option<f64>,
}

/// How a file was read, for the user to check.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[schema(as = FileSource)]
pub struct Source {
    #[schema(example = "Shopify")]
    pub format: &'static str,
    /// Of a text file.
    pub encoding: Option<&'static str>,
    /// Of a workbook.
    pub sheet: Option<String>,
    /// All of the file's headers.
    pub headers: Vec<String>,
    /// The header that each field was read from.
    pub columns: std::collections::BTreeMap<String, String>,
    /// What was left out, and how to bring it in.
    pub notes: Vec<String>,
}

/// Names with the same key are one category: they look alike but for case and surrounding spaces.
pub fn category_key(name: &str) -> String {
    name.trim().replace('\u{a0}', " ").to_lowercase().nfc().collect()
}
