//! A database that is restored with Postgres's own programs, as a host would.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
    process::Command,
};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    app::{Api, Instance, StandIn, TestApp, bare_command, data_dir, eventually, ids, letters},
    faults::behind_proxy,
};

fn back_up(database: &str, dump: &Path) {
    let mut command = Command::new(endcap::local::program("pg_dump", &data_dir()).unwrap());
    let output = command.args(["--format=custom", database, "--file"]).arg(dump).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

async fn restore(database: &str, dump: &Path) {
    let mut command = Command::new(endcap::local::program("pg_restore", &data_dir()).unwrap());
    command.args(["--clean", "--if-exists", "--no-owner", "--single-transaction"]);
    command.args(["--dbname", database]).arg(dump);
    eventually("the restore is through", async || {
        let output = command.output().unwrap();
        let met_an_instance = String::from_utf8_lossy(&output.stderr).contains("deadlock");
        assert!(output.status.success() || met_an_instance, "{output:?}");
        output.status.success()
    })
    .await;
}

async fn serves(api: &Api, order: &str) {
    eventually(&format!("{} serves {order}", api.url), async || {
        let top = api.get("/v1/categories/c/top").await;
        let is_fresh = top.status == 200 && top.header("endcap-stale").is_none();
        is_fresh && ids(&top.json()).concat() == order
    })
    .await;
}

#[tokio::test]
async fn a_version_that_comes_again_after_a_restore_is_not_mistaken_for_the_lost_one() {
    let ((mut app, proxy), folder) = (behind_proxy().await, TempDir::new().unwrap());
    let (other_proxy, url) = app.stores.postgres_proxy().await;
    let other = app.stores.serve(&[("DATABASE_URL", &url)]).await;
    let (dump, heads) = (folder.path().join("dump"), folder.path().join("heads"));
    back_up(&app.stores.database_url, &dump);
    let lost = app.send_to("c", "d", json!("top")).await;
    serves(&app.at(&other), "dabc").await;
    app.stores_agree("c").await;
    app.stores.redis.run(&["SAVE"]).await;
    app.cli(&["verify", "--save-heads", heads.to_str().unwrap()]).await;

    // The other instance's cache and Redis's dump both miss the restore, and the write after it.
    other_proxy.cut();
    proxy.cut();
    restore(&app.stores.database_url, &dump).await;
    proxy.mend();
    serves(&app, "abcd").await;
    let again = app.send_to("c", "b", json!("top")).await;
    app.stores.redis.restart().await;
    other_proxy.mend();

    assert_eq!(again["version"], lost["version"]);
    serves(&app.at(&other), "bacd").await;
    serves(&app, "bacd").await;
    app.stores_agree("c").await;
    assert_eq!(app.stores.redis.order("c").await.concat(), "bacd");
    let against_heads = app.run(&["verify", "--heads", heads.to_str().unwrap()]).await;
    assert!(String::from_utf8_lossy(&against_heads.stdout).contains("was rewritten"));
}

#[tokio::test]
async fn a_backup_of_the_private_servers_restores_into_another_data_folder() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let [old, new, dump] = ["old", "new", "dump"].map(|name| folder.path().join(name));
    let endcap = |data_dir: &Path, args: &[&str]| {
        let mut command = bare_command();
        command.env("ENDCAP_DATA_DIR", data_dir).args(args);
        command
    };
    let database =
        |dir: &Path| format!("host={}/servers/postgres user=endcap dbname=postgres", dir.display());
    // Held here too, so that the servers stop even if the test fails.
    let _servers = [&old, &new].map(|dir| endcap::local::Servers::acquire(dir).unwrap());
    let token = endcap(&old, &["token", "create", "--name", "ada", "--role", "admin"]).output();
    let token = String::from_utf8(token.await.unwrap().stdout).unwrap();
    let mut instances = [
        Instance::start(&mut endcap(&old, &["serve"])).await,
        Instance::start(&mut endcap(&new, &["serve"])).await,
    ];
    let api = Api::new(&instances[0].url, token.trim());
    api.shelve("c", &letters("abc")).await;
    api.send_to("c", "c", json!("top")).await;

    back_up(&database(&old), &dump);
    restore(&database(&new), &dump).await;

    let api = api.at(&instances[1]);
    serves(&api, "cab").await;
    assert_eq!(api.send_to("c", "b", json!("top")).await["version"], 4);
    assert!(endcap(&new, &["verify"]).output().await.unwrap().status.success());
    for instance in &mut instances {
        assert!(instance.stop(nix::sys::signal::SIGTERM).await.success());
    }
}

#[tokio::test]
async fn the_webhook_is_told_of_what_a_restore_has_put_back() {
    let (shop, folder) = (StandIn::start().await, TempDir::new().unwrap());
    let (url, dump) = (format!("{}/hooks", shop.url), folder.path().join("dump"));
    let env = [("ENDCAP_WEBHOOK_URL", &*url), ("ENDCAP_WEBHOOK_SECRET", StandIn::WEBHOOK_SECRET)];
    let mut app = TestApp::with_env(&env).await;
    let behind = "SELECT count(*) FROM categories c LEFT JOIN outbox o ON category = id
                  WHERE o.version IS DISTINCT FROM c.version OR due_at IS NOT NULL";
    let mut seen = HashSet::new();
    // The events with ids that the receiver has not had before, once there are that many and no more are due.
    let mut news = async |app: &TestApp, count: usize| {
        let mut events = BTreeMap::new();
        eventually("all is told", async || {
            let is_done = app.count(behind).await == 0;
            for hook in shop
                .seen("hooks")
                .await
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| seen.insert(it["id"].clone()))
            {
                events.insert(
                    hook["data"]["category"].as_str().unwrap().to_owned(),
                    hook["data"]["version"].clone(),
                );
            }
            is_done && events.len() >= count
        })
        .await;
        json!(events)
    };
    for category in ["c", "same"] {
        app.shelve(category, &letters("abc")).await;
    }
    news(&app, 2).await;
    back_up(&app.stores.database_url, &dump);
    app.send_to("c", "c", json!("top")).await;
    app.shelve("later", &letters("ab")).await;
    news(&app, 2).await;

    restore(&app.stores.database_url, &dump).await;
    assert_eq!(news(&app, 2).await, json!({"c": 2, "later": 0}));
    app.cli(&["verify"]).await;

    app.instance.stop(nix::sys::signal::SIGTERM).await;
    restore(&app.stores.database_url, &dump).await;
    let _instance = app.stores.serve(&env).await;
    assert_eq!(news(&app, 2).await, json!({"c": 2, "same": 2}));
}
