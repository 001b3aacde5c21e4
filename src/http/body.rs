//! Reads request bodies in bounded time and memory.

use std::{sync::Arc, time::Duration};

use axum::body::{Body, Bytes, HttpBody};
use futures_util::StreamExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use super::budgets;
use crate::refusal::{Code, Refusal, refuse};

pub const MEGABYTE: usize = 1 << 20;
/// A body counts against the budget only once it is complete or exceeds this, so stalled ones block nobody.
const UNCOUNTED_BYTES: usize = 16 * 1024;

const GRACE: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: f64 = 20_000.0;

/// Returns the body and its permit from the memory budget, which must be kept until the request is answered.
pub async fn read(
    body: Body,
    limit: usize,
    budget: &Arc<Semaphore>,
) -> Result<(Bytes, OwnedSemaphorePermit), Refusal> {
    let megabytes = |count| budgets::take(budget, count, "writes are under way");
    let check = |size: usize| match size > limit {
        true => Err(Code::TooLarge
            .because(format!("the body is too large: this route takes {} kB", limit / 1024))),
        false => Ok(()),
    };
    check(body.size_hint().lower() as usize)?;

    let (started, mut permit) = (Instant::now(), megabytes(0)?);
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    loop {
        let earned = Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_BYTES_PER_SECOND);
        let deadline = (started + earned).min(Instant::now()) + GRACE;
        match timeout_at(deadline, chunks.next()).await {
            Ok(None) => break,
            Ok(Some(Ok(chunk))) => bytes.extend_from_slice(&chunk),
            Ok(Some(Err(error))) => {
                refuse!(MalformedRequest, "the body could not be read: {error}")
            }
            Err(_) => refuse!(RequestTimeout, "the body arrived too slowly"),
        }
        check(bytes.len())?;
        if bytes.len() > UNCOUNTED_BYTES {
            permit.merge(megabytes(bytes.len().div_ceil(MEGABYTE) - permit.num_permits())?);
        }
    }
    permit.merge(megabytes(usize::from(permit.num_permits() == 0))?);
    Ok((bytes.into(), permit))
}
