//! The hash chains over a category's changes, and the catalog's. `docs/audit.md` specifies the input for auditors.

use std::{
    fmt,
    fmt::{Display, Write},
};

use serde::{Deserialize, Serialize};
use sha2::{
    Sha256,
    digest::{FixedOutput, Update},
};

use crate::domain::{
    ActorKind, Change, Condition, Hold, Predecessor, Provenance, Time,
    catalog::history::{CatalogChange, HistoryLine},
};

/// Format 2 adds extra fields after each row's format 1 fields. Null ones are left out, so a new
/// column needs no new format as long as it is null in older rows.
pub const FORMAT: i32 = 2;

/// A SHA-256 digest. A chain starts from all zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hash(#[serde(with = "hex")] pub [u8; 32]);

impl Hash {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::default().chain(bytes).finalize_fixed().into())
    }

    /// Enough of it for a sheet to tell one history from another. The `v` keeps it from looking like a number.
    pub fn version_check(self) -> String {
        format!("v{}", hex::encode(&self.0[..5]))
    }
}

impl Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl Change {
    pub fn hash(&self, previous: Hash) -> Hash {
        let (cause, settings) = (&self.cause, self.settings.as_ref());
        let mut input = HashInput::<Sha256>::default();
        input.put(previous).put(&self.category).put(self.version).put(cause.id);
        input.time(Some(self.at)).put(&cause.actor.name).opt(cause.reason.as_ref());
        input.put(cause.source.as_ref()).opt(cause.undoes).opt(cause.plan);
        input.opt(settings.map(|settings| &settings.name));
        input.opt(settings.map(|settings| settings.new_products.as_ref()));
        input.opt(settings.map(|settings| settings.sold_out.as_ref()));
        input.opt(settings.map(|settings| settings.deleted));
        input.extra("actor_id", cause.actor.id);
        input.extra("actor_kind", cause.actor.kind.as_ref().map(ActorKind::as_ref));
        input.extra("approved_by", cause.approved_by.as_ref()).extra("format", self.format);
        input.extra(
            "member_rule",
            settings.and_then(|it| it.members.as_ref()).map(Condition::as_ref),
        );
        input.extra("push", settings.and_then(|settings| settings.push.then_some(true)));
        input.extra("recipe", settings.and_then(|settings| settings.recipe.as_ref()));
        input.extra("request", self.request.as_ref());
        for entry in &self.entries {
            let state = &entry.state;
            input.put(&entry.product).put(entry.action.as_ref()).put(entry.also_joined());
            input.opt(entry.from).opt(entry.to).opt(entry.old_score).opt(entry.new_score);
            input.put(state.availability.in_stock).put(state.availability.published);
            input.opt(state.pin.map(|pin| pin.position)).time(state.pin.and_then(|pin| pin.until));
            input.put(state.hide.is_some()).time(state.hide.and_then(|hide| hide.until));
            let Provenance { added, placed, pinned, hidden, held } = state.provenance;
            input.extra("added_in", added.known());
            input.extra("away_after", entry.away.as_ref().map(Predecessor::as_ref));
            input.extra("held", state.hold.map(|_| true)).extra("held_in", held.known());
            input.extra("held_until", state.hold.and_then(Hold::until_micros));
            input.extra("hidden_in", hidden.known()).extra("owed_position", state.owed);
            input.extra("pinned_in", pinned.known()).extra("placed_in", placed.known());
            input.extra("put_last", state.put_last.then_some(true));
        }
        Hash(input.sink.finalize_fixed().into())
    }
}

/// The hash over a catalog change's lines, which are written before it is.
#[derive(Default)]
pub struct LinesDigest {
    digest: Sha256,
    count: usize,
}

impl LinesDigest {
    pub fn add(&mut self, line: &HistoryLine) {
        let mut input = HashInput::<Sha256>::default();
        input.put(&line.product).put(line.deleted).put(line.absent).opt(line.details.as_ref());
        input.extra("offers", line.offers.as_ref());
        self.digest.update(&input.sink.finalize_fixed());
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

impl CatalogChange {
    pub fn hash(&self, previous: Hash, lines: LinesDigest) -> Hash {
        let mut input = HashInput::<Sha256>::default();
        input.put(previous).put(self.version);
        input.sink.update(self.record(lines).as_bytes());
        Hash(input.sink.finalize_fixed().into())
    }

    /// The part of the hash's input that does not depend on the change's place in the chain.
    pub fn record(&self, lines: LinesDigest) -> String {
        let (cause, actor, mut input) =
            (&self.cause, &self.cause.actor, HashInput::<ByteSink>::default());
        input.put(self.revision).put(cause.id).time(Some(self.at));
        input.put(&actor.name).opt(actor.kind.as_ref().map(ActorKind::as_ref)).opt(actor.id);
        input.opt(cause.reason.as_ref()).put(cause.source.as_ref()).opt(cause.undoes);
        input
            .put(Hash(lines.digest.finalize_fixed().into()))
            .extra("request", self.request.as_ref());
        String::from_utf8(input.sink.0).expect("every field is text")
    }
}

#[derive(Default)]
struct ByteSink(Vec<u8>);

impl Update for ByteSink {
    fn update(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }
}

/// Each field is hashed as `length:text,` and a null as `-,`, so no two records read alike.
#[derive(Default)]
struct HashInput<S> {
    sink: S,
    text: String,
}

impl<S: Update> HashInput<S> {
    fn put(&mut self, field: impl Display) -> &mut Self {
        self.text.clear();
        write!(self.text, "{field}").expect("a string takes any text");
        for part in [&self.text.len().to_string(), ":", &self.text, ","] {
            self.sink.update(part.as_bytes());
        }
        self
    }

    fn opt(&mut self, field: Option<impl Display>) -> &mut Self {
        match field {
            Some(field) => return self.put(field),
            None => self.sink.update(b"-,"),
        }
        self
    }

    /// Adds a format 2 field unless it is null. Callers add them in order of column name.
    fn extra(&mut self, column: &str, field: Option<impl Display>) -> &mut Self {
        let Some(field) = field else { return self };
        self.sink.update(b"+");
        self.put(column).put(field)
    }

    fn time(&mut self, time: Option<Time>) -> &mut Self {
        self.opt(time.map(|time| time.timestamp_micros()))
    }
}
