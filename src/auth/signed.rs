//! HMAC-signed values, which a browser can store but not alter.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;

pub trait Signed: Serialize + DeserializeOwned {
    /// Stops one kind of value from passing for another. It must contain a space, so that it never
    /// equals a category id, which page cursors sign in its place.
    const KIND: &str;

    fn sign(&self, key: &[u8]) -> String {
        let json = serde_json::to_vec(self).expect("a signed value is JSON");
        let signature = signer(key, Self::KIND, &json).finalize().into_bytes();
        BASE64_URL_SAFE_NO_PAD.encode([&json, &signature[..]].concat())
    }

    fn verify(key: &[u8], text: &str) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (json, signature) = bytes.split_last_chunk::<32>()?;
        signer(key, Self::KIND, json).verify_slice(signature).ok()?;
        serde_json::from_slice(json).ok()
    }
}

pub fn signer(key: &[u8], kind: &str, bytes: &[u8]) -> Hmac<Sha256> {
    let signer = Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
    signer.chain_update(kind).chain_update([0]).chain_update(bytes)
}
