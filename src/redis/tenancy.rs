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
    namespace: RwLock<Arc<Namespace>>,
    /// The seals that this process has put in place.
    claimed: Mutex<HashSet<String>>,
}

/// Whose keys, and where.
#[derive(Default, PartialEq)]
pub(super) struct Namespace {
    shop: String,
    pub prefix: String,
}

impl Namespace {
    /// A stamp as a seal has it.
    pub fn qualify(&self, stamp: impl std::fmt::Display) -> String {
        format!("{}/{stamp}", self.shop)
    }

    /// The stamp, unless the seal is another shop's.
    pub fn unqualify<'a>(&self, qualified: &'a str) -> Option<&'a str> {
        qualified.strip_prefix(&self.shop)?.strip_prefix('/')
    }
}

impl Tenancy {
    pub fn new(prefix: &str) -> Self {
        let namespace = Namespace { shop: String::new(), prefix: prefix.into() };
        Self { prefix: prefix.into(), namespace: RwLock::new(namespace.into()), ..Self::default() }
    }

    pub fn namespace(&self) -> Arc<Namespace> {
        self.namespace.read().clone()
    }

    pub fn claim(&self, meta_key: &str) {
        self.claimed.lock().insert(meta_key.into());
    }

    fn prefix_flag_key(&self, shop: &str) -> String {
        format!("{}ranking:apart:{shop}", self.prefix)
    }

    fn move_to(&self, shop: &str, uses_own_prefix: bool) {
        let own = if uses_own_prefix { format!("{shop}:") } else { String::new() };
        let namespace = Namespace { shop: shop.into(), prefix: format!("{}{own}", self.prefix) };
        if *self.namespace() != namespace {
            *self.namespace.write() = namespace.into();
            self.claimed.lock().clear();
        }
    }
}

impl Redis {
    /// Connects if need be, finds where this shop's keys are, and tries whether it may write them.
    pub async fn connect_and_probe(&self, shop: &str) -> Result<()> {
        if self.tenancy.namespace().shop != shop {
            self.tenancy.move_to(shop, false);
        }
        let attempt = async {
            self.reconnect().await?;
            let flag_key = self.tenancy.prefix_flag_key(shop);
            self.tenancy
                .move_to(shop, self.query(redis::cmd("EXISTS").arg(&flag_key).take()).await?);
            self.run(&script::PROBE, &[flag_key], None::<&str>).await
        };
        self.record_health(attempt.await)
    }

    /// A seal that was there first may be a former shop's. One that has come since is a living one's.
    pub(super) async fn handle_foreign_owner(&self, meta_key: &str) -> Result<()> {
        if !self.tenancy.claimed.lock().contains(meta_key) {
            return Ok(());
        }
        let shop = &self.tenancy.namespace().shop;
        self.query::<()>(redis::cmd("SET").arg(self.tenancy.prefix_flag_key(shop)).arg(1).take())
            .await?;
        tracing::info!(prefix = shop, "another shop uses this Redis; moving to keys of its own");
        self.tenancy.move_to(shop, true);
        Ok(())
    }
}
