//! Random signals against a plain `GROUP BY`, with Postgres's own time zone rules.

use chrono::{DateTime, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use tokio_postgres::Client;

use super::{fills, sale, send, set_clock, with};
use crate::app::{Api, Stores, TestApp, numbered};

/// Late on a Sunday of 25 hours in Berlin.
const NOW: &str = "2025-10-26T22:30:00Z";
const TODAY: &str = "2025-10-26";
/// Also a day of 23 hours, and the days on either side of each.
const PAST: [&str; 4] = ["2025-10-25", "2025-09-30", "2025-03-30", "2025-03-31"];
const PRODUCTS: usize = 40;

/// Rank, id, and for staff the total, the previous total and the gain.
type Line = (i64, String, [Option<Decimal>; 3]);

struct Shop {
    app: TestApp,
    /// Has the table `sent`, which holds each signal once.
    sql: Client,
    sent: Vec<Value>,
    random: StdRng,
}

#[tokio::test]
async fn random_signals_agree_with_a_group_by_from_redis_and_from_postgres() {
    let stores = Stores::start().await;
    set_clock(&stores, NOW).await;
    let env = [("ENDCAP_TIMEZONE", "Europe/Berlin"), ("ENDCAP_CACHE_MB", "0")];
    let app = TestApp::on(stores, &env).await;
    app.stock(&numbered(PRODUCTS)).await;
    app.shelve("c", &numbered(PRODUCTS / 2)).await;
    app.shelve("d", &["p5", "p6", "p7"].map(String::from)).await;
    let sql = app.stores.sql().await;
    let table = r#"CREATE TEMP TABLE sent (id text PRIMARY KEY, product text COLLATE "C", metric text, value numeric, at timestamptz)"#;
    sql.batch_execute(table).await.unwrap();
    let mut shop = Shop { app, sql, sent: vec![], random: StdRng::seed_from_u64(7) };

    for round in 0..3 {
        shop.trade().await;
        shop.rearrange(round).await;
        shop.trade().await;
        shop.app.cli(&["verify"]).await;

        let before = fills(&shop.app).await;
        shop.compare(None, TODAY).await;
        let after = fills(&shop.app).await;
        assert!(after[0] > before[0] && after[1] == before[1], "{before:?} {after:?}");
        shop.compare(Some("c"), TODAY).await;
    }
    // From here on p5 is hidden in all of its categories.
    shop.app.apply("d", json!({"op": "hide", "products": ["p5"]})).await;
    shop.compare(None, TODAY).await;
    for date in PAST {
        shop.compare(None, date).await;
    }

    shop.app.stores.redis.kill().await;
    shop.trade().await;
    let before = fills(&shop.app).await;
    shop.compare(None, TODAY).await;
    assert_eq!(fills(&shop.app).await[0], before[0]);
}

impl Shop {
    async fn trade(&mut self) {
        let mut batch = Vec::new();
        for _ in 0..120 {
            let again = self.sent.choose(&mut self.random).cloned();
            let signal =
                again.filter(|_| self.random.random_bool(0.2)).unwrap_or_else(|| self.invent());
            self.sent.push(signal.clone());
            batch.push(signal);
        }
        let receipt = send(&self.app, &batch).await.ok();
        let keep = "INSERT INTO sent SELECT * FROM jsonb_populate_recordset(NULL::sent, $1) ON CONFLICT DO NOTHING";
        let new = self.sql.execute(keep, &[&json!(batch)]).await.unwrap();
        assert_eq!(receipt, json!({"counted": new, "duplicates": 120 - new}));
    }

    fn invent(&mut self) -> Value {
        let random = &mut self.random;
        let value = [
            json!(1),
            json!(1),
            json!(2),
            json!("1.00"),
            json!(0.1),
            json!("0.9"),
            json!(-1),
            json!(-2),
        ];
        let product = format!("p{}", random.random_range(0..PRODUCTS));
        let signal = sale(&product, value.choose(random).unwrap().clone());
        // Many fall exactly on a midnight.
        let (latest, half_hours) =
            *[(NOW, 110), (NOW, 110), (NOW, 3_000), ("2025-04-01T00:00:00Z", 150)]
                .choose(random)
                .unwrap();
        let at = latest.parse::<DateTime<Utc>>().unwrap()
            - TimeDelta::minutes(30 * random.random_range(0..half_hours));
        with(
            with(signal, "at", at),
            "metric",
            if random.random_bool(0.9) { "sales" } else { "views" },
        )
    }

    async fn rearrange(&self, round: usize) {
        let (app, p) = (&self.app, |n: usize| format!("p{}", n + round));
        app.apply("c", json!({"op": "add", "products": [p(20), p(25)]})).await;
        app.apply("c", json!({"op": "remove", "products": [p(0)]})).await;
        app.apply("c", json!({"op": "hide", "products": [p(5)]})).await;
        app.delete(&format!("/v1/products/{}", p(15))).await.ok();
        let publication =
            (10..13).chain(30..37).map(|n| json!({"id": p(n), "published": n % 10 == 0}));
        app.patch_products(publication.collect()).await.ok();
    }

    async fn compare(&self, category: Option<&str>, date: &str) {
        let path =
            category.map_or("/v1/leaders".into(), |id| format!("/v1/categories/{id}/leaders"));
        for (api, public) in [(&self.app.auditor, false), (&self.app.storefront, true)] {
            for period in ["day", "week", "month", "all"] {
                for by in ["total", "previous", "gain"] {
                    let query = format!("metric=sales&period={period}&by={by}&date={date}");
                    let expected = self.group_by(category, public, date, period, by).await;
                    assert!(
                        date != TODAY || expected.is_empty() == (period == "all" && by != "total")
                    );
                    let found = api.all(&format!("{path}?{query}&limit=15")).await;
                    assert_eq!(lines(&found), expected, "{path}?{query}, public: {public}");
                    compare_ranks(api, &path, &query, &expected).await;
                }
            }
        }
    }

    async fn group_by(
        &self,
        category: Option<&str>,
        public: bool,
        date: &str,
        period: &str,
        by: &str,
    ) -> Vec<Line> {
        let (current, before) = match period {
            "all" => ("true".into(), "false".into()),
            _ => {
                let same = format!(
                    "date_trunc('{period}', at AT TIME ZONE 'Europe/Berlin') = date_trunc('{period}', '{date}'::timestamp)"
                );
                (same.clone(), format!("{same} - interval '1 {period}'"))
            }
        };
        let sql = format!(
            "SELECT rank() OVER (ORDER BY {by} DESC), product, coalesce(total, 0), coalesce(previous, 0), gain
             FROM (SELECT *, CASE WHEN previous > 0 THEN round((coalesce(total, 0) - previous) / previous, 12) END AS gain
                   FROM (SELECT product, sum(value) FILTER (WHERE {current}) AS total,
                                sum(value) FILTER (WHERE {before}) AS previous
                         FROM sent WHERE metric = 'sales' GROUP BY product) sums) figures
             WHERE {by} IS NOT NULL
               AND product IN (SELECT id FROM products WHERE NOT $2 OR published AND NOT deleted)
               AND NOT ($2 AND product IN (SELECT product FROM members WHERE score IS NOT NULL GROUP BY product HAVING bool_and(hidden)))
               AND ($1::text IS NULL OR product IN (
                   SELECT product FROM members WHERE category = $1 AND score IS NOT NULL AND NOT ($2 AND hidden)))
             ORDER BY 1, 2"
        );
        let rows = self.sql.query(&sql, &[&category, &public]).await.unwrap();
        let figure = |row: &tokio_postgres::Row, n| {
            row.get::<_, Option<Decimal>>(n).filter(|_| !public).map(|n| n.round_dp(8))
        };
        rows.iter().map(|row| (row.get(0), row.get(1), [2, 3, 4].map(|n| figure(row, n)))).collect()
    }
}

/// Of the second product and of the last but one, which lack a neighbour each.
async fn compare_ranks(api: &Api, path: &str, query: &str, expected: &[Line]) {
    for place in [1, expected.len().saturating_sub(2)].into_iter().filter(|n| *n < expected.len()) {
        let found = api.get(&format!("{path}/{}?{query}", expected[place].1)).await.ok();
        let side = |name: &str| lines(found[name].as_array().unwrap());
        assert_eq!(side("above"), expected[place.saturating_sub(2)..place]);
        assert_eq!(side("below"), expected[place + 1..expected.len().min(place + 3)]);
        assert_eq!(lines(&[found]), expected[place..=place]);
    }
}

fn lines(items: &[Value]) -> Vec<Line> {
    let line = |item: &Value| {
        let figure = |name| Some(item.get(name)?.as_str()?.parse::<Decimal>().unwrap().round_dp(8));
        (
            item["rank"].as_i64().unwrap(),
            item["id"].as_str().unwrap().into(),
            ["total", "previous", "gain"].map(figure),
        )
    };
    items.iter().map(line).collect()
}
