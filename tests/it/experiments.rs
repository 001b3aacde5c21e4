//! Plans that run as tests.

use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use endcap::{domain::Time, jobs, services::Services};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    app::{Api, StandIn, Stores, TestApp, eventually, letters},
    leaders::set_clock,
};

const START: &str = "2025-06-02T00:00:00Z";
const HOUR: TimeDelta = TimeDelta::hours(1);

fn hour(n: i32) -> Time {
    START.parse::<Time>().unwrap() + HOUR * n
}

fn time(value: &Value) -> Time {
    value.as_str().unwrap().parse().unwrap()
}

fn e_first() -> Value {
    json!([{"op": "move", "products": ["e"], "to": "top"}])
}

fn path(plan: &Value) -> String {
    format!("/v1/plans/{}", plan["id"].as_str().unwrap())
}

async fn result(api: &Api, plan: &Value, query: &str) -> Value {
    api.get(&format!("{}/result?{query}", path(plan))).await.ok()
}

/// A shop with the category "c" of a to e, whose clock the test moves.
struct Shop {
    app: TestApp,
    services: Arc<Services>,
    now: Time,
}

impl Shop {
    async fn open() -> Self {
        let stores = Stores::start().await;
        set_clock(&stores, &hour(-1).to_rfc3339()).await;
        let app = TestApp::on(stores, &[]).await;
        app.shelve("c", &letters("abcde")).await;
        Self { services: app.stores.shop().await, app, now: hour(-1) }
    }

    /// Schedules a test of hourly periods, from hour 0.
    async fn test(&self, hours: i32, does: Value) -> Value {
        let mut plan = json!({"name": "Try", "starts_at": hour(0), "ends_at": hour(hours), "test": {"period_seconds": 3_600}});
        plan.as_object_mut().unwrap().extend(does.as_object().unwrap().clone());
        self.app.post("/v1/categories/c/plans", plan).await.ok()
    }

    /// Sets the clock with no work in between, as after an outage, and waits for what is then due.
    async fn jump_to(&mut self, time: Time) {
        self.now = time;
        set_clock(&self.app.stores, &time.to_rfc3339()).await;
        let due = "SELECT (SELECT count(*) FROM plans WHERE due_at <= now()) + count(*) FROM test_periods WHERE due_at <= now()";
        eventually("the jobs are done", async || {
            for job in [jobs::PLANS, jobs::TESTS, jobs::RECIPE_RUNS] {
                job.run_due(&self.services).await;
            }
            self.app.count(due).await == 0
        })
        .await;
    }

    async fn run_to(&mut self, time: Time) {
        while self.now < time {
            self.jump_to(self.now + HOUR / 4).await;
        }
    }

    /// Runs on until the start of a period in which the test is on, or off.
    async fn run_until(&mut self, plan: &Value, is_on: bool) -> Value {
        loop {
            self.run_to(self.now + HOUR).await;
            let change = self.app.get(&path(plan)).await.ok()["change"].take();
            if change.is_string() == is_on {
                return change;
            }
        }
    }

    async fn order(&self) -> String {
        self.app.curated("c").await.concat()
    }

    /// The jobs run outside the instance, whose pages follow within a second.
    async fn serves(&self, order: &str) {
        eventually(order, async || self.app.served("c").await.concat() == order).await;
    }

    async fn sell(&self, sales: impl IntoIterator<Item = (&str, Time, i64)>) {
        let signal = |(product, at, value)| json!({"id": uuid::Uuid::new_v4(), "product": product, "metric": "revenue", "value": value, "at": at});
        self.app
            .post("/v1/signals", json!({"signals": Vec::from_iter(sales.into_iter().map(signal))}))
            .await
            .ok();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_periods_are_what_top_served_across_a_restart() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("abcde")).await;
    let end = Utc::now() + TimeDelta::seconds(600);
    let plan =
        json!({"name": "Try", "ops": e_first(), "ends_at": end, "test": {"period_seconds": 1}});
    let plan = app.post("/v1/categories/c/plans", plan).await.ok();
    app.post(&format!("{}/publish", path(&plan)), json!({})).await.ok();

    // Each is when it was asked for, when it had come, and whether e was first.
    let mut seen = Vec::new();
    let mut watch = async |api: &Api, after: Time| {
        eventually("two more pairs count", async || {
            let (asked, served) = (Utc::now(), api.served("c").await);
            seen.push((asked, Utc::now(), served[0] == "e"));
            let periods = result(api, &plan, "").await["periods"].take();
            periods.as_array().unwrap().iter().filter(|it| time(&it["from"]) > after).count() >= 4
        })
        .await
    };
    watch(&app, Time::MIN_UTC).await;
    app.send_to("c", "a", json!("bottom")).await;
    app.instance.stop(Signal::SIGKILL).await;
    let stopped = Utc::now();
    eventually("three periods pass", async || Utc::now() > stopped + TimeDelta::seconds(3)).await;
    let (restarted, instance) = (Utc::now(), app.stores.serve(&[]).await);
    let api = app.at(&instance);
    watch(&api, restarted).await;
    assert_eq!(result(&api, &plan, "").await["verdict"], "running");
    api.end(&plan).await;
    assert_eq!(api.served("c").await.concat(), "bcdea");

    let found = result(&api, &plan, "").await;
    assert!(found["verdict"] == "unclear" && found["left_out"].as_u64() >= Some(4), "{found}");
    let mut checked = 0;
    for pair in found["periods"].as_array().unwrap().chunks(2) {
        assert_ne!(pair[0]["on"], pair[1]["on"]);
        for period in pair {
            let (from, to) = (time(&period["from"]), time(&period["to"]));
            assert!(to <= stopped || from >= restarted, "{period} is in the outage");
            for (asked, _, is_on) in
                seen.iter().filter(|(asked, came, _)| *asked >= from && *came < to)
            {
                assert_eq!(period["on"], *is_on, "at {asked} in {period}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 8, "only {checked} pages fell in a period");
    app.cli(&["verify"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_is_of_the_members_sales_in_the_periods_that_were_served() {
    let mut shop = Shop::open().await;
    shop.app.stock(&letters("xy")).await;
    let ops = json!([{"op": "add", "products": ["x"], "to": "top"}]);
    let plan = shop.test(25, json!({"ops": ops})).await;
    assert_eq!(result(&shop.app, &plan, "").await["detectable"], Value::Null);
    // Four weeks of four sales an hour. Counting alone then allows an error of 2 / √(24 × 0.95 × 4).
    shop.sell((0..28 * 24 * 4).map(|n| ("a", hour(-1) - HOUR / 4 * (n + 1), 10))).await;
    let before = result(&shop.app, &plan, "").await;
    assert_eq!((&before["verdict"], &before["planned"]), (&Value::Null, &json!(24)));
    assert!((0.8..1.0).contains(&before["detectable"].as_f64().unwrap()), "{before}");
    let longer =
        result(&shop.app, &plan, "ends_at=2025-06-30T00:00:00Z&period_seconds=10800").await;
    assert!((0.1..0.13).contains(&longer["detectable"].as_f64().unwrap()), "{longer}");

    // One outage lies within period 4, and another reaches from period 9 into period 10.
    shop.run_to(hour(4)).await;
    shop.jump_to(hour(4) + HOUR * 3 / 4).await;
    shop.run_to(hour(9)).await;
    shop.jump_to(hour(10) + HOUR / 4).await;
    shop.run_to(hour(13)).await;
    let running = result(&shop.app, &plan, "").await;
    assert_eq!((&running["verdict"], &running["lift"]), (&json!("running"), &Value::Null));
    assert_eq!(
        (running["periods"].as_array().unwrap().len(), &running["left_out"]),
        (6, &json!(6))
    );
    shop.run_to(hour(24)).await;
    assert_eq!(shop.order().await, "abcde", "an hour without a partner is off");
    shop.run_to(hour(25)).await;

    let periods = result(&shop.app, &plan, "").await["periods"].take();
    let periods = periods.as_array().unwrap();
    assert_eq!((periods.len(), time(&periods[0]["from"])), (18, hour(0) + TimeDelta::minutes(3)));
    for period in periods {
        let (from, value) = (time(&period["from"]), if period["on"] == true { 100 } else { 60 });
        shop.sell([
            ("b", from, value),
            ("x", from, 20),
            ("y", from, 999),
            ("b", from - TimeDelta::seconds(1), 999),
        ])
        .await;
    }
    let found = result(&shop.app, &plan, "").await;
    let totals = found["periods"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["on"] == true, it["total"].as_f64().unwrap()));
    assert!(totals.into_iter().all(|it| it == (true, 120.0) || it == (false, 80.0)), "{found}");
    let [low, lift, high] = ["low", "lift", "high"].map(|name| found[name].as_f64().unwrap());
    assert!(
        found["verdict"] == "better" && low <= lift && lift <= high && (lift - 0.5).abs() < 0.01,
        "{found}"
    );
    assert_eq!(result(&shop.app, &plan, "metric=sales").await["verdict"], "unclear");
    let mistyped = format!("/v1/plans/{}/result?metric=revnue", plan["id"].as_str().unwrap());
    shop.app.get(&mistyped).await.refused(422, "invalid_input", "no metric \"revnue\"");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recipe_ranks_only_while_its_test_is_on_and_hand_moves_outlast_it() {
    let mut shop = Shop::open().await;
    shop.app
        .put(
            "/v1/recipes/back",
            json!({"rank": [{"by": "name", "order": "desc"}], "every": "hour"}),
        )
        .await
        .ok();
    let plan = shop.test(48, json!({"recipe": "back"})).await;
    shop.run_until(&plan, true).await;
    assert_eq!(shop.order().await, "edcba");
    shop.app.send_to("c", "b", json!("top")).await;
    for _ in 0..2 {
        shop.run_until(&plan, false).await;
        assert_eq!(shop.order().await, "bacde");
        shop.run_until(&plan, true).await;
        assert_eq!(shop.order().await, "bedca");
    }
    shop.app.end(&plan).await;
    assert_eq!(shop.order().await, "bacde");
    shop.app.stores_agree("c").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_people_decide_during_a_test_stands_in_its_later_periods() {
    let mut shop = Shop::open().await;
    shop.app.stock(&letters("xy")).await;
    let ops = json!([{"op": "add", "products": ["x", "y"], "to": "top"}, {"op": "pin", "product": "e", "position": 1}]);
    let plan = shop.test(48, json!({"ops": ops})).await;
    shop.run_until(&plan, true).await;
    shop.serves("exyabcd").await;
    let ops =
        json!([{"op": "unpin", "product": "e"}, {"op": "move", "products": ["d"], "to": "top"}]);
    shop.app.change("c", json!({"ops": ops})).await.ok();
    let removal =
        shop.app.change("c", json!({"ops": [{"op": "remove", "products": ["x"]}]})).await.ok();
    for _ in 0..2 {
        shop.run_until(&plan, false).await;
        shop.serves("dabce").await;
        assert_eq!(shop.app.all_ids(&format!("{}/preview", path(&plan))).await.concat(), "dyabce");
        shop.run_until(&plan, true).await;
        shop.serves("dyabce").await;
    }
    shop.run_until(&plan, false).await;
    shop.app.undo(&removal).await.ok();
    shop.run_until(&plan, true).await;
    shop.serves("dxyabce").await;
    shop.app.end(&plan).await;
    shop.serves("dabce").await;
    shop.app.cli(&["verify"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn refusals_while_a_test_is_off_name_the_test() {
    let mut shop = Shop::open().await;
    let plan = shop.test(48, json!({"ops": e_first()})).await;
    let start = shop.run_until(&plan, true).await;
    let sheet = shop.app.get("/v1/categories/c/export").await.text;
    shop.run_until(&plan, false).await;
    shop.app.import("", sheet).await.refused(409, "conflict", "The test “Try” moved");
    let ending = format!("POST {}/end", path(&plan));
    shop.app.undo(&json!({"id": start})).await.refused(409, "conflict", &ending);
    let history = shop.app.get("/v1/history/changes?category=c").await.ok();
    let end = &history["items"][0];
    assert_eq!(json!([end["items"][0]["source"], end["can_undo"]]), json!(["plan_end", false]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shop_that_keeps_no_order_takes_no_push_and_voids_no_period() {
    let mut shop = Shop::open().await;
    // The setting may be older than the link, which has the form of Vendure's ids.
    shop.app.put("/v1/categories/c", json!({"push": true})).await.ok();
    shop.app
        .stores
        .sql()
        .await
        .batch_execute("UPDATE categories SET collection = '7'")
        .await
        .unwrap();
    let plan = shop.test(12, json!({"ops": e_first()})).await;
    shop.run_to(hour(4)).await;
    let found = result(&shop.app, &plan, "").await;
    assert_eq!((found["periods"].as_array().unwrap().len(), &found["left_out"]), (4, &json!(0)));

    let push = async |on: bool| shop.app.put("/v1/categories/c", json!({"push": on})).await;
    push(false).await.ok();
    push(true).await.refused(422, "invalid_input", "for Shopify alone");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_test_keeps_its_pins_booked_and_its_past_periods_past() {
    let mut shop = Shop::open().await;
    let pin = |product| json!([{"op": "pin", "product": product, "position": 1}]);
    let plan = shop.test(48, json!({"ops": pin("e")})).await;
    shop.run_until(&plan, true).await;
    shop.run_until(&plan, false).await;
    shop.app.change("c", json!({"ops": pin("b")})).await.refused(409, "plan_overlap", "Try");
    assert_eq!(shop.app.get(&format!("{}/preview", path(&plan))).await.ok()["items"][0]["id"], "e");
    let end = shop
        .app
        .stores
        .sql()
        .await
        .query_one("SELECT id FROM changes WHERE source = 'plan_end'", &[])
        .await;
    let end = json!({"id": end.unwrap().get::<_, uuid::Uuid>(0)});
    shop.app.undo(&end).await.refused(409, "conflict", "a period of the test");

    let start = shop.run_until(&plan, true).await;
    shop.app.undo(&json!({"id": start})).await.ok();
    shop.run_to(shop.now + HOUR * 3).await;
    assert_eq!(shop.app.served("c").await.concat(), "abcde");
    assert_eq!(result(&shop.app, &plan, "").await["verdict"], "unclear");
    assert_eq!(shop.app.count("SELECT count(due_at) FROM test_periods").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_period_counts_only_once_the_shop_has_its_order() {
    let shopify = StandIn::start().await;
    shopify.shelve("c", &letters("abcde")).await;
    let app = TestApp::with_env(&shopify.env()).await;
    eventually("it is pulled", async || app.get("/v1/categories/c").await.status == 200).await;
    app.put("/v1/categories/c", json!({"push": true})).await.ok();
    let plan = json!({"name": "Try", "ops": e_first(), "ends_at": Utc::now() + HOUR, "test": {"period_seconds": 5}});
    let plan = app.post("/v1/categories/c/plans", plan).await.ok();
    app.post(&format!("{}/publish", path(&plan)), json!({})).await.ok();
    let progress = async || {
        let found = result(&app, &plan, "").await;
        (found["periods"].as_array().unwrap().len(), found["left_out"].as_u64().unwrap())
    };
    eventually("a pair counts", async || progress().await.0 > 0).await;
    shopify.set(json!({"status": 500})).await;
    let (counted, left_out) = progress().await;
    eventually("another pair passes", async || progress().await != (counted, left_out)).await;
    assert_eq!(progress().await, (counted, left_out + 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_test_that_could_not_be_believed_is_refused() {
    let mut shop = Shop::open().await;
    let create = async |app: &Api, start: Option<i32>, end: Option<i32>, seconds: u32| {
        let plan = json!({
            "name": "Other", "ops": e_first(), "starts_at": start.map(hour), "ends_at": end.map(hour),
            "test": {"period_seconds": seconds},
        });
        app.post("/v1/categories/c/plans", plan).await
    };
    create(&shop.app, None, None, 3_600).await.refused(422, "invalid_input", "`ends_at`");
    create(&shop.app, Some(0), Some(11), 3_600).await.refused(
        422,
        "invalid_input",
        "at least 12 periods",
    );
    create(&shop.app, Some(0), Some(11), 0).await.refused(422, "invalid_input", "period_seconds");
    create(&shop.app, Some(0), Some(99), u32::MAX).await.refused(
        422,
        "invalid_input",
        "at least 12 periods",
    );
    create(&shop.app, Some(0), Some(99), 1).await.refused(422, "limit_exceeded", "periods");

    let plan = shop.test(24, json!({"ops": e_first()})).await;
    create(&shop.app, Some(23), Some(48), 3_600).await.refused(409, "plan_overlap", "\"Try\"");
    create(&shop.app, Some(24), Some(48), 3_600).await.ok();
    let draft = create(&shop.app, None, Some(20), 3_600).await.ok();
    shop.run_to(hour(1)).await;
    shop.app.post(&format!("{}/publish", path(&draft)), json!({})).await.refused(
        409,
        "plan_overlap",
        "\"c\"",
    );
    shop.app.put(&path(&plan), json!({"ends_at": null})).await.refused(
        422,
        "invalid_input",
        "needs an end",
    );
    shop.app.put(&path(&plan), json!({"ends_at": hour(30)})).await.refused(
        409,
        "plan_overlap",
        "Other",
    );
    shop.app.put(&path(&plan), json!({"test": null})).await.refused(409, "plan_started", "`test`");
    shop.app.put(&path(&plan), json!({"name": "Renamed"})).await.ok();

    shop.app.put(&path(&draft), json!({"test": null})).await.ok();
    shop.app.get(&format!("{}/result", path(&draft))).await.refused(409, "conflict", "no `test`");
    shop.app.storefront.get(&format!("{}/result", path(&plan))).await.refused(403, "forbidden", "");
    shop.app.delete(&path(&plan)).await.ok();
    assert_eq!(shop.order().await, "abcde");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_test_and_its_sales_keep_to_their_holders_categories() {
    let mut shop = Shop::open().await;
    shop.app.shelve("d", &letters("ab")).await;
    let holder = json!({"name": "lee", "role": "merchandiser", "categories": ["c"]});
    let token = shop.app.admin.post("/v1/tokens", holder).await.ok();
    let lee = Api::new(&shop.app.instance.url, token["token"].as_str().unwrap());
    let plan = |categories: &[&str], start| {
        json!({
            "name": "Try", "categories": categories, "ops": e_first(), "starts_at": hour(start), "ends_at": hour(start + 12),
            "test": {"period_seconds": 3_600},
        })
    };
    let shared = shop.app.post("/v1/plans", plan(&["c", "d"], 20)).await.ok();
    lee.get(&format!("{}/result", path(&shared))).await.refused(
        403,
        "forbidden",
        "not one of yours",
    );
    lee.import("", "date,sku,quantity,revenue\n2025-05-01,a,1,1").await.refused(
        403,
        "forbidden",
        "whole shop",
    );

    let own = lee.post("/v1/plans", plan(&["c"], 0)).await.ok();
    shop.run_to(hour(2)).await;
    assert_eq!(result(&lee, &own, "").await["periods"].as_array().unwrap().len(), 2);
    shop.app.admin.delete(&format!("/v1/tokens/{}", token["id"].as_str().unwrap())).await.ok();
    shop.run_to(hour(6)).await;
    let found = result(&shop.app, &own, "").await;
    assert!(shop.order().await == "abcde" && found["left_out"].as_u64() >= Some(2), "{found}");
}
