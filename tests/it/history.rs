use chrono::{SecondsFormat, TimeDelta, Utc};
use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, letters, numbered},
    model::Model,
};

#[tokio::test]
async fn every_filter_and_page_size_agrees_with_filtering_the_whole() {
    let app = TestApp::start().await;
    let (jonas, random) = (app.colleague("jonas").await, &mut StdRng::seed_from_u64(4));
    let mut model = Model::shelved(&app, 10, 8).await;
    app.shelve("d", &numbered(10)).await;
    for step in 0..60 {
        model.random_step(random, if step % 3 == 0 { &jonas } else { &app }).await;
    }
    let all = app.auditor.all("/v1/history?limit=1000").await;
    let time = |row: &Value| row["at"].as_str().unwrap().parse::<chrono::DateTime<Utc>>().unwrap();
    assert!(all.is_sorted_by_key(|row| std::cmp::Reverse(time(row))));
    let rows = "SELECT (SELECT count(*) FROM ranking_history WHERE action <> 'respace') + count(name) FROM changes";
    assert_eq!(all.len() as i64, app.count(rows).await);

    let (from, to) = (all[all.len() / 2]["at"].as_str().unwrap(), all[9]["at"].as_str().unwrap());
    let filters =
        [("category", "c"), ("product", "p3"), ("actor", "jonas"), ("from", from), ("to", to)];
    for (subset, action) in (0..32)
        .flat_map(|subset| [None, Some("move"), Some("settings")].map(|action| (subset, action)))
    {
        let chosen = filters
            .into_iter()
            .enumerate()
            .filter(|(n, _)| subset & (1 << n) != 0)
            .map(|(_, filter)| filter);
        let chosen: Vec<_> = chosen.chain(action.map(|action| ("action", action))).collect();
        let holds = |row: &&Value| {
            chosen.iter().all(|&(name, value)| match name {
                "from" => time(row) >= time(&json!({"at": value})),
                "to" => time(row) < time(&json!({"at": value})),
                "action" => row["actions"].as_array().unwrap().contains(&json!(value)),
                _ => row[name] == value,
            })
        };
        let query: String = chosen.iter().map(|(name, value)| format!("&{name}={value}")).collect();
        let found = app.auditor.all(&format!("/v1/history?limit={}{query}", 3 + subset % 5)).await;
        assert_eq!(
            found.iter().collect::<Vec<_>>(),
            all.iter().filter(holds).collect::<Vec<_>>(),
            "{query}"
        );
    }
}

#[tokio::test]
async fn paging_neither_skips_nor_repeats_while_changes_arrive() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcdefg")).await;
    let expected = app.auditor.all("/v1/history?limit=1000").await;

    let (mut found, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = app.auditor.get(&format!("/v1/history?limit=1{cursor}")).await.ok();
        found.push(page["items"][0].clone());
        app.apply("c", json!({"op": "swap", "a": "a", "b": "b"})).await;
        let Some(next) = page["next"].as_str() else { break };
        cursor = format!("&cursor={next}");
    }
    assert_eq!(found, expected);
}

#[tokio::test]
async fn csv_streams_every_match_and_keeps_text_as_text() {
    let app = TestApp::start().await;
    app.shelve("c", &[numbered(2_500), vec!["=1+1".into(), "00123".into()]].concat()).await;
    let swap = json!({"ops": [{"op": "swap", "a": "=1+1", "b": "00123"}], "reason": "@risk, \"quoted\"\nline"});
    app.change("c", swap).await.ok();
    let since = (Utc::now() - TimeDelta::hours(1)).to_rfc3339_opts(SecondsFormat::Secs, true);

    let reply = app.auditor.get(&format!("/v1/history?format=csv&from={since}")).await;

    assert_eq!(reply.header("content-type"), Some("text/csv; charset=utf-8"));
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(reply.text.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 2 + 2_502 + 1);
    assert_eq!(
        [&rows[0]["product"], &rows[1]["product"], &rows[0]["from"], &rows[0]["to"]],
        ["'00123", "'=1+1", "2502", "2501"]
    );
    assert_eq!(rows[0]["reason"], "'@risk, \"quoted\"\nline");
}
