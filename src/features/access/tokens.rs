//! Tokens.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::Access;
use crate::{
    auth::{Credential, Role},
    engine::{Intent, Scope},
    error::Result,
    ranking::{ActorKind, history::chain::Hash},
    refusal::refuse,
    secret,
    store::tokens,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct NewToken {
    #[serde(flatten)]
    pub credential: Credential,
    /// Shown only now.
    pub token: String,
}

impl Access {
    /// The token's holder, if this instance knows it and that knowledge is fresh. This does no I/O.
    pub fn known_token(&self, secret: &[u8]) -> Option<Arc<Credential>> {
        self.mirror.watch.is_fresh().then(|| self.mirror.watch.token(&Hash::of(secret)))?
    }

    /// In an outage, goes by the tokens that it knew.
    pub async fn authenticate_token(&self, secret: &[u8]) -> Result<Arc<Credential>> {
        if let Some(token) = self.known_token(secret) {
            return Ok(token);
        }
        let known = || self.mirror.watch.token(&Hash::of(secret));
        match (self.mirror.watch.refresh_briefly_if(known().is_some()).await, known()) {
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

    pub async fn create_token(&self, name: &str, role: Role) -> Result<NewToken> {
        let (credential, token) = (Credential::new(ActorKind::Token, name, role)?, secret::new());
        tokens::insert(&self.writes.get().await?, &credential, Hash::of(&token)).await?;
        Ok(NewToken { credential, token })
    }

    /// `which` is a token's id, or its name if no other has that.
    pub async fn revoke_token(&self, intent: &Intent, which: &str) -> Result<Credential> {
        let tx = self.engine.begin(intent, Scope::Nothing).await?;
        let mut found = tokens::all(&tx.db).await?;
        found.retain(|(_, token)| token.name == which || token.id.to_string() == which);
        let token = match &found[..] {
            [(_, token)] => token.clone(),
            [] => refuse!(NotFound, "there is no token {which:?}"),
            several => {
                refuse!(InvalidInput, "{} tokens are named {which:?}; give an id", several.len())
            }
        };
        tokens::delete(&tx.db, token.id).await?;
        tx.commit(token).await
    }
}
