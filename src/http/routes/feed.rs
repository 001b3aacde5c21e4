use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use tokio::{
    sync::{broadcast, watch},
    time::{Instant, sleep, sleep_until},
};
use utoipa::IntoParams;

use crate::{
    auth::Permission,
    error::{Error, Result},
    http::{App, extract::Query, guard, guard::Caller},
    mirror::feed::{FeedEvent, Revisions},
    refusal::Code,
};

/// How often a feed is reauthenticated, so that it ends soon after its holder's rights change or end.
const RECHECK: Duration = Duration::from_secs(2);
/// The least time between batches of events, which bounds the writes that a busy editor causes on every feed.
const PAUSE: Duration = Duration::from_millis(250);
/// Each further feed is delayed by this much more, or thousands writing at once would stall other responses.
const FEED_STAGGER: Duration = Duration::from_micros(100);

#[derive(Deserialize, IntoParams)]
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
) -> Result<Response> {
    if query.all {
        caller.rights.require(Permission::ReadCategories)?;
    }
    let permit = match app.budgets.feed(caller.rights.role) {
        Ok(permit) => permit,
        Err(refusal) => return Ok(([(header::CONNECTION, "close")], refusal).into_response()),
    };
    let delay = FEED_STAGGER * app.services.mirror.known.feed.events.receiver_count() as u32;
    let writes = stream::iter(
        query.all.then(|| writes(app.services.mirror.known.feed.revisions.subscribe())),
    );
    let events = stream::select(
        changes(app.services.mirror.known.feed.events.subscribe(), delay, caller.clone()),
        writes.flatten(),
    );
    let end = async move {
        let _permit = permit;
        app.options.shutdown.run_until_cancelled(rights_changed(&app, &caller, &headers)).await
    };
    let events =
        stream::iter([named("reset")]).chain(events).take_until(end).map(Ok::<_, Infallible>);
    // The header keeps nginx from buffering the stream.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response())
}

/// Sends each change after `delay`. Changes in quick succession are coalesced to the latest of each category.
fn changes(
    feed: broadcast::Receiver<FeedEvent>,
    delay: Duration,
    caller: Caller,
) -> impl Stream<Item = Event> {
    let batches = stream::unfold((feed, Instant::now()), move |(mut feed, next)| async move {
        sleep_until(next).await;
        let Ok(first) = feed.recv().await else {
            return Some((None, (feed.resubscribe(), Instant::now() + PAUSE)));
        };
        sleep(delay).await;
        let waiting = feed.len();
        let more = std::iter::from_fn(|| Some(feed.try_recv().ok()))
            .take(waiting)
            .collect::<Option<Vec<_>>>();
        let latest = more.map(|more| {
            BTreeMap::from_iter([first].into_iter().chain(more).map(|it| (it.category, it.version)))
        });
        Some((latest, (feed, Instant::now() + PAUSE)))
    });
    batches.flat_map(move |latest| {
        let Some(latest) = latest else { return stream::iter(vec![named("reset")]) };
        let told = latest.into_iter().filter(|(category, _)| caller.rights.has(category));
        let event = |(category, version)| {
            Event::default().json_data(FeedEvent { category, version }).expect("an event is JSON")
        };
        stream::iter(Vec::from_iter(told.map(event)))
    })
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

async fn rights_changed(app: &App, caller: &Caller, headers: &HeaderMap) {
    loop {
        tokio::time::sleep(RECHECK).await;
        match guard::authenticate(&app.services, headers).await {
            Ok(now) if now.rights != caller.rights => return,
            Err(Error::Refused(refusal)) if refusal.code == Code::Unauthenticated => return,
            _ => {}
        }
    }
}
