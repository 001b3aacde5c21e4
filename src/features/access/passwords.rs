//! Setting and changing passwords. Both end all of the user's sessions except `session`, the caller's own.

use super::{
    Access,
    rate_limit::{self, RateLimitKey},
    refuse_idempotency_key,
    users::find,
};
use crate::{
    auth::{User, password, record::AccessAction},
    domain::{Actor, ActorKind, history::chain::Hash},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::{refusal, refuse},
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
        refuse_idempotency_key(context)?;
        let write = async |tx: &mut Transaction| {
            replace(tx, find(tx, which).await?.user, &hash, session).await
        };
        self.engine.write(context, Locks::Credentials, write).await
    }

    /// Changes the actor's own password, after checking the current one.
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
        let account = find(&self.reads.get().await?, &id.to_string()).await?;
        let Some(stored) = account.password_hash else {
            refuse!(InvalidInput::NoPassword =>
                "you have no password to change; an admin can give you one");
        };
        RateLimitKey::SignedIn(id).count(self).await?;
        let wrong =
            || refusal!(Forbidden::WrongPassword => "that is not your current password").into();
        if !password::verify(current, Some(stored.clone())).await {
            return Err(wrong());
        }
        let hash = password::hash(new).await?;
        refuse_idempotency_key(context)?;
        let write = async |tx: &mut Transaction| {
            let account = find(tx, &id.to_string()).await?;
            // An admin may have replaced the password meanwhile, in order to lock this very session out.
            if account.password_hash.as_ref() != Some(&stored) {
                return Err(wrong());
            }
            replace(tx, account.user, &hash, session).await
        };
        self.engine.write(context, Locks::Credentials, write).await
    }
}

async fn replace(tx: &Transaction, user: User, hash: &str, session: Option<&str>) -> Result<User> {
    users::set_password(tx, user.credential.id, hash).await?;
    sessions::close_all(tx, user.credential.id, session.map(Hash::of)).await?;
    rate_limit::reset_all(tx, &user.credential).await?;
    record(tx, &tx.actor, AccessAction::SetPassword, (&user).into()).await?;
    Ok(User { has_password: true, ..user })
}
