//! The secrets of tokens, sessions and set-up links.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

const PREFIX: &str = "endcap_";
/// 32 bytes in Base64.
const CHARACTERS: usize = 43;

/// 256 random bits: too many to guess, so one round of SHA-256 is enough to store them safely.
pub fn new() -> String {
    format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

/// Blanks any secret that a caller put in the wrong place, before the text is logged or told back.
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
