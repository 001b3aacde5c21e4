//! Ending campaigns, and undoing old changes, in a category with a long history of hourly runs.
//!
//! The history is made through the library, on a clock that runs ahead. So the server that is timed has
//! nothing due, and it is started afresh each time, so that its peak memory is that of the one request.

use std::time::Instant;

use chrono::{TimeDelta, Utc};
use endcap::domain::Time;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{from_value, json};

use crate::{
    app::{Past, Reply, TestApp},
    measure::{Target::*, load, median, peak_megabytes, settle},
};

struct Shop {
    app: TestApp,
    past: Past,
    size: usize,
    now: Time,
    random: StdRng,
    running: Vec<String>,
    /// A drag for each working day.
    drags: Vec<String>,
}

impl Shop {
    async fn open(size: usize) -> Self {
        let app = TestApp::start().await;
        load(&app, 0..size, |_| "c".into()).await;
        app.put("/v1/recipes/r", json!({"rank": [{"by": "price"}], "every": "hour"})).await.ok();
        app.put("/v1/categories/c", json!({"recipe": "r"})).await.ok();
        let (past, random) = (app.stores.past().await, StdRng::seed_from_u64(1));
        let mut shop =
            Self { app, past, size, now: Utc::now(), random, running: vec![], drags: vec![] };
        shop.app.instance.stop(nix::sys::signal::Signal::SIGTERM).await;
        shop.start_campaign().await;
        shop
    }

    fn some(&mut self, count: usize) -> Vec<String> {
        rand::seq::index::sample(&mut self.random, self.size, count)
            .iter()
            .map(|n| format!("p{n}"))
            .collect()
    }

    async fn start_campaign(&mut self) {
        let ops = json!([{"op": "move", "products": self.some(20), "to": "top"}, {"op": "hide", "products": self.some(5)}]);
        let edit = json!({"name": "Weekly", "categories": ["c"], "ops": ops, "ends_at": self.now + TimeDelta::days(30)});
        let (campaigns, context) = (&self.past.0.campaigns, self.past.at(self.now));
        let plan = campaigns.create_plan(&context, from_value(edit).unwrap()).await.unwrap();
        self.running.push(campaigns.publish_plan(&context, plan.id).await.unwrap().id.to_string());
    }

    /// Each run puts another fifteenth of the products first. The week ends with the next campaign's start.
    async fn pass_week(&mut self) {
        let category = "c".parse().unwrap();
        for hour in 0..7 * 24 {
            self.now += TimeDelta::hours(1);
            let (context, price) = (self.past.at(self.now), self.random.random_range(10..94));
            let recipe = json!({"rank": [{"first": {"field": "price", "at_least": price, "at_most": price + 6}}]});
            let (dragged, services) = (self.some(2), &self.past.0);
            services
                .recipes
                .put_recipe(&context, &"r".parse().unwrap(), from_value(recipe).unwrap())
                .await
                .unwrap();
            services.recipes.run_if_due(&category).await.unwrap();
            if hour % 24 == 10 && hour < 5 * 24 {
                let drag = json!({"ops": [{"op": "move", "products": dragged[..1], "to": {"before": dragged[1]}}]});
                let receipt =
                    services.arranging.change(&context, &category, from_value(drag).unwrap()).await;
                self.drags.extend(receipt.unwrap().id.map(|id| id.to_string()));
            }
        }
        self.start_campaign().await;
    }

    /// Returns the answer, the milliseconds that it took, and the server's peak megabytes.
    async fn time(&self, path: &str) -> (Reply, f64, f64) {
        settle(&self.app).await;
        let instance = self.app.stores.serve(&[]).await;
        let api = self.app.at(&instance);
        api.get("/v1/categories/c").await.ok();
        let started = Instant::now();
        let reply = api.post(path, json!({})).await;
        (reply, started.elapsed().as_secs_f64() * 1e3, peak_megabytes(&instance))
    }

    /// Passes weeks, and ends the older campaign after each. Returns the median time and the peak memory.
    async fn time_ends(&mut self, weeks: usize) -> (f64, f64) {
        let (mut times, mut peak) = (vec![], 0.0_f64);
        for _ in 0..weeks {
            self.pass_week().await;
            let path = format!("/v1/plans/{}/end", self.running.remove(0));
            let (reply, milliseconds, megabytes) = self.time(&path).await;
            assert_eq!(reply.ok()["status"], "ended");
            times.push(milliseconds);
            peak = peak.max(megabytes);
        }
        (median(times), peak)
    }

    async fn pass_weeks(&mut self, weeks: usize) {
        for _ in 0..weeks {
            self.pass_week().await;
            let plan = self.running.remove(0).parse().unwrap();
            self.past.0.campaigns.end_plan(&self.past.at(self.now), plan).await.unwrap();
        }
    }

    async fn time_undo(&self, what: &str, drag: usize, [seconds, megabytes]: [f64; 2]) {
        let (reply, milliseconds, peak) =
            self.time(&format!("/v1/changes/{}/undo?dry_run=true", self.drags[drag])).await;
        let outcome = if reply.json()["cause"] == "too_old" {
            "refused"
        } else {
            reply.ok()["changed"].as_u64().map(|_| "done").unwrap()
        };
        AtMost(seconds)
            .figure(&format!("undoing a drag {what} ({outcome}), in s"), milliseconds / 1e3);
        AtMost(megabytes).figure("its peak memory in MB", peak);
    }

    async fn describe(&self) {
        let counts = [
            self.app.count("SELECT count(*) FROM changes").await,
            self.app.count("SELECT count(*) FROM ranking_history").await,
        ];
        println!("  {} members, {} changes, {} rows of history", self.size, counts[0], counts[1]);
        self.app.cli(&["verify"]).await;
    }
}

pub async fn of_overlapping_campaigns() {
    let mut shop = Shop::open(5_000).await;
    let (new, _) = shop.time_ends(1).await;
    shop.pass_weeks(48).await;
    let (old, peak) = shop.time_ends(3).await;
    shop.describe().await;
    AtMost(1.0).figure("ending a campaign after a year, in s", old / 1e3);
    AtMost(2.0).ratio("the same in ms, beside the shop's first", old, new);
    AtMost(100.0).figure("its peak memory in MB", peak);
    shop.time_undo("from the first week", 0, [1.0, 100.0]).await;
    shop.time_undo("from six weeks ago", shop.drags.len() - 30, [1.0, 100.0]).await;

    shop.app.stores.sql().await.batch_execute("DELETE FROM checkpoints").await.unwrap();
    let (upgraded, peak) = shop.time_ends(1).await;
    println!("  with no checkpoint, as once after an upgrade: {upgraded:.0} ms and {peak:.0} MB");
}

pub async fn a_month_among_many() {
    let mut shop = Shop::open(50_000).await;
    shop.pass_weeks(3).await;
    let (milliseconds, peak) = shop.time_ends(1).await;
    shop.describe().await;
    AtMost(5.0).figure("ending a campaign among 50,000 after a month, in s", milliseconds / 1e3);
    AtMost(256.0).figure("its peak memory in MB", peak);
    shop.time_undo("from the first week", 0, [5.0, 256.0]).await;
}
