//! Sharing a server with other shops.
//!
//! Every meta key names its shop, so no shop reads another's data. A shop whose meta key is
//! overwritten by another sets a flag, and all its instances then prefix their keys with its name.

use std::{collections::HashSet, sync::Arc};

use parking_lot::{Mutex, RwLock};

use super::{Redis, Result, script};

#[derive(Default)]
pub(super) struct Tenancy {
    /// The configured prefix of every key.
    prefix: String,
    namespace: RwLock<Arc<Namespace>>,
    /// The meta keys that this process has written.
    claimed: Mutex<HashSet<String>>,
}

/// A shop's name, and the prefix that its keys have now.
#[derive(Default, PartialEq)]
pub(super) struct Namespace {
    shop: String,
    pub prefix: String,
}

impl Namespace {
    /// Prefixes a stamp with the shop's name, as the meta key stores it.
    pub fn qualify(&self, stamp: impl std::fmt::Display) -> String {
        format!("{}/{stamp}", self.shop)
    }

    /// Strips the shop's name from a stamp. Returns `None` if the stamp is another shop's.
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
    /// Connects if need be, looks up this shop's key prefix, and checks that writes are allowed.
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

    /// If another shop overwrites a key that we wrote, it is live here, so switch to prefixed keys.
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
