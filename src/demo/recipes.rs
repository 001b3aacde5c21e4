//! Gives the demo shop's categories their recipes and membership rules.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::seed::{MERCHANDISERS, act_as, request};
use crate::{domain::CategoryId, engine::WriteContext, error::Result, services::Services};

const FIRST_ROW: usize = 4;

struct RecipeSeeder<'a> {
    services: &'a Services,
    context: WriteContext,
}

pub async fn set_up(services: &Services, categories: &[(CategoryId, Vec<String>)]) -> Result<()> {
    let seeder = RecipeSeeder {
        services,
        context: act_as(services, MERCHANDISERS[1], Utc::now() - TimeDelta::hours(1)),
    };
    for (id, recipe) in recipes() {
        services.recipes.put_recipe(&seeder.context, &id.parse()?, request(recipe)).await?;
    }

    for (id, products) in categories {
        let recipe = match id.as_ref() {
            "camping" | "garden" | "kitchen" | "tableware" => "fresh-and-selling",
            "gifts" => "bestsellers",
            _ => continue,
        };
        seeder.set(id.as_ref(), json!({"recipe": recipe})).await?;
        // In a category with a recipe, moving products by hand also holds them.
        let first_row = &products[products.len() - FIRST_ROW..];
        let op = json!({"op": "move", "products": first_row, "to": "top"});
        seeder.change(id.as_ref(), op, "This month's first row").await?;
    }

    let reduced = json!({"field": "discount", "at_least": 0.15});
    let children = json!({"any": [{"in_category": "camping"}, {"in_category": "garden"}]});
    let settings = [
        (
            "sale",
            json!({"name": "Sale", "members": reduced, "recipe": "biggest-discounts", "sold_out": "hide"}),
        ),
        ("camping", json!({"name": "Outdoors > Camping"})),
        ("garden", json!({"name": "Outdoors > Garden"})),
        (
            "outdoors",
            json!({"name": "Outdoors", "members": children, "recipe": "bestsellers", "sold_out": "sink"}),
        ),
        (
            "kitchen-sweden",
            json!({"name": "Kitchen, Sweden", "members": {"in_category": "kitchen"}, "recipe": "like-kitchen", "sold_out": "sink"}),
        ),
        // Sold-out products stay in place here, so that the morning check has something to report.
        ("furniture", json!({"sold_out": "keep"})),
        ("lighting", json!({"sold_out": "keep"})),
    ];
    for (id, settings) in settings {
        seeder.set(id, settings).await?;
    }

    let hide = json!({"op": "hide", "where": {"field": "name", "contains": "Moka Pot"}});
    seeder.change("kitchen-sweden", hide, "Not sold in Sweden").await?;
    let kettle = json!({"op": "move", "products": ["KET-001"], "to": "top"});
    seeder.change("kitchen-sweden", kettle, "In the Swedish newsletter").await?;
    let candles = json!({"op": "add", "products": ["CND-001", "CND-002", "CND-003"]});
    seeder.change("home-decor", candles, "Candles belong here too").await
}

fn recipes() -> [(&'static str, Value); 4] {
    let total = |metric, days| json!({"metric": metric, "days": days});
    let fresh = json!([
        {"last": {"field": "variants_in_stock", "at_most": 0.5}},
        {"first": {"field": "launched_at", "within_days": 45}},
        {"by": total("sales", 30)},
    ]);
    let selling = json!([{"blend": [{"by": total("sales", 7), "weight": 3}, {"by": total("revenue", 30), "weight": 1}]}]);
    let reduced = json!([{"by": "discount", "order": "desc"}, {"by": total("sales", 30)}]);
    [
        ("fresh-and-selling", json!({"name": "Fresh and selling", "every": "hour", "rank": fresh})),
        ("bestsellers", json!({"name": "Bestsellers", "rank": selling})),
        ("biggest-discounts", json!({"name": "Biggest discounts", "rank": reduced})),
        ("like-kitchen", json!({"name": "Like Kitchen", "rank": [{"like": "kitchen"}]})),
    ]
}

impl RecipeSeeder<'_> {
    async fn set(&self, id: &str, settings: Value) -> Result<()> {
        let id = id.parse()?;
        self.services.catalog.put_category(&self.context, &id, request(settings)).await?;
        self.services.recipes.catch_up(&id).await;
        Ok(())
    }

    async fn change(&self, id: &str, op: Value, reason: &str) -> Result<()> {
        let change = request(json!({"ops": [op], "reason": reason}));
        self.services.arranging.change(&self.context, &id.parse()?, change).await.map(drop)
    }
}
