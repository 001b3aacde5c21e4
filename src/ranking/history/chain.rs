//! The hash chain over a category's changes. `docs/audit.md` specifies the input for auditors.

use std::fmt::{self, Display, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::ranking::{Action, CategoryId, Entry, Settings, Time, Version};

/// A SHA-256 digest. A chain starts from all zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hash(#[serde(with = "hex")] pub [u8; 32]);

/// How a change came about.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Edit,
    Catalog,
    ProductDeletion,
    Import,
    Undo,
    PlanStart,
    PlanEnd,
    Expiry,
    Renormalization,
}

/// Who made a change and why: the same in every category that it touched.
#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    pub id: Uuid,
    pub actor: String,
    pub reason: Option<String>,
    pub source: Source,
    pub undoes: Option<Uuid>,
    pub plan: Option<Uuid>,
}

/// A change's record in one category.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub category: CategoryId,
    pub version: Version,
    pub at: Time,
    pub cause: Cause,
    /// The category's new settings, if they changed.
    pub settings: Option<Settings>,
    pub entries: Vec<Entry>,
}

impl Hash {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl Change {
    /// Each kind of thing it did, once.
    pub fn actions(&self) -> Vec<Action> {
        let actions = self.entries.iter().flat_map(Entry::actions);
        let actions = actions.chain(self.settings.as_ref().map(|_| Action::Settings));
        actions.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn hash(&self, previous: Hash) -> Hash {
        let (cause, settings) = (&self.cause, self.settings.as_ref());
        let mut input = Input::default();
        input.put(previous).put(&self.category).put(self.version).put(cause.id);
        input.time(Some(self.at)).put(&cause.actor).maybe(cause.reason.as_ref());
        input.put(cause.source.as_ref()).maybe(cause.undoes).maybe(cause.plan);
        input.maybe(settings.map(|settings| &settings.name));
        input.maybe(settings.map(|settings| settings.new_products.as_ref()));
        input.maybe(settings.map(|settings| settings.sold_out.as_ref()));
        input.maybe(settings.map(|settings| settings.deleted));
        for entry in &self.entries {
            let state = &entry.state;
            input.put(&entry.product).put(entry.action.as_ref()).put(entry.also_joined());
            input.maybe(entry.from).maybe(entry.to).maybe(entry.old_score).maybe(entry.new_score);
            input.put(state.availability.in_stock).put(state.availability.published);
            input
                .maybe(state.pin.map(|pin| pin.position))
                .time(state.pin.and_then(|pin| pin.until));
            input.put(state.hide.is_some()).time(state.hide.and_then(|hide| hide.until));
        }
        Hash(input.digest.finalize().into())
    }
}

/// Each field is hashed as `length:text,` and a null as `-,`, so no two records read alike.
#[derive(Default)]
struct Input {
    digest: Sha256,
    text: String,
}

impl Input {
    fn put(&mut self, field: impl Display) -> &mut Self {
        self.text.clear();
        write!(self.text, "{field}").expect("a string takes any text");
        for part in [&self.text.len().to_string(), ":", &self.text, ","] {
            self.digest.update(part);
        }
        self
    }

    fn maybe(&mut self, field: Option<impl Display>) -> &mut Self {
        match field {
            Some(field) => return self.put(field),
            None => self.digest.update("-,"),
        }
        self
    }

    fn time(&mut self, time: Option<Time>) -> &mut Self {
        self.maybe(time.map(|time| time.timestamp_micros()))
    }
}
