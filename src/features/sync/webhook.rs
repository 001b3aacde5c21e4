//! Notifies a shop's own endpoint of each new version, signed according to the Standard Webhooks specification.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Url, header::CONTENT_TYPE};
use serde_json::json;
use sha2::Sha256;

use super::{ShopSync, delivery::DeliveryStep};
use crate::{
    error::Result,
    mirror::poller::LEASE,
    outbound,
    refusal::{Code, Refusal, refuse},
    setting::given,
    store::{
        categories::Category,
        changes,
        outbox::{DeliveryProgress, DeliveryState},
    },
};

const TIMEOUT: Duration = Duration::from_secs(15);

// This has no `Debug`, since the address may hold a secret too.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Webhook")]
#[group(skip)]
pub struct WebhookConfig {
    /// The address that is told of each new version of a category
    #[arg(long, global = true, env = "ENDCAP_WEBHOOK_URL", hide_env_values = true)]
    pub webhook_url: Option<String>,
    /// Signs what is sent there: whsec_ and then Base64
    #[arg(long, global = true, env = "ENDCAP_WEBHOOK_SECRET", hide_env_values = true)]
    pub webhook_secret: Option<String>,
}

pub struct Webhook {
    http: reqwest::Client,
    url: Url,
    signer: Hmac<Sha256>,
}

impl Webhook {
    /// Returns `None` if no URL is configured.
    pub fn new(settings: &WebhookConfig) -> Result<Option<Self>, Refusal> {
        let Some(url) = given(&settings.webhook_url) else { return Ok(None) };
        let Some(url) =
            Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
        else {
            refuse!(
                InvalidInput,
                "ENDCAP_WEBHOOK_URL must be an address that starts with https:// or http://"
            )
        };
        let secret = given(&settings.webhook_secret).unwrap_or_default();
        let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret));
        let Some(key) = key.ok().filter(|key| !key.is_empty()) else {
            refuse!(
                InvalidInput,
                "ENDCAP_WEBHOOK_SECRET must be whsec_ and then Base64; make one with: echo whsec_$(openssl rand -base64 32)"
            )
        };
        let http = outbound::client().timeout(TIMEOUT).build().map_err(unanswered)?;
        let signer = Hmac::new_from_slice(&key).expect("HMAC takes a key of any length");
        Ok(Some(Self { http, url, signer }))
    }

    async fn send(&self, id: &str, body: String) -> Result<(), Refusal> {
        let time = Utc::now().timestamp();
        let signature = self.signer.clone().chain_update(format!("{id}.{time}.{body}")).finalize();
        let request = self
            .http
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", time)
            .header(
                "webhook-signature",
                format!("v1,{}", BASE64_STANDARD.encode(signature.into_bytes())),
            );
        match request.body(body).send().await.map_err(unanswered)?.status() {
            status if status.is_success() => Ok(()),
            status => refuse!(ShopUnavailable, "ENDCAP_WEBHOOK_URL answered {status}"),
        }
    }
}

fn unanswered(error: reqwest::Error) -> Refusal {
    let cause = outbound::cause(error);
    Code::ShopUnavailable.because(format!("ENDCAP_WEBHOOK_URL did not answer ({cause})"))
}

impl ShopSync {
    pub(super) async fn notify(
        &self,
        category: &Category,
        state: &mut DeliveryState,
    ) -> Result<DeliveryStep> {
        let Some(webhook) = &self.webhook else { refuse!(Internal, "no webhook is set") };
        let Some(version) = state.progress.as_ref().and_then(|progress| progress.version) else {
            // Wait one lease, so that any instance the receiver asks has this version. Later changes share a call.
            state.progress = Some(DeliveryProgress {
                version: Some(category.version),
                ..DeliveryProgress::default()
            });
            return Ok(DeliveryStep::Wait(LEASE));
        };
        let Some((hash, at)) =
            changes::hash_at(&self.reads.get().await?, &category.id, version).await?
        else {
            refuse!(Internal, "history lacks version {version}; run `endcap verify`")
        };
        let data = json!({"category": category.id, "version": version});
        let body = json!({"type": "order.changed", "timestamp": at, "data": data});
        webhook.send(&format!("msg_{}", hex::encode(&hash.0[..16])), body.to_string()).await?;
        Ok(DeliveryStep::Delivered(version))
    }
}
