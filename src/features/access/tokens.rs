//! Tokens.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    auth::{Credential, Role},
    engine::{Intent, Scope},
    error::Result,
    ranking::history::chain::{Hash, Source},
    refusal::refuse,
    secret,
    service::Service,
    store::tokens,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct NewToken {
    #[serde(flatten)]
    pub credential: Credential,
    /// Shown only now.
    pub token: String,
}

impl Service {
    /// The token's holder, if this instance knows it and that knowledge is fresh. This does no I/O.
    pub fn known_token(&self, secret: &[u8]) -> Option<Arc<Credential>> {
        self.watch.is_fresh().then(|| self.watch.token(&Hash::of(secret)))?
    }

    /// In an outage, goes by the tokens that it knew.
    pub async fn authenticate_token(&self, secret: &[u8]) -> Result<Arc<Credential>> {
        if let Some(token) = self.known_token(secret) {
            return Ok(token);
        }
        let known = || self.watch.token(&Hash::of(secret));
        match (self.watch.refresh_briefly_if(known().is_some()).await, known()) {
            (_, Some(token)) => Ok(token),
            (true, None) => refuse!(
                Unauthenticated,
                "this token is unknown or revoked; `endcap token create` makes one"
            ),
            (false, None) => refuse!(Unavailable, "Postgres cannot be reached to check this token"),
        }
    }

    pub async fn tokens(&self) -> Result<Vec<Credential>> {
        Ok(tokens::all(&self.reader().await?).await?.into_iter().map(|(_, token)| token).collect())
    }

    pub async fn create_token(&self, name: &str, role: Role) -> Result<NewToken> {
        let (credential, token) = (Credential::new(name, role)?, secret::new());
        tokens::insert(&self.connection(&self.writes).await?, &credential, Hash::of(&token))
            .await?;
        Ok(NewToken { credential, token })
    }

    /// `which` is a token's id, or its name if no other has that.
    pub async fn revoke_token(&self, intent: &Intent, which: &str) -> Result<Credential> {
        let write = self.begin(intent, Scope::Neither, Source::Edit).await?;
        let mut found = tokens::all(&write.db).await?;
        found.retain(|(_, token)| token.name == which || token.id.to_string() == which);
        let token = match &found[..] {
            [(_, token)] => token.clone(),
            [] => refuse!(NotFound, "there is no token {which:?}"),
            several => {
                refuse!(InvalidInput, "{} tokens are named {which:?}; give an id", several.len())
            }
        };
        tokens::delete(&write.db, token.id).await?;
        write.commit(token).await
    }
}
