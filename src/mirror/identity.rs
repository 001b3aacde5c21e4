//! The shop's signing key and its name in Redis. Both change when another database is restored.

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::RwLock;

use super::poller::PollListener;
use crate::store::{
    self, Db,
    poll::{self, Poll, Secrets},
};

#[derive(Default)]
pub struct ShopIdentity(RwLock<Secrets>);

impl ShopIdentity {
    pub fn signing_key(&self) -> Vec<u8> {
        self.0.read().cursor_key.clone()
    }

    pub(super) fn name_in_redis(&self) -> String {
        self.0.read().shop.clone()
    }
}

impl PollListener for ShopIdentity {
    fn on_poll<'a>(&'a self, db: &'a Db, poll: &'a Poll) -> BoxFuture<'a, store::Result<()>> {
        async move {
            if poll.is_complete {
                let secrets = poll::secrets(db).await?;
                *self.0.write() = secrets;
            }
            Ok(())
        }
        .boxed()
    }
}
