//! Changing an order.

use std::collections::HashMap;

use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    engine::{Intent, Receipt, Scope, Write},
    error::Result,
    ranking::{
        Action, CategoryId, Op, Ops, ProductId, Version,
        history::{chain::Source, undo::Touch},
        order::{
            draft::{Draft, Facts},
            sort::{Key, SortBy, SortKeys},
        },
    },
    refusal::{Code, Refusal, refuse},
    service::{Service, compute},
    store::{categories, history, leaders, members, metrics, products},
};

/// What a colleague must have done to a product for a later edit of it to conflict.
const CLAIMS: [Action; 6] =
    [Action::Add, Action::Move, Action::Swap, Action::Remove, Action::Pin, Action::Hide];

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

impl Service {
    pub async fn change(
        &self,
        intent: &Intent,
        id: &CategoryId,
        request: ChangeRequest,
    ) -> Result<Receipt> {
        let ChangeRequest { ops, reason, base_version } = request;
        ops.check()?;
        let scope =
            if ops.added().is_empty() { Scope::Category(id) } else { Scope::Membership(id) };
        let mut write = self.begin(intent, scope, Source::Edit).await?;
        write.cause.reason = reason;
        write.category(id)?;
        if let Some(base) = base_version {
            let advice = "read the order again and retry";
            write.check_conflicts(id, base, ops.acted_on().as_deref(), advice).await?;
        }
        let (mut draft, facts) = write.prepare(id, &ops).await?;
        compute(draft.named(), || ops.0.iter().try_for_each(|op| draft.apply(op, &facts)))?;
        write.record(id, draft, None).await?;
        write.finish().await
    }
}

impl Write<'_> {
    /// Refuses if someone claimed one of these products after `base`. `None` means any product.
    pub(crate) async fn check_conflicts(
        &self,
        id: &CategoryId,
        base: Version,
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
                history::touches(&self.db, id, base, products, &CLAIMS, Some(1)).await?.first()
        {
            return Err(conflict(touch, advice).into());
        }
        Ok(())
    }

    /// Reads all that these operations need.
    pub(crate) async fn prepare(&self, id: &CategoryId, ops: &Ops) -> Result<(Draft, Facts)> {
        let (db, added) = (&self.db, ops.added());
        let mut facts = Facts {
            now: self.now,
            new_products: self.category(id)?.settings.new_products,
            catalog: products::availability(db, &added).await?,
            sort_keys: SortKeys::default(),
            orders: HashMap::new(),
        };
        let mut named = ops.named();
        for op in &ops.0 {
            match op {
                Op::Sort { by, .. } => {
                    facts.sort_keys.0.insert(by.clone(), self.sort_keys(id, &added, by).await?);
                }
                Op::Copy { from } => {
                    if categories::get(db, from).await?.is_none_or(|source| source.settings.deleted)
                    {
                        refuse!(InvalidInput, "there is no category {from:?} to copy from");
                    }
                    let order = members::order_in(db, from, id, &added).await?;
                    named.extend(order.iter().cloned());
                    facts.orders.insert(from.clone(), order);
                }
                _ => {}
            }
        }
        if ops.0.iter().any(|op| matches!(op, Op::Pin { .. })) {
            named.extend(members::pinned(db, id).await?);
        }
        let named = facts.sort_keys.0.is_empty().then_some(named);
        Ok((self.draft(id, named).await?, facts))
    }

    async fn sort_keys(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        by: &SortBy,
    ) -> Result<HashMap<ProductId, Key>> {
        let board = match by {
            SortBy::Field(field) => {
                return Ok(products::sort_keys(&self.db, id, added, field).await?);
            }
            SortBy::Metric(board) => board,
        };
        let Some(metric) = metrics::get(&self.db, &board.metric).await? else {
            refuse!(
                UnknownSortField,
                "cannot sort by {:?}: no signal has that metric",
                board.metric
            )
        };
        let date = self.now.with_timezone(&metric.stamp.zone).date_naive();
        Ok(leaders::sort_keys(&self.db, board, date, id, added).await?)
    }
}

pub(crate) fn conflict(touch: &Touch, advice: &str) -> Refusal {
    let Touch { product, actor, at, version, actions, change, .. } = touch;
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
    Code::Conflict
        .because(format!("{actor} {did} {product:?} at {at:?}, in version {version}; {advice}"))
        .with("product", product)
        .with("actor", actor)
        .with("action", actions[0])
        .with("at", at)
        .with("version", version)
        .with("change", change)
}
