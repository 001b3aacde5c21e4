//! New passwords. Each ends the person's sessions, but for `session`, which is the one that asks.

use super::{
    Access,
    rate_limit::{self, RateLimitKey},
    users::find,
};
use crate::{
    auth::{User, password, record::AccessAction},
    domain::{Actor, ActorKind, history::chain::Hash},
    engine::{Transaction, WriteContext},
    error::Result,
    refusal::refuse,
    store::{access_history::record, sessions, users},
};

impl Access {
    pub async fn set_password(
        &self,
        context: &WriteContext,
        which: &str,
        password: String,
        session: Option<&str>,
    ) -> Result<User> {
        let hash = password::hash(password).await?;
        let tx = self.begin_with_secret(context).await?;
        let user = find(&tx.db, which).await?.user;
        replace(tx, &context.actor, user, &hash, session).await
    }

    /// The actor's own.
    pub async fn change_password(
        &self,
        context: &WriteContext,
        current: String,
        new: String,
        session: Option<&str>,
    ) -> Result<User> {
        let Actor { kind: Some(ActorKind::Person), id: Some(id), .. } = context.actor else {
            refuse!(InvalidInput, "a token has no password; sign in to change a person's");
        };
        password::check(&new)?;
        let db = self.reads.get().await?;
        let Some(stored) = find(&db, &id.to_string()).await?.password_hash else {
            refuse!(InvalidInput, "you have no password to change; an admin can give you one");
        };
        RateLimitKey::SignedIn(id).count(&db).await?;
        drop(db);
        if password::verify(current, Some(stored.clone())).await {
            let hash = password::hash(new).await?;
            let tx = self.begin_with_secret(context).await?;
            let account = find(&tx.db, &id.to_string()).await?;
            // An admin may have replaced it meanwhile, to shut this very session out.
            if account.password_hash == Some(stored) {
                return replace(tx, &context.actor, account.user, &hash, session).await;
            }
        }
        refuse!(Forbidden, "that is not your current password")
    }
}

async fn replace(
    tx: Transaction<'_>,
    by: &Actor,
    user: User,
    hash: &str,
    session: Option<&str>,
) -> Result<User> {
    users::set_password(&tx.db, user.credential.id, hash).await?;
    sessions::close_all(&tx.db, user.credential.id, session.map(Hash::of)).await?;
    rate_limit::reset_all(&tx.db, &user.credential).await?;
    record(&tx.db, by, AccessAction::SetPassword, (&user).into()).await?;
    tx.commit(User { has_password: true, ..user }).await
}
