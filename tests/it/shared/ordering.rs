use serde_json::{Value, from_value, json};

use crate::app::{TestApp, letters};

#[tokio::test]
async fn other_libraries_cases_pass_one_step_at_a_time_and_as_one_change() {
    let file =
        std::path::Path::new(&std::env::var("ENDCAP_SHARED").unwrap()).join("cases/ordering.json");
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(!cases.is_empty());
    let app = TestApp::start().await;
    app.stock(&letters("abcdefghijklmnopqrstuvwxyz")).await;

    for (n, case) in cases.iter().enumerate() {
        let steps = case["steps"].as_array().unwrap();
        for (way, size) in [("stepwise", 1), ("together", steps.len())] {
            let category = format!("{way}-{n}");
            app.shelve(&category, &from_value::<Vec<String>>(case["start"].clone()).unwrap()).await;
            for ops in steps.chunks(size) {
                app.change(&category, json!({"ops": ops})).await.ok();
            }
            assert_eq!(
                json!(app.storefront.served(&category).await),
                case["expect"],
                "{}",
                case["source"]
            );
        }
    }
    app.cli(&["verify"]).await;
}
