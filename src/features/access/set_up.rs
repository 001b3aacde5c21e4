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

    /// Creates the secret of a link that sets up the first admin. Returns `None` if there is an admin already.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        if !self.needs_setup().await? {
            return Ok(None);
        }
        let secret = secret::new();
        self.write_session(async |tx| Ok(users::add_setup_link(tx, Hash::of(&secret)).await?))
            .await?;
        Ok(Some(secret))
    }

    /// Creates the first admin, whom the access history shows as having added themselves.
    pub async fn set_up(&self, link: &str, name: &str, password: String) -> Result<()> {
        // Anyone can call this, and it hashes a password, so it queues with sign-ins from unknown browsers.
        let _turn = self.acquire_unknown_browser_permit().await?;
        let (name, password) = (Some(name.into()), Some(password));
        let admin = NewUser { name, role: Role::Admin, categories: None, email: None, password }
            .account()
            .await?;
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
