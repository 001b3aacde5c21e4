//! The whole product against one plain model, which shares no code with it.
//!
//! A `story` of random weeks happens both to the `real` product and to the model `shop`. There, a `category`
//! is its log of changes, done again from the start on a plain `list`. A new operation belongs in all of these.

mod by_hand;
mod campaigns;
mod category;
mod list;
pub mod ops;
mod pages;
mod real;
mod recovery;
mod restore;
mod shop;
mod sources;
mod story;

use futures_util::FutureExt;
use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use self::story::{CATEGORIES, Story};

const HOUR: i64 = 3_600;
const WEEK: i64 = 7 * 24 * HOUR;

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

async fn assert_agreement(Story { real, shop, .. }: &Story) {
    let decisions = async |path: String| {
        let items = real.all(&path).await;
        Value::from_iter(
            items
                .iter()
                .map(|it| json!([it["id"], it["pin"]["position"], it["hidden"], it["held"]])),
        )
    };
    for category in CATEGORIES {
        let (curated, away, served) = tokio::join!(
            decisions(format!("/v1/categories/{category}/products?limit=100")),
            decisions(format!("/v1/categories/{category}/away?limit=100")),
            real.served(category),
        );
        assert_eq!(
            curated.to_string(),
            json!(shop.decisions(category, false)).to_string(),
            "curated in {category}"
        );
        assert_eq!(
            away.to_string(),
            json!(shop.decisions(category, true)).to_string(),
            "away from {category}"
        );
        assert_eq!(served, shop.served(category), "served in {category}");
    }
}

/// Returns after how many steps there was a checkpoint, and a held product that was away.
async fn live_through(seed: u64) -> [i64; 2] {
    let (mut story, mut met) = (Story::begin(StdRng::seed_from_u64(seed)).await, [0; 2]);
    let weeks = async {
        while story.shop.now < WEEK * number("WEEKS", 2) as i64 {
            story.go_on().await;
            assert_agreement(&story).await;
            story.browse().await;
            for (count, rows) in
                met.iter_mut().zip(["checkpoints", "members WHERE away_after IS NOT NULL AND held"])
            {
                *count += story.real.count(&format!("SELECT count(*) FROM {rows}")).await.min(1);
            }
        }
    };
    if std::panic::AssertUnwindSafe(weeks).catch_unwind().await.is_err() {
        panic!("the story of seed {seed}:\n{}", story.told.join("\n"));
    }
    let report = story.real.services.audit.verify(&Default::default(), |_, _| {}).await.unwrap();
    assert!(report.faults.is_empty(), "{:?}", report.faults);
    met
}

#[tokio::test(flavor = "multi_thread")]
async fn random_weeks_agree_with_the_reference_model() {
    let first = number("SEED", 1);
    let mut met = vec![];
    for seed in first..first + number("STORIES", 3) {
        met.push(live_through(seed).await);
    }
    assert!(
        met.iter().any(|[checkpoints, away]| *checkpoints > 0 && *away > 0),
        "the stories were too tame: {met:?}"
    );
}
