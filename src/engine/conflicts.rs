//! Detects that an edit would overwrite a later edit of the same product (optimistic concurrency).

use uuid::Uuid;

use super::Transaction;
use crate::{
    domain::{Action, CategoryId, ProductId, Version, history::change::LaterEdit},
    error::Result,
    refusal::{Refusal, refusal, refuse},
    store::{history, plans},
};

/// The actions on a product that conflict with an edit based on an earlier version.
const CLAIMS: [Action; 6] =
    [Action::Add, Action::Move, Action::Swap, Action::Remove, Action::Pin, Action::Hide];

impl Transaction {
    /// Refuses if someone edited one of `products` after version `base`, in a version that is not `seen`.
    /// `None` means any product.
    pub async fn check_conflicts(
        &self,
        id: &CategoryId,
        (base, seen): (Version, &[Version]),
        products: Option<&[ProductId]>,
        advice: &str,
    ) -> Result<()> {
        let latest = self.category_or_deleted(id)?.version;
        if !(Version(0)..=latest).contains(&base) {
            refuse!(
                InvalidInput,
                "`base_version` is {base}, but {id:?} has versions up to {latest}"
            );
        }
        if base < latest
            && let Some(touch) =
                history::edits_since(self, id, (base, seen), products, &CLAIMS, Some(1))
                    .await?
                    .first()
        {
            let actor = self.maker(&touch.actor, touch.plan).await?;
            return Err(conflict(&LaterEdit { actor, ..touch.clone() }, advice).into());
        }
        Ok(())
    }

    /// Whom a conflict names. A test's switches are recorded under its author, who did nothing at that time.
    pub(super) async fn maker(&self, actor: &str, plan: Option<Uuid>) -> Result<String> {
        let test = plans::test(self, plan).await?;
        Ok(test.map_or_else(|| actor.into(), |test| format!("The test “{}”", test.name)))
    }
}

pub fn conflict(touch: &LaterEdit, advice: &str) -> Refusal {
    let LaterEdit { product, actor, at, version, actions, change, .. } = touch;
    let did = match actions[0] {
        Action::Add => "added",
        Action::Move => "moved",
        Action::Swap => "swapped",
        Action::Remove => "removed",
        Action::Pin => "pinned",
        Action::Unpin => "unpinned",
        Action::Hide => "hid",
        _ => "changed",
    };
    refusal!(Conflict { product, actor, action: actions[0], at, version, change } =>
        "{actor} {did} {product:?} at {at:?}, in version {version}; {advice}")
}
