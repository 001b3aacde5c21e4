use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::Audit;
pub use crate::store::{
    edit_history::{EditFilter, RecordedEdit},
    history_search::HistoryFilter,
};
use crate::{
    auth::{Rights, record::AccessChange},
    domain::{
        Action, ActorKind, CategoryId, Entry, Hash, Pin, Position, Predecessor, ProductId,
        Provenance, Score, Settings, Source, Version,
    },
    error::Result,
    features::{
        paging,
        paging::{Page, Paging},
        recovery::selection,
    },
    mirror::view::check_range,
    refusal::refuse,
    store::{
        access_history, edit_history, history_search,
        history_search::{HistoryCursor, HistoryRow},
    },
};

const MAX_PRODUCTS: usize = 200;
const ROWS_OF_A_CHANGE: usize = 3;

#[derive(Debug, Serialize, ToSchema)]
pub struct HistoryItem {
    pub change: Uuid,
    pub category: CategoryId,
    pub version: Version,
    pub at: DateTime<Utc>,
    pub actor: String,
    /// Null in rows of hash format 1.
    pub actor_kind: Option<ActorKind>,
    /// Of a person or a token.
    pub actor_id: Option<Uuid>,
    pub reason: Option<String>,
    pub source: Source,
    /// The change that this one takes back; of several in its category, the first.
    pub undoes: Option<Uuid>,
    pub plan: Option<Uuid>,
    /// For a plan's start and end, who approved it.
    pub approved_by: Option<String>,
    /// The action searched for, or else the first of `actions`.
    pub action: Action,
    /// All that the change did to this product.
    pub actions: Vec<Action>,
    pub product: Option<ProductId>,
    /// As it is today.
    pub product_name: Option<String>,
    /// Curated positions.
    pub from: Option<Position>,
    pub to: Option<Position>,
    pub old_score: Option<Score>,
    pub new_score: Option<Score>,
    /// The product's pin after the change.
    pub pin: Option<Pin>,
    pub hidden_until: Option<DateTime<Utc>>,
    pub held_until: Option<DateTime<Utc>>,
    /// Whether the product is away after the change, and keeps its place and what was decided about it.
    pub away: bool,
    /// Whether this add brought it back to a place that it had before.
    pub returned: bool,
    /// The category's new settings, for the action `settings`.
    pub settings: Option<Settings>,
    /// What those did to the category.
    pub settings_action: Option<SettingsAction>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingsAction {
    Create,
    Edit,
    Delete,
}

/// A change's record in one category.
#[derive(Debug, Serialize, ToSchema)]
pub struct HistoryChange {
    /// How many of its rows match.
    pub total: usize,
    /// The first three of them.
    pub items: Vec<HistoryItem>,
    /// The `cursor` at which `/v1/history`, with the same filters and this `change` and `category`,
    /// has the rest.
    #[schema(required)]
    pub rest: Option<String>,
    /// Whether it has been taken back; for an undo, whether that has been.
    pub undone: bool,
    /// False if it is undone, beyond the caller's categories, the end of a test's period, or only an expiry, a respacing or the stock that follows from another change.
    pub can_undo: bool,
}

/// A history row plus every other field that its change's hash covers, so that an export can be verified.
#[derive(Debug, Serialize)]
pub struct HashedItem {
    #[serde(flatten)]
    item: HistoryItem,
    line: i32,
    in_stock: Option<bool>,
    published: Option<bool>,
    hidden: Option<bool>,
    held: Option<bool>,
    added_in: Option<Version>,
    placed_in: Option<Version>,
    pinned_in: Option<Version>,
    hidden_in: Option<Version>,
    held_in: Option<Version>,
    put_last: Option<bool>,
    owed: Option<Position>,
    /// Empty for the top, too; `away` tells that from a member.
    away_after: Option<Predecessor>,
    /// The membership rule, as the exact text that was hashed.
    member_rule: Option<String>,
    format: Option<i32>,
    /// Set only in a change's first row, as it can be long.
    request: Option<String>,
    hash: Option<Hash>,
}

impl Audit {
    pub async fn history(
        &self,
        filter: &HistoryFilter,
        paging: &Paging,
    ) -> Result<Page<HistoryItem>> {
        Ok(self.rows(filter, paging).await?.map(|found| item(found, filter.action)))
    }

    pub async fn hashed_history(
        &self,
        filter: &HistoryFilter,
        paging: &Paging,
    ) -> Result<Page<HashedItem>> {
        let (page, after) =
            (self.rows(filter, paging).await?, paging.decode_cursor::<HistoryCursor>()?);
        let mut hashes = history_search::hashes(&self.reads.get().await?, &page.items).await?;
        Ok(page.map(|found| {
            let (change, state) = (&found.change, found.entry.as_ref().map(|entry| entry.state));
            let stored = hashes.get_mut(&(change.category.clone(), change.version));
            let (hash, request) = stored.map(|(hash, request)| (*hash, request.take())).unzip();
            let settings = change.settings.as_ref().filter(|_| state.is_none());
            let rule = settings.and_then(|settings| settings.members.as_ref());
            let is_continued = after.as_ref().is_some_and(|cursor| cursor.is_in(change));
            let Provenance { added, placed, pinned, hidden, held } =
                state.map(|state| state.provenance).unwrap_or_default();
            HashedItem {
                line: found.cursor.line(),
                in_stock: state.map(|state| state.availability.in_stock),
                published: state.map(|state| state.availability.published),
                hidden: state.map(|state| state.hide.is_some()),
                held: state.map(|state| state.hold.is_some()),
                held_in: held.known(),
                put_last: state.map(|state| state.put_last),
                owed: state.and_then(|state| state.owed),
                away_after: found.entry.as_ref().and_then(|entry| entry.away.clone()),
                added_in: added.known(),
                placed_in: placed.known(),
                pinned_in: pinned.known(),
                hidden_in: hidden.known(),
                member_rule: rule.map(|rule| rule.as_ref().to_owned()),
                format: change.format,
                request: request.flatten().filter(|_| !is_continued),
                hash,
                item: item(found, filter.action),
            }
        }))
    }

    pub async fn history_by_change(
        &self,
        rights: &Rights,
        filter: &HistoryFilter,
        paging: &Paging,
    ) -> Result<Page<HistoryChange>> {
        check_range(filter.from, filter.to)?;
        let (after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found = history_search::page_of_changes(
            &db,
            filter,
            after.as_ref(),
            paging.fetch(),
            ROWS_OF_A_CHANGE,
        );
        let page = paging.page(found.await?, |(_, rows)| rows[0].cursor.at_end());
        let ids = Vec::from_iter(page.items.iter().map(|(_, rows)| rows[0].change.cause.id));
        let (undone, beyond) = selection::undone(&db, rights, &ids).await?;
        Ok(page.map(|(total, rows)| HistoryChange {
            undone: undone.get(&rows[0].change.cause.id) == Some(&true),
            can_undo: undone.get(&rows[0].change.cause.id) == Some(&false)
                && !beyond.contains_key(&rows[0].change.cause.id),
            total,
            rest: rows.last().filter(|_| total > rows.len()).map(|row| paging::cursor(&row.cursor)),
            items: rows.into_iter().map(|found| item(found, filter.action)).collect(),
        }))
    }

    /// Finds the products that match a search text, for a [`HistoryFilter`].
    pub async fn products_called(&self, text: &str) -> Result<Vec<ProductId>> {
        let found =
            history_search::products(&self.reads.get().await?, text, MAX_PRODUCTS + 1).await?;
        if found.len() > MAX_PRODUCTS {
            refuse!(LimitExceeded::TooMany { of: "matches", limit: MAX_PRODUCTS } =>
                "more than {MAX_PRODUCTS} products match {text:?}; give more of the name");
        }
        Ok(found)
    }

    pub async fn actors(
        &self,
        rights: &Rights,
        text: &str,
        paging: &Paging,
    ) -> Result<Page<String>> {
        Ok(paging.slice(
            history_search::actors(&self.reads.get().await?, rights.within(), text).await?,
        )?)
    }

    /// Lists the changes to users and tokens, newest first.
    pub async fn access_history(&self, paging: &Paging) -> Result<Page<AccessChange>> {
        let (before, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found = access_history::page(&db, before, paging.fetch()).await?;
        Ok(paging.page(found, |change| change.number))
    }

    /// Lists the edits to recipes and plans, newest first.
    pub async fn edit_history(
        &self,
        rights: &Rights,
        filter: &EditFilter,
        paging: &Paging,
    ) -> Result<Page<RecordedEdit>> {
        check_range(filter.from, filter.to)?;
        let (before, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found =
            edit_history::page(&db, rights.within(), filter, before, paging.fetch()).await?;
        Ok(paging.page(found, |edit| edit.number))
    }

    async fn rows(&self, filter: &HistoryFilter, paging: &Paging) -> Result<Page<HistoryRow>> {
        check_range(filter.from, filter.to)?;
        let (after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found = history_search::page(&db, filter, after.as_ref(), paging.fetch()).await?;
        Ok(paging.page(found, |found| found.cursor.clone()))
    }
}

fn item(found: HistoryRow, sought: Option<Action>) -> HistoryItem {
    let HistoryRow { change, entry, product_name, existed, .. } = found;
    let (cause, entry) = (change.cause, entry.as_ref());
    let actions = entry.map_or(vec![Action::Settings], |entry| entry.actions().collect());
    let settings = change.settings.filter(|_| entry.is_none());
    HistoryItem {
        change: cause.id,
        category: change.category,
        version: change.version,
        at: change.at,
        actor: cause.actor.name,
        actor_kind: cause.actor.kind,
        actor_id: cause.actor.id,
        reason: cause.reason,
        source: cause.source,
        undoes: cause.undoes,
        plan: cause.plan,
        approved_by: cause.approved_by,
        action: sought.unwrap_or(actions[0]),
        actions,
        product: entry.map(|entry| entry.product.clone()),
        product_name,
        from: entry.and_then(|entry| entry.from),
        to: entry.and_then(|entry| entry.to),
        old_score: entry.and_then(|entry| entry.old_score),
        new_score: entry.and_then(|entry| entry.new_score),
        pin: entry.and_then(|entry| entry.state.pin),
        hidden_until: entry.and_then(|entry| entry.state.hide?.until),
        held_until: entry.and_then(|entry| entry.state.hold?.until),
        away: entry.is_some_and(|entry| entry.away.is_some()),
        returned: entry.is_some_and(|Entry { action, to, state, .. }| {
            let Provenance { added, placed, .. } = state.provenance;
            *action == Action::Add
                && to.is_some()
                && added.known().is_some()
                && placed != change.version
        }),
        settings_action: settings.as_ref().map(|settings| match (existed, settings.deleted) {
            (_, true) => SettingsAction::Delete,
            (false, _) => SettingsAction::Create,
            (true, _) => SettingsAction::Edit,
        }),
        settings,
    }
}
