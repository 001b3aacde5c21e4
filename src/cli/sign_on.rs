//! The settings for single sign-on.

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgAction, builder::BoolishValueParser};
use reqwest::Url;

use crate::{auth::oidc::Provider, setting::given};

#[derive(clap::Args)]
#[group(id = "sign_on")]
#[command(next_help_heading = "Single sign-on")]
pub struct Args {
    /// Where people reach Endcap, such as https://endcap.example
    #[arg(long, env = "ENDCAP_PUBLIC_URL")]
    public_url: Option<String>,
    /// An OpenID Connect provider, exactly as it names itself
    #[arg(long, env = "ENDCAP_OIDC_ISSUER")]
    oidc_issuer: Option<String>,
    /// Endcap's client id at that provider
    #[arg(long, env = "ENDCAP_OIDC_CLIENT_ID")]
    oidc_client_id: Option<String>,
    /// The client's secret
    #[arg(long, env = "ENDCAP_OIDC_CLIENT_SECRET", hide_env_values = true)]
    oidc_client_secret: Option<String>,
    /// Take the provider's emails as verified. Only for a provider where nobody can set their own
    #[arg(long, env = "ENDCAP_OIDC_TRUST_EMAILS", default_value = "off", value_name = "on|off")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    oidc_trust_emails: bool,
}

impl Args {
    /// Returns the validated public URL, without a trailing slash.
    pub fn public_url(&self) -> Result<Option<String>> {
        let Some(text) = given(&self.public_url) else { return Ok(None) };
        let url = web_address("ENDCAP_PUBLIC_URL", text)?;
        ensure!(
            url.path() == "/",
            "ENDCAP_PUBLIC_URL cannot have a path: Endcap needs a whole host"
        );
        Ok(Some(url.origin().ascii_serialization()))
    }

    pub fn provider(&self) -> Result<Option<Provider>> {
        let settings = [&self.oidc_issuer, &self.oidc_client_id, &self.oidc_client_secret];
        let ([issuer, id, secret], public_url) = (settings.map(given), self.public_url()?);
        if issuer.or(id).or(secret).is_none() {
            return Ok(None);
        }
        let missing = |name: &str| format!("single sign-on also needs {name}");
        let issuer = issuer.with_context(|| missing("ENDCAP_OIDC_ISSUER"))?;
        let id = id.with_context(|| missing("ENDCAP_OIDC_CLIENT_ID"))?;
        let secret = secret.with_context(|| missing("ENDCAP_OIDC_CLIENT_SECRET"))?;
        let public_url = public_url.with_context(|| missing("ENDCAP_PUBLIC_URL"))?;

        let url = web_address("ENDCAP_OIDC_ISSUER", issuer)?;
        ensure!(
            url.scheme() == "https"
                || matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")),
            "ENDCAP_OIDC_ISSUER must start with https://, unless it is on this machine"
        );
        Provider::new(issuer, id, secret, &public_url, self.oidc_trust_emails).map(Some)
    }
}

fn web_address(name: &str, text: &str) -> Result<Url> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => bail!("{name} must be an address such as https://example.com"),
    }
}
