//! Plain loops, for work that no query in the poll could find due.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{error::Error, services::Services};

const NOTICES_PAUSE: Duration = Duration::from_secs(2);
/// This is less than the webhook waits, so no version is told without having been seen here.
const VERSIONS_PAUSE: Duration = Duration::from_millis(500);

pub async fn for_notices(services: Arc<Services>) {
    loop {
        // The poller reports an outage, and the next round tries again.
        if let Err(error) = services.notices.queue_alerts().await
            && !matches!(&error, Error::Store(error) if error.is_transient())
        {
            tracing::warn!(%error, "could not look for notices");
        }
        sleep(NOTICES_PAUSE).await;
    }
}

/// A restore of the database puts the record of deliveries back too, so only memory shows what it has undone.
pub async fn for_restores(services: Arc<Services>) {
    let mut seen = services.mirror.known.versions();
    loop {
        sleep(VERSIONS_PAUSE).await;
        let versions = services.mirror.known.versions();
        let went_back = seen.iter().filter(|(id, version)| versions.get(id) < Some(version));
        let went_back = Vec::from_iter(went_back.map(|(id, _)| id.clone()));
        if went_back.is_empty() || services.sync.notify_again(&went_back).await.is_ok() {
            seen = versions;
        }
    }
}
