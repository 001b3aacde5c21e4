//! Undo and a campaign's end leave the order as if the change had never been made.

mod memory;
mod reference;

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use self::{
    memory::Memory,
    reference::{Reference, SOURCE},
};
use crate::{
    app::{TestApp, letters},
    model::Model,
};

/// One category, whose changes are known by their ids.
trait Subject {
    /// `None` if nothing was recorded.
    async fn change(&mut self, ops: Value, as_campaign: bool) -> Option<Value>;
    /// `None` if it conflicts.
    async fn undo(&mut self, id: &Value) -> Option<Value>;
    async fn end(&mut self, id: &Value);
    /// Changes stock and scores, which must not matter.
    async fn disturb(&mut self, n: usize);
    /// Each member's id and pin, and whether it is hidden.
    async fn items(&self) -> Vec<Value>;
}

struct Served<'a>(&'a TestApp, String);

impl Subject for Served<'_> {
    async fn change(&mut self, ops: Value, as_campaign: bool) -> Option<Value> {
        let Self(app, category) = self;
        let id = match as_campaign {
            true => app.campaign(&[category], ops).await["id"].take(),
            false => app.change(category, json!({"ops": ops})).await.ok()["id"].take(),
        };
        Some(id).filter(Value::is_string)
    }

    async fn undo(&mut self, id: &Value) -> Option<Value> {
        let reply = self.0.undo(&json!({"id": id})).await;
        (reply.status != 409).then(|| reply.ok()["id"].take())
    }

    async fn end(&mut self, id: &Value) {
        self.0.end(&json!({"id": id})).await;
    }

    async fn disturb(&mut self, n: usize) {
        self.0
            .put(&format!("/v1/products/p{n}"), json!({"in_stock": n.is_multiple_of(2)}))
            .await
            .ok();
        self.0.admin.post(&format!("/v1/categories/{}/renormalize", self.1), json!({})).await.ok();
    }

    async fn items(&self) -> Vec<Value> {
        let items = self.0.all(&format!("/v1/categories/{}/products?limit=100", self.1)).await;
        items
            .iter()
            .map(|item| json!([item["id"], item["pin"]["position"], item["hidden"]]))
            .collect()
    }
}

fn first() -> Model {
    let mut model = Model::new(14, 10);
    model
        .prices
        .extend(model.catalog.iter().cloned().zip([5, 3, 8, 3, 1, 9, 5].into_iter().cycle()));
    model
}

fn items(model: &Model) -> Vec<Value> {
    model
        .order
        .iter()
        .map(|id| json!([id, model.pins.get(id), model.hidden.contains(id)]))
        .collect()
}

async fn agrees_with_a_plain_list(subject: &mut impl Subject, seed: u64) {
    let random = &mut StdRng::seed_from_u64(seed);
    let mut reference = Reference { first: first(), changes: vec![] };
    // For each change: what takes it back or puts it back, and the first change after that.
    let mut handles: Vec<(Value, usize)> = vec![];
    let mut story = vec![];
    for round in 0.. {
        let is_winding_up = round >= 40;
        let mut candidates: Vec<_> = (0..handles.len()).collect();
        candidates
            .retain(|&n| reference.changes[n].stands || !is_winding_up && handles[n].0.is_string());
        match (random.random_range(0..10), candidates.choose(random)) {
            (_, None) if is_winding_up => break,
            (0, _) => subject.disturb(random.random_range(0..14)).await,
            (kind, Some(&n)) if kind < 4 || is_winding_up => {
                story.push(format!("reverse {n}"));
                if reference.changes[n].is_running {
                    subject.end(&handles[n].0.take()).await;
                } else {
                    let undone = subject.undo(&handles[n].0).await;
                    assert_eq!(
                        undone.is_none(),
                        reference.conflicts(n, handles[n].1),
                        "seed {seed}: {story:#?}"
                    );
                    let Some(undo) = undone else { continue };
                    handles[n] = (undo, handles.len());
                }
                let change = &mut reference.changes[n];
                (change.stands, change.is_running) = (!change.stands, false);
            }
            (kind, _) => {
                let change = reference.invent(random, kind < 6);
                let id = subject.change(change.ops(), change.is_running).await;
                if let Some(id) = id {
                    story.push(format!(
                        "{} (campaign: {}): {}",
                        handles.len(),
                        change.is_running,
                        change.ops()
                    ));
                    handles.push((id, handles.len() + 1));
                    reference.changes.push(change);
                }
            }
        }
        assert_eq!(
            json!(subject.items().await).to_string(),
            json!(items(&reference.now())).to_string(),
            "seed {seed}: {story:#?}"
        );
    }
    assert_eq!(subject.items().await, items(&first()));
}

#[tokio::test]
async fn random_histories_agree_with_a_plain_list_in_the_pure_modules() {
    for seed in 0..200 {
        agrees_with_a_plain_list(&mut Memory::new(&first()), seed).await;
    }
}

#[tokio::test]
async fn random_histories_agree_with_a_plain_list_through_the_stores() {
    let (app, first) = (TestApp::start().await, first());
    app.shelve("source", &SOURCE.map(String::from)).await;
    let priced =
        first.prices.iter().map(|(id, price)| json!({"id": id, "name": id, "price": price}));
    app.patch_products(priced.collect()).await.ok();
    for seed in 1_000..1_005 {
        let category = format!("c{seed}");
        app.shelve(&category, &first.order).await;
        agrees_with_a_plain_list(&mut Served(&app, category.clone()), seed).await;
        app.stores_agree(&category).await;
    }
}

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
            let mut subject = Served(&app, format!("c{n}-{as_campaign}"));
            app.shelve(&subject.1, &letters(first)).await;
            let id = subject.change(json!([one]), as_campaign).await.unwrap();
            subject.change(json!([two]), false).await.unwrap();
            if (n, as_campaign) == (5, true) {
                assert_eq!(app.served(&subject.1).await.concat(), "BEDCA");
            }
            if as_campaign {
                subject.end(&id).await;
            } else {
                subject.undo(&id).await.unwrap();
            }
            assert_eq!(app.served(&subject.1).await.concat(), expected, "{one}, {two}");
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
