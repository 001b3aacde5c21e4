//! `endcap backup` and `endcap restore`.

use std::{cell::Cell, fs, os::unix::fs::PermissionsExt, process::Stdio};

use serde_json::json;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use crate::app::{Stores, TestApp, eventually, ids, letters};

/// A shop with something in most tables, and its backup.
async fn backed_up(folder: &TempDir) -> (TestApp, String) {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.put("/v1/products/a", json!({"name": "\\.", "attributes": {"note": "two\nlines\t\\N é"}}))
        .await
        .ok();
    app.campaign(&["c"], json!([{"op": "move", "products": ["c"], "to": "top"}])).await;
    app.post(
        "/v1/signals",
        json!({"signals": [{"id": "1", "product": "a", "metric": "sales", "value": 2.5}]}),
    )
    .await
    .ok();
    app.session("ada").await;
    let file = folder.path().join("shop.backup").display().to_string();
    app.cli(&["backup", &file]).await;
    (app, file)
}

async fn answers(api: &crate::app::Api) -> Vec<String> {
    let mut all = Vec::new();
    for path in [
        "history",
        "history/access",
        "history/edits",
        "products",
        "plans",
        "leaders",
        "categories/c/top",
    ] {
        all.push(api.get(&format!("/v1/{path}")).await.text);
    }
    all
}

#[tokio::test]
async fn a_backup_restores_into_empty_stores_and_the_shop_goes_on_there() {
    let folder = TempDir::new().unwrap();
    let (app, file) = backed_up(&folder).await;
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let stores = Stores::start().await;
    stores.sql().await.batch_execute("CREATE TABLE not_ours AS SELECT 1").await.unwrap();

    let output = stores.command().args(["restore", &file]).output().await.unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("History, current rows and Redis agree"),
        "{output:?}"
    );
    let instance = stores.serve(&[]).await;
    let admin = app.admin.at(&instance);
    assert_eq!(answers(&admin).await, answers(&app.admin).await);

    admin.issue_token(json!({"name": "new", "role": "auditor"})).await;
    admin.patch_products(json!([{"id": "b", "price": 3}])).await.ok();
    admin.end(&admin.get("/v1/plans").await.ok()["items"][0]).await;
    assert_eq!(admin.served("c").await, letters("abc"));
    assert!(stores.command().arg("verify").status().await.unwrap().success());
    let sql = stores.sql().await;
    assert!(sql.batch_execute("DELETE FROM changes").await.is_err());
    assert_eq!(sql.query("TABLE not_ours", &[]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_restore_asks_first_and_a_serving_instance_follows_it() {
    let folder = TempDir::new().unwrap();
    let (app, file) = backed_up(&folder).await;
    app.send_to("c", "b", json!("top")).await;
    let restore = async |typed: &str| {
        let mut child = app
            .stores
            .command()
            .args(["restore", &file])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    for typed in ["", "no\n"] {
        let (is_done, said) = restore(typed).await;
        assert!(
            !is_done && said.contains("products: 3, categories: 1") && said.contains("--yes"),
            "{said}"
        );
    }
    assert_eq!(app.served("c").await, letters("bca"));

    let (is_done, said) = restore("yes\n").await;
    assert!(is_done, "{said}");
    eventually("the instance follows", async || {
        let top = app.storefront.get("/v1/categories/c/top").await;
        top.status == 200 && ids(&top.json()) == letters("cab")
    })
    .await;
    app.send_to("c", "a", json!("top")).await;
    app.stores_agree("c").await;
}

#[tokio::test]
async fn no_reader_finds_the_shop_empty_during_a_restore() {
    let folder = TempDir::new().unwrap();
    let (app, file) = backed_up(&folder).await;
    let is_restored = Cell::new(false);
    let restore = async {
        for _ in 0..3 {
            app.cli(&["restore", &file, "--yes"]).await;
        }
        is_restored.set(true);
    };
    let read = async |path: &str, list: &str| {
        while !is_restored.get() {
            let reply = app.get(path).await;
            if reply.status != 503 {
                assert_eq!(reply.ok()[list].as_array().unwrap().len(), 3, "{path}");
            }
        }
    };
    let feed = async {
        for price in (1..).take_while(|_| !is_restored.get()) {
            let reply = app.patch_products(json!([{"id": "b", "price": price}])).await;
            assert!([200, 503].contains(&reply.status), "{}", reply.text);
        }
    };
    tokio::join!(
        restore,
        feed,
        read("/v1/categories/c/top?in_stock=true", "items"),
        read("/v1/categories/c/order", "ids"),
        read("/v1/categories/c/products", "items"),
    );
}

#[tokio::test]
async fn a_sheet_of_a_version_that_a_restore_lost_reverts_nothing() {
    let folder = TempDir::new().unwrap();
    let (app, file) = backed_up(&folder).await;
    app.send_to("c", "b", json!("top")).await;
    let sheet = folder.path().join("c.csv").display().to_string();
    app.cli(&["export", "--category", "c", "--output", &sheet]).await;
    app.cli(&["restore", &file, "--yes"]).await;
    eventually("the instance follows", async || {
        let top = app.storefront.get("/v1/categories/c/top").await;
        top.status == 200 && ids(&top.json()) == letters("cab")
    })
    .await;
    app.send_to("c", "a", json!("top")).await;

    let output = app.run(&["import", &sheet]).await;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("before a restore"), "{output:?}");
    assert_eq!(app.served("c").await, letters("acb"));
}

#[tokio::test]
async fn a_damaged_file_replaces_nothing() {
    let folder = TempDir::new().unwrap();
    let (app, file) = backed_up(&folder).await;
    app.send_to("c", "b", json!("top")).await;
    let whole = fs::read(&file).unwrap();
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..whole.len() - 40].to_vec(), "damaged"),
        (flipped(whole.len() - 6), "damaged"),
        (flipped(whole.len() - 100), "nothing was restored"),
        (b"PGDMP".to_vec(), "pg_restore"),
    ] {
        fs::write(&file, bytes).unwrap();
        let output = app.run(&["restore", "--yes", &file]).await;
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(app.curated("c").await, letters("bca"));

    let other = app.run(&["backup", &file]).await;
    assert!(String::from_utf8_lossy(&other.stderr).contains("is not a backup"), "{other:?}");
    assert_eq!(fs::read(&file).unwrap(), b"PGDMP");

    fs::write(&file, &whole).unwrap();
    let empty = Stores::start().await.command().args(["backup", &file]).output().await.unwrap();
    assert!(String::from_utf8_lossy(&empty.stderr).contains("no shop"), "{empty:?}");
    assert_eq!((fs::read(&file).unwrap(), fs::read_dir(&folder).unwrap().count()), (whole, 1));
}
