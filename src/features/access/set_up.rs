//! Creating the first admin.

use super::{
    Access,
    users::{NewUser, admins, insert},
};
use crate::{
    auth::Role,
    domain::history::chain::Hash,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::{Refusal, refusal},
    secret,
    store::users,
};

impl Access {
    pub async fn needs_setup(&self) -> Result<bool> {
        Ok(admins(&self.reads.get().await?).await? == 0)
    }

    /// The secret of a link that creates the first admin, while there is none.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        if !self.needs_setup().await? {
            return Ok(None);
        }
        let secret = secret::new();
        self.write_session(async |tx| Ok(users::add_setup_link(tx, Hash::of(&secret)).await?))
            .await?;
        Ok(Some(secret))
    }

    /// The record has the admin add themselves.
    pub async fn set_up(&self, link: &str, name: &str, password: String) -> Result<()> {
        // Anyone may ask, so this waits with the strangers who sign in.
        let _turn = self.acquire_unknown_browser_permit().await?;
        let (name, password) = (Some(name.into()), Some(password));
        let admin = NewUser { name, role: Role::Admin, email: None, password }.account().await?;
        let context = WriteContext::by(admin.user.credential.actor());
        let write = async |tx: &mut Transaction| {
            if admins(tx).await? > 0 || !users::take_setup_link(tx, Hash::of(link)).await? {
                return Err(used_link().into());
            }
            insert(tx, &admin).await
        };
        self.engine.write(&context, Locks::Credentials, write).await
    }
}

fn used_link() -> Refusal {
    refusal!(Forbidden::UsedLink =>
        "this set-up link is used or expired; sign in, or restart `endcap serve` for a new one")
}
