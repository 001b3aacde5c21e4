//! Tokens.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::Access;
use crate::{
    auth::{Credential, Role, record::AccessAction},
    domain::{ActorKind, history::chain::Hash},
    engine::WriteContext,
    error::Result,
    refusal::refuse,
    secret,
    store::{access_history::record, tokens},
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
        self.mirror.poller.is_fresh().then(|| self.mirror.poller.token(&Hash::of(secret)))?
    }

    /// In an outage, goes by the tokens that it knew.
    pub async fn authenticate_token(&self, secret: &[u8]) -> Result<Arc<Credential>> {
        if let Some(token) = self.known_token(secret) {
            return Ok(token);
        }
        let known = || self.mirror.poller.token(&Hash::of(secret));
        match (self.mirror.poller.refresh_within(known().is_some()).await, known()) {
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
        let tx = self.begin_with_secret(context).await?;
        tokens::insert(&tx.db, &credential, Hash::of(&token)).await?;
        record(&tx.db, &context.actor, AccessAction::Create, (&credential).into()).await?;
        tx.commit(NewToken { credential, token }).await
    }

    /// `which` is a token's id, or its name if no other has that.
    pub async fn revoke_token(&self, context: &WriteContext, which: &str) -> Result<Credential> {
        let tx = self.begin(context).await?;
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
        record(&tx.db, &context.actor, AccessAction::Remove, (&token).into()).await?;
        tx.commit(token).await
    }
}
