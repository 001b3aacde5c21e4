//! Fills the demo shop, and gives it a few weeks of history through the ordinary write path.

use std::collections::BTreeMap;

use chrono::{SubsecRound, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    catalog::{self, DemoItem, Size},
    experiment::DemoTest,
    markets, recipes, sales,
};
use crate::{
    domain::{Actor, ActorKind, CategoryId, Time},
    engine::WriteContext,
    error::Result,
    services::Services,
};

const DAYS: i64 = 35;
const CHANGES_A_DAY: i64 = 6;

const TESTED: [&str; 3] = ["furniture", "home-decor", "lighting"];
pub(super) const MERCHANDISERS: [&str; 3] = ["Maya", "Jonas", "Priya"];
const REASONS: [Option<&str>; 6] = [
    Some("Selling well"),
    Some("New photos"),
    Some("In this week's newsletter"),
    Some("Overstock"),
    None,
    None,
];

struct Seeder<'a> {
    services: &'a Services,
    categories: Vec<(CategoryId, Vec<String>)>,
    samples: &'a [DemoItem],
    random: StdRng,
}

/// Seeds the whole shop, and returns the category to show first.
pub async fn seed(services: &Services) -> Result<CategoryId> {
    let opening = Utc::now().trunc_subsecs(0) - TimeDelta::days(DAYS);
    let samples = catalog::products();
    let mut seeder = Seeder::create(services, &samples, opening).await?;
    markets::open(services, &samples, opening).await?;
    let tested = seeder.categories.iter().filter(|(id, _)| TESTED.contains(&id.as_ref()));
    let (tested, members): (Vec<_>, Vec<_>) =
        tested.map(|(id, products)| (id, products.clone())).unzip();
    let mut test = DemoTest::schedule(services, &tested, opening).await?;
    for step in 1..DAYS * CHANGES_A_DAY {
        let minutes = step * 24 * 60 / CHANGES_A_DAY - seeder.random.random_range(0..200);
        test.run_until(services, opening + TimeDelta::minutes(minutes)).await?;
        seeder.random_change(opening + TimeDelta::minutes(minutes)).await?;
        if step % CHANGES_A_DAY == 0 {
            let day = step / CHANGES_A_DAY;
            test.run_until(services, opening + TimeDelta::days(day)).await?;
            seeder.brand_placement(day, opening + TimeDelta::days(day)).await?;
        }
    }
    let lifted = (&members.concat()[..], &test.times_on(services).await?[..]);
    sales::seed_sales(services, &samples, opening, lifted).await?;
    recipes::set_up(services, &seeder.categories).await?;
    seeder.seed_campaigns().await?;
    services.clock.set(None);
    Ok(seeder.categories.swap_remove(0).0)
}

pub(super) fn request<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("the demo's requests are well formed")
}

/// Sets the clock to `at`, and returns a write context for this actor.
pub(super) fn act_as(services: &Services, name: &str, at: Time) -> WriteContext {
    services.clock.set(Some(at));
    let kind = if MERCHANDISERS.contains(&name) { ActorKind::Person } else { ActorKind::Token };
    WriteContext::by(Actor { kind: Some(kind), id: None, name: name.into() })
}

impl<'a> Seeder<'a> {
    async fn create(services: &'a Services, samples: &'a [DemoItem], at: Time) -> Result<Self> {
        let product = |sample: &DemoItem| {
            let size = |size: &Size| {
                json!({
                    "sku": size.sku, "price": size.price, "compare_at_price": size.compare_at_price,
                    "in_stock": size.in_stock, "options": {"Size": size.name},
                })
            };
            json!({
                "compare_at_price": sample.compare_at_price, "tags": sample.tags,
                "launched_at": at - TimeDelta::days(sample.age),
                "variants": sample.sizes.iter().map(size).collect::<Vec<_>>(),
                "id": sample.id, "name": sample.name, "price": sample.price, "currency": "EUR",
                "image_url": format!("/demo/pictures/{}", sample.id), "attributes": {"brand": sample.brand},
            })
        };
        let products: Vec<_> = samples.iter().map(product).collect();
        services
            .catalog
            .patch_products(
                &act_as(services, "catalog sync", at),
                request(json!({"products": products})),
            )
            .await?;

        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for sample in samples {
            sample
                .categories
                .iter()
                .for_each(|name| members.entry(*name).or_default().push(sample.id.clone()));
        }
        let mut categories = Vec::new();
        for (name, products) in members {
            let id: CategoryId =
                name.to_lowercase().replace(" & ", " ").replace(' ', "-").parse()?;
            let context = act_as(services, MERCHANDISERS[0], at);
            services
                .catalog
                .put_category(&context, &id, request(json!({"name": name, "sold_out": "sink"})))
                .await?;
            let ops =
                json!({"ops": [{"op": "add", "products": products}], "reason": "Opening range"});
            services.arranging.change(&context, &id, request(ops)).await?;
            categories.push((id, products));
        }
        Ok(Self { services, samples, categories, random: StdRng::seed_from_u64(7) })
    }

    async fn random_change(&mut self, at: Time) -> Result<()> {
        let random = &mut self.random;
        let (id, products) = &self.categories[random.random_range(0..self.categories.len())];
        let picks: Vec<_> = products.sample(random, 2).collect();
        let op = match random.random_range(0..10) {
            0 | 1 => return self.set_stock(at, &[(picks[0], false), (picks[1], true)]).await,
            2 => json!({"op": "swap", "a": picks[0], "b": picks[1]}),
            3 => json!({"op": "move", "products": picks, "to": "top"}),
            _ => {
                json!({"op": "move", "products": [picks[0]], "to": {"position": random.random_range(1..12)}})
            }
        };
        let context =
            act_as(self.services, MERCHANDISERS[random.random_range(0..MERCHANDISERS.len())], at);
        let change = request(json!({"ops": [op], "reason": REASONS.choose(random)}));
        self.services.arranging.change(&context, id, change).await.map(drop)
    }

    /// Updates stock by SKU, as a real feed would, so a product with sizes takes several rows.
    async fn set_stock(&self, at: Time, stock: &[(&String, bool)]) -> Result<()> {
        let sample = |id: &String| self.samples.iter().find(|sample| sample.id == *id);
        let skus = |id: &String| match sample(id).map(|sample| &sample.sizes[..]) {
            Some(sizes @ [_, ..]) => sizes.iter().map(|size| size.sku.clone()).collect(),
            _ => vec![id.clone()],
        };
        let rows = stock.iter().flat_map(|(id, left)| {
            skus(id).into_iter().map(move |sku| json!({"sku": sku, "in_stock": left}))
        });
        let batch = request(json!({"variants": rows.collect::<Vec<_>>()}));
        self.services
            .catalog
            .patch_variants(&act_as(self.services, "stock feed", at), batch, None)
            .await
            .map(drop)
    }

    /// Pins a product first for five days of each week. In odd weeks it sells out for a day.
    async fn brand_placement(&self, day: i64, at: Time) -> Result<()> {
        let week = day as usize / 7;
        let (id, products) = &self.categories[week % self.categories.len()];
        let op = match day % 7 {
            1 => json!({"op": "pin", "product": products[2], "position": 1}),
            4 | 5 if week % 2 == 1 => {
                return self.set_stock(at, &[(&products[2], day % 7 == 5)]).await;
            }
            6 => json!({"op": "unpin", "product": products[2]}),
            _ => return Ok(()),
        };
        let change = request(json!({"ops": [op], "reason": "Brand placement"}));
        self.services
            .arranging
            .change(&act_as(self.services, MERCHANDISERS[2], at), id, change)
            .await
            .map(drop)
    }

    /// Pins and hides a product in each category, and creates a scheduled plan and a draft.
    async fn seed_campaigns(&self) -> Result<()> {
        let (now, day) = (Utc::now(), TimeDelta::days(1));
        let pinned =
            BTreeMap::from_iter(self.categories.iter().map(|(_, products)| (&products[4], true)));
        self.set_stock(now - TimeDelta::minutes(41), &Vec::from_iter(pinned)).await?;
        let context = act_as(self.services, MERCHANDISERS[2], now - TimeDelta::minutes(40));
        for (id, products) in &self.categories {
            let pin = json!({"op": "pin", "product": products[4], "position": 3, "until": now + day * 10});
            let hide = json!({"op": "hide", "products": [products[7]]});
            let change = json!({"ops": [pin, hide], "reason": "Brand placement"});
            self.services.arranging.change(&context, id, request(change)).await?;
        }
        let (id, products) = &self.categories[0];
        let weekend = json!({
            "name": "Weekend feature", "categories": [id],
            "starts_at": now + day * 2, "ends_at": now + day * 4,
            "ops": [{"op": "move", "products": products[10..14], "to": "top"}],
        });
        let all: Vec<_> = self.categories.iter().map(|(id, _)| id).collect();
        let reduced = json!({"op": "move", "where": {"field": "tags", "is": "sale"}, "to": "top"});
        let clearance = json!({"name": "Clearance", "categories": all, "ops": [reduced]});
        for plan in [weekend, clearance] {
            self.services.campaigns.create_plan(&context, request(plan)).await?;
        }
        Ok(())
    }
}
