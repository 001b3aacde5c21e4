use std::fmt;

use crate::domain::{CategoryId, Hash, Version};

/// Redis keeps this with each stamp, so that copies with other fields in their cards are rebuilt.
const CARD_FORMAT: &str = "2";

/// Names one committed state. A version alone would repeat after a database restore.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stamp {
    pub version: Version,
    pub head: Hash,
    /// The last catalog write that altered a member's details.
    pub revision: i64,
}

impl Stamp {
    pub fn parse(text: &str) -> Option<Self> {
        let [version, head, revision, CARD_FORMAT] = text.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let head = Hash(hex::FromHex::from_hex(head).ok()?);
        Some(Self {
            version: Version(version.parse().ok()?),
            head,
            revision: revision.parse().ok()?,
        })
    }

    /// A 64-bit hash of the category and its stamp.
    pub fn digest(self, category: &CategoryId) -> i64 {
        let Hash(bytes) =
            Hash::of(format!("{category}:{}:{}:{}", self.version, self.head, self.revision));
        i64::from_be_bytes(std::array::from_fn(|n| bytes[n]))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}:{CARD_FORMAT}", self.version, self.head, self.revision)
    }
}
