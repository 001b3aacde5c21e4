use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use super::{SECRET, path_of, shop, to_top};
use crate::app::{Api, Reply, TestApp, eventually, letters};

const LATER: &str = "2999-01-01T00:00:00Z";

async fn submitted(by: &Api, starts_at: Value) -> Value {
    let draft = json!({"name": "Spring", "ops": to_top("d"), "starts_at": starts_at});
    let draft = by.post("/v1/categories/mine/plans", draft).await.ok();
    by.act_on(&draft, "submit", json!({})).await.ok()
}

async fn waiting(api: &Api) -> Vec<String> {
    let all = api.all("/v1/notices?limit=100").await;
    all.iter()
        .filter(|it| it["kind"] == "approval_waiting")
        .map(|it| it["text"].as_str().unwrap().into())
        .collect()
}

/// Brings a scheduled plan's start forward, and returns the plan once that has been tried.
async fn start_now(app: &TestApp, plan: &Value) -> Value {
    let sql = "UPDATE plans SET starts_at = now() WHERE id::text = $1";
    app.stores.sql().await.execute(sql, &[&plan["id"].as_str()]).await.unwrap();
    eventually("it is tried", async || app.get(&path_of(plan)).await.ok()["status"] != "scheduled")
        .await;
    app.get(&path_of(plan)).await.ok()
}

async fn set_rights(app: &TestApp, holder: &Api, rights: Value) {
    let id = holder.get("/v1/session").await.ok()["id"].take();
    app.admin.patch(&format!("/v1/tokens/{}", id.as_str().unwrap()), rights).await.ok();
}

#[tokio::test]
async fn a_draft_is_sent_back_and_then_approved_and_the_record_names_both() {
    let app = shop().await;
    let junior = app.limited("contributor", &["mine"]).await;
    let plan = submitted(&junior, Value::Null).await;
    assert_eq!(waiting(&app).await, ["contributor has sent the campaign “Spring” for approval."]);
    assert!(waiting(&app.limited("merchandiser", &[SECRET]).await).await.is_empty());
    app.act_on(&plan, "publish", json!({})).await.refused(409, "conflict", "needs approval");

    app.act_on(&plan, "reject", json!({"reason": " "})).await.refused(
        422,
        "invalid_input",
        "reason",
    );
    let back = app.act_on(&plan, "reject", json!({"reason": "C sells better"})).await.ok();
    assert_eq!(
        json!([back["status"], back["rejection"]["actor"], back["rejection"]["reason"]]),
        json!(["draft", "maya", "C sells better"])
    );
    assert!(waiting(&app).await.is_empty());
    app.approve(&plan).await.refused(409, "conflict", "not waiting");

    junior.put(&path_of(&plan), json!({"ops": to_top("c")})).await.ok();
    let again = junior.act_on(&plan, "submit", json!({})).await.ok();
    app.approve(&plan).await.refused(409, "conflict", "revision 2");
    assert_eq!(app.curated("mine").await, letters("abcd"));
    let live = app.approve(&again).await.ok();
    assert_eq!(
        json!([live["status"], live["author"], live["approved_by"]]),
        json!(["applied", "contributor", "maya"])
    );
    assert_eq!(app.served("mine").await, letters("cabd"));

    let row = &app.auditor.sheet("/v1/history?format=csv&category=mine").await[0];
    assert_eq!([&row["actor"], &row["approved_by"]], ["contributor", "maya"]);
    let edits = app.auditor.all("/v1/history/edits?limit=9").await;
    let actions = Vec::from_iter(edits.iter().rev().map(|it| it["action"].as_str().unwrap()));
    assert_eq!(actions, ["create", "submit", "reject", "edit", "submit", "approve"]);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_contributor_writes_only_drafts_and_nobody_approves_their_own_work() {
    let app = shop().await;
    let junior = app.limited("contributor", &["mine"]).await;
    let timed =
        json!({"name": "Now", "ops": to_top("d"), "starts_at": Utc::now() - TimeDelta::seconds(1)});
    let plan = junior.post("/v1/categories/mine/plans", timed).await.ok();
    assert_eq!(plan["status"], "draft");
    // A colleague's rename must not set it off.
    let renamed = app.put(&path_of(&plan), json!({"name": "Soon"})).await.ok();
    assert_eq!(json!([renamed["status"], renamed["needs_approval"]]), json!(["draft", true]));
    app.put(&path_of(&plan), json!({"ops": to_top("c")})).await.ok();
    let plan = junior.act_on(&plan, "submit", json!({})).await.ok();
    app.approve(&plan).await.refused(403, "forbidden", "someone else");
    assert_eq!(app.curated("mine").await, letters("abcd"));

    let theirs = async |starts_at| {
        app.post(
            "/v1/categories/mine/plans",
            json!({"name": "Theirs", "ops": to_top("b"), "starts_at": starts_at}),
        )
        .await
        .ok()
    };
    for other in [theirs(Some(LATER)).await, app.campaign(&["mine"], to_top("c")).await] {
        junior.put(&path_of(&other), json!({"starts_at": null})).await.refused(
            403,
            "forbidden",
            "only drafts",
        );
        junior.act_on(&other, "submit", json!({})).await.refused(403, "forbidden", "only drafts");
        junior.delete(&path_of(&other)).await.refused(403, "forbidden", "only drafts");
    }
    let draft = path_of(&theirs(None).await);
    assert_eq!(junior.put(&draft, json!({"name": "Mine"})).await.ok()["needs_approval"], false);
    junior.delete(&draft).await.refused(403, "forbidden", "worked on");
    assert_eq!(junior.delete(&path_of(&plan)).await.ok()["status"], "cancelled");
}

#[tokio::test]
async fn an_approval_covers_only_what_was_approved() {
    let app = shop().await;
    let (junior, ben) = (app.limited("contributor", &["mine"]).await, app.colleague("ben").await);
    let plan = app.approve(&submitted(&junior, json!(LATER)).await).await.ok();
    let edit = async |by: &Api, edit| {
        let plan = by.put(&path_of(&plan), edit).await.ok();
        json!([plan["status"], plan["approved_by"]])
    };
    assert_eq!(edit(&ben, json!({"name": "Easter"})).await, json!(["scheduled", "maya"]));
    assert_eq!(
        edit(&ben, json!({"ends_at": "2999-02-01T00:00:00Z"})).await,
        json!(["draft", null])
    );
    // Ben has the right to schedule it himself, and then it starts with his rights.
    assert_eq!(edit(&ben, json!({"starts_at": LATER})).await, json!(["scheduled", "ben"]));
    assert_eq!(start_now(&app, &plan).await["status"], "active");
}

#[tokio::test]
async fn an_edit_that_races_an_approval_never_goes_live() {
    let app = shop().await;
    let (junior, ben) = (app.limited("contributor", &["mine"]).await, app.colleague("ben").await);
    let second = app.stores.serve(&[]).await;
    for round in 0..24 {
        let author = [&junior, &ben][round % 2].at(&second);
        let plan = submitted(&author, if round % 4 < 2 { json!(LATER) } else { Value::Null }).await;
        let sneak = async {
            author.put(&path_of(&plan), json!({"ops": [{"op": "hide", "products": ["a"]}]})).await;
            author.act_on(&plan, "submit", json!({})).await
        };
        let (approval, _) = tokio::join!(app.approve(&plan), sneak);
        assert!([200, 409].contains(&approval.status), "{approval:?}");
        let now = app.get(&path_of(&plan)).await.ok();
        assert!(
            now["ops"] == plan["ops"]
                || now["status"] == "submitted" && now["approved_by"].is_null(),
            "{now}"
        );
        assert_eq!(app.served("mine").await.len(), 4);
    }
}

#[tokio::test]
async fn a_scheduled_plan_starts_with_the_rights_that_its_author_or_approver_has_then() {
    let app = shop().await;
    let (junior, ben) = (app.limited("contributor", &["mine"]).await, app.colleague("ben").await);
    let approved = ben.approve(&submitted(&junior, json!(LATER)).await).await.ok();
    let both = json!({"name": "Both", "categories": ["mine", SECRET], "ops": to_top("b"), "starts_at": LATER});
    let both = ben.post("/v1/plans", both).await.ok();

    set_rights(&app, &ben, json!({"categories": [SECRET]})).await;
    assert!(
        matches!(&waiting(&app).await[..], [first, _] if first.starts_with("ben no longer has the rights"))
    );
    let failed = start_now(&app, &approved).await;
    assert_eq!(
        json!([failed["status"], failed["problem"]["cause"]]),
        json!(["failed", "lost_rights"])
    );
    let partly = start_now(&app, &both).await;
    assert_eq!(
        json!([partly["status"], partly["skipped_steps"][0]["category"]]),
        json!(["applied", "mine"])
    );
    assert_eq!(
        (app.curated("mine").await, app.curated(SECRET).await),
        (letters("abcd"), letters("bdca"))
    );

    let leaver = app.colleague("leaver").await;
    let last = json!({"name": "Last", "ops": to_top("c"), "starts_at": LATER});
    let plans = [
        leaver.post("/v1/categories/mine/plans", last.clone()).await.ok(),
        leaver.post("/v1/categories/mine/plans", last).await.ok(),
    ];
    app.cli(&["token", "revoke", "leaver"]).await;
    assert_eq!(start_now(&app, &plans[0]).await["status"], "failed");
    assert_eq!(
        app.put(&path_of(&plans[1]), json!({"starts_at": LATER})).await.ok()["approved_by"],
        "maya"
    );
    assert_eq!(start_now(&app, &plans[1]).await["status"], "applied");
}

#[tokio::test]
async fn a_running_test_whose_author_has_left_is_a_notice() {
    let app = shop().await;
    let leaver = app.colleague("leaver").await;
    let test = json!({"name": "Trial", "ops": to_top("c"), "test": {"period_seconds": 3_600}, "ends_at": Utc::now() + TimeDelta::days(2)});
    let plan = leaver.post("/v1/categories/mine/plans", test).await.ok();
    leaver.act_on(&plan, "publish", json!({})).await.ok();
    assert!(waiting(&app).await.is_empty());
    app.cli(&["token", "revoke", "leaver"]).await;
    assert!(matches!(&waiting(&app).await[..], [text] if text.contains("to go on as a test")));
}

#[tokio::test]
async fn a_draft_does_not_reveal_the_figures_of_a_product_that_it_would_add() {
    let app = shop().await;
    app.shelve(SECRET, &letters("z")).await;
    let junior = app.limited("contributor", &["mine"]).await;
    let add = json!({"op": "add", "products": ["z"]});
    let sells = json!({"field": {"metric": "sales", "days": 7}, "at_least": 3});
    let draft = async |ops| {
        junior.post("/v1/categories/mine/plans", json!({"name": "Z", "ops": ops})).await
    };
    let plan = draft(json!([add])).await.ok();
    let filtered = junior.request(Method::GET, &format!("{}/products", path_of(&plan)));
    let filtered = Reply::to(filtered.query(&[("where", sells.to_string())])).await;
    let hiding = draft(json!([add, {"op": "hide", "where": sells}])).await;
    for reply in [filtered, hiding] {
        assert_eq!(reply.refused(403, "forbidden", "")["cause"], "shop_wide");
    }
}
