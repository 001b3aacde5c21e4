use axum::{
    Extension,
    extract::State,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::{
    auth::{Rights, record::AccessChange},
    domain::{Action, ActorKind, CategoryId, ProductId},
    error::Result,
    features::{
        audit::{
            catalog::CatalogItem,
            history::{EditFilter, HistoryChange, HistoryFilter, HistoryItem, RecordedEdit},
        },
        paging::{Page, Paging},
    },
    http::{
        App,
        csv::CsvLayout,
        extract::{FormatQuery, Json, PageQuery, Query},
        guard::Caller,
    },
    refusal::refuse,
};

/// Add a new column at the end, as programs may read columns by position.
const HISTORY: CsvLayout = CsvLayout {
    file_name: "history.csv",
    columns: "change category version at actor reason source action=actions product product_name
        from to old_score new_score pin=pin/position pin_until=pin/until hidden hidden_until
        in_stock published actor_kind actor_id undoes plan settings_action name=settings/name
        new_products=settings/new_products sold_out=settings/sold_out deleted=settings/deleted
        added_in placed_in pinned_in hidden_in line format request hash push=settings/push
        recipe=settings/recipe member_rule held held_until held_in put_last owed away away_after approved_by",
};
const ACCESS: CsvLayout = CsvLayout {
    file_name: "access.csv",
    columns: "number at actor actor_kind actor_id action kind id name role previous_role email categories previous_categories",
};

#[derive(Default, PartialEq, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct HistoryQuery {
    category: Option<CategoryId>,
    product: Option<ProductId>,
    /// In place of `product`: the products with this id or name (also a former one), or else with these words in those or their SKUs.
    q: Option<String>,
    /// A whole name, in any case.
    actor: Option<String>,
    actor_kind: Option<ActorKind>,
    actor_id: Option<Uuid>,
    change: Option<Uuid>,
    /// Only, or none of, the changes by Endcap's own jobs and the writes to products by tokens.
    #[serde(default, deserialize_with = "crate::domain::present")]
    #[schema(nullable = false)]
    automatic: Option<bool>,
    /// Rows with the action `respace` show only when asked for.
    action: Option<Action>,
    /// At or after this time.
    from: Option<DateTime<Utc>>,
    /// Before this time.
    to: Option<DateTime<Utc>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ActorsQuery {
    /// Text in the name, in any case.
    #[serde(default)]
    q: String,
}

impl HistoryQuery {
    pub(super) async fn filter(&self, app: &App, rights: &Rights) -> Result<HistoryFilter> {
        rights.check_categories(&self.category)?;
        let Self { actor_kind, actor_id, change, automatic, action, from, to, .. } = *self;
        let text = self.q.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let products = match (&self.product, text) {
            (Some(_), Some(_)) => refuse!(InvalidInput, "give `product` or `q`, not both"),
            (None, Some(text)) => Some(app.services.audit.products_called(text).await?),
            (product, None) => product.clone().map(|product| vec![product]),
        };
        let (category, actor) = (self.category.clone(), self.actor.clone());
        Ok(HistoryFilter {
            category,
            within: rights.categories.clone(),
            products,
            actor,
            actor_kind,
            actor_id,
            change,
            automatic,
            action,
            from,
            to,
        })
    }
}

/// Search history, newest first
#[utoipa::path(
    get, path = "/v1/history", tag = "Audit", params(HistoryQuery, FormatQuery, PageQuery),
    responses((status = 200, description = "OK", content((Page<HistoryItem> = "application/json"), (String = "text/csv"))))
)]
pub async fn history(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<HistoryQuery>,
    Query(format): Query<FormatQuery>,
    paging: Paging,
) -> Result<Response> {
    let filter = query.filter(&app, &caller.rights).await?;
    if format.is_csv() {
        let read = move |paging| {
            let (app, caller, filter) = (app.clone(), caller.clone(), filter.clone());
            async move {
                let page = app.services.audit.hashed_history(&filter, &paging).await?;
                Ok(page.map(|item| {
                    let mut item = serde_json::json!(item);
                    caller.rights.mask(&mut item);
                    item
                }))
            }
        };
        return HISTORY.stream(paging.cursor, read).await;
    }
    let page = app.services.audit.history(&filter, &paging).await?;
    Ok(Json(page).into_response())
}

/// Search history, with an item for each change in each category
#[utoipa::path(get, path = "/v1/history/changes", tag = "Audit", params(HistoryQuery, FormatQuery, PageQuery), responses((status = 200, description = "OK", body = Page<HistoryChange>)))]
pub async fn history_by_change(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<HistoryQuery>,
    Query(format): Query<FormatQuery>,
    paging: Paging,
) -> Result<Json<Page<HistoryChange>>> {
    if format.is_csv() {
        refuse!(InvalidInput, "the `format` csv is at /v1/history, which takes the same filters");
    }
    let filter = query.filter(&app, &caller.rights).await?;
    app.services.audit.history_by_change(&caller.rights, &filter, &paging).await.map(Json)
}

/// Search the writes to products, newest first
///
/// `category` keeps the writes to products that have been in it, and `action` those that did that in any category.
#[utoipa::path(get, path = "/v1/history/catalog", tag = "Audit", params(HistoryQuery, PageQuery), responses((status = 200, description = "OK", body = Page<CatalogItem>)))]
pub async fn catalog_history(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<HistoryQuery>,
    paging: Paging,
) -> Result<Json<Page<CatalogItem>>> {
    let filter = query.filter(&app, &caller.rights).await?;
    app.services.audit.catalog_history(&filter, &paging).await.map(Json)
}

/// What was done to recipes and plans, newest first
#[utoipa::path(get, path = "/v1/history/edits", tag = "Audit", params(EditFilter, PageQuery), responses((status = 200, description = "OK", body = Page<RecordedEdit>)))]
pub async fn edit_history(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(filter): Query<EditFilter>,
    paging: Paging,
) -> Result<Json<Page<RecordedEdit>>> {
    app.services.audit.edit_history(&caller.rights, &filter, &paging).await.map(Json)
}

/// List the names of those who have acted in history
#[utoipa::path(get, path = "/v1/history/actors", tag = "Audit", params(ActorsQuery, PageQuery), responses((status = 200, description = "OK", body = Page<String>)))]
pub async fn actors(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<ActorsQuery>,
    paging: Paging,
) -> Result<Json<Page<String>>> {
    app.services.audit.actors(&caller.rights, &query.q, &paging).await.map(Json)
}

/// What was done to people and tokens, newest first
#[utoipa::path(
    get, path = "/v1/history/access", tag = "Audit", params(FormatQuery, PageQuery),
    responses((status = 200, description = "OK", content((Page<AccessChange> = "application/json"), (String = "text/csv"))))
)]
pub async fn access_history(
    State(app): State<App>,
    Query(format): Query<FormatQuery>,
    paging: Paging,
) -> Result<Response> {
    if format.is_csv() {
        let read = move |paging| {
            let app = app.clone();
            async move { app.services.audit.access_history(&paging).await }
        };
        return ACCESS.stream(paging.cursor, read).await;
    }
    Ok(Json(app.services.audit.access_history(&paging).await?).into_response())
}
