//! Makes a shop of a given age. What people do goes through the engine, at the start of each week.

use std::time::Instant;

use chrono::{DurationRound, TimeDelta, Utc};
use endcap::domain::Time;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, from_value, json};

use super::{
    automation::{Automation, Shelf},
    bulk::Bulk,
};
use crate::app::{Past, Stores, connect};

pub const PRODUCTS: usize = 5_000;
const CATEGORIES: usize = 150;
/// The first category has every product, and the next nine share them out.
const LARGE: usize = 10;
/// These many categories have a paid pin at all times, for a week each.
const WITH_PINS: usize = 30;
const HOUR: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Copy)]
pub enum Ranked {
    BySales,
    ByBlend,
}

struct People {
    past: Past,
    random: StdRng,
    campaign: Option<uuid::Uuid>,
}

/// The shop is kept as a template for the rest of the day, so that each timing starts from a fresh copy.
pub async fn aged(days: i64, ranked: Ranked) -> Stores {
    let kind = format!("aged_{days}_{}_", ranked as u8);
    let (name, server) = (format!("{kind}{}", Utc::now().format("%Y%m%d")), Stores::start().await);
    let (own_url, _) = server.database_url.rsplit_once('/').unwrap();
    let sql = connect(&format!("{own_url}/postgres")).await;
    let kept = sql
        .query("SELECT datname::text FROM pg_database WHERE starts_with(datname, $1)", &[&kind])
        .await
        .unwrap();
    let (today, older): (Vec<String>, _) =
        kept.iter().map(|row| row.get(0)).partition(|it| *it == name);
    for old in older {
        sql.batch_execute(&format!("DROP DATABASE {old}")).await.unwrap();
    }
    if today.is_empty() {
        let started = Instant::now();
        make(&server, days, ranked).await;
        let (_, made) = server.database_url.rsplit_once('/').unwrap();
        sql.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1",
            &[&made],
        )
        .await
        .unwrap();
        sql.batch_execute(&format!("CREATE DATABASE {name} TEMPLATE {made} STRATEGY file_copy"))
            .await
            .unwrap();
        println!("  made a shop of {days} days in {:.0?}", started.elapsed());
    }
    Stores::start_as(&format!("TEMPLATE {name} STRATEGY file_copy")).await
}

async fn make(stores: &Stores, days: i64, ranked: Ranked) {
    let end = Utc::now().duration_trunc(HOUR).unwrap();
    let start = end - TimeDelta::days(days);
    let mut people =
        People { past: stores.past().await, random: StdRng::seed_from_u64(2), campaign: None };
    let (recipe, bulk) = (people.open(start, ranked).await, Bulk::to(stores).await);
    let products = bulk.products().await.unwrap().into_iter().map(|it| it.entry).collect();
    let mut automation = Automation::new(products, bulk.shelves().await.unwrap(), recipe);
    // A shop brings its last month's sales.
    (-30 * 24..0).for_each(|hour| automation.sell(start + HOUR * hour));
    for week in Vec::from_iter((0..days as i32 * 24).map(|hour| start + HOUR * hour)).chunks(7 * 24)
    {
        people.work(week[0], &automation.shelves).await;
        automation.shelves = bulk.shelves().await.unwrap();
        week.iter().for_each(|hour| automation.pass_hour(*hour));
        bulk.write(&mut automation).await.unwrap();
    }
    bulk.count_sales().await.unwrap();
    people.past.0.finish().await;
    stores.sql().await.batch_execute("VACUUM ANALYZE").await.unwrap();
}

/// Half of the products have three sizes.
fn product(n: usize) -> Value {
    let sizes = if n.is_multiple_of(2) { &["S", "M", "L"][..] } else { &["One size"] };
    let variant = |size| json!({"sku": format!("SKU-{n}-{size}"), "price": "19.90", "options": {"Size": size}});
    json!({
        "id": format!("p{n}"), "name": format!("Merino jumper with a round neck {n}"), "currency": "EUR",
        "image_url": format!("https://cdn.example/files/products/merino-jumper-{n}.jpg?v=1712345678"),
        "url": format!("https://shop.example/products/merino-jumper-{n}"),
        "attributes": {"brand": format!("Brand {}", n % 40), "type": "Knitwear", "material": "Merino wool"},
        "tags": ["knitwear", "winter", format!("range-{}", n % 12)],
        "variants": Vec::from_iter(sizes.iter().map(variant)),
    })
}

/// Each product is in four categories.
fn is_in(category: usize, n: usize) -> bool {
    let small = CATEGORIES - LARGE;
    [0, 1 + n % (LARGE - 1), LARGE + n % small, LARGE + n / 7 * 13 % small].contains(&category)
}

impl People {
    async fn open(&self, start: Time, ranked: Ranked) -> endcap::domain::Recipe {
        let (past, at) = (&self.past, start - HOUR);
        past.0.maintenance.migrate().await.unwrap();
        past.products(at, (0..PRODUCTS).map(product).collect()).await;
        let sales = json!({"by": {"metric": "sales", "days": 30}});
        let rank = match ranked {
            Ranked::BySales => sales,
            Ranked::ByBlend => json!({"blend": [sales, {"by": "price", "order": "desc"}]}),
        };
        let recipe =
            from_value(json!({"name": "Best sellers", "rank": [rank], "every": "hour"})).unwrap();
        let recipe =
            past.0.recipes.put_recipe(&past.at(at), &"r".parse().unwrap(), recipe).await.unwrap();
        for category in 0..CATEGORIES {
            let members = (0..PRODUCTS).filter(|n| is_in(category, *n)).map(|n| format!("p{n}"));
            let id = format!("c{category}");
            past.change(at, &id, json!([{"op": "add", "products": Vec::from_iter(members)}])).await;
            past.settings(at, &id, json!({"sold_out": "sink", "recipe": "r"})).await;
        }
        recipe.recipe
    }

    /// Renews the pins, drags 25 products, and follows last week's campaign with another.
    async fn work(&mut self, at: Time, shelves: &[Shelf]) {
        let (past, random) = (&self.past, &mut self.random);
        let shelf = |n: usize| {
            shelves.iter().find(|it| it.category.id.as_ref() == format!("c{n}")).unwrap()
        };
        let some = |random: &mut StdRng, n, count| {
            Vec::from_iter(shelf(n).members.sample(random, count).map(|it| it.product.clone()))
        };
        if let Some(plan) = self.campaign {
            past.0.campaigns.end_plan(&past.at(at), plan).await.unwrap();
        }
        for n in 0..WITH_PINS {
            let pinned = shelf(n).members.iter().filter(|it| it.state.pin.is_some());
            let unpins = pinned.map(|it| json!({"op": "unpin", "product": it.product}));
            let pin = json!({"op": "pin", "product": some(random, n, 1)[0], "position": 2});
            past.change(at, &format!("c{n}"), unpins.chain([pin]).collect()).await;
        }
        for _ in 0..25 {
            let (n, position) = (random.random_range(0..CATEGORIES), random.random_range(1..20));
            let drag = json!([{"op": "move", "products": some(random, n, 1), "to": {"position": position}}]);
            past.change(at, &format!("c{n}"), drag).await;
        }
        let plan = json!({
            "name": "Weekly", "categories": Vec::from_iter((0..LARGE).map(|n| format!("c{n}"))),
            "ops": [{"op": "move", "products": some(random, 0, 20), "to": "top"}],
            "ends_at": at + TimeDelta::days(30),
        });
        let (campaigns, context) = (&past.0.campaigns, past.at(at));
        let plan = campaigns.create_plan(&context, from_value(plan).unwrap()).await.unwrap();
        self.campaign = Some(campaigns.publish_plan(&context, plan.id).await.unwrap().id);
    }
}
