//! Ends pins and hides whose time is up.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, arranging::Arranging},
    shop::{Share, Shop},
};

pub struct Expiry;

impl Job for Expiry {
    const NAME: &str = "expiry";
    const DUE: Due = Arranging::EXPIRING;
    const SHARE: Share = Share::Schedule;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.arranging.expire(&category.parse()?).await
    }
}
