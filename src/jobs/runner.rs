//! Runs a job's work when it is due, on one instance at a time.

use futures_util::{StreamExt, stream};

use crate::{
    error::{Error, Result},
    features::agenda::Due,
    shop::{Share, Shop},
};

pub trait Job: 'static {
    const NAME: &'static str;
    /// Its subjects, such as categories, and when each is due.
    const DUE: Due;
    /// How many subjects an instance works on at once, so that a slow one does not make all late.
    const AT_ONCE: usize = 3;
    const SHARE: Share = Share::Background;

    /// Must do no harm where nothing is due any more. After a failure it is tried again, with
    /// growing pauses.
    fn run(shop: &Shop, subject: &str) -> impl Future<Output = Result<()>> + Send;
}

pub async fn run<J: Job>(shop: Shop) {
    let shop = shop.within(J::SHARE);
    let called = shop.agenda.follow(J::DUE);
    let rounds = stream::repeat(()).then(|()| async {
        called.notified().await;
        due::<J>(&shop).await
    });
    let subjects = rounds.flat_map(stream::iter);
    subjects.for_each_concurrent(J::AT_ONCE, |subject| attempt::<J>(&shop, subject)).await;
}

/// One round, by the shop's clock.
pub async fn run_due<J: Job>(shop: &Shop) {
    for subject in due::<J>(shop).await {
        attempt::<J>(shop, subject).await;
    }
}

async fn due<J: Job>(shop: &Shop) -> Vec<String> {
    shop.agenda.due(J::NAME, J::DUE).await.map_err(report::<J>).unwrap_or_default()
}

async fn attempt<J: Job>(shop: &Shop, subject: String) {
    // Boxed, as some jobs' futures are too large to be moved about on the stack.
    let attempt = shop.agenda.attempt(J::NAME, &subject, Box::pin(J::run(shop, &subject)));
    attempt.await.unwrap_or_else(report::<J>);
}

fn report<J: Job>(error: Error) {
    if error.gave_way() {
        return;
    }
    tracing::warn!(job = J::NAME, %error, "a job failed, and will try again");
    metrics::counter!("endcap_job_failures_total", "job" => J::NAME).increment(1);
}
