//! Undo and a campaign's end leave the order as if the change had never been made.

use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use crate::app::{TestApp, letters};

fn send(products: &str, to: Value) -> Value {
    json!({"op": "move", "products": letters(products), "to": to})
}

#[tokio::test]
async fn the_examples_in_the_manual_hold_for_undos_and_for_campaigns() {
    let app = TestApp::start().await;
    let descending = json!({"op": "sort", "by": "name", "order": "desc"});
    let (top, hide) =
        (|products| send(products, json!("top")), json!({"op": "hide", "products": ["A"]}));
    let add = json!({"op": "add", "products": ["Z"], "to": "top"});
    app.stock(&letters("Z")).await;
    // The first order; two steps; the order once the first is taken back; whether an undo may do that.
    let cases = [
        ("ABCDE", top("C"), top("D"), "DABCE", true),
        ("ABCDEFGH", send("ABC", json!("bottom")), top("H"), "HABCDEFG", true),
        ("ABCDE", descending.clone(), top("C"), "CABDE", true),
        ("ABCDE", top("C"), send("E", json!({"before": "A"})), "EABCD", true),
        ("ABCDE", top("C"), send("E", json!({"after": "C"})), "AEBCD", true),
        ("ABCDE", top("B"), descending.clone(), "EDCBA", true),
        ("ABCDE", hide.clone(), hide, "BCDE", false),
        ("ABCDE", top("C"), top("C"), "CABDE", false),
        ("ABCDE", add.clone(), descending, "EDCBA", true),
        ("ABCDE", add, send("Z", json!({"position": 3})), "ABZCDE", false),
    ];
    for (n, (first, one, two, expected, by_undo)) in cases.into_iter().enumerate() {
        for as_campaign in [true, false].into_iter().filter(|it| *it || by_undo) {
            let category = &format!("c{n}-{as_campaign}");
            app.shelve(category, &letters(first)).await;
            let made = match as_campaign {
                true => app.campaign(&[category], json!([one])).await,
                false => app.apply(category, one.clone()).await,
            };
            assert!(app.apply(category, two.clone()).await["id"].is_string());
            if (n, as_campaign) == (5, true) {
                assert_eq!(app.served(category).await.concat(), "BEDCA");
            }
            if as_campaign {
                app.end(&made).await;
            } else {
                app.undo(&made).await.ok();
            }
            assert_eq!(app.served(category).await.concat(), expected, "{one}, {two}");
        }
    }
}

#[tokio::test]
async fn campaigns_that_do_the_same_each_hold_until_their_own_end() {
    let app = TestApp::start().await;
    app.stock(&letters("z")).await;
    let ops = json!([
        {"op": "add", "products": ["z"]}, {"op": "sort", "by": "name", "order": "desc"}, send("b", json!("top")),
        {"op": "hide", "products": ["a"]}, {"op": "pin", "product": "c", "position": 2},
    ]);
    app.shelve("c", &letters("abcd")).await;
    let mut plans = vec![];
    for _ in 0..3 {
        plans.push(app.campaign(&["c"], ops.clone()).await);
    }
    let during = app.served("c").await;
    plans.shuffle(&mut StdRng::seed_from_u64(1));
    for plan in &plans {
        let now = app.served("c").await;
        assert!(now[..2] == ["b", "c"] && now.len() == during.len(), "{now:?}");
        app.end(plan).await;
    }
    assert_eq!(app.served("c").await.concat(), "abcd");
}
