use crate::refusal::{Refusal, refusal};

pub type Result<T, E = ShopError> = std::result::Result<T, E>;

const MAX_QUOTED_CHARACTERS: usize = 300;

/// The message names the cure and never contains a secret, so it can be logged and shown.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ShopError {
    message: String,
    pub(super) kind: FailureKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FailureKind {
    Lasting,
    /// The message is for whoever set up the connection, and may name their settings.
    Setup,
    /// No connection could be made, which may be the settings' fault or the network's.
    Unreachable,
    /// The same request may succeed in a moment, or a smaller one.
    Transient,
    Timeout,
}

impl ShopError {
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(FailureKind::Lasting, message)
    }

    pub fn setup(message: impl Into<String>) -> Self {
        Self::of(FailureKind::Setup, message)
    }

    pub(super) fn transient(message: impl Into<String>) -> Self {
        Self::of(FailureKind::Transient, message)
    }

    fn of(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { message: message.into(), kind }
    }

    /// `setting` is the one that gave the address.
    pub(super) fn no_response(origin: &str, setting: &str, error: reqwest::Error) -> Self {
        let (kind, advice) = match (error.is_connect(), error.is_timeout()) {
            (true, _) => (FailureKind::Unreachable, format!("; check {setting} and the network")),
            (_, true) => (FailureKind::Timeout, String::new()),
            _ => (FailureKind::Transient, String::new()),
        };
        Self::of(
            kind,
            format!("{origin} did not answer ({}){advice}", crate::outbound::cause(error)),
        )
    }

    pub(super) fn is_transient(&self) -> bool {
        !matches!(self.kind, FailureKind::Lasting | FailureKind::Setup)
    }
}

/// Makes a shop's own words fit for a message: short, on one line, and without these secrets.
pub(super) fn quote<'a>(text: &str, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let text = secrets.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"));
    text.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARACTERS).collect()
}

impl From<ShopError> for Refusal {
    fn from(error: ShopError) -> Self {
        match error.kind {
            FailureKind::Setup | FailureKind::Unreachable => {
                refusal!(ShopUnavailable::ShopSetup => "{error}")
            }
            _ => refusal!(ShopUnavailable::ShopFault => "{error}"),
        }
    }
}
