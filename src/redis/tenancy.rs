//! Sharing a server with other shops.
//!
//! Every seal names its shop, so none takes another's keys for its own. A shop that finds another's
//! seal where it had put its own leaves a note, and all its instances move to keys that begin with its name.

use std::{collections::HashSet, sync::Arc};

use parking_lot::{Mutex, RwLock};

use super::{Redis, Result, script};

#[derive(Default)]
pub(super) struct Tenancy {
    /// The setting that starts every key.
    prefix: String,
    space: RwLock<Arc<Space>>,
    /// The seals that this process has put in place.
    claimed: Mutex<HashSet<String>>,
}

/// Whose keys, and where.
#[derive(Default, PartialEq)]
pub(super) struct Space {
    shop: String,
    pub prefix: String,
}

impl Space {
    /// A stamp as a seal has it.
    pub fn seal(&self, stamp: impl std::fmt::Display) -> String {
        format!("{}/{stamp}", self.shop)
    }

    /// The stamp, unless the seal is another shop's.
    pub fn unseal<'a>(&self, sealed: &'a str) -> Option<&'a str> {
        sealed.strip_prefix(&self.shop)?.strip_prefix('/')
    }
}

impl Tenancy {
    pub fn new(prefix: &str) -> Self {
        let space = Space { shop: String::new(), prefix: prefix.into() };
        Self { prefix: prefix.into(), space: RwLock::new(space.into()), ..Self::default() }
    }

    pub fn space(&self) -> Arc<Space> {
        self.space.read().clone()
    }

    pub fn claim(&self, seal: &str) {
        self.claimed.lock().insert(seal.into());
    }

    fn note_of(&self, shop: &str) -> String {
        format!("{}ranking:apart:{shop}", self.prefix)
    }

    fn move_to(&self, shop: &str, is_apart: bool) {
        let own = if is_apart { format!("{shop}:") } else { String::new() };
        let space = Space { shop: shop.into(), prefix: format!("{}{own}", self.prefix) };
        if *self.space() != space {
            *self.space.write() = space.into();
            self.claimed.lock().clear();
        }
    }
}

impl Redis {
    /// Connects if need be, finds where this shop's keys are, and tries whether it may write them.
    pub async fn attend(&self, shop: &str) -> Result<()> {
        if self.tenancy.space().shop != shop {
            self.tenancy.move_to(shop, false);
        }
        let attempt = async {
            self.reconnect().await?;
            let note = self.tenancy.note_of(shop);
            self.tenancy.move_to(shop, self.query(redis::cmd("EXISTS").arg(&note).take()).await?);
            self.run(&script::PROBE, &[note], None::<&str>).await
        };
        self.note_health(attempt.await)
    }

    /// A seal that was there first may be a former shop's. One that has come since is a living one's.
    pub(super) async fn meet_stranger_at(&self, seal: &str) -> Result<()> {
        if !self.tenancy.claimed.lock().contains(seal) {
            return Ok(());
        }
        let shop = &self.tenancy.space().shop;
        self.query::<()>(redis::cmd("SET").arg(self.tenancy.note_of(shop)).arg(1).take()).await?;
        tracing::info!(prefix = shop, "another shop uses this Redis; moving to keys of its own");
        self.tenancy.move_to(shop, true);
        Ok(())
    }
}
