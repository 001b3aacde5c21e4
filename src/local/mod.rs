//! The private Postgres and Redis that Endcap runs when it is given no others.
//!
//! ```text
//! DATA_DIR/
//!   programs/          the servers' programs, if the machine had none
//!   servers/           closed to everyone but its owner
//!     gate.lock        locked while someone starts, joins or leaves the servers
//!     holders.lock     shared by everyone who is using them
//!     postgres/  postgres.lock  postgres.log
//!     redis/     redis.lock     redis.log
//! ```
//!
//! [`Servers::acquire`] finds or installs the programs, and runs each server as a `daemon`. File
//! locks alone tell who is alive, so even `kill -9` leaves nothing to clean up by hand.

mod daemon;
mod error;
mod files;
mod install;
mod postgres;
mod programs;
mod redis;
mod short_path;
mod upgrade;

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use nix::unistd::geteuid;

pub use self::{
    error::Error,
    programs::{program, program_of_version},
    upgrade::{Upgraded, upgrade_postgres},
};
use self::{error::PathContext, postgres::PgServer, redis::RedisServer, short_path::ShortPath};

pub fn default_data_dir() -> PathBuf {
    let home = env::home_dir().filter(|_| !geteuid().is_root());
    let base = match (home, cfg!(target_os = "macos")) {
        (None, true) => PathBuf::from("/Library/Application Support"),
        (None, false) => PathBuf::from("/var/lib"),
        (Some(home), true) => home.join("Library/Application Support"),
        (Some(home), false) => env::var_os("XDG_DATA_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .unwrap_or_else(|| home.join(".local/share")),
    };
    base.join("endcap")
}

/// A handle to a data folder's servers. They stop when the last handle, in any process, is dropped.
#[derive(Debug)]
pub struct Servers {
    postgres: PgServer,
    redis: RedisServer,
    users_lock: File,
    folder: ShortPath,
}

impl Servers {
    /// Joins the servers of `data_dir`, first starting whichever is not running.
    pub fn acquire(data_dir: &Path) -> Result<Self, Error> {
        // Only on Linux can root let Postgres in without letting everyone pass: see `postgres`.
        let mode = if cfg!(target_os = "linux") { 0o700 } else { 0o711 };
        files::create_folder(&data_dir.join("servers"), mode)?;
        let data_dir = fs::canonicalize(data_dir).at_path(data_dir)?;
        let folder = ShortPath::to(&data_dir.join("servers"))?;

        let gate = files::lock(&folder.join("gate.lock"))?;
        // An upgrade holds the gate throughout, so whatever it left belongs to one that was killed.
        PgServer::clear_upgrade_target(&folder)?;
        let users_path = folder.join("holders.lock");
        let users_lock = files::open(&users_path)?;
        users_lock.lock_shared().at_path(&users_path)?;
        let (postgres, redis) = (PgServer::new(&folder), RedisServer::new(&folder));
        let servers = Self { postgres, redis, users_lock, folder };
        let started =
            servers.postgres.start(&data_dir, None).and_then(|()| servers.redis.start(&data_dir));
        // After a failure `servers` is dropped, which takes this lock to stop what did start.
        drop(gate);
        started.map(|()| servers)
    }

    /// A URL for Postgres, as a superuser, that libpq's programs accept too.
    pub fn database_url(&self) -> String {
        self.postgres.url()
    }

    pub fn redis_url(&self) -> String {
        self.redis.url()
    }

    fn release(&self) -> Result<(), Error> {
        let _gate = files::lock(&self.folder.join("gate.lock"))?;
        let users_path = self.folder.join("holders.lock");
        self.users_lock.unlock().at_path(&users_path)?;
        if files::is_locked(&users_path)? {
            return Ok(());
        }
        self.redis.stop().and(self.postgres.stop())
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        if let Err(error) = self.release() {
            tracing::warn!(%error, "could not stop the private servers");
        }
    }
}
