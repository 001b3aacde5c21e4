use axum::{Extension, extract::State};
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::orders::MemberFilter;
use crate::{
    domain::{
        CategoryId,
        plan::{Plan, PlanStatus},
    },
    engine::WriteContext,
    error::Result,
    features::{
        campaigns::{
            approval::{ApproveRequest, RejectRequest},
            edit::PlanEdit,
        },
        listing::{CuratedPage, TopPage},
        paging::{Page, Paging, Window},
    },
    http::{
        App,
        extract::{Json, OffsetQuery, PageQuery, Path, Query, ServedPageQuery},
        guard::Caller,
    },
    refusal::refuse,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PlanQuery {
    category: Option<CategoryId>,
    status: Option<PlanStatus>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PreviewQuery {
    /// Needed where the plan has several.
    category: Option<CategoryId>,
}

/// List plans, newest first
#[utoipa::path(get, path = "/v1/plans", tag = "Plans", params(PlanQuery, PageQuery), responses((status = 200, description = "OK", body = Page<Plan>)))]
pub async fn list_plans(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<PlanQuery>,
    paging: Paging,
) -> Result<Json<Page<Plan>>> {
    app.services
        .campaigns
        .plans(&caller.rights, query.category.as_ref(), query.status, &paging)
        .await
        .map(Json)
}

/// Read a plan
#[utoipa::path(get, path = "/v1/plans/{id}", tag = "Plans", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Plan)))]
pub async fn get_plan(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Uuid>,
) -> Result<Json<Plan>> {
    app.services.campaigns.plan(&caller.rights, id).await.map(Json)
}

/// What shoppers will see when the plan starts
#[utoipa::path(get, path = "/v1/plans/{id}/preview", tag = "Plans", params(("id" = Uuid, Path), PreviewQuery, ServedPageQuery), responses((status = 200, description = "OK", body = TopPage)))]
pub async fn preview_plan(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Uuid>,
    Query(query): Query<PreviewQuery>,
    Query(page): Query<ServedPageQuery>,
) -> Result<Json<TopPage>> {
    app.services
        .campaigns
        .preview(&caller.rights, id, query.category, &page.window()?)
        .await
        .map(Json)
}

/// The curated order when the plan starts
#[utoipa::path(get, path = "/v1/plans/{id}/products", tag = "Plans", params(("id" = Uuid, Path), PreviewQuery, MemberFilter, OffsetQuery, PageQuery), responses((status = 200, description = "OK", body = CuratedPage)))]
pub async fn preview_plan_curated(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Uuid>,
    Query(query): Query<PreviewQuery>,
    Query(filter): Query<MemberFilter>,
    window: Window,
) -> Result<Json<CuratedPage>> {
    let (campaigns, (text, condition)) = (&app.services.campaigns, filter.parts());
    campaigns
        .preview_curated(
            &caller.rights,
            (id, query.category),
            text,
            condition,
            filter.ids()?,
            &window,
        )
        .await
        .map(Json)
}

/// Draft or schedule a plan over any number of categories
#[utoipa::path(post, path = "/v1/plans", tag = "Plans", request_body = PlanEdit, responses((status = 200, description = "OK", body = Plan)))]
pub async fn create_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(edit): Json<PlanEdit>,
) -> Result<Json<Plan>> {
    app.services.campaigns.create_plan(&context, edit).await.map(Json)
}

/// Draft or schedule a plan for one category
#[utoipa::path(post, path = "/v1/categories/{id}/plans", tag = "Plans", params(("id" = String, Path, description = "The category")), request_body = PlanEdit, responses((status = 200, description = "OK", body = Plan)))]
pub async fn create_category_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
    Json(edit): Json<PlanEdit>,
) -> Result<Json<Plan>> {
    if edit.categories.is_some() {
        refuse!(InvalidInput, "the path gives the category; for `categories`, use POST /v1/plans");
    }
    app.services
        .campaigns
        .create_plan(&context, PlanEdit { categories: Some(vec![id]), ..edit })
        .await
        .map(Json)
}

/// Edit a plan
///
/// A running plan takes only a new `name` or `ends_at`. A failed or missed one becomes a draft,
/// unless it is given a new `starts_at`.
#[utoipa::path(put, path = "/v1/plans/{id}", tag = "Plans", params(("id" = Uuid, Path)), request_body = PlanEdit, responses((status = 200, description = "OK", body = Plan)))]
pub async fn edit_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Json(edit): Json<PlanEdit>,
) -> Result<Json<Plan>> {
    app.services.campaigns.edit_plan(&context, id, edit).await.map(Json)
}

/// Send a plan for approval
///
/// Any edit makes it a draft again.
#[utoipa::path(post, path = "/v1/plans/{id}/submit", tag = "Plans", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Plan)))]
pub async fn submit_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<Plan>> {
    app.services.campaigns.submit_plan(&context, id).await.map(Json)
}

/// Approve a submitted plan that one wrote none of
///
/// It is scheduled or, if it has no start or that has passed, applied.
#[utoipa::path(post, path = "/v1/plans/{id}/approve", tag = "Plans", params(("id" = Uuid, Path)), request_body = ApproveRequest, responses((status = 200, description = "OK", body = Plan)))]
pub async fn approve_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Json(ApproveRequest { revision }): Json<ApproveRequest>,
) -> Result<Json<Plan>> {
    app.services.campaigns.approve_plan(&context, id, revision).await.map(Json)
}

/// Send a submitted plan back, as a draft
#[utoipa::path(post, path = "/v1/plans/{id}/reject", tag = "Plans", params(("id" = Uuid, Path)), request_body = RejectRequest, responses((status = 200, description = "OK", body = Plan)))]
pub async fn reject_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Json(RejectRequest { reason }): Json<RejectRequest>,
) -> Result<Json<Plan>> {
    app.services.campaigns.reject_plan(&context, id, reason).await.map(Json)
}

/// Apply a plan now
#[utoipa::path(post, path = "/v1/plans/{id}/publish", tag = "Plans", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Plan)))]
pub async fn publish_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<Plan>> {
    app.services.campaigns.publish_plan(&context, id).await.map(Json)
}

/// End a running plan now
#[utoipa::path(post, path = "/v1/plans/{id}/end", tag = "Plans", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Plan)))]
pub async fn end_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<Plan>> {
    app.services.campaigns.end_plan(&context, id).await.map(Json)
}

/// Delete a plan; a running one is taken back first
#[utoipa::path(delete, path = "/v1/plans/{id}", tag = "Plans", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Plan)))]
pub async fn delete_plan(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<Plan>> {
    app.services.campaigns.delete_plan(&context, id).await.map(Json)
}
