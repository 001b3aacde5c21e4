//! Who may change a category, and in what way.

use super::{CategoryId, Platform, Settings, Source};
use crate::refusal::{Code, Refusal};

/// What a change does to a category.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Edit {
    /// It moves, pins or hides members, or edits settings.
    Order,
    /// It adds or removes members, gives them to a rule, or deletes the category.
    Members,
}

/// A collection's members are the shop's to decide. A plan's end is never refused, and the next
/// pull puts its members right.
pub fn check(
    source: Source,
    edit: Edit,
    id: &CategoryId,
    settings: &Settings,
    collection: Option<&str>,
) -> Result<(), Refusal> {
    let Some(collection) = collection else { return Ok(()) };
    if edit == Edit::Order || source.is_shop() || source == Source::PlanEnd {
        return Ok(());
    }
    let shop = if Platform::is_shopify_id(collection) { "Shopify" } else { "the shop" };
    let detail = format!(
        "“{}” is a collection, so {shop} decides which products it has; add, remove or delete there, or hide a product here",
        settings.name
    );
    Err(Code::ShopDecides.because(detail).with("category", id))
}
