use nix::sys::signal::Signal;
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use super::Pair;
use crate::app::{eventually, letters, numbered};

impl Pair {
    /// Waits until the present version of `c` has been read back, and returns that delivery.
    async fn live(&self) -> Value {
        let state = async || self.get("/v1/categories/c/shopify").await.ok()["state"].take();
        eventually("it is live", async || state().await == "live").await;
        let latest = self.deliveries().await.remove(0);
        assert_eq!(
            [&latest["version"], &latest["error"]],
            [&json!(self.version("c").await), &json!(null)]
        );
        latest
    }

    async fn deliveries(&self) -> Vec<Value> {
        self.auditor.all("/v1/categories/c/deliveries?limit=2").await
    }
}

#[tokio::test]
async fn the_shop_gets_the_served_order_and_then_the_rest_but_only_where_push_is_on() {
    let it = Pair::serving(&letters("abcdef")).await;
    it.shop.control("editProduct", json!({"product": "b", "status": "DRAFT"})).await;
    it.shop.control("setStock", json!({"product": "c", "available": false})).await;
    it.put("/v1/categories/c", json!({"sold_out": "sink"})).await.ok();
    it.apply("c", json!({"op": "hide", "products": ["a"]})).await;
    it.apply("c", json!({"op": "pin", "product": "f", "position": 1})).await;
    assert_eq!(it.sync_now().await["categories"][0]["state"], "off");
    let preview = it.get("/v1/categories/c/shopify/preview").await.ok();
    assert_eq!(it.shop.seen("mutations").await, 0);

    it.switch_push("c", true).await;
    assert_eq!(it.live().await["moves"], preview["moves"]);
    assert_eq!(it.shop.showing("c").await, letters("fdecab"));

    it.send_to("c", "e", json!("top")).await;
    let delivery = it.live().await;
    assert_eq!(
        [&delivery["to"], &delivery["moves"], &delivery["corrected"]],
        [&json!("shopify"), &json!(1), &json!(false)]
    );
    assert_eq!(it.shop.seen("moves").await, preview["moves"].as_i64().unwrap() + 1);

    it.switch_push("c", false).await;
    it.send_to("c", "d", json!("top")).await;
    it.sync().await;
    assert_eq!(it.shop.showing("c").await, letters("fedcab"));
}

#[tokio::test]
async fn a_recipe_orders_a_collection_and_places_what_joins_it() {
    let it = Pair::serving(&letters("abd")).await;
    let recipe = json!({"name": "Backwards", "rank": [{"by": "name", "order": "desc"}]});
    it.put("/v1/recipes/backwards", recipe).await.ok();
    it.put("/v1/categories/c", json!({"recipe": "backwards", "push": true})).await.ok();
    eventually("it is ranked", async || it.shop.showing("c").await == letters("dba")).await;

    it.shop.shelve("other", &letters("c")).await;
    it.shop.set_members("c", &letters("dbac")).await;
    it.sync_now().await;

    eventually("it is placed", async || it.shop.showing("c").await == letters("dcba")).await;
}

#[tokio::test]
async fn random_permutations_arrive_exactly_from_two_instances_one_job_at_a_time() {
    let mut order = numbered(400);
    let it = Pair::serving(&order).await;
    let _second = it.stores.serve(&it.shop.env()).await;
    it.shop.set(json!({"jobMs": 300})).await;
    it.switch_push("c", true).await;
    let mut random = StdRng::seed_from_u64(14);
    for shuffled in [400, 7, 260, 30] {
        order[..shuffled].shuffle(&mut random);
        it.apply("c", json!({"op": "arrange", "products": order})).await;
        it.live().await;
        assert_eq!(it.shop.showing("c").await, order);
    }
    assert_eq!(it.shop.seen("overlaps").await, 0);
    assert!(it.deliveries().await.iter().all(|delivery| delivery["error"].is_null()));
}

#[tokio::test]
async fn nothing_is_delivered_until_it_is_read_back() {
    let mut order = numbered(12);
    let it = Pair::serving(&order).await;
    it.switch_push("c", true).await;
    it.live().await;
    let mut random = StdRng::seed_from_u64(3);
    for (habits, error) in [
        (json!({"silentJobs": 1}), "shows another order"),
        (json!({"lostAnswers": 1}), "did not answer"),
        (json!({"lostAnswers": 1, "jobMs": 1_500}), "did not answer"),
    ] {
        it.shop.set(habits).await;
        order.shuffle(&mut random);
        it.apply("c", json!({"op": "arrange", "products": order})).await;
        assert_eq!(it.live().await["corrected"], false);
        assert_eq!(it.shop.showing("c").await, order);
        let failed = &it.deliveries().await[1..];
        let mut failed = failed.iter().map_while(|delivery| delivery["error"].as_str());
        assert!(failed.any(|text| text.contains(error)), "{error}");
    }
}

#[tokio::test]
async fn a_slow_job_is_waited_for_across_a_restart_and_holds_up_no_write() {
    let mut it = Pair::serving(&letters("abcd")).await;
    it.switch_push("c", true).await;
    it.live().await;
    it.shop.set(json!({"jobsHeld": true})).await;
    it.send_to("c", "d", json!("top")).await;
    let waiting = "SELECT count(progress ->> 'job') FROM outbox";
    eventually("the job runs", async || it.count(waiting).await == 1).await;
    it.send_to("c", "c", json!("top")).await;
    assert_eq!(it.get("/v1/categories/c/shopify").await.ok()["state"], "sending");

    it.app.instance.stop(Signal::SIGKILL).await;
    it.app.instance = it.stores.serve(&it.shop.env()).await;
    it.app.merchandiser = it.merchandiser.at(&it.instance);
    it.app.auditor = it.auditor.at(&it.instance);
    it.pulled().await;
    it.shop.set(json!({"jobsHeld": false})).await;
    it.live().await;
    assert_eq!(it.shop.showing("c").await, letters("cdab"));
    assert_eq!([it.shop.seen("moves").await, it.shop.seen("overlaps").await], [2, 0]);
}

#[tokio::test]
async fn a_reorder_in_shopifys_admin_is_put_right_and_reported() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abcd")).await;
    it.sync().await;
    it.switch_push("c", true).await;
    it.sync().await;

    it.shop.set(json!({"announces": false})).await;
    it.shop.set_members("c", &letters("dabc")).await;
    it.pull_changes().await;
    assert_eq!(it.count("SELECT count(due_at) FROM outbox").await, 1);
    assert!(it.sync().await.contains("c: 1 moved, to put right a reorder made in Shopify"));
    assert_eq!(it.shop.showing("c").await, letters("abcd"));
    assert_eq!(it.live().await["corrected"], true);
    assert!(it.get("/v1/categories/c/shopify").await.ok()["corrected_at"].is_string());

    // A newcomer that lands on top is nobody's reorder.
    it.shop.control("addProducts", json!({"products": ["e"]})).await;
    it.shop.set_members("c", &letters("eabcd")).await;
    it.sync().await;
    assert_eq!(it.shop.showing("c").await, letters("abcde"));
    assert_eq!(it.live().await["corrected"], false);
    let deliveries = it.deliveries().await.len();
    it.sync().await;
    assert_eq!(it.deliveries().await.len(), deliveries);
}

#[tokio::test]
async fn a_collection_is_made_manual_whatever_order_that_leaves_and_a_failing_one_holds_up_no_other()
 {
    let it = Pair::start().await;
    it.shop.control("addProducts", json!({"products": letters("abcd")})).await;
    let sorted =
        |handle| json!({"handle": handle, "members": letters("cadb"), "sortOrder": "ALPHA_ASC"});
    it.shop.control("addCollections", json!(["broken", "kept", "scrambled"].map(sorted))).await;
    it.sync().await;
    assert_eq!(it.curated("kept").await, letters("abcd"));

    it.send_to("kept", "d", json!("top")).await;
    it.switch_push("kept", true).await;
    let (_, report) = it.try_sync(&["--dry-run"], &[]).await;
    assert!(report.contains("kept: 1 to move, once it is made manual"), "{report}");
    assert_eq!(it.shop.seen("mutations").await, 0);
    it.shop.set(json!({"starterPlan": true})).await;
    it.sync_fails("Starter").await;
    it.shop.set(json!({"starterPlan": false})).await;
    it.sync().await;
    assert_eq!(it.shop.showing("kept").await, letters("dabc"));

    let habits = json!({"switchKeepsOrder": false, "switchIsJob": true, "jobMs": 200, "brokenCollections": ["broken"]});
    it.shop.set(habits).await;
    it.switch_push("broken", true).await;
    it.switch_push("scrambled", true).await;
    it.sync_fails("push of broken: Shopify failed").await;
    assert_eq!(it.shop.showing("scrambled").await, letters("abcd"));
    let status = it.get("/v1/shopify").await.ok();
    let states: Vec<_> = (0..3).map(|n| &status["categories"][n]["state"]).collect();
    assert_eq!(states, ["failed", "live", "live"]);
    assert_eq!(it.all("/v1/categories/broken/deliveries?limit=9").await.len(), 1);
}

#[tokio::test]
async fn the_shops_present_order_can_be_taken_instead() {
    let it = Pair::serving(&letters("abcd")).await;
    it.shop.set_members("c", &letters("dabc")).await;
    let preview = it.auditor.get("/v1/categories/c/shopify/preview").await.ok();
    let moved = json!({"product": "d", "name": "D", "from": 1, "to": 4, "served": true});
    assert_eq!(preview, json!({"manual": true, "moves": 1, "items": [moved]}));

    let taken = it.post("/v1/categories/c/shopify/take-order", json!({})).await.ok();
    assert_eq!(it.curated("c").await, letters("dabc"));
    it.switch_push("c", true).await;
    it.live().await;
    assert_eq!(it.shop.seen("mutations").await, 0);
    it.undo(&taken).await.ok();
    it.live().await;
    assert_eq!(it.shop.showing("c").await, letters("abcd"));
}

#[tokio::test]
async fn a_first_pull_leaves_an_order_that_is_set_to_be_pushed_and_a_dry_run_warns_of_it() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abc")).await;
    for category in ["c", "own"] {
        it.shelve(category, &letters("cb")).await;
        it.switch_push(category, true).await;
    }
    let (_, report) = it.try_sync(&["--dry-run"], &[]).await;
    assert!(report.contains("c has `push` on, so its first sync writes"), "{report}");
    assert!(it.sync().await.contains("own has `push` on, but is no collection"));
    assert_eq!(it.shop.showing("c").await, letters("cba"));
}
