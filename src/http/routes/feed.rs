use std::time::Duration;

use axum::{
    Extension,
    extract::State,
    http::HeaderMap,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use tokio::sync::watch;
use utoipa::IntoParams;

use crate::{
    auth::Role,
    error::{Error, Result},
    http::{
        App,
        extract::Query,
        guard::{self, Caller},
    },
    mirror::watch::{FeedEvent, Revisions},
    refusal::Code,
};

/// How soon a feed ends after its token is revoked or its user removed.
const RECHECK: Duration = Duration::from_secs(2);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FeedQuery {
    /// Adds the events `catalog` and `signals`. Needs the role `auditor`.
    #[serde(default)]
    all: bool,
}

/// Follow changes as server-sent events
///
/// An event comes once a change to a category or its products can be read. There is no resume: each
/// connection starts with the event `reset`, which also replaces any that a slow reader missed.
#[utoipa::path(
    get, path = "/v1/feed", tag = "Storefront", params(FeedQuery),
    responses((status = 200, description = "OK", body = FeedEvent, content_type = "text/event-stream"))
)]
pub async fn feed(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<FeedQuery>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    if query.all {
        guard::require(&caller, Role::Auditor)?;
    }
    let reset = || Ok(named("reset"));
    let writes = stream::iter(query.all.then(|| writes(app.shop.mirror.watch.revisions())));
    let changes =
        stream::unfold(app.shop.mirror.watch.subscribe(), move |mut changes| async move {
            let event = changes
                .recv()
                .await
                .map_or_else(|_| reset(), |change| Event::default().json_data(change));
            Some((event, changes))
        });
    let end =
        async move { app.options.shutdown.run_until_cancelled(revoked(&app, &headers)).await };
    let events = stream::iter([reset()])
        .chain(stream::select(changes, writes.flatten().map(Ok)))
        .take_until(end);
    // The header keeps nginx from buffering the stream.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}

fn named(name: &str) -> Event {
    Event::default().event(name).data("{}")
}

fn writes(revisions: watch::Receiver<Revisions>) -> impl Stream<Item = Event> {
    let first = *revisions.borrow();
    let changes = stream::unfold((revisions, first), |(mut revisions, last)| async move {
        let now = *revisions.wait_for(|now| *now != last).await.ok()?;
        let catalog = (now.catalog != last.catalog).then(|| named("catalog"));
        let signals = (now.signals != last.signals).then(|| named("signals"));
        Some((stream::iter(catalog.into_iter().chain(signals)), (revisions, now)))
    });
    changes.flatten()
}

async fn revoked(app: &App, headers: &HeaderMap) {
    loop {
        tokio::time::sleep(RECHECK).await;
        if let Err(Error::Refused(refusal)) = guard::authenticate(&app.shop, headers).await
            && refusal.code == Code::Unauthenticated
        {
            return;
        }
    }
}
