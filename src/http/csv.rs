//! Renders lists as CSV files, with columns taken from their JSON fields.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::extract::MAX_LIMIT;
use crate::{
    error::{Error, Result},
    features::paging::{Page, Paging},
    files,
    workload::Workload,
};

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Format)]
pub enum ListFormat {
    Json,
    Csv,
}

#[derive(Clone, Copy)]
pub struct CsvLayout {
    pub file_name: &'static str,
    /// The columns, separated by whitespace. Each is a field's name, or `name=path/to/field`. A `#` before a
    /// path marks a decimal, which JSON has as a string.
    pub columns: &'static str,
}

impl CsvLayout {
    pub fn of(self, items: &[impl Serialize]) -> Response {
        self.answer([self.head(), self.rows(items)].concat().into())
    }

    /// Streams one page at a time, and keeps no connection while the client reads. The first page is read
    /// before the status is sent, so that bad input still gets its 4xx.
    pub async fn stream<T, Reading>(
        self,
        cursor: Option<String>,
        read: impl Fn(Paging) -> Reading + Send + 'static,
    ) -> Result<Response>
    where
        T: Serialize,
        Reading: Future<Output = Result<Page<T>>> + Send + 'static,
    {
        // The body is streamed after the handler returns, outside its workload's scope, so capture that here.
        let workload = Workload::current();
        let first = read(Paging { limit: MAX_LIMIT, cursor });
        let first = first.await?;
        let start = [self.head(), self.rows(&first.items)].concat();
        let rest = stream::try_unfold(first.next, move |cursor| {
            let reading = cursor.is_some().then(|| read(Paging { limit: MAX_LIMIT, cursor }));
            async move {
                let Some(reading) = reading else { return Ok::<_, Error>(None) };
                let page = workload.scope(reading).await?;
                Ok(Some((self.rows(&page.items), page.next)))
            }
        });
        Ok(self.answer(Body::from_stream(stream::iter([Ok(start)]).chain(rest))))
    }

    fn answer(self, body: Body) -> Response {
        let disposition = format!(r#"attachment; filename="{}""#, self.file_name);
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (header::CONTENT_DISPOSITION, &disposition),
        ];
        (headers, body).into_response()
    }

    fn columns(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.columns.split_whitespace().map(|name| name.split_once('=').unwrap_or((name, name)))
    }

    /// The byte order mark tells Excel that this is UTF-8.
    fn head(self) -> Vec<u8> {
        let names: Vec<_> = self.columns().map(|(name, _)| name).collect();
        format!("\u{feff}{}\r\n", names.join(",")).into_bytes()
    }

    fn rows(self, items: &[impl Serialize]) -> Vec<u8> {
        let mut csv =
            csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        for item in items {
            let item = serde_json::to_value(item).expect("an item is JSON");
            let field = |path: &str| path.split('/').fold(&item, |value, name| &value[name]);
            let cell = |(_, path): (_, &str)| match path.strip_prefix('#') {
                Some(path) => decimal_cell(field(path)),
                None => cell(field(path)),
            };
            csv.write_record(self.columns().map(cell)).expect("memory takes any row");
        }
        csv.into_inner().expect("memory takes any row")
    }
}

/// Every string is escaped against formula injection, so that no column can be forgotten.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => files::guard_cell(text).into(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn decimal_cell(value: &Value) -> String {
    let number = value.as_str().and_then(|text| text.parse::<Decimal>().ok());
    number.map_or_else(|| cell(value), |number| number.to_string())
}
