//! Grants and edits the rights of people and tokens.

use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    auth::{
        Rights, Role,
        record::{AccessAction, Holder},
    },
    domain::{CategoryId, present},
    engine::Transaction,
    error::Result,
    refusal::refuse,
    store::{Db, access_history::record, categories},
};

/// A field left out stays as it is.
#[derive(Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RightsEdit {
    /// A new admin or feed loses any `categories`.
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub role: Option<Role>,
    /// The categories to limit the holder to; null for all.
    #[serde(deserialize_with = "present")]
    pub categories: Option<Option<Vec<CategoryId>>>,
}

impl RightsEdit {
    /// Records what this does to the holder, and returns the new rights for the caller to save.
    pub(super) async fn apply(self, tx: &Transaction, holder: Holder) -> Result<Rights> {
        let old = holder.rights.clone();
        let role = self.role.unwrap_or(old.role);
        let kept = old.categories.clone().filter(|_| role.may_be_limited());
        let rights = Rights::new(role, self.categories.unwrap_or(kept))?;
        let holder = Holder { rights: rights.clone(), ..holder };
        if role != old.role {
            record(
                tx,
                &tx.actor,
                AccessAction::SetRole,
                Holder { previous_role: Some(old.role), ..holder.clone() },
            )
            .await?;
        }
        if rights.categories != old.categories {
            check_known(tx, &rights).await?;
            record(
                tx,
                &tx.actor,
                AccessAction::SetCategories,
                Holder { previous_categories: old.categories, ..holder },
            )
            .await?;
        }
        Ok(rights)
    }
}

/// Refuses a mistyped category. A deleted one counts, as its history can be read and it may come back.
pub(super) async fn check_known(db: &Db, rights: &Rights) -> Result<()> {
    let Some(ids) = &rights.categories else { return Ok(()) };
    let known = Vec::from_iter(categories::get_many(db, ids).await?.into_iter().map(|it| it.id));
    if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
        refuse!(InvalidInput::Missing { field: "categories", kind: "category", id } => "there is no category {id:?}");
    }
    Ok(())
}
