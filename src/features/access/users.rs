//! People who sign in to the back office.

use super::Access;
use crate::{
    auth::{Credential, Role, password},
    engine::{Intent, Scope},
    error::Result,
    ranking::{ActorKind, history::chain::Hash},
    refusal::{Code, refuse},
    secret,
    store::{Db, locks, users},
};

impl Access {
    pub async fn users(&self) -> Result<Vec<Credential>> {
        Ok(users::all(&self.reads.get().await?).await?)
    }

    pub async fn add_user(&self, name: &str, role: Role, password: String) -> Result<Credential> {
        let (user, hash) =
            (Credential::new(ActorKind::Person, name, role)?, password::hash(password).await?);
        insert(&self.writes.get().await?, &user, &hash).await?;
        Ok(user)
    }

    /// `which` is a user's id or name. Their sessions end with them.
    pub async fn remove_user(&self, intent: &Intent, which: &str) -> Result<Credential> {
        let tx = self.engine.begin(intent, Scope::Nothing).await?;
        let user = find(&tx.db, which).await?;
        users::delete(&tx.db, user.id).await?;
        tx.commit(user).await
    }

    /// Signs the user out everywhere.
    pub async fn set_password(&self, which: &str, password: String) -> Result<Credential> {
        let hash = password::hash(password).await?;
        let db = self.writes.get().await?;
        let user = find(&db, which).await?;
        users::set_password(&db, &user, &hash).await?;
        Ok(user)
    }

    pub async fn needs_setup(&self) -> Result<bool> {
        has_no_admin(&self.reads.get().await?).await
    }

    /// The secret of a link that creates the first admin, while there is none.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        let db = self.writes.get().await?;
        if !has_no_admin(&db).await? {
            return Ok(None);
        }
        let secret = secret::new();
        users::add_setup_link(&db, Hash::of(&secret)).await?;
        Ok(Some(secret))
    }

    pub async fn set_up(&self, link: &str, name: &str, password: String) -> Result<()> {
        let (user, hash) = (
            Credential::new(ActorKind::Person, name, Role::Admin)?,
            password::hash(password).await?,
        );
        let db = self.writes.get().await?;
        db.begin().await?;
        locks::users(&db).await?;
        if !(has_no_admin(&db).await? && users::take_setup_link(&db, Hash::of(link)).await?) {
            refuse!(
                Forbidden,
                "this set-up link is used or expired; sign in, or restart `endcap serve` for a new one"
            );
        }
        insert(&db, &user, &hash).await?;
        Ok(db.commit().await?)
    }
}

async fn has_no_admin(db: &Db) -> Result<bool> {
    Ok(users::all(db).await?.iter().all(|user| user.role != Role::Admin))
}

async fn insert(db: &Db, user: &Credential, password_hash: &str) -> Result<()> {
    if !users::insert(db, user, password_hash).await? {
        refuse!(NameTaken, "there is a user named {:?} already", user.name);
    }
    Ok(())
}

async fn find(db: &Db, which: &str) -> Result<Credential> {
    let found = users::find(db, which).await?;
    Ok(found.ok_or_else(|| Code::NotFound.because(format!("there is no user {which:?}")))?.0)
}
