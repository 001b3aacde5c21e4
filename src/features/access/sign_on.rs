//! Opens a session for someone whom the single sign-on provider has authenticated.

use super::{
    Access,
    rate_limit::Browser,
    sessions::{self, NewSession},
};
use crate::{
    auth::{
        oidc::{Attempt, Identity, SignOnError},
        record::AccessAction,
    },
    domain::history::chain::Hash,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    secret,
    store::{
        Writer,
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
    ) -> Result<Result<NewSession, SignOnError>> {
        let secret = secret::new();
        let write = async |tx: &mut Transaction| {
            if !spend_sign_on(tx, Hash::of(&attempt.state), attempt.expires_at).await? {
                return Ok(Err(SignOnError::Stale));
            }
            Ok(match recognize(tx, identity).await? {
                Ok(account) if sessions::open(tx, &account, &secret).await? => Ok(account.user),
                Ok(_) => Err(SignOnError::UnknownPerson),
                Err(failure) => Err(failure),
            })
        };
        let user =
            self.engine.write(&WriteContext::system("sign-on"), Locks::Credentials, write).await?;
        Ok(user.map(|user| NewSession::of(user, secret, known)))
    }
}

/// Finds a user by verified email the first time, and by OIDC subject after that, as an email can be reassigned.
async fn recognize(db: &Writer, identity: &Identity) -> Result<Result<Account, SignOnError>> {
    let Identity { issuer, subject, verified_email } = identity;
    if let Some(account) = users::bound_to(db, issuer, subject).await? {
        return Ok(Ok(account));
    }
    let Some(email) = verified_email else { return Ok(Err(SignOnError::Unverified)) };
    Ok(match users::with_email(db, &email.to_ascii_lowercase()).await? {
        None => Err(SignOnError::UnknownPerson),
        Some(account) if account.issuer.as_ref() == Some(issuer) => Err(SignOnError::OtherAccount),
        Some(account) => {
            let person = &account.user.credential;
            users::bind(db, person.id, issuer, subject).await?;
            record(db, &person.actor(), AccessAction::Bind, (&account.user).into()).await?;
            Ok(account)
        }
    })
}
