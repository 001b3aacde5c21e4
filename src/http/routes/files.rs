use axum::{
    Extension,
    body::Bytes,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::orders::When;
use crate::{
    domain::CategoryId,
    engine::WriteContext,
    error::Result,
    features::catalog::{
        delta::ImportFlags,
        export::{Export, ExportOrder},
        import::{ImportReport, ImportRequest},
    },
    files::{ExportFormat, ReadOptions},
    http::{
        App,
        extract::{DryRun, Json, MarketQuery, Path, Query},
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    /// Shown in history.
    file_name: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Download {
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
    #[serde(default)]
    #[param(inline)]
    order: ExportOrder,
}

/// CSV, TSV, xlsx or, to import, an XML feed.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(#[expect(dead_code, reason = "only describes a body")] Vec<u8>);

/// Import a file, all or nothing
///
/// A problem with the code `unknown_columns` has the file's `headers` and a `plain_cause`. One with
/// `invalid_file` may have `errors`, the first 100 of `error_count`, each a `FileProblem`. Both may have
/// `file`, a `FileSource` with what was recognised and what is `suggested`.
#[utoipa::path(post, path = "/v1/imports", tag = "Files", params(DryRun, Upload, MarketQuery, ImportFlags, ReadOptions), request_body(content = inline(File), content_type = "application/octet-stream"), responses((status = 200, description = "OK", body = ImportReport)))]
pub async fn import(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Query(Upload { file_name }): Query<Upload>,
    Query(MarketQuery { market }): Query<MarketQuery>,
    Query(flags): Query<ImportFlags>,
    Query(read): Query<ReadOptions>,
    bytes: Bytes,
) -> Result<Json<ImportReport>> {
    let request = ImportRequest { bytes, file_name, read, flags, market };
    app.services.catalog.import(&context, request, &|_, _| {}).await.map(Json)
}

/// Export a category's order as a sheet
///
/// The curated order can be edited and imported again.
#[utoipa::path(get, path = "/v1/categories/{id}/export", tag = "Files", params(("id" = String, Path), Download, When), responses((status = 200, description = "OK", content((inline(File) = "text/csv"), (inline(File) = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub async fn export(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(Download { format, order }): Query<Download>,
    Query(when): Query<When>,
) -> Result<Response> {
    const SPECIAL: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let Export { file_name, bytes } =
        app.services.catalog.export(&id, when.point()?, format, order).await?;
    let name = utf8_percent_encode(&file_name, SPECIAL);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    Ok((
        [(header::CONTENT_TYPE, format.media_type()), (header::CONTENT_DISPOSITION, &disposition)],
        bytes,
    )
        .into_response())
}
