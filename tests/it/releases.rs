//! What users stored with a release goes on opening. `tests/releases` has a shop that each wrote.

use std::process::Stdio;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{
    app::{Api, Reply, Stores, TestApp, data_dir},
    verify::mismatches_by_the_manual,
};

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/f2ae80a");

async fn unpack(file: &str) -> String {
    let output = Command::new("gzip").args(["-dc", &format!("{RELEASE}/{file}")]).output();
    String::from_utf8(output.await.unwrap().stdout).unwrap()
}

/// The released shop, not yet migrated.
async fn restore() -> Stores {
    let (stores, dump) = (Stores::start().await, unpack("shop.sql.gz").await);
    // Older versions of psql do not know these.
    let known = |line: &&str| !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict");
    let dump: String = dump.split_inclusive('\n').filter(known).collect();
    let mut psql = Command::new(endcap::local::program("psql", &data_dir()).unwrap());
    psql.args([&stores.database_url, "-Xq", "-vON_ERROR_STOP=1"]);
    let mut psql = psql.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    psql.stdin.take().unwrap().write_all(dump.as_bytes()).await.unwrap();
    assert!(psql.wait().await.unwrap().success());
    stores
}

/// The running shop, and what its release said of it.
async fn open() -> (TestApp, Value) {
    let known: Value = serde_json::from_str(&unpack("answers.json.gz").await).unwrap();
    let zone = [("ENDCAP_TIMEZONE", known["timezone"].as_str().unwrap())];
    (TestApp::on(restore().await, &zone).await, known)
}

/// Whether the new answer is the old one, new fields aside.
#[track_caller]
fn assert_holds(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, old) in old {
                let path = format!("{path} {name}");
                assert_holds(new.get(name).unwrap_or_else(|| panic!("{path} is gone")), old, &path);
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_holds(new, old, path));
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

async fn verify(app: &TestApp) {
    app.cli(&["verify", "--heads", &format!("{RELEASE}/heads.json")]).await;
    assert_eq!(mismatches_by_the_manual(app).await, [0; 0]);
}

#[tokio::test]
async fn the_released_shop_gives_its_answers_and_knows_its_people() {
    let (app, known) = open().await;
    let by = |token: &str| Api::new(&app.url, known[token].as_str().unwrap());
    for (path, answer) in known["answers"].as_object().unwrap() {
        assert_holds(&by("admin_token").get(path).await.ok(), answer, path);
    }
    by("storefront_token").get("/v1/categories/keep/top").await.ok();
    let person = json!({"name": known["user"][0], "password": known["user"][1]});
    Reply::to(app.bare(Method::POST, "/v1/session").json(&person)).await.ok();
    let record = app.auditor.all("/v1/history/access?limit=100").await;
    assert!(record.iter().any(|it| it["action"] == "carry_over" && it["name"] == known["user"][0]));
    assert_ne!(app.auditor.get("/v1/placements").await.ok()["items"], json!([]));
    verify(&app).await;
}

#[tokio::test]
async fn the_released_shop_takes_further_changes_on_the_same_chains() {
    let (app, known) = open().await;
    let (kitchen, plan) = ("k%C3%BCche", |name: &str| known[name].as_str().unwrap().to_owned());
    let released = app.count("SELECT count(*) FROM changes").await;

    app.undo(&json!({"id": known["undoable"]})).await.ok();
    let last = app.curated("keep").await.pop().unwrap();
    app.send_to("keep", &last, json!("top")).await;
    assert_eq!(app.curated("keep").await[0], last);
    assert_eq!(app.curated(kitchen).await.concat(), "ahfedcb");
    app.send_to(kitchen, "e", json!({"position": 2})).await;
    let pinned = app.get(&format!("/v1/categories/{kitchen}/products/d")).await.ok();
    let again = json!({"op": "pin", "product": "d", "position": pinned["pin"]["position"], "until": pinned["pin"]["until"]});
    assert_eq!(app.apply(kitchen, again).await["changed"], 1, "the pin might be the plan's");
    app.end(&json!({"id": known["running"]})).await;
    assert_eq!(app.curated(kitchen).await.concat(), "hefdcba");
    app.post(&format!("/v1/plans/{}/publish", plan("draft")), json!({})).await.ok();
    assert_eq!(app.curated(kitchen).await[0], "b");

    assert_eq!(app.count("SELECT count(*) FROM changes WHERE format IS NULL").await, released);
    let rows = app.all("/v1/history?category=keep").await;
    assert_eq!(rows[0]["actor_kind"], "token");
    assert_eq!(rows.last().unwrap().get("actor_kind"), Some(&Value::Null));
    verify(&app).await;
}

#[tokio::test]
async fn a_command_that_only_reads_migrates_too_and_no_row_is_rewritten() {
    let stores = restore().await;
    let sql = stores.sql().await;
    let rows = async || -> String {
        let each = ["changes", "ranking_history", "members"].map(|table| {
            format!("(SELECT pg_relation_filenode('{table}') || string_agg(xmin::text, ',') FROM {table})")
        });
        sql.query_one(&format!("SELECT {}", each.join(" || ")), &[]).await.unwrap().get(0)
    };
    let before = rows().await;

    assert!(stores.command().arg("verify").output().await.unwrap().status.success());

    sql.batch_execute("SELECT request FROM changes").await.unwrap();
    assert_eq!(rows().await, before);
}

#[tokio::test]
async fn an_instance_goes_on_while_a_newer_release_adds_columns() {
    let app = TestApp::start().await;
    let user = json!({"name": "ada", "role": "admin", "password": "long enough"});
    app.admin.post("/v1/users", user).await.ok();
    for round in 0..2 {
        let (category, product) = (format!("c{round}"), format!("b{round}"));
        app.shelve(&category, &["a".into(), product.clone()]).await;
        let move_up = json!({"ops": [{"op": "move", "products": [product], "to": "top"}]});
        let request = app.request(Method::POST, &format!("/v1/categories/{category}/changes"));
        let moved = Reply::to(request.header("idempotency-key", round).json(&move_up)).await.ok();
        app.undo(&moved).await.ok();
        let plan = json!({"name": "Sale", "ops": move_up["ops"]});
        let plan = app.post(&format!("/v1/categories/{category}/plans"), plan).await.ok();
        app.post(&format!("/v1/plans/{}/publish", plan["id"].as_str().unwrap()), json!({}))
            .await
            .ok();
        let sale = json!({"id": product, "product": product, "metric": "sales", "value": 1});
        app.post("/v1/signals", json!({"signals": [sale]})).await.ok();
        app.colleague(&format!("jonas {round}")).await.get("/v1/leaders").await.ok();
        let person = json!({"name": "ada", "password": "long enough"});
        let session = Reply::to(app.bare(Method::POST, "/v1/session").json(&person)).await;
        let cookie = session.header("set-cookie").unwrap().split(';').next().unwrap();
        Reply::to(app.bare(Method::GET, "/v1/history").header("cookie", cookie)).await.ok();
        assert_eq!(app.served(&category).await, [product.as_str(), "a"]);
        app.stores_agree(&category).await;

        let add = format!(
            "DO $$ DECLARE name text; BEGIN
                 FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                     EXECUTE format('ALTER TABLE %I ADD later_{round} integer', name);
                     COMMIT;
                 END LOOP; END $$"
        );
        app.stores.sql().await.batch_execute(&add).await.unwrap();
    }
    assert!(!app.instance.log().contains("lost Postgres"));
}
