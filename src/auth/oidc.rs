//! Single sign-on by OpenID Connect: the authorization code flow, with PKCE, state and nonce.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use chrono::{TimeDelta, Utc};
use futures_util::future::BoxFuture;
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError,
    Scope, TokenResponse,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreErrorResponseType, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
        CoreUserInfoClaims,
    },
};
use serde::{Deserialize, Serialize};
use strum::AsRefStr;
use tokio::sync::Mutex;

use super::signed::Signed;
use crate::{domain::Time, outbound};

/// These paths are relative to the public URL.
pub const START_PATH: &str = "/v1/session/sso";
pub const CALLBACK_PATH: &str = "/v1/session/sso/callback";
/// How long a person may take at the provider.
pub const ATTEMPT_LIFE: TimeDelta = TimeDelta::minutes(10);
const TIMEOUT: Duration = Duration::from_secs(10);

/// A client with the endpoints that discovery gives.
type OidcClient = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type Discovery = Result<CoreProviderMetadata, SignOnError>;

type IdToken = openidconnect::IdToken<
    EntraClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

/// Microsoft Entra ID sends no `email_verified`, but can say that the owner of the email's domain is verified.
#[derive(Debug, Serialize, Deserialize)]
struct EntraClaims {
    xms_edov: Option<serde_json::Value>,
}

impl AdditionalClaims for EntraClaims {}

/// What the provider is asked to do before it lets someone in.
#[derive(Clone, Copy)]
pub struct Prompt {
    pub offers_choice: bool,
    /// Its own session does not count, as that may be the last person's.
    pub signs_in_again: bool,
}

pub struct Provider {
    /// The URL at which people reach Endcap, without a trailing slash.
    pub public_url: String,
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: ClientSecret,
    callback: RedirectUrl,
    trusts_emails: bool,
    http: HttpAdapter,
    /// The result of the last discovery request, and when it finished.
    discovery: Mutex<Option<(Instant, Discovery)>>,
}

/// Why a single sign-on failed. The back office has a message for each.
#[derive(Debug, Clone, Copy, PartialEq, AsRefStr)]
#[strum(serialize_all = "snake_case")]
#[derive(serde::Serialize)]
pub enum SignOnError {
    NotConfigured,
    ProviderUnreachable,
    /// The provider's answer could not be used, as with a wrong client secret.
    ProviderFault,
    /// The person or the provider said no.
    Declined,
    /// The attempt was started in another browser, or is used or expired.
    Stale,
    Unverified,
    UnknownPerson,
    /// The email's person is bound to another account at the provider.
    OtherAccount,
    /// Endcap's own database is unavailable.
    Unavailable,
}

impl SignOnError {
    pub fn is_about_the_account(self) -> bool {
        matches!(self, Self::Unverified | Self::UnknownPerson | Self::OtherAccount)
    }
}

/// A sign-on in progress. It lives in a cookie, so starting one writes nothing to the database.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    pub expires_at: Time,
    /// The page of the back office to return to.
    pub page: String,
    pub offers_choice: bool,
    nonce: Nonce,
    verifier: String,
}

impl Signed for Attempt {
    const KIND: &str = "single sign-on";
}

pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub verified_email: Option<String>,
}

impl Provider {
    /// Does not contact the provider, so that Endcap can start while the provider is down.
    pub fn new(
        issuer: &str,
        client_id: &str,
        client_secret: &str,
        public_url: &str,
        trusts_emails: bool,
    ) -> anyhow::Result<Self> {
        let issuer = IssuerUrl::new(issuer.into())?;
        Ok(Self {
            public_url: public_url.into(),

            client_id: ClientId::new(client_id.into()),
            client_secret: ClientSecret::new(client_secret.into()),
            callback: RedirectUrl::new(format!("{public_url}{CALLBACK_PATH}"))?,
            http: HttpAdapter(outbound::client_for(issuer.url()).timeout(TIMEOUT).build()?),
            issuer,
            discovery: Mutex::default(),
            trusts_emails,
        })
    }

    /// Returns where to send the browser.
    pub async fn start(
        &self,
        page: String,
        prompt: Prompt,
    ) -> Result<(String, Attempt), SignOnError> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let client = self.client().await?;
        let mut request = client
            .authorize_url(flow, CsrfToken::new_random, Nonce::new_random)
            .add_scope(Scope::new("email".into()))
            .set_pkce_challenge(challenge);
        if prompt.offers_choice {
            request = request.add_prompt(CoreAuthPrompt::SelectAccount);
        }
        if prompt.signs_in_again {
            request = request.set_max_age(Duration::ZERO);
        }
        let (url, state, nonce) = request.url();
        let (state, verifier) = (state.into_secret(), verifier.into_secret());
        let expires_at = Utc::now() + ATTEMPT_LIFE;
        Ok((
            url.into(),
            Attempt {
                state,
                expires_at,
                page,
                offers_choice: prompt.offers_choice,
                nonce,
                verifier,
            },
        ))
    }

    /// Exchanges the authorization code for the person's identity.
    pub async fn finish(&self, attempt: &Attempt, code: String) -> Result<Identity, SignOnError> {
        let client = self.client().await?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code)).map_err(provider_failure)?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()));
        let tokens = exchange.request_async(&self.http).await.map_err(|error| match &error {
            RequestTokenError::ServerResponse(answer)
                if *answer.error() == CoreErrorResponseType::InvalidGrant =>
            {
                SignOnError::Stale
            }
            _ => provider_failure(error),
        })?;
        let id_token = tokens.id_token().ok_or_else(|| log_failure("it sent no ID token"))?;
        let id_token: IdToken = id_token.to_string().parse().map_err(provider_failure)?;
        // A token may be for other audiences too, as long as it was issued to this client.
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = id_token.claims(&verifier, &attempt.nonce).map_err(provider_failure)?;
        if claims.authorized_party().is_some_and(|party| *party != self.client_id) {
            return Err(log_failure("its ID token was issued to another client"));
        }

        let domain_is_verified = claims
            .additional_claims()
            .xms_edov
            .as_ref()
            .is_some_and(|it| *it == true || it == "true" || it == "1");
        let verified = claims.email_verified().or(domain_is_verified.then_some(true));
        let (mut email, mut verified) = (claims.email().cloned(), verified);
        // Some providers give the email only at the UserInfo endpoint.
        if email.is_none() || verified.is_none() && !self.trusts_emails {
            let (access, subject) = (tokens.access_token().clone(), claims.subject().clone());
            if let Ok(request) = client.user_info(access, Some(subject)) {
                let info: CoreUserInfoClaims =
                    request.request_async(&self.http).await.map_err(provider_failure)?;
                (email, verified) = (info.email().cloned(), info.email_verified());
            }
        }
        Ok(Identity {
            issuer: claims.issuer().to_string(),
            subject: claims.subject().to_string(),
            verified_email: email
                .filter(|_| self.trusts_emails || verified == Some(true))
                .map(|email| email.to_string()),
        })
    }

    /// Runs discovery every time, so that rotated keys apply at once and an outage shows before the
    /// browser is redirected. Concurrent callers share one request.
    async fn client(&self) -> Result<OidcClient, SignOnError> {
        let requested_at = Instant::now();
        let mut last = self.discovery.lock().await;
        let metadata = match &*last {
            Some((ended, found)) if *ended > requested_at => found.clone(),
            _ => {
                let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http);
                let found = found.await.map_err(provider_failure);
                last.insert((Instant::now(), found)).1.clone()
            }
        }?;
        let (id, secret) = (self.client_id.clone(), self.client_secret.clone());
        let client = CoreClient::from_provider_metadata(metadata, id, Some(secret));
        Ok(client.set_redirect_uri(self.callback.clone()))
    }
}

/// The cause is only logged, never returned, because anyone may try to sign on.
fn provider_failure(error: impl Error + 'static) -> SignOnError {
    let causes = || std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let failure = log_failure(&causes().map(ToString::to_string).collect::<Vec<_>>().join(": "));
    let is_down = causes().any(|cause| cause.is::<reqwest::Error>());
    if is_down { SignOnError::ProviderUnreachable } else { failure }
}

fn log_failure(cause: &str) -> SignOnError {
    tracing::warn!(cause, "single sign-on failed at the provider");
    SignOnError::ProviderFault
}

/// Adapts our reqwest to `openidconnect`, whose own adapter needs an older version.
struct HttpAdapter(reqwest::Client);

impl<'c> AsyncHttpClient<'c> for HttpAdapter {
    type Error = reqwest::Error;
    type Future = BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let answer = self.0.execute(request.try_into()?).await?;
            if answer.status().is_server_error() {
                answer.error_for_status_ref()?;
            }
            let mut response = HttpResponse::default();
            *response.status_mut() = answer.status();
            *response.headers_mut() = answer.headers().clone();
            *response.body_mut() = answer.bytes().await?.into();
            Ok(response)
        })
    }
}
