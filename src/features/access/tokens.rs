use std::{collections::HashMap, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::RwLock;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Access, refuse_idempotency_key,
    rights::{RightsEdit, check_known},
};
use crate::{
    auth::{Credential, Rights, record::AccessAction},
    domain::{ActorKind, history::chain::Hash},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    mirror::poller::{LEASE, PollListener},
    refusal::refuse,
    secret, store,
    store::{Db, access_history::record, poll::Poll, tokens},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct NewToken {
    #[serde(flatten)]
    pub credential: Credential,
    /// Shown only now.
    pub token: String,
}

/// Caches every token by the hash of its secret, so that checking one takes no I/O.
#[derive(Default)]
pub struct TokenCache {
    tokens: RwLock<HashMap<Hash, Arc<Credential>>>,
    /// The poll's digest of the tokens when they were last read.
    digest: RwLock<Option<i64>>,
}

impl TokenCache {
    fn get(&self, secret: &[u8]) -> Option<Arc<Credential>> {
        self.tokens.read().get(&Hash::of(secret)).cloned()
    }
}

impl PollListener for TokenCache {
    fn on_poll<'a>(&'a self, db: &'a Db, poll: &'a Poll) -> BoxFuture<'a, store::Result<()>> {
        Box::pin(async move {
            if *self.digest.read() != Some(poll.tokens) {
                let all = tokens::all(db).await?.into_iter();
                *self.tokens.write() = all.map(|(hash, token)| (hash, Arc::new(token))).collect();
                *self.digest.write() = Some(poll.tokens);
            }
            Ok(())
        })
    }
}

impl Access {
    /// Returns the token's credential if it is cached and the cache is fresh. This does no I/O.
    pub fn known_token(&self, secret: &[u8]) -> Option<Arc<Credential>> {
        self.mirror.poller.is_fresh().then(|| self.tokens.get(secret))?
    }

    /// While Postgres is unreachable, this falls back on the cached tokens.
    pub async fn authenticate_token(&self, secret: &[u8]) -> Result<Arc<Credential>> {
        if let Some(token) = self.known_token(secret) {
            return Ok(token);
        }
        let known = || self.tokens.get(secret);
        match (self.mirror.poller.refresh(known().is_some()).await, known()) {
            (_, Some(token)) => Ok(token),
            (true, None) => refuse!(
                Unauthenticated,
                "this token is unknown or revoked; `endcap token create` makes one"
            ),
            (false, None) => refuse!(Unavailable, "Postgres cannot be reached to check this token"),
        }
    }

    pub async fn tokens(&self) -> Result<Vec<Credential>> {
        Ok(tokens::all(&self.reads.get().await?)
            .await?
            .into_iter()
            .map(|(_, token)| token)
            .collect())
    }

    pub async fn create_token(
        &self,
        context: &WriteContext,
        name: &str,
        rights: Rights,
    ) -> Result<NewToken> {
        let (credential, token) = (Credential::new(ActorKind::Token, name, rights)?, secret::new());
        refuse_idempotency_key(context)?;
        let write = async |tx: &mut Transaction| {
            check_known(tx, &credential.rights).await?;
            tokens::insert(tx, &credential, Hash::of(&token)).await?;
            Ok(record(tx, &tx.actor, AccessAction::Create, (&credential).into()).await?)
        };
        self.engine.write(context, Locks::Credentials, write).await?;
        Ok(NewToken { credential, token })
    }

    /// `which` is a token's id, or its name if no other has that.
    pub async fn edit_token(
        &self,
        context: &WriteContext,
        which: &str,
        edit: RightsEdit,
    ) -> Result<Credential> {
        let write = async move |tx: &mut Transaction| {
            let mut token = find(tx, which).await?;
            token.rights = edit.apply(tx, (&token).into()).await?;
            tokens::save(tx, &token).await?;
            Ok(token)
        };
        let token = self.engine.write(context, Locks::Credentials, write).await?;
        // No instance trusts its cache for longer, so the next request meets the new rights wherever it lands.
        tokio::time::sleep(LEASE).await;
        Ok(token)
    }

    pub async fn revoke_token(&self, context: &WriteContext, which: &str) -> Result<Credential> {
        let write = async |tx: &mut Transaction| {
            let token = find(tx, which).await?;
            tokens::delete(tx, token.id).await?;
            record(tx, &context.actor, AccessAction::Remove, (&token).into()).await?;
            Ok(token)
        };
        self.engine.write(context, Locks::Credentials, write).await
    }
}

async fn find(db: &Db, which: &str) -> Result<Credential> {
    let mut found = tokens::all(db).await?;
    found.retain(|(_, token)| token.name == which || token.id.to_string() == which);
    match &found[..] {
        [(_, token)] => Ok(token.clone()),
        [] => refuse!(NotFound, "there is no token {which:?}"),
        several => {
            refuse!(InvalidInput, "{} tokens are named {which:?}; give an id", several.len())
        }
    }
}
