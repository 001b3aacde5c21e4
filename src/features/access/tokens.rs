use std::{collections::HashMap, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::RwLock;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Access, refuse_idempotency_key};
use crate::{
    auth::{Credential, Role, record::AccessAction},
    domain::{ActorKind, history::chain::Hash},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    mirror::poller::PollListener,
    refusal::refuse,
    secret,
    store::{self, Db, access_history::record, poll::Poll, tokens},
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
        role: Role,
    ) -> Result<NewToken> {
        let (credential, token) = (Credential::new(ActorKind::Token, name, role)?, secret::new());
        refuse_idempotency_key(context)?;
        let write = async |tx: &mut Transaction| {
            tokens::insert(tx, &credential, Hash::of(&token)).await?;
            Ok(record(tx, &tx.actor, AccessAction::Create, (&credential).into()).await?)
        };
        self.engine.write(context, Locks::Credentials, write).await?;
        Ok(NewToken { credential, token })
    }

    /// `which` is a token's id, or its name if no other has that.
    pub async fn revoke_token(&self, context: &WriteContext, which: &str) -> Result<Credential> {
        let write = async |tx: &mut Transaction| {
            let mut found = tokens::all(tx).await?;
            found.retain(|(_, token)| token.name == which || token.id.to_string() == which);
            let token = match &found[..] {
                [(_, token)] => token.clone(),
                [] => refuse!(NotFound, "there is no token {which:?}"),
                several => {
                    refuse!(
                        InvalidInput,
                        "{} tokens are named {which:?}; give an id",
                        several.len()
                    )
                }
            };
            tokens::delete(tx, token.id).await?;
            record(tx, &context.actor, AccessAction::Remove, (&token).into()).await?;
            Ok(token)
        };
        self.engine.write(context, Locks::Credentials, write).await
    }
}
