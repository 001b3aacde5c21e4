//! Notifies a shop's own endpoint of each new version, signed according to the Standard Webhooks specification.

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use super::{ShopSync, delivery::DeliveryStep};
use crate::{
    domain::{CategoryId, history::chain::Hash},
    error::Result,
    mirror::poller::LEASE,
    outbound::Endpoint,
    refusal::{Refusal, refuse},
    setting::given,
    store::{categories::Category, changes, outbox, outbox::DeliveryState},
};

// This has no `Debug`, since the address may hold a secret too.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Webhook and alerts")]
#[group(skip)]
pub struct WebhookConfig {
    /// The address that is told of each new version of a category
    #[arg(long, global = true, env = "ENDCAP_WEBHOOK_URL", hide_env_values = true)]
    pub webhook_url: Option<String>,
    /// Signs what is sent there: whsec_ and then Base64. To rotate it, give the new and the old, separated by a space
    #[arg(long, global = true, env = "ENDCAP_WEBHOOK_SECRET", hide_env_values = true)]
    pub webhook_secret: Option<String>,
    /// An incoming webhook of Slack or Mattermost, which is told of each new notice
    #[arg(long, global = true, env = "ENDCAP_ALERT_URL", hide_env_values = true)]
    pub alert_url: Option<String>,
}

/// Standard Webhooks asks for at least this many bytes.
const MIN_KEY_BYTES: usize = 24;

pub struct Webhook {
    pub(super) endpoint: Endpoint,
    signers: Vec<Hmac<Sha256>>,
}

impl Webhook {
    /// Returns `None` if no URL is configured.
    pub fn new(settings: &WebhookConfig) -> Result<Option<Self>, Refusal> {
        let Some(url) = given(&settings.webhook_url) else { return Ok(None) };
        let endpoint = Endpoint::new("ENDCAP_WEBHOOK_URL", url)?;
        let signer = |secret: &str| {
            let key =
                BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok()?;
            Hmac::new_from_slice(&key).ok().filter(|_| key.len() >= MIN_KEY_BYTES)
        };
        let secrets = given(&settings.webhook_secret).unwrap_or_default().split_whitespace();
        let Some(signers) =
            secrets.map(signer).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
        else {
            refuse!(
                InvalidInput,
                "ENDCAP_WEBHOOK_SECRET must be whsec_ and then at least {MIN_KEY_BYTES} bytes in Base64; make one with: echo whsec_$(openssl rand -base64 32)"
            )
        };
        Ok(Some(Self { endpoint, signers }))
    }

    async fn send(&self, id: String, body: String) -> Result<(), Refusal> {
        let time = Utc::now().timestamp();
        let sign = |signer: &Hmac<Sha256>| {
            let signature = signer.clone().chain_update(format!("{id}.{time}.{body}")).finalize();
            format!("v1,{}", BASE64_STANDARD.encode(signature.into_bytes()))
        };
        let signature = Vec::from_iter(self.signers.iter().map(sign)).join(" ");
        let headers = [
            ("webhook-id", id),
            ("webhook-timestamp", time.to_string()),
            ("webhook-signature", signature),
        ];
        self.endpoint.post(body, headers).await
    }
}

impl ShopSync {
    /// Tells the webhook of categories that a restore of the database has put back, or has taken away.
    pub async fn notify_again(&self, ids: &[CategoryId]) -> Result<()> {
        self.write_state(async |tx| outbox::repeat_webhooks(tx, ids).await).await
    }

    /// If the database comes from a dump, nobody knows any more which categories differ, so all are told.
    pub async fn notify_again_if_restored(&self) -> Result<()> {
        let ids = outbox::from_dump(&self.reads.get().await?).await?;
        if ids.is_empty() { Ok(()) } else { self.notify_again(&ids).await }
    }

    pub(super) async fn notify(
        &self,
        category: &Category,
        state: &mut DeliveryState,
    ) -> Result<DeliveryStep> {
        let Some(webhook) = &self.webhook else { refuse!(Internal, "no webhook is set") };
        let progress = state.progress.get_or_insert_default();
        let Some(version) = progress.version else {
            // Wait one lease, so that any instance the receiver asks has this version. Later changes share a call.
            progress.version = Some(category.version);
            return Ok(DeliveryStep::Wait(LEASE));
        };
        if let Some(wait) = webhook.endpoint.retry_after() {
            return Ok(DeliveryStep::Wait(wait));
        }
        let link = changes::hash_at(&self.reads.get().await?, &category.id, version).await?;
        let (id, at) = match (progress.restored_at, link) {
            // The receiver has had this version, and would drop an event with the same id.
            (Some(at), _) => (Hash::of(format!("{} {at}", category.id)), at),
            (None, Some(link)) => link,
            (None, None) => {
                refuse!(Internal, "history lacks version {version}; run `endcap verify`")
            }
        };
        let data = json!({"category": category.id, "version": version});
        let body = json!({"type": "order.changed", "timestamp": at, "data": data});
        webhook.send(format!("msg_{}", hex::encode(&id.0[..16])), body.to_string()).await?;
        Ok(DeliveryStep::Delivered(version))
    }
}
