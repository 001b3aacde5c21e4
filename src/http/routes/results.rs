use axum::{Extension, extract::State};
use uuid::Uuid;

use crate::{
    error::Result,
    features::campaigns::result::{ResultQuery, TestResult},
    http::{
        App,
        extract::{Json, Path, Query},
        guard::Caller,
    },
};

/// What a test can find, how far it is, and what it found
#[utoipa::path(get, path = "/v1/plans/{id}/result", tag = "Plans", params(("id" = Uuid, Path), ResultQuery), responses((status = 200, description = "OK", body = TestResult)))]
pub async fn test_result(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Uuid>,
    Query(query): Query<ResultQuery>,
) -> Result<Json<TestResult>> {
    app.services.campaigns.result(&caller.rights, id, query).await.map(Json)
}
