use axum::{
    Extension,
    body::Bytes,
    extract::{RawQuery, State},
    http::header,
    response::{IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::{
    engine::Intent,
    error::Result,
    features::catalog::{
        export::Export,
        import::{ImportReport, ImportRequest, Permissions},
    },
    files::{ExportFormat, ReadOptions},
    http::{
        App,
        extract::{DryRun, Json, Path, Query},
    },
    ranking::CategoryId,
    refusal::{Code, Refusal},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    /// Shown in history.
    file_name: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Download {
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
}

/// CSV, TSV or xlsx.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(#[expect(dead_code, reason = "only describes a body")] Vec<u8>);

/// Import a file, all or nothing
///
/// A problem with the code `unknown_columns` has the file's `headers`. One with `invalid_file` may
/// have `errors`, the first 100 of `error_count`, each a `FileProblem`.
#[utoipa::path(post, path = "/v1/imports", tag = "Files", params(DryRun, Upload, Permissions, ReadOptions), request_body(content = inline(File), content_type = "application/octet-stream"), responses((status = 200, description = "OK", body = ImportReport)))]
pub async fn import(
    State(app): State<App>,
    Extension(intent): Extension<Intent>,
    RawQuery(query): RawQuery,
    bytes: Bytes,
) -> Result<Json<ImportReport>> {
    let mut query = Pairs::of(query.as_deref())?;
    let dry_run: DryRun = query.take()?;
    let (Upload { file_name }, may) = (query.take()?, query.take()?);
    let columns =
        query.0.extract_if(.., |(name, _)| name == "column").map(|(_, value)| value.parse());
    let column = columns
        .collect::<Result<_, String>>()
        .map_err(|cause| Code::InvalidInput.because(cause))?;
    let read = ReadOptions { column, ..Query::parse(Some(&encode(query.0)))? };
    let request = ImportRequest { bytes, file_name, read, may };
    app.service.import(&dry_run.of(intent), request, &|_, _| {}).await.map(Json)
}

/// Export a category's curated order, to be edited and imported again
#[utoipa::path(get, path = "/v1/categories/{id}/export", tag = "Files", params(("id" = String, Path), Download), responses((status = 200, description = "OK", content((inline(File) = "text/csv"), (inline(File) = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub async fn export(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(Download { format }): Query<Download>,
) -> Result<Response> {
    const SPECIAL: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let Export { file_name, bytes } = app.service.export(&id, format).await?;
    let name = utf8_percent_encode(&file_name, SPECIAL);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    Ok((
        [(header::CONTENT_TYPE, format.media_type()), (header::CONTENT_DISPOSITION, &disposition)],
        bytes,
    )
        .into_response())
}

/// A query that several types share, and in which a name can repeat.
struct Pairs(Vec<(String, String)>);

impl Pairs {
    fn of(query: Option<&str>) -> Result<Self, Refusal> {
        Query::parse(query).map(Self)
    }

    /// Takes out the parameters that `T` declares.
    fn take<T: IntoParams + serde::de::DeserializeOwned>(&mut self) -> Result<T, Refusal> {
        let declared = T::into_params(|| None);
        let own = self
            .0
            .extract_if(.., |(name, _)| declared.iter().any(|parameter| parameter.name == *name));
        Query::parse(Some(&encode(own)))
    }
}

fn encode(pairs: impl IntoIterator<Item = (String, String)>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
