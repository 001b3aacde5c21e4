//! What users stored with a release goes on opening. `tests/releases` has a shop that each wrote.

use std::process::Stdio;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{
    app::{Api, Reply, Stores, TestApp, data_dir, eventually},
    verify::mismatches_by_the_manual,
};

const FIRST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/f2ae80a");
const SECOND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/3fabd7d");

async fn unpack(release: &str, file: &str) -> String {
    let output = Command::new("gzip").args(["-dc", &format!("{release}/{file}")]).output();
    String::from_utf8(output.await.unwrap().stdout).unwrap()
}

/// The released shop, not yet migrated.
async fn restore(release: &str) -> Stores {
    let (stores, dump) = (Stores::start().await, unpack(release, "shop.sql.gz").await);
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

/// The running shop, once it has given every answer that its release gave, and what else that said of it.
async fn open(release: &str) -> (TestApp, Value) {
    let known: Value = serde_json::from_str(&unpack(release, "answers.json.gz").await).unwrap();
    let zone = [("ENDCAP_TIMEZONE", known["timezone"].as_str().unwrap())];
    let stores = restore(release).await;
    // The tests' own tokens come afterwards, as they would show in the record of access.
    let instance = stores.serve(&zone).await;
    let admin = Api::new(&instance.url, known["admin_token"].as_str().unwrap());
    for (path, answer) in known["answers"].as_object().unwrap() {
        assert_holds(&admin.get(path).await.ok(), answer, path);
    }
    drop(instance);
    (TestApp::on(stores, &zone).await, known)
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

async fn verify(app: &TestApp, release: &str) {
    app.cli(&["verify", "--heads", &format!("{release}/heads.json")]).await;
    assert_eq!(mismatches_by_the_manual(app).await, [0; 0]);
}

/// Opens a release's shop, and checks what any release's must do.
async fn gives_its_answers(release: &str) -> (TestApp, Value) {
    let (app, known) = open(release).await;
    Api::new(&app.url, known["storefront_token"].as_str().unwrap())
        .get("/v1/categories/keep/top")
        .await
        .ok();
    let person = json!({"name": known["user"][0], "password": known["user"][1]});
    Reply::to(app.bare(Method::POST, "/v1/session").json(&person)).await.ok();
    assert_ne!(app.auditor.get("/v1/placements").await.ok()["items"], json!([]));
    verify(&app, release).await;
    (app, known)
}

#[tokio::test]
async fn the_first_releases_shop_gives_its_answers_and_knows_its_people() {
    let (app, known) = gives_its_answers(FIRST).await;
    let record = app.auditor.all("/v1/history/access?limit=100").await;
    assert!(record.iter().any(|it| it["action"] == "carry_over" && it["name"] == known["user"][0]));
}

#[tokio::test]
async fn the_second_releases_shop_gives_its_answers_and_takes_further_changes() {
    let (app, known) = gives_its_answers(SECOND).await;

    app.undo(&json!({"id": known["undoable"]})).await.ok();
    assert_eq!(app.curated("last").await.concat(), "pqr");
    app.end(&json!({"id": known["wide"]})).await;
    assert_eq!(app.served("right").await.concat(), "uvw");
    app.end(&json!({"id": known["running"]})).await;
    assert_eq!(app.curated("k%C3%BCche").await.concat(), "hfedcba");

    // A new product joins by the rule, and goes where the recipe of the followed category puts it.
    app.patch_products(json!([{"id": "tee-8", "name": "Tee", "tags": ["sale"]}])).await.ok();
    app.apply("tees", json!({"op": "add", "products": ["tee-8"]})).await;
    let wanted = ["tee-1", "tee-8", "tee-7", "tee-5", "tee-3"];
    eventually("the rules have run", async || app.curated("sale").await == wanted).await;
    verify(&app, SECOND).await;
}

#[tokio::test]
async fn what_was_failing_in_the_second_release_still_is() {
    let stores = restore(SECOND).await;
    let failing = r#"
        INSERT INTO outbox (target, category, due_at, failures) VALUES ('webhook', 'last', now(), 3);
        INSERT INTO deliveries (category, target, version, at, error, corrected)
        VALUES ('last', 'webhook', 3, now(), 'It answered 500', false);
        UPDATE shopify_pulls SET state = '{
            "shop": null, "warnings": ["A warning"],
            "connection": {"synced_at": "2027-01-01T00:00:00Z", "error": null},
            "products": {"synced_at": null, "error": "Denied"}}' WHERE part = 'catalog'"#;
    stores.sql().await.batch_execute(failing).await.unwrap();

    let app = TestApp::on(stores, &[]).await;

    let status = app.get("/v1/shopify").await.ok();
    assert_eq!(status["connection"], json!({"synced_at": "2027-01-01T00:00:00Z", "error": null}));
    assert_eq!(status["products"], json!({"synced_at": null, "error": "Denied"}));
    assert_eq!(status["warnings"], json!(["A warning"]));
    let attempts = "SELECT sum(attempts) FROM job_failures WHERE error = 'It answered 500'";
    assert_eq!(app.count(attempts).await, 3);
}

#[tokio::test]
async fn the_first_releases_shop_takes_further_changes_on_the_same_chains() {
    let (app, known) = open(FIRST).await;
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
    verify(&app, FIRST).await;
}

#[tokio::test]
async fn a_command_that_only_reads_migrates_too_and_no_row_is_rewritten() {
    for release in [FIRST, SECOND] {
        let stores = restore(release).await;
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

#[tokio::test]
async fn a_category_that_the_second_release_imported_is_found_after_a_rename() {
    let app = TestApp::on(restore(SECOND).await, &[]).await;
    app.put("/v1/categories/rings", json!({"name": "Bands"})).await.ok();
    let report = app.import("", "id,name,category\nsignet,Signet,Rings").await.ok();
    assert_eq!(report["placed"]["items"][0]["category"], "rings");
}
