//! Tests the products that have been written on every rule for members.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, recipes::Recipes},
    shop::Shop,
};

pub struct Arrivals;

impl Job for Arrivals {
    const NAME: &str = "arrivals";
    const DUE: Due = Recipes::PRODUCTS_DUE;
    const AT_ONCE: usize = 1;

    async fn run(shop: &Shop, _: &str) -> Result<()> {
        shop.recipes.match_written_products().await
    }
}
