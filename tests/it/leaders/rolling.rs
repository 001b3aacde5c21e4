use chrono::{DateTime, TimeDelta, Utc};

use super::*;

#[tokio::test]
async fn a_window_of_days_sums_exactly_those_days_on_every_route() {
    let app = shop(&[]).await;
    let noon: DateTime<Utc> = NOON.parse().unwrap();
    // "a" sold n + 1 on the day n days ago, and "b" only today.
    let sold = |ago: i64| sale_at("a", ago + 1, &(noon - TimeDelta::days(ago)).to_rfc3339());
    let signals: Vec<_> = (0..800).map(sold).chain([sale("b", 20)]).collect();
    send(&app, &signals).await.ok();
    let sum = |ago: i64, days: i64| (ago + 1..=ago + days).sum::<i64>().to_string();

    for (days, date, ago) in [(1, "", 0), (7, "", 0), (45, "&date=2025-06-01", 10), (366, "", 0)] {
        let expected = [sum(ago, days), sum(ago + days, days)].map(Value::from);
        for route in [
            "leaders?by=gain",
            "categories/c/leaders?by=previous",
            "totals?product=a",
            "leaders/a?",
            "categories/c/leaders/a?",
        ] {
            let answer = app.get(&format!("/v1/{route}&days={days}{date}")).await.ok();
            let a = answer.get("items").map_or(&answer, |items| &items[0]);
            assert_eq!([a["total"].clone(), a["previous"].clone()], expected, "{route}, {days}");
        }
    }
    for (days, order) in [(5, "ba"), (6, "ab")] {
        for route in BOTH {
            assert_eq!(
                app.storefront.all_ids(&format!("{route}?days={days}")).await,
                letters(order)
            );
        }
        assert_eq!(app.all_ids(&format!("/v1/trends?days={days}")).await, letters(order));
    }

    let before = fills(&app).await;
    let page = app.storefront.get("/v1/leaders?days=30").await.ok();
    assert_eq!([&page["from"], &page["to"]], ["2025-05-13", "2025-06-11"]);
    assert_eq!(app.storefront.get("/v1/leaders?days=30").await.ok(), page);
    assert_eq!(fills(&app).await, [before[0], before[1] + 1.0]);

    for query in ["days=0", "days=367", "days=7&period=week"] {
        app.get(&format!("/v1/leaders?{query}")).await.refused(422, "invalid_input", "days");
    }
    app.get("/v1/leaders?days=366&date=0001-01-01").await.ok();
}
