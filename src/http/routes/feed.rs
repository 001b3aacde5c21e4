use std::time::Duration;

use axum::{
    extract::State,
    http::HeaderMap,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};

use crate::{
    error::Error,
    http::{App, guard},
    mirror::watch::FeedEvent,
    refusal::Code,
};

/// How soon a feed ends after its token is revoked or its user removed.
const RECHECK: Duration = Duration::from_secs(2);

/// Follow changes as server-sent events
///
/// An event comes once a change to a category or its products can be read. There is no resume: each
/// connection starts with the event `reset`, which also replaces any that a slow reader missed.
#[utoipa::path(
    get, path = "/v1/feed", tag = "Storefront",
    responses((status = 200, description = "OK", body = FeedEvent, content_type = "text/event-stream"))
)]
pub async fn feed(State(app): State<App>, headers: HeaderMap) -> impl IntoResponse {
    let reset = || Ok(Event::default().event("reset").data("{}"));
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
    let events = stream::iter([reset()]).chain(changes).take_until(end);
    // The header keeps nginx from buffering the stream.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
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
