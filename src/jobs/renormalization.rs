//! Respaces scores where moves are running out of room.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, upkeep::Upkeep},
    shop::Shop,
};

pub struct Renormalization;

impl Job for Renormalization {
    const NAME: &str = "renormalization";
    const DUE: Due = Upkeep::CROWDED;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.upkeep.respace_crowded(&category.parse()?).await
    }
}
