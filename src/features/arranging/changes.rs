//! Changing an order.

use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::Arranging;
use crate::{
    domain::{CategoryId, Cause, Ops, Source, Version},
    engine::{Receipt, Scope, WriteContext},
    error::Result,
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
        context: &WriteContext,
        id: &CategoryId,
        request: ChangeRequest,
    ) -> Result<Receipt> {
        let ChangeRequest { ops, reason, base_version } = request;
        ops.check()?;
        let mut tx = self.engine.begin(context, Scope::Change(id, &ops)).await?;
        let (draft, inputs) = tx.prepare(id, &ops).await?;
        if let Some(base) = base_version {
            let acted_on = ops.acted_on(inputs.matches.iter().flat_map(|(_, matches)| matches));
            tx.check_conflicts(id, base, acted_on.as_deref(), "read the order again and retry")
                .await?;
        }
        let source = if ops.are_a_run() { Source::Recipe } else { Source::Edit };
        tx.perform(&Cause { reason, ..context.cause(source) }, id, &ops, (draft, inputs)).await?;
        tx.finish().await
    }
}
