use reqwest::StatusCode;
use serde::{Deserialize, de::DeserializeOwned};

use super::Medusa;
use crate::connectors::{
    Result, ShopError,
    paging::{self, OffsetPage},
    server::Answer,
};

/// Larger pages cost Medusa less for each item, and keep its other requests waiting longer.
const PAGE: usize = 500;

/// One of Medusa's listings, such as `admin/products`.
pub struct Listing<'a> {
    pub path: &'a str,
    pub fields: &'a str,
    pub filters: &'a [(&'a str, &'a str)],
    /// The Store API takes this in place of the secret key.
    pub publishable_key: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct Record<T> {
    pub id: String,
    #[serde(flatten)]
    pub fields: T,
}

impl<'a> Listing<'a> {
    pub fn admin(path: &'a str, fields: &'a str) -> Self {
        Self { path, fields, filters: &[], publishable_key: None }
    }
}

impl Medusa {
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        listing: Listing<'_>,
    ) -> Result<Vec<Record<T>>> {
        paging::read_all(|it: &Record<T>| &it.id, |offset| self.page(&listing, offset, PAGE)).await
    }

    pub(super) async fn page<T: DeserializeOwned>(
        &self,
        listing: &Listing<'_>,
        offset: usize,
        limit: usize,
    ) -> Result<OffsetPage<T>> {
        let (server, Listing { path, fields, filters, publishable_key }) = (&self.server, listing);
        // People paste the address of the dashboard, or of the Admin API.
        let base = format!("{}/", server.url.path());
        let root = ["/app/", "/admin/"].iter().find_map(|part| Some(base.split_once(part)?.0));
        let mut url = server.url.clone();
        url.set_path(&format!("{}/{path}", root.unwrap_or(&base).trim_end_matches('/')));
        url.set_query(None);
        let request = server.http.get(url).query(&[("fields", *fields), ("order", "id")]);
        let request = request.query(&[("offset", offset), ("limit", limit)]).query(filters);
        let request = match publishable_key {
            Some(key) => request.header("x-publishable-api-key", *key),
            None => request.basic_auth(&server.key, Some("")),
        };
        let Answer { status, mut body } = server.send("MEDUSA_URL", request).await?;
        let name = path.rsplit('/').next().unwrap_or_default().replace('-', "_");
        let cure = match (status, body["count"].as_u64(), body["message"].as_str()) {
            (StatusCode::OK, Some(total), _) => {
                return Ok(OffsetPage { items: server.parse(body[name].take())?, total: total as usize });
            }
            (StatusCode::UNAUTHORIZED, ..) if server.key.starts_with("pk_") => {
                "MEDUSA_API_KEY is a publishable key; create a secret one under Settings > Secret API Keys".into()
            }
            (StatusCode::UNAUTHORIZED, ..) => {
                "Medusa refused MEDUSA_API_KEY; copy it again, or create one under Settings > Secret API Keys".into()
            }
            (StatusCode::FORBIDDEN, ..) => {
                format!("Medusa does not let MEDUSA_API_KEY read /{path}; allow that in its role, or in the proxy before Medusa")
            }
            (StatusCode::BAD_REQUEST, _, Some(message)) => return Err(server.refused(message)),
            _ => format!(
                "there is no Medusa 2 at MEDUSA_URL (/{path} answered {status}); set it to the server's address, not the storefront's"
            ),
        };
        Err(ShopError::setup(cure))
    }
}
