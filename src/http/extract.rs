//! Axum extractors whose refusals name the invalid field.

use std::fmt::Display;

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
    response::{IntoResponse, Response},
};
use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;
use utoipa::IntoParams;
use validator::Validate;

use super::{App, csv::ListFormat};
use crate::{
    domain::{MAX_CATEGORY_SIZE, MarketId},
    error::Error,
    features::paging::{Paging, Window},
    refusal,
    refusal::{Code, Refusal, refusal, refuse},
};

pub const MAX_LIMIT: usize = 1_000;
pub const SERVED_LIMIT: Limit = Within(20);

/// A JSON body, validated on the way in. An empty body reads as `{}`.
pub struct Json<T>(pub T);
pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Validate, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let bytes = Bytes::from_request(request, state).await.map_err(malformed)?;
        let text =
            if bytes.is_empty() { "{}" } else { str::from_utf8(&bytes).map_err(malformed)? };
        if !text.trim_start().starts_with('{') {
            refuse!(MalformedRequest, "the body must be a JSON object");
        }
        // Postgres cannot store NUL in text, and JSON can contain one only through this escape.
        if text.contains("\\u0000")
            && let Some(path) = path_to_nul(&serde_json::from_str(text).map_err(malformed)?)
        {
            refuse!(InvalidInput, "`{}` contains NUL; take it out", path.trim_start_matches('.'));
        }
        let mut reader = serde_json::Deserializer::from_str(text);
        let value: T =
            serde_path_to_error::deserialize(&mut reader).map_err(|error| {
                match error.inner().is_data() {
                    true => invalid(error),
                    false => malformed(error.inner()),
                }
            })?;
        reader.end().map_err(malformed)?;
        value.validate().map_err(refusal::invalid_fields)?;
        Ok(Self(value))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// A handler may take several. The guard refuses any parameter that its route does not document.
impl<T: DeserializeOwned> Query<T> {
    pub fn parse(query: Option<&str>) -> Result<T, Refusal> {
        serde_path_to_error::deserialize(reader(query)?).map_err(invalid)
    }
}

pub fn parameters(query: Option<&str>) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(query.unwrap_or_default().as_bytes())
}

fn reader(query: Option<&str>) -> Result<serde_html_form::Deserializer<'_>, Refusal> {
    if let Some((name, _)) = parameters(query).find(|(_, value)| value.contains('\0')) {
        refuse!(InvalidInput, "`{name}` contains NUL; take it out");
    }
    Ok(serde_html_form::Deserializer::new(parameters(query)))
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        Self::parse(parts.uri.query()).map(Self)
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(Self(
            path.map_err(|error| refusal!(InvalidInput::InvalidId => "{}", error.body_text()))?.0,
        ))
    }
}

fn malformed(cause: impl Display) -> Refusal {
    Code::MalformedRequest.because(format!("the body is malformed JSON: {cause}"))
}

fn invalid(error: serde_path_to_error::Error<impl Display>) -> Refusal {
    refusal!(InvalidInput { field: error.path().to_string() } => "{error}")
}

fn path_to_nul(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => text.contains('\0').then(String::new),
        Value::Array(items) => {
            (0..).zip(items).find_map(|(n, item)| Some(format!("[{n}]{}", path_to_nul(item)?)))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let rest = if name.contains('\0') { String::new() } else { path_to_nul(field)? };
            Some(format!(".{}{rest}", name.escape_debug()))
        }),
        _ => None,
    }
}

/// A query parameter whose value is JSON.
pub struct InQuery<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for InQuery<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Within<const LEAST: usize, const MOST: usize>(pub usize);

pub type Limit = Within<1, MAX_LIMIT>;
pub type Offset = Within<0, MAX_CATEGORY_SIZE>;

impl<const LEAST: usize, const MOST: usize> Within<LEAST, MOST> {
    pub fn of(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number| (LEAST..=MOST).contains(number)).map(Self)
    }
}

impl<'de, const LEAST: usize, const MOST: usize> Deserialize<'de> for Within<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;

        let fault = || {
            serde::de::Error::custom(format!(
                "must be a number from {LEAST} to {MOST}, not {text:?}"
            ))
        };
        Self::of(&text).ok_or_else(fault)
    }
}

/// A date whose year is limited, so that computing its period and the one before cannot overflow.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "NaiveDate")]
pub struct Day(pub NaiveDate);

impl TryFrom<NaiveDate> for Day {
    type Error = &'static str;

    fn try_from(date: NaiveDate) -> Result<Self, Self::Error> {
        (1..=9999).contains(&date.year()).then_some(Self(date)).ok_or("needs a four-digit year")
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// The paging of a served order, whose pages are shorter by default.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ServedPageQuery {
    #[param(value_type = Option<u32>, maximum = 2000000)]
    pub offset: Option<Offset>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 20)]
    pub limit: Option<Limit>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OffsetQuery {
    #[param(value_type = Option<u32>, maximum = 2000000)]
    offset: Option<Offset>,
}

impl<S: Send + Sync> FromRequestParts<S> for Paging {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let PageQuery { limit, cursor } = Query::parse(parts.uri.query())?;
        Ok(Self { limit: limit.map_or(100, |limit| limit.0), cursor })
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Window {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let OffsetQuery { offset } = Query::parse(parts.uri.query())?;
        window(offset, Paging::from_request_parts(parts, state).await?)
    }
}

impl ServedPageQuery {
    pub fn window(self) -> Result<Window, Refusal> {
        window(
            self.offset,
            Paging { limit: self.limit.unwrap_or(SERVED_LIMIT).0, cursor: self.cursor },
        )
    }
}

fn window(offset: Option<Offset>, paging: Paging) -> Result<Window, Refusal> {
    if offset.is_some() && paging.cursor.is_some() {
        refuse!(InvalidInput, "give `offset` or `cursor`, not both");
    }
    Ok(Window { offset: offset.map_or(0, |offset| offset.0), paging })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// `csv` has all that match, in one answer.
    #[param(inline)]
    format: Option<ListFormat>,
}

impl FormatQuery {
    pub fn is_csv(&self) -> bool {
        self.format == Some(ListFormat::Csv)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MarketQuery {
    /// The market whose fields lie over the shop's own.
    pub market: Option<MarketId>,
}

/// The market of a read, which is known to exist.
pub struct InMarket(pub Option<MarketId>);

impl FromRequestParts<App> for InMarket {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Error> {
        let MarketQuery { market } = Query::parse(parts.uri.query())?;
        app.services.mirror.check_market(market.as_ref()).await?;
        Ok(Self(market))
    }
}

/// The guard reads this for every write whose route documents it.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Answers what would change, and writes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SkipUnknown {
    /// Applies the rest where some products are not in the catalog, and lists those as `skipped`.
    #[serde(default)]
    pub skip_unknown: bool,
}

/// Whether `If-None-Match` has this ETag. Weak tags match too, since a compressing proxy weakens them.
pub fn matches_etag(request: &axum::http::HeaderMap, etag: &[u8]) -> bool {
    let held = request.get_all(axum::http::header::IF_NONE_MATCH).iter();
    held.flat_map(|tags| tags.as_bytes().split(|byte| *byte == b','))
        .map(<[u8]>::trim_ascii)
        .any(|tag| tag == b"*" || tag.strip_prefix(b"W/").unwrap_or(tag) == etag)
}
