//! A test of a recipe among 5,000 products, with a person's move in each period and a year of sales.

use std::fmt::Write;

use chrono::{SubsecRound, TimeDelta, Utc};
use endcap::auth::Rights;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{
    app::TestApp,
    measure::{Target::*, load, median, milliseconds, settle},
};

const SIZE: usize = 5_000;
const SALES: usize = 500_000;
const PERIOD: TimeDelta = TimeDelta::minutes(1);
/// Three periods in four begin with a switch.
const PERIODS: i32 = 320;

pub async fn of_many_switches() {
    let (mut app, random) = (TestApp::start().await, &mut StdRng::seed_from_u64(1));
    load(&app, 0..SIZE, |_| "c".into()).await;
    app.put("/v1/recipes/cheap", json!({"rank": [{"by": "price"}]})).await.ok();
    let start = Utc::now().trunc_subsecs(0) + PERIOD;
    let (end, mut sheet) = (start + PERIOD * PERIODS, String::from("date,sku,quantity,revenue\n"));
    for _ in 0..SALES {
        let at = end - TimeDelta::seconds(random.random_range(0..365 * 86_400));
        let (product, revenue) = (random.random_range(0..SIZE), random.random_range(5..200));
        writeln!(sheet, "{},p{product},1,{revenue}", at.to_rfc3339()).unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, sheet).unwrap();
    app.cli(&["import", file.path().to_str().unwrap()]).await;
    settle(&app).await;
    let plan = json!({
        "name": "Cheap first", "recipe": "cheap", "starts_at": start, "ends_at": end,
        "test": {"period_seconds": PERIOD.num_seconds()},
    });
    let id = app.post("/v1/categories/c/plans", plan).await.ok()["id"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();

    // The library does the jobs' work, on a clock that runs ahead.
    app.instance.stop(nix::sys::signal::Signal::SIGINT).await;
    let past = app.stores.past().await;
    let (campaigns, mut was_on, mut switches) = (&past.0.campaigns, false, [vec![], vec![]]);
    for quarter in 0..PERIODS * 4 {
        let now = start + PERIOD / 4 * quarter;
        past.at(now);
        let step = async || match quarter {
            0 => campaigns.take_due_step(id).await.unwrap(),
            _ => campaigns.advance_test(id).await.unwrap(),
        };
        let took = milliseconds(1, step).await;
        let is_on = campaigns.plan(&Rights::ALL, id).await.unwrap().change.is_some();
        if is_on != std::mem::replace(&mut was_on, is_on) {
            switches[usize::from(is_on)].push(took);
        }
        if quarter % 4 == 1 {
            let (product, position) =
                (format!("p{}", random.random_range(0..SIZE)), random.random_range(1..SIZE));
            past.change(
                now,
                "c",
                json!([{"op": "move", "products": [product], "to": {"position": position}}]),
            )
            .await;
        }
    }
    past.at(end);
    campaigns.take_due_step(id).await.unwrap();
    for (what, times) in ["off", "on"].into_iter().zip(switches) {
        let [first, late] = [0..5, 98..103].map(|some| median(times[some].to_vec()));
        AtMost(2.0).ratio(
            &format!("switching {what} in ms: about the 200th beside the first"),
            late,
            first,
        );
    }
    let result = async || {
        let found = campaigns.result(&Rights::ALL, id, Default::default()).await.unwrap();
        assert!(
            found.periods.len() == PERIODS as usize
                && found.lift.is_some()
                && found.detectable.is_some()
        );
    };
    AtMost(1.0).figure(
        &format!("a result among {SALES} sales, in s"),
        milliseconds(5, result).await / 1e3,
    );
}
