//! Changing an order.

use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::Arranging;
use crate::{
    compute::compute,
    engine::{Intent, Receipt, Scope},
    error::Result,
    ranking::{CategoryId, Cause, Ops, Source, Version},
};

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeRequest {
    pub ops: Ops,
    #[validate(length(max = 2000))]
    #[schema(max_length = 2000)]
    pub reason: Option<String>,
    /// Refuses the change if someone has placed, removed, pinned or hidden one of its products
    /// after this version.
    pub base_version: Option<Version>,
}

impl Arranging {
    pub async fn change(
        &self,
        intent: &Intent,
        id: &CategoryId,
        request: ChangeRequest,
    ) -> Result<Receipt> {
        let ChangeRequest { ops, reason, base_version } = request;
        ops.check()?;
        let scope = if ops.added().is_empty() { Scope::Order(id) } else { Scope::members_of(id) };
        let mut tx = self.engine.begin(intent, scope).await?;

        tx.category(id)?;
        if let Some(base) = base_version {
            let advice = "read the order again and retry";
            tx.check_conflicts(id, base, ops.acted_on().as_deref(), advice).await?;
        }
        let (mut draft, facts) = tx.prepare(id, &ops).await?;
        compute(draft.named(), || ops.0.iter().try_for_each(|op| draft.apply(op, &facts)))?;
        tx.record(&Cause { reason, ..intent.cause(Source::Edit) }, id, draft, None).await?;
        tx.finish().await
    }
}
