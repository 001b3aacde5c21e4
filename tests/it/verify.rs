use endcap::features::audit::verify::Heads;
use nix::sys::signal::Signal;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::{
    app::{TestApp, eventually, letters},
    model::Model,
};

const TABLES: [&str; 4] = ["changes", "ranking_history", "members", "categories"];
/// What a database's owner can do to get past the triggers.
const AS_OWNER: &str = "SET session_replication_role = replica";

/// A stopped shop with a random history, in which nothing repairs what a test breaks.
async fn shop_with_history() -> TestApp {
    let mut app = TestApp::start().await;
    let (mut model, random) = (Model::shelved(&app, 10, 8).await, &mut StdRng::seed_from_u64(7));
    for _ in 0..50 {
        model.random_step(random, &app).await;
    }
    let op = json!({"op": "hide", "products": model.order[..1], "until": "2999-01-01T00:00:00.123456789Z"});
    app.put("/v1/recipes/r", json!({"rank": [{"by": "price"}]})).await.ok();
    app.put("/v1/categories/c", json!({"recipe": "r", "members": {"field": "name", "is": "ü"}}))
        .await
        .ok();
    let held = app.apply("c", json!({"op": "hold", "products": model.order[..1]})).await;
    app.undo(&held).await.ok();
    let receipt = app.change("c", json!({"ops": [op], "reason": "für 1:a,"})).await.ok();
    app.undo(&receipt).await.ok();
    app.instance.stop(Signal::SIGTERM).await;
    app
}

async fn failure(app: &TestApp, args: &[&str]) -> String {
    let output = app.run(args).await;
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn the_database_refuses_to_rewrite_history() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    for table in &TABLES[..2] {
        for sql in [
            format!("UPDATE {table} SET version = 9"),
            format!("DELETE FROM {table}"),
            format!("TRUNCATE {table}"),
        ] {
            let error = app.stores.sql().await.batch_execute(&sql).await.unwrap_err();
            assert!(error.as_db_error().unwrap().message().contains("append-only"), "{sql}");
        }
    }
}

#[tokio::test]
async fn each_of_200_tamperings_is_caught_at_its_version() {
    let app = shop_with_history().await;
    let (sql, shop) = (app.stores.sql().await, app.stores.shop().await);
    let each_table = |sql: &str| TABLES.map(|table| sql.replace('#', table)).concat();
    sql.batch_execute(&format!(
        "{AS_OWNER}; {}",
        each_table("CREATE TEMP TABLE good_# AS TABLE #;")
    ))
    .await
    .unwrap();
    let rows =
        sql.query("SELECT version, line FROM ranking_history ORDER BY 1, 2", &[]).await.unwrap();
    let last = app.count("SELECT max(version) FROM changes").await;
    let random = &mut StdRng::seed_from_u64(8);

    for round in 0..200 {
        let row = rows.choose(random).unwrap();
        let (version, line): (i64, i32) = (row.get(0), row.get(1));
        let (change, entry) =
            (format!("version = {version}"), format!("version = {version} AND line = {line}"));
        let entry_edits = [
            "product = 'other'",
            "action = 'restock', also = '{pin}'",
            "also = also || '{show}'",
            "from_position = coalesce(from_position, 0) + 1",
            "to_position = coalesce(to_position, 0) + 1",
            "old_score = coalesce(old_score, 0) + 1",
            "new_score = coalesce(new_score, 0) - 1",
            "in_stock = NOT in_stock",
            "published = NOT published",
            "hidden = NOT hidden",
            "held = coalesce(NOT held, true)",
            "pin = coalesce(pin, 0) + 1",
            "pin_until = now()",
            "hidden_until = now()",
            "line = line + 100",
            "action = 'nonsense'",
            "product = ''",
            "added_in = coalesce(added_in, 0) + 1",
            "placed_in = coalesce(placed_in, 0) + 1",
            "pinned_in = coalesce(pinned_in, 0) + 1",
            "hidden_in = coalesce(hidden_in, 0) + 1",
            "held_in = coalesce(held_in, 0) + 1",
            "held_until = coalesce(held_until, 0) + 1",
            "put_last = coalesce(NOT put_last, true)",
            "owed_position = coalesce(owed_position, 0) + 1",
            "away_after = coalesce(away_after || 'x', '')",
        ];
        let change_edits = [
            "actor = 'someone'",
            "reason = coalesce(reason || '.', '')",
            "at = at + interval '1 microsecond'",
            "id = gen_random_uuid()",
            "source = 'import'",
            "plan = id",
            "undoes = id",
            "actions = '{}'",
            "hash = sha256(hash)",
            "hash = ''",
            "sold_out = 'hide', deleted = true",
            "name = 'Renamed'",
            "format = NULL",
            "recipe = 'other'",
            "member_rule = '{\"all\":[]}'",
            "actor_kind = 'person'",
            "actor_id = NULL",
            "request = coalesce(request, '') || ' '",
        ];
        let other = if version == last { version - 1 } else { version + 1 };
        let both_tables = |sql: String| {
            TABLES[..2].iter().map(|table| sql.replace('#', table)).collect::<String>()
        };
        let (tampering, first_bad) = match round % 8 {
            0..=2 => (
                format!(
                    "UPDATE ranking_history SET {} WHERE {entry}",
                    entry_edits.choose(random).unwrap()
                ),
                version,
            ),
            3 | 4 => (
                format!(
                    "UPDATE changes SET {} WHERE {change}",
                    change_edits.choose(random).unwrap()
                ),
                version,
            ),
            5 if random.random() => (format!("DELETE FROM ranking_history WHERE {entry}"), version),
            5 => (both_tables(format!("DELETE FROM # WHERE {change};")), version),
            6 => {
                let exchange = format!(
                    "UPDATE # SET version = -version WHERE version IN ({version}, {other});
                     UPDATE # SET version = {version} + {other} + version WHERE version < 0;"
                );
                (both_tables(exchange), version.min(other))
            }
            _ => (both_tables(format!("DELETE FROM # WHERE version >= {version};")), version),
        };
        sql.batch_execute(&tampering).await.unwrap();
        let faults = shop.audit.verify(&Heads::default(), |_, _| {}).await.unwrap().faults;
        let found: Vec<_> =
            faults.iter().map(|fault| (fault.of.to_string(), fault.version.unwrap().0)).collect();
        assert_eq!(found, [("category c".into(), first_bad)], "{tampering}");
        sql.batch_execute(&each_table("DELETE FROM #; INSERT INTO # TABLE good_#;")).await.unwrap();
    }
    app.cli(&["verify"]).await;

    sql.batch_execute(
        "UPDATE members SET hidden = NOT hidden WHERE score = (SELECT max(score) FROM members)",
    )
    .await
    .unwrap();
    assert!(failure(&app, &["verify"]).await.contains("does not follow from its history"));
}

#[tokio::test]
async fn saved_heads_catch_a_cut_tail_and_a_rewritten_chain() {
    let app = TestApp::start().await;
    let (sql, file) = (app.stores.sql().await, tempfile::NamedTempFile::new().unwrap());
    let heads = file.path().to_str().unwrap();
    let each_table = async |each: &str| {
        sql.batch_execute(&format!("{AS_OWNER}; {}", TABLES.map(|t| each.replace('#', t)).concat()))
            .await
            .unwrap()
    };
    app.shelve("c", &letters("abc")).await;
    each_table("CREATE TEMP TABLE early_# AS TABLE #;").await;
    app.send_to("c", "c", json!("top")).await;
    app.cli(&["verify", "--save-heads", heads]).await;
    app.send_to("c", "b", json!("top")).await;
    app.cli(&["verify", "--heads", heads]).await;

    each_table("DELETE FROM #; INSERT INTO # TABLE early_#;").await;
    app.cli(&["rebuild"]).await;
    app.cli(&["verify"]).await;
    assert_eq!(
        failure(&app, &["verify", "--heads", heads]).await,
        "category c, version 3: history is cut off here\n"
    );

    app.send_to("c", "b", json!("top")).await;
    assert!(
        failure(&app, &["verify", "--heads", heads])
            .await
            .contains("version 3: the chain up to here was rewritten")
    );

    each_table("DELETE FROM #;").await;
    assert!(failure(&app, &["verify", "--heads", heads]).await.contains("vanished"));
}

#[tokio::test]
async fn verify_names_what_differs_in_redis_and_changes_nothing() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.instance.stop(Signal::SIGTERM).await;
    for (damage, naming) in [
        (&["ZADD", "ranking:category:{c}", "9e12", "b"][..], r#"has 9000000000000 for "b""#),
        (&["ZREM", "ranking:category:{c}:flowing", "c"], r#"has nothing for "c""#),
        (&["ZADD", "ranking:category:{c}", "1", "ghost"], "does not account for"),
        (&["HSET", "ranking:category:{c}:details", "a", "{}"], r#"for "a""#),
    ] {
        app.stores.redis.run(damage).await;
        for _ in 0..2 {
            let report = failure(&app, &["verify"]).await;
            assert!(
                report.starts_with("category c, version 2") && report.contains(naming),
                "{report}"
            );
        }
        app.cli(&["rebuild", "--category", "c"]).await;
        app.cli(&["verify"]).await;
    }
    app.stores.redis.run(&["FLUSHALL"]).await;
    app.cli(&["verify"]).await;
    assert_eq!(app.stores.redis.query::<i64>(&["DBSIZE"]).await, 0);
}

#[tokio::test]
async fn verify_waits_for_a_rebuild_that_is_under_way() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.stores_agree("c").await;
    // This holds up the rebuild's last step, as the next import would.
    let blocker = app.stores.sql().await;
    blocker.batch_execute("BEGIN; SELECT FROM categories FOR UPDATE").await.unwrap();
    app.stores.redis.run(&["HSET", "ranking:category:{c}:details", "a", "{}"]).await;

    let activity = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()";
    let any = async |condition| app.count(&format!("{activity} AND {condition}")).await > 0;
    let verify = async {
        eventually("the rebuild waits", async || any("wait_event_type = 'Lock'").await).await;
        let release = async {
            let lasting = "query LIKE 'SELECT NOT pg_try%' AND query_start > backend_start + '2 s'";
            eventually("verify outlasts its pauses", async || any(lasting).await).await;
            blocker.batch_execute("ROLLBACK").await.unwrap();
        };
        tokio::join!(app.cli(&["verify"]), release);
    };
    tokio::join!(app.cli(&["rebuild", "--category", "c"]), verify);
}

/// The versions that the query in the manual lists.
pub async fn mismatches_by_the_manual(app: &TestApp) -> Vec<i64> {
    let manual = include_str!("../../docs/audit.md");
    let script = manual.split("```sql").nth(1).unwrap().split("```").next().unwrap();
    let sql = app.stores.sql().await;
    let (functions, query) = script.rsplit_once("$$;").unwrap();
    sql.batch_execute(&format!("{functions}$$")).await.unwrap();
    sql.query(query, &[]).await.unwrap().iter().map(|row| row.get("version")).collect()
}

#[tokio::test]
async fn the_documented_query_recomputes_every_hash() {
    let app = shop_with_history().await;
    assert!(mismatches_by_the_manual(&app).await.is_empty());
    let tampering = format!("{AS_OWNER}; UPDATE changes SET actor = 'someone' WHERE version = 5");
    app.stores.sql().await.batch_execute(&tampering).await.unwrap();
    assert_eq!(mismatches_by_the_manual(&app).await, [5]);
}
