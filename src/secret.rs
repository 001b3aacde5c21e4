//! Generates and redacts the secrets of tokens, sessions and set-up links.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

const PREFIX: &str = "endcap_";
/// The length of 32 bytes in Base64.
const CHARACTERS: usize = 43;

/// Draws 256 random bits. That is too many to guess, so one round of SHA-256 stores them safely.
pub fn new() -> String {
    format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

/// Redacts any secret that a caller put in the wrong place, before the text is logged or echoed.
pub fn blanked(text: &str) -> String {
    let is_secret = |start: &str| BASE64_URL_SAFE_NO_PAD.decode(start).is_ok();
    let blank = |part: &str| match part.split_at_checked(CHARACTERS) {
        Some((start, rest)) if is_secret(start) => format!("…{rest}"),
        _ => part.to_owned(),
    };
    let mut parts = text.split(PREFIX);
    let first = parts.next().map(String::from);
    first.into_iter().chain(parts.map(blank)).collect::<Vec<_>>().join(PREFIX)
}
