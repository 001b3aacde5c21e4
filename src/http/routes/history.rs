use axum::{
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::{
    error::{Error, Result},
    features::audit::history::Filter,
    features::{
        audit::history::HistoryItem,
        paging::{Page, Paging},
    },
    files,
    http::{
        App,
        extract::{Json, Limit, MAX_LIMIT, Query, paging},
    },
    ranking::{Action, CategoryId, ProductId},
    shop::Shop,
};

const COLUMNS: &str = "change,category,version,at,actor,reason,source,action,product,product_name,from,to,old_score,new_score,pin\r\n";

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct HistoryQuery {
    category: Option<CategoryId>,
    product: Option<ProductId>,
    actor: Option<String>,
    /// Rows with the action `respace` show only when asked for.
    action: Option<Action>,
    /// At or after this time.
    from: Option<DateTime<Utc>>,
    /// Before this time.
    to: Option<DateTime<Utc>>,
    /// `csv` streams all that match.
    #[param(inline)]
    format: Option<Format>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Csv,
}

/// Search history, newest first
#[utoipa::path(
    get, path = "/v1/history", tag = "Audit", params(HistoryQuery),
    responses((status = 200, description = "OK", content((Page<HistoryItem> = "application/json"), (String = "text/csv"))))
)]
pub async fn history(
    State(app): State<App>,
    Query(query): Query<HistoryQuery>,
) -> Result<Response> {
    let HistoryQuery { category, product, actor, action, from, to, format, limit, cursor } = query;
    let filter = Filter { category, product, actor, action, from, to };
    if format != Some(Format::Csv) {
        return Ok(
            Json(app.shop.audit.history(&filter, &paging(limit, cursor)).await?).into_response()
        );
    }
    // The first page is read before the status is sent, so that bad input still gets its 4xx.
    let first = app.shop.audit.history(&filter, &Paging { limit: MAX_LIMIT, cursor }).await?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, r#"attachment; filename="history.csv""#),
    ];
    Ok((headers, stream_csv(app.shop.clone(), filter, first)).into_response())
}

/// Holds one page at a time, and no connection while the client reads.
fn stream_csv(shop: Shop, filter: Filter, first: Page<HistoryItem>) -> Body {
    // The byte order mark tells Excel that this is UTF-8.
    let start = [format!("\u{feff}{COLUMNS}").into_bytes(), csv_rows(&first.items)].concat();
    let rest = stream::try_unfold((shop, filter, first.next), |(shop, filter, cursor)| async {
        if cursor.is_none() {
            return Ok::<_, Error>(None);
        }
        let page = shop.audit.history(&filter, &Paging { limit: MAX_LIMIT, cursor }).await?;
        Ok(Some((csv_rows(&page.items), (shop, filter, page.next))))
    });
    Body::from_stream(stream::iter([Ok(start)]).chain(rest))
}

fn csv_rows(items: &[HistoryItem]) -> Vec<u8> {
    let mut csv =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for item in items {
        let actions: Vec<_> = item.actions.iter().map(Action::as_ref).collect();
        let row = (
            item.change,
            files::as_text(item.category.as_ref()),
            item.version,
            item.at,
            files::as_text(&item.actor),
            item.reason.as_deref().map(files::as_text),
            item.source,
            actions.join(" "),
            item.product.as_ref().map(|product| files::as_text(product.as_ref())),
            item.product_name.as_deref().map(files::as_text),
            item.from,
            item.to,
            item.old_score,
            item.new_score,
            item.pin.map(|pin| pin.position),
        );
        csv.serialize(row).expect("memory takes any row");
    }
    csv.into_inner().expect("memory takes any row")
}
