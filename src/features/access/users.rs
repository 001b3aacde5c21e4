//! People who sign in to the back office.

use crate::{
    auth::{Credential, Role, password},
    engine::{Intent, Scope},
    error::Result,
    ranking::history::chain::{Hash, Source},
    refusal::{Code, refuse},
    secret,
    service::Service,
    store::{Db, locks, users},
};

impl Service {
    pub async fn users(&self) -> Result<Vec<Credential>> {
        Ok(users::all(&self.reader().await?).await?)
    }

    pub async fn add_user(&self, name: &str, role: Role, password: String) -> Result<Credential> {
        let (user, hash) = (Credential::new(name, role)?, password::hash(password).await?);
        insert(&self.connection(&self.writes).await?, &user, &hash).await?;
        Ok(user)
    }

    /// `which` is a user's id or name. Their sessions end with them.
    pub async fn remove_user(&self, intent: &Intent, which: &str) -> Result<Credential> {
        let write = self.begin(intent, Scope::Neither, Source::Edit).await?;
        let user = find(&write.db, which).await?;
        users::delete(&write.db, user.id).await?;
        write.commit(user).await
    }

    /// Signs the user out everywhere.
    pub async fn set_password(&self, which: &str, password: String) -> Result<Credential> {
        let hash = password::hash(password).await?;
        let db = self.connection(&self.writes).await?;
        let user = find(&db, which).await?;
        users::set_password(&db, &user, &hash).await?;
        Ok(user)
    }

    pub async fn needs_setup(&self) -> Result<bool> {
        has_no_admin(&self.reader().await?).await
    }

    /// The secret of a link that creates the first admin, while there is none.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        let db = self.connection(&self.writes).await?;
        if !has_no_admin(&db).await? {
            return Ok(None);
        }
        let secret = secret::new();
        users::add_setup_link(&db, Hash::of(&secret)).await?;
        Ok(Some(secret))
    }

    pub async fn set_up(&self, link: &str, name: &str, password: String) -> Result<()> {
        let (user, hash) = (Credential::new(name, Role::Admin)?, password::hash(password).await?);
        let db = self.connection(&self.writes).await?;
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
