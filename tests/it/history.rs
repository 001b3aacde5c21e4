use chrono::{SecondsFormat, TimeDelta, Utc};
use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, letters, numbered},
    model::Model,
    sessions::{Browser, PASSWORD},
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

        let path = format!("/v1/history/changes?limit={}{query}", 5 + subset % 5);
        let record = |row: &Value| (row["category"].clone(), row["version"].clone());
        let expected = found.chunk_by(|a, b| record(a) == record(b));
        let expected = expected.map(|rows| json!([rows.len(), rows[..rows.len().min(3)]]));
        let changes = app.auditor.all(&path).await.into_iter();
        let changes = changes.map(|change| json!([change["total"], change["items"]]));
        assert_eq!(changes.collect::<Value>(), expected.collect::<Value>(), "{query}");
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

    let rows = app.auditor.sheet(&format!("/v1/history?format=csv&from={since}")).await;

    assert_eq!(rows.iter().filter(|row| !row["request"].is_empty()).count(), 2);
    assert_eq!(rows.len(), 2 + 2_502 + 1);
    assert_eq!(
        [&rows[0]["product"], &rows[1]["product"], &rows[0]["from"], &rows[0]["to"]],
        ["'00123", "'=1+1", "2502", "2501"]
    );
    assert_eq!(rows[0]["reason"], "'@risk, \"quoted\"\nline");
}

#[tokio::test]
async fn csv_has_every_hashed_column_as_it_is_stored() {
    let (app, until) = (TestApp::start().await, "2999-01-01T00:00:00Z");
    app.shelve("c", &letters("ab")).await;
    let ops = json!([{"op": "pin", "product": "a", "position": 2, "until": until},
                     {"op": "hide", "products": ["b"], "until": until}, {"op": "hold", "products": ["a"]}]);
    app.undo(&app.change("c", json!({"ops": ops, "reason": "Paid"})).await.ok()).await.ok();
    app.put(
        "/v1/categories/c",
        json!({"sold_out": "sink", "members": {"field": "brand", "is": "Acme"}}),
    )
    .await
    .ok();
    app.delete("/v1/categories/c").await.ok();
    app.put("/v1/categories/c", json!({})).await.ok();

    let (rows, sql) = (app.auditor.sheet("/v1/history?format=csv").await, app.stores.sql().await);
    let stored = "SELECT version::text, line::text, key, coalesce(value, '') FROM (
                      SELECT version, line, to_jsonb(h) - 'action' - 'also' AS columns FROM ranking_history h
                      UNION ALL
                      SELECT version, (name IS NULL)::integer, to_jsonb(c) - 'actions' FROM changes c
                  ) rows, jsonb_each_text(columns)";
    for cell in sql.query(stored, &[]).await.unwrap() {
        let [version, line, column, value] = [0, 1, 2, 3].map(|n| cell.get::<_, &str>(n));
        let row = rows.iter().find(|row| row["version"] == version && row["line"] == line).unwrap();
        let name = if column == "id" { "change" } else { column.trim_end_matches("_position") };
        let found = row.get(name).unwrap_or_else(|| panic!("the CSV lacks {column}"));
        match value.parse::<chrono::DateTime<Utc>>() {
            Ok(time) => assert_eq!(found.parse(), Ok(time), "{column}"),
            // A later setting is stored only where it is not the default.
            Err(_) if value.is_empty() && found == "false" => {}
            Err(_) => assert_eq!(found, value.trim_start_matches(r"\x"), "{column}"),
        }
    }
    let settings = rows.iter().map(|row| &row["settings_action"]).filter(|cell| !cell.is_empty());
    assert_eq!(settings.collect::<Vec<_>>(), ["create", "delete", "edit", "create"]);
}

#[tokio::test]
async fn people_and_products_are_found_as_one_would_type_them_and_namesakes_told_apart() {
    let app = TestApp::start().await;
    app.shelve("c", &numbered(300)).await;
    let names = [("p1", "Copper Kettle"), ("p2", "Copper Kettle Lid"), ("p3", "100% wool")];
    app.patch_products(names.iter().map(|(id, name)| json!({"id": id, "name": name})).collect())
        .await
        .ok();
    let user = json!({"name": "Maria", "role": "merchandiser", "password": PASSWORD});
    app.admin.post("/v1/users", user).await.ok();
    let ops = json!({"ops": [{"op": "hide", "products": ["p1", "p2"]}]});
    let maria = Browser::signed_in(&app, "maria").await;
    maria.send(reqwest::Method::POST, "/v1/categories/c/changes", ops).await.ok();
    let tokens = [app.colleague("Maria").await, app.colleague("Maria").await];
    tokens[0].apply("c", json!({"op": "hide", "products": ["p3"]})).await;
    tokens[1].apply("c", json!({"op": "hide", "products": ["p4"]})).await;
    let first_token = tokens[0].get("/v1/session").await.ok();
    for name in ["Tin Whistle", "Flute"] {
        app.put("/v1/products/p4", json!({"name": name})).await.ok();
    }

    for (query, products) in [
        ("actor=maria", "p4 p3 p1 p2"),
        ("actor=MARIA&actor_kind=person", "p1 p2"),
        (&format!("actor_id={}", first_token["id"].as_str().unwrap()), "p3"),
        ("q=copper%20kettle", "p1"),
        ("q=kettle", "p1 p2"),
        ("q=P2", "p2"),
        ("q=%25", "p3"),
        ("q=teapot", ""),
        ("q=whistle", "p4"),
        ("q=flute", "p4"),
    ] {
        let rows = app.auditor.all(&format!("/v1/history?action=hide&limit=1&{query}")).await;
        let found: Vec<_> = rows.iter().map(|row| row["product"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), products, "{query}");
    }
    app.get("/v1/history?q=product").await.refused(422, "limit_exceeded", "more of the name");
    assert_eq!(app.auditor.all("/v1/history/actors?limit=1").await, ["Maria", "maya"]);
    assert_eq!(app.auditor.all("/v1/history/actors?q=RI").await, ["Maria"]);

    let adding = &app.auditor.all("/v1/history/changes?action=add").await[0];
    let (id, rest) =
        (adding["items"][0]["change"].as_str().unwrap(), adding["rest"].as_str().unwrap());
    let rest =
        app.get(&format!("/v1/history?change={id}&category=c&limit=1000&cursor={rest}")).await;
    assert_eq!(
        (&adding["total"], rest.ok()["items"].as_array().unwrap().len()),
        (&json!(300), 297)
    );
}
