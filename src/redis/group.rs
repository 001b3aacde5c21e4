//! Operations on a group: the keys that together store one committed state.

use std::{collections::BTreeMap, sync::Arc};

use redis::{RedisWrite, ToRedisArgs};

use super::{Redis, Result, script, tenancy::Namespace};

/// A staged group expires after this long, in case its rebuild was abandoned.
const STAGED_TTL_SECONDS: u32 = 120;
/// Lua's `unpack` fails near 8,000 values.
const ARGS_PER_COMMAND: usize = 2_000;
const HASH: usize = 2;
pub(super) const FIRST_SET: usize = 3;

#[derive(Clone)]
pub struct KeyGroup<'a> {
    pub(super) redis: &'a Redis,
    pub(super) namespace: Arc<Namespace>,
    /// The meta key, the hash, then the sorted sets.
    pub(super) keys: Vec<String>,
    ttl_seconds: u32,
}

/// A batch of idempotent writes to a group, whose sorted sets are numbered from 0.
#[derive(Default)]
pub struct Edits {
    commands: BTreeMap<(&'static str, usize), Vec<String>>,
    skips_removals: bool,
}

impl Edits {
    /// Starts a batch that skips removals, for a group that has none of its members yet.
    pub fn onto_empty() -> Self {
        Self { skips_removals: true, ..Self::default() }
    }

    /// Sets a member's score, or removes the member if `score` is `None`.
    pub fn score(&mut self, set: usize, member: &str, score: Option<impl ToString>) {
        if score.is_none() && self.skips_removals {
            return;
        }
        let command = if score.is_some() { "ZADD" } else { "ZREM" };
        let args = self.commands.entry((command, FIRST_SET + set)).or_default();
        args.extend(score.map(|score| score.to_string()).into_iter().chain([member.into()]));
    }

    /// Sets a field of the hash, or removes it if `value` is `None`.
    pub fn field(&mut self, name: &str, value: Option<String>) {
        let command = if value.is_some() { "HSET" } else { "HDEL" };
        self.commands
            .entry((command, HASH))
            .or_default()
            .extend([name.into()].into_iter().chain(value));
    }
}

impl ToRedisArgs for Edits {
    fn write_redis_args<W: RedisWrite + ?Sized>(&self, out: &mut W) {
        for (&(command, key), args) in &self.commands {
            for args in args.chunks(ARGS_PER_COMMAND) {
                (command, key, args.len(), args).write_redis_args(out);
            }
        }
    }
}

impl Redis {
    /// `name` must contain a hash tag, so that all of the group's keys share a cluster slot.
    pub fn group(&self, name: &str, set_suffixes: &[impl AsRef<str>]) -> KeyGroup<'_> {
        let suffixes =
            [":seal", ":details"].into_iter().chain(set_suffixes.iter().map(AsRef::as_ref));
        let namespace = self.tenancy.namespace();
        let keys = suffixes.map(|suffix| [&namespace.prefix, name, suffix].concat()).collect();
        KeyGroup { redis: self, namespace, keys, ttl_seconds: 0 }
    }
}

impl<'a> KeyGroup<'a> {
    /// Returns `None` if the group is incomplete or belongs to another shop.
    pub async fn stamp(&self) -> Result<Option<String>> {
        let Some(qualified) = self.qualified().await? else { return Ok(None) };
        let stamp = self.namespace.unqualify(&qualified);
        if stamp.is_none() {
            self.redis.handle_foreign_owner(&self.keys[0]).await?;
        }
        Ok(stamp.map(String::from))
    }

    async fn qualified(&self) -> Result<Option<String>> {
        self.redis.run(&script::STAMP, &self.keys, None::<&str>).await
    }

    /// Applies the edits if the group is at the stamp `from`, and returns whether it was.
    pub async fn apply(&self, from: &str, to: &str, edits: &Edits) -> Result<bool> {
        let args =
            (self.namespace.qualify(from), self.namespace.qualify(to), self.ttl_seconds, edits);
        self.redis.run(&script::APPLY, &self.keys, args).await
    }

    /// Creates an empty group at this stamp, in the same hash slot, to rebuild this one in.
    pub async fn stage(&self, stamp: &str) -> Result<KeyGroup<'a>> {
        let nonce: u64 = rand::random();
        let keys: Vec<_> = self.keys.iter().map(|key| format!("{key}:staged:{nonce:x}")).collect();
        self.redis
            .run::<()>(&script::STAGE, &keys, (self.namespace.qualify(stamp), STAGED_TTL_SECONDS))
            .await?;
        Ok(KeyGroup { keys, ttl_seconds: STAGED_TTL_SECONDS, ..self.clone() })
    }

    /// Replaces this group with `staged`. Returns false unless that is complete and at the stamp.
    pub async fn install(&self, staged: &Self, stamp: &str) -> Result<bool> {
        let keys = [&staged.keys[..], &self.keys].concat();
        let installed =
            self.redis.run(&script::INSTALL, &keys, self.namespace.qualify(stamp)).await?;
        if installed {
            self.redis.tenancy.claim(&self.keys[0]);
        }
        Ok(installed)
    }

    pub async fn remove(&self) -> Result<()> {
        self.redis.query(redis::cmd("UNLINK").arg(&self.keys).take()).await
    }

    /// Whether any of the group's keys exists and is not another shop's.
    pub async fn exists(&self) -> Result<bool> {
        let keys: usize = self.redis.query(redis::cmd("EXISTS").arg(&self.keys).take()).await?;
        Ok(keys > 0
            && self
                .qualified()
                .await?
                .is_none_or(|qualified| self.namespace.unqualify(&qualified).is_some()))
    }

    /// Compares the group with these writes, and names the first member that is not as they would
    /// leave it. The caller checks afterwards that the stamp has not moved.
    pub async fn first_difference(&self, expected: &Edits) -> Result<Option<String>> {
        for (&(command, key), args) in &expected.commands {
            let pairs = || args.chunks(2).map(|pair| (&pair[0], &pair[1]));
            let (read, wanted): (_, Vec<_>) = match command {
                "ZADD" => {
                    ("ZMSCORE", pairs().map(|(score, member)| (member, Some(score))).collect())
                }
                "HSET" => ("HMGET", pairs().map(|(field, value)| (field, Some(value))).collect()),
                "ZREM" => ("ZMSCORE", args.iter().map(|member| (member, None)).collect()),
                _ => ("HMGET", args.iter().map(|field| (field, None)).collect()),
            };
            let names: Vec<_> = wanted.iter().map(|(name, _)| name).collect();
            let key = &self.keys[key - 1];
            let found: Vec<Option<String>> =
                self.redis.query(redis::cmd(read).arg(key).arg(names).take()).await?;
            // Servers differ in how they print a score.
            let normalize = |text: &String| text.parse::<f64>().map_err(|_| text.clone());
            for ((name, wanted), found) in wanted.into_iter().zip(found) {
                if wanted.map(normalize) != found.as_ref().map(normalize) {
                    let [wanted, found] =
                        [wanted, found.as_ref()].map(|v| v.map_or("nothing", String::as_str));
                    return Ok(Some(format!(
                        "{key} has {found} for {name:?}, where Postgres has {wanted}"
                    )));
                }
            }
        }
        Ok(None)
    }
}
