use std::collections::BTreeMap;

use axum::{Extension, extract::State};
use serde::{Deserialize, de::IgnoredAny};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::history::HistoryQuery;
use crate::{
    domain::notice::Notice,
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        paging::{Page, Paging},
        recovery::{selection::Wanted, undo::UndosReceipt},
    },
    http::{
        App,
        extract::{DryRun, Json, PageQuery, Path},
        guard::Caller,
    },
    refusal::refuse,
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    #[validate(length(max = 2000))]
    #[schema(max_length = 2000)]
    reason: Option<String>,
}

/// Either `changes`, or History's filters.
#[derive(Deserialize, Validate, ToSchema)]
pub struct UndosRequest {
    #[schema(min_items = 1, max_items = 10000)]
    changes: Option<Vec<Uuid>>,
    #[serde(flatten)]
    filter: HistoryQuery,
    /// Takes back the changes that nothing is in the way of, and lists the rest.
    #[serde(default)]
    skip_conflicts: bool,
    #[validate(length(max = 2000))]
    #[schema(max_length = 2000)]
    reason: Option<String>,
    /// A mistyped filter must not widen an undo, and serde cannot refuse unknown fields beside flattened ones.
    #[serde(flatten)]
    #[schema(ignore)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// Take a change back, keeping later ones
///
/// Of a write to products, it takes back each detail that no later write has changed.
#[utoipa::path(post, path = "/v1/changes/{id}/undo", tag = "Orders", params(("id" = Uuid, Path), DryRun), request_body = Option<UndoRequest>, responses((status = 200, description = "OK", body = Receipt)))]
pub async fn undo(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Json(request): Json<UndoRequest>,
) -> Result<Json<Receipt>> {
    app.services.recovery.undo(&context, id, request.reason).await.map(Json)
}

/// Take many changes back, as one change that can be undone
///
/// A change that spans categories is taken back in all. With `category`, plain writes to products are left out.
#[utoipa::path(post, path = "/v1/undos", tag = "Orders", params(DryRun), request_body = UndosRequest, responses((status = 200, description = "OK", body = UndosReceipt)))]
pub async fn undo_many(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(request): Json<UndosRequest>,
) -> Result<Json<UndosReceipt>> {
    let UndosRequest { changes, filter, skip_conflicts, reason, unknown } = request;
    if let Some(field) = unknown.keys().next() {
        refuse!(InvalidInput { field } => "unknown field `{field}`");
    }
    let wanted = match changes {
        Some(_) if filter != HistoryQuery::default() => {
            refuse!(InvalidInput, "give `changes` or a filter, not both")
        }
        Some(ids) => Wanted::Changes(ids),
        None => Wanted::Matching(filter.filter(&app, &context.rights).await?),
    };
    app.services.recovery.undo_many(&context, wanted, skip_conflicts, reason).await.map(Json)
}

/// List what needs a person now, newest first
#[utoipa::path(get, path = "/v1/notices", tag = "Audit", params(PageQuery), responses((status = 200, description = "OK", body = Page<Notice>)))]
pub async fn notices(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    paging: Paging,
) -> Result<Json<Page<Notice>>> {
    app.services.notices.list(&caller.rights, &paging).await.map(Json)
}

/// Dismiss a notice, until its cause has gone and come again
#[utoipa::path(delete, path = "/v1/notices/{id}", tag = "Audit", params(("id" = String, Path)), responses((status = 200, description = "OK", body = Notice)))]
pub async fn dismiss_notice(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<String>,
) -> Result<Json<Notice>> {
    app.services.notices.dismiss(&context, &id).await.map(Json)
}
