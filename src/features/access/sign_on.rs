//! Letting in someone whom the provider vouches for.

use super::{
    Access,
    rate_limit::Browser,
    sessions::{self, NewSession},
};
use crate::{
    auth::{
        oidc::{Attempt, Failure, Identity},
        record::AccessAction,
    },
    domain::{Actor, history::chain::Hash},
    engine::WriteContext,
    error::Result,
    store::{
        Db,
        access_history::record,
        sessions::spend_sign_on,
        users::{self, Account},
    },
};

impl Access {
    pub async fn sign_on(
        &self,
        attempt: &Attempt,
        identity: &Identity,
        known: &[Browser],
    ) -> Result<Result<NewSession, Failure>> {
        let context = WriteContext::by(Actor::system("sign-on"));
        let tx = self.begin(&context).await?;
        if !spend_sign_on(&tx.db, Hash::of(&attempt.state), attempt.expires_at).await? {
            return Ok(Err(Failure::Stale));
        }
        let session = match recognize(&tx.db, identity).await? {
            Ok(account) => sessions::open(&tx.db, account, known).await?,
            Err(failure) => return Ok(Err(failure)),
        };
        tx.commit(()).await?;
        Ok(session.ok_or(Failure::UnknownPerson))
    }
}

/// An email finds a person once. From then on the subject does, since an email can pass to someone
/// else.
async fn recognize(db: &Db, identity: &Identity) -> Result<Result<Account, Failure>> {
    let Identity { issuer, subject, verified_email } = identity;
    if let Some(account) = users::bound_to(db, issuer, subject).await? {
        return Ok(Ok(account));
    }
    let Some(email) = verified_email else { return Ok(Err(Failure::Unverified)) };
    Ok(match users::with_email(db, &email.to_ascii_lowercase()).await? {
        None => Err(Failure::UnknownPerson),
        Some(account) if account.issuer.as_ref() == Some(issuer) => Err(Failure::OtherAccount),
        Some(account) => {
            let person = &account.user.credential;
            users::bind(db, person.id, issuer, subject).await?;
            record(db, &person.actor(), AccessAction::Bind, (&account.user).into()).await?;
            Ok(account)
        }
    })
}
