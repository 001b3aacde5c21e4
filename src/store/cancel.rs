//! Cancels the statement that a connection was running when its caller was dropped.

use std::{pin::pin, time::Duration};

use deadpool::managed::Object;
use tokio::time::timeout;

use super::{Database, pool::Lease};

/// How long a statement may run on before each request to cancel it.
const GRACE_PERIOD: Duration = Duration::from_millis(50);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);

/// A connection that is closed when dropped, unless it has become idle and gone back to the pool.
pub struct AbandonedConnection(pub(super) Option<Lease>);

impl AbandonedConnection {
    /// Postgres keeps running a statement after its client has gone. The connection keeps its slot
    /// in the pool until the statement stops, or else callers who hang up could open any number.
    pub async fn cancel_and_release(mut self, database: Database, in_transaction: bool) {
        let Lease { connection, .. } = self.0.as_ref().expect("it is taken only here, or on drop");
        let (last, mut cancelled) = (if in_transaction { "ROLLBACK" } else { "SELECT" }, false);
        let stop = async {
            let mut idle = pin!(connection.client.batch_execute(last));
            loop {
                if let Ok(answer) = timeout(GRACE_PERIOD, &mut idle).await {
                    return answer.is_ok();
                }
                cancelled = true;
                if database.cancel(connection).await.is_err() {
                    return false;
                }
            }
        };
        // A request to cancel may arrive late, and would then stop someone else's statement.
        if timeout(CANCEL_TIMEOUT, stop).await == Ok(true) && !cancelled {
            drop(self.0.take());
        }
    }
}

impl Drop for AbandonedConnection {
    fn drop(&mut self) {
        drop(self.0.take().map(|lease| Object::take(lease.connection)));
    }
}
