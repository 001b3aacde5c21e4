use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{
    app::{TestApp, ids, letters},
    model::Model,
};

#[tokio::test]
async fn sixteen_editors_lose_nothing_and_readers_see_only_whole_versions() {
    let app = TestApp::start().await;
    let other = app.stores.serve(&[]).await;
    let mut model = Model::shelved(&app, 48, 48).await;
    let base = app.version("c").await;
    let done = AtomicBool::new(false);

    // Each editor has three products, and so may keep the base version that it last wrote.
    let editor = async |n: usize| {
        let api = if n.is_multiple_of(2) { app.merchandiser.clone() } else { app.at(&other) };
        let (mut random, mut base, mut applied) =
            (StdRng::seed_from_u64(n as u64), base, Vec::new());
        let own = &model.catalog[n * 3..n * 3 + 3];
        for _ in 0..15 {
            let to = json!({"position": random.random_range(1..=48)});
            let ops = [
                json!({"op": "swap", "a": own[0], "b": own[1]}),
                json!({"op": "move", "products": own[1..], "to": to}),
            ];
            let receipt = api.change("c", json!({"ops": ops, "base_version": base})).await.ok();
            base = receipt["version"].as_i64().unwrap();
            applied.extend(receipt["id"].is_string().then_some((base, ops)));
        }
        applied
    };
    let editors = async {
        let applied = join_all((0..16).map(editor)).await;
        done.store(true, Ordering::Relaxed);
        applied.concat()
    };
    let reader = async |api: crate::app::Api| {
        let mut seen = Vec::new();
        while !done.load(Ordering::Relaxed) {
            let page = api.get("/v1/categories/c/top?limit=100").await.ok();
            seen.push((page["version"].as_i64().unwrap(), ids(&page)));
        }
        seen
    };
    let (mut applied, here, there) =
        tokio::join!(editors, reader(app.storefront.clone()), reader(app.storefront.at(&other)));

    applied.sort_by_key(|(version, _)| *version);
    assert_eq!(
        app.count(&format!(
            "SELECT count(*) FROM changes WHERE source = 'edit' AND version > {base}"
        ))
        .await,
        applied.len() as i64
    );
    let mut orders = BTreeMap::from([(0, vec![]), (base, model.order.clone())]);
    for (version, ops) in applied {
        ops.iter().for_each(|op| model.apply(op));
        assert!(orders.insert(version, model.order.clone()).is_none());
    }
    assert_eq!(app.curated("c").await, model.order);
    for (version, order) in here.iter().chain(&there) {
        assert_eq!(order, orders.range(..=version).next_back().unwrap().1, "version {version}");
    }
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn five_products_added_at_once_get_five_scores_and_five_rows() {
    let app = TestApp::start().await;
    app.shelve("c", &[]).await;
    app.stock(&letters("abcde")).await;

    join_all(
        letters("abcde").iter().map(|id| app.apply("c", json!({"op": "add", "products": [id]}))),
    )
    .await;

    assert_eq!(app.count("SELECT count(DISTINCT score) FROM members").await, 5);
    assert_eq!(app.count("SELECT count(*) FROM ranking_history").await, 5);
    assert_eq!(app.stores.redis.order("c").await, app.curated("c").await);
}
