//! The private Postgres. Its folder holds the socket, and the cluster in `data`.

use std::{
    fs::{self, File},
    io::ErrorKind,
    os::{
        fd::AsRawFd,
        unix::{
            fs::{MetadataExt, chown},
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::{Child, Command},
};

use nix::unistd::{User, dup, geteuid};

use super::{
    daemon::{Daemon, percent_encoded},
    error::{Error, PathContext},
    files,
    programs::{Package, program_of},
};

const CLUSTER: &str = "data";
const UNFINISHED_CLUSTER: &str = "data.new";
/// A complete copy in a later major version, which is about to replace the cluster.
const UPGRADED_CLUSTER: &str = "data.next";
const SOCKET: &str = ".s.PGSQL.5432";
/// Relative to the cluster, so that a long path to the data folder does not matter.
const SOCKET_FOLDER: &str = "..";

/// These two are line numbers in `postmaster.pid`.
const SOCKET_FOLDER_LINE: usize = 4;
const STATUS_LINE: usize = 7;

/// An SSLRequest message. It makes a quiet probe, as the server answers it without logging.
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

/// Tried in order. Under plain `C`, `lower()` and `ILIKE` know only ASCII letters.
const CTYPE_LOCALES: [&str; 3] = ["C.UTF-8", "en_US.UTF-8", "C"];

/// The major version that made the cluster in `data_dir`, if there is one.
pub fn cluster_version(data_dir: &Path) -> Option<u32> {
    version_of(&data_dir.join("servers/postgres").join(CLUSTER))
}

fn version_of(cluster: &Path) -> Option<u32> {
    files::read_line(&cluster.join("PG_VERSION"), 0)?.parse().ok()
}

#[derive(Debug)]
pub struct PgServer(Daemon);

impl PgServer {
    pub fn new(servers: &Path) -> Self {
        Self::named(servers, "postgres")
    }

    fn named(servers: &Path, name: &'static str) -> Self {
        Self(Daemon::new(servers, name, SOCKET, &format!("{CLUSTER}/postmaster.pid")))
    }

    /// Prepares an empty server with the same owner to upgrade into, removing any earlier one.
    pub fn upgrade_target(&self, servers: &Path) -> Result<Self, Error> {
        let target = Self::clear_upgrade_target(servers)?;
        let (folder, owner) =
            (&target.0.folder, fs::metadata(&self.0.folder).at_path(&self.0.folder)?);
        files::create_folder(folder, 0o700)?;
        chown(folder, Some(owner.uid()), Some(owner.gid())).at_path(folder)?;
        Ok(target)
    }

    /// Stops and removes the copy that an unfinished upgrade has left, if there is one.
    pub fn clear_upgrade_target(servers: &Path) -> Result<Self, Error> {
        let target = Self::named(servers, "next");
        target.stop()?;
        files::remove(&target.0.folder)?;
        Ok(target)
    }

    /// Moves in the cluster of `target`, and returns the old one's path. Both must be stopped.
    pub fn replace_cluster(&self, target: &Self) -> Result<PathBuf, Error> {
        let (upgraded, kept) = (self.0.folder.join(UPGRADED_CLUSTER), self.backup_path());
        fs::rename(target.0.folder.join(CLUSTER), &upgraded).at_path(&upgraded)?;
        self.finish_replacement()?;
        files::remove(&target.0.folder)?;
        fs::canonicalize(&kept).at_path(&kept)
    }

    /// Completes an interrupted upgrade. Every start runs it, or the shop could come up empty.
    pub fn finish_replacement(&self) -> Result<(), Error> {
        let folder = &self.0.folder;
        let (cluster, upgraded) = (folder.join(CLUSTER), folder.join(UPGRADED_CLUSTER));
        if !upgraded.exists() {
            return Ok(());
        }
        if cluster.exists() {
            fs::rename(&cluster, self.backup_path()).at_path(&cluster)?;
        }
        fs::rename(&upgraded, &cluster).at_path(&upgraded)?;
        File::open(folder).and_then(|folder| folder.sync_all()).at_path(folder)
    }

    fn backup_path(&self) -> PathBuf {
        let version = version_of(&self.0.folder.join(CLUSTER)).unwrap_or_default();
        self.0.folder.join(format!("{CLUSTER}.{version}"))
    }

    pub fn url(&self) -> String {
        let host = percent_encoded(&self.0.folder).replace('/', "%2F");
        format!("postgresql://endcap@{host}:5432/postgres")
    }

    /// `major` is the version for a cluster that has yet to be made.
    pub fn start(&self, data_dir: &Path, major: Option<u32>) -> Result<(), Error> {
        self.finish_replacement()?;
        let is_ready =
            || self.pid_file_has(STATUS_LINE, "ready") && self.0.responds_to(&SSL_REQUEST);
        self.0.start(is_ready, || self.launch(data_dir, major))
    }

    pub fn stop(&self) -> Result<(), Error> {
        self.0.stop()
    }

    fn pid_file_has(&self, line: usize, text: &str) -> bool {
        files::read_line(&self.0.pid_file, line).is_some_and(|line| line == text)
    }

    fn launch(&self, data_dir: &Path, major: Option<u32>) -> Result<Child, Error> {
        let program = |name| {
            let major = version_of(&self.0.folder.join(CLUSTER)).or(major);
            program_of(Package::Postgres { major }, name, data_dir)
        };
        files::create_folder(&self.0.folder, 0o700)?;
        if !self.0.folder.join(CLUSTER).exists() {
            self.create_cluster(&program("initdb")?)?;
        }
        // Remove our dead server's pid file, which Postgres would trust if the id had been reused.
        // A file from a server that someone started by hand is left for Postgres to judge.
        if self.pid_file_has(SOCKET_FOLDER_LINE, SOCKET_FOLDER) {
            files::remove(&self.0.pid_file)?;
        }
        files::remove(&self.0.folder.join(format!("{SOCKET}.lock")))?;

        let mut command = Command::new(program("postgres")?);
        command
            .args(["-k", SOCKET_FOLDER, "--port=5432", "--listen_addresses="])
            .args(["--unix_socket_permissions=0700", "--max_connections=200"])
            .arg("--log_checkpoints=off");
        self.spawn(command, CLUSTER)
    }

    /// Builds the cluster under a temporary name, so that a partial one is never used.
    fn create_cluster(&self, initdb: &Path) -> Result<(), Error> {
        let folder = &self.0.folder;
        let unfinished = folder.join(UNFINISHED_CLUSTER);
        for locale in CTYPE_LOCALES {
            files::remove(&unfinished)?;
            let mut command = Command::new(initdb);
            command
                .args(["--username=endcap", "--auth-local=trust", "--auth-host=reject"])
                .args(["--encoding=UTF8", "--locale=C", "--lc-ctype", locale])
                .arg("--no-instructions");
            if self.spawn(command, UNFINISHED_CLUSTER)?.wait().at_path(initdb)?.success() {
                fs::rename(&unfinished, folder.join(CLUSTER)).at_path(&unfinished)?;
                return File::open(folder).and_then(|folder| folder.sync_all()).at_path(folder);
            }
        }
        Err(self.0.failure("could not create its database"))
    }

    /// Runs one of Postgres's programs on `cluster`, and never as root, which they refuse.
    fn spawn(&self, mut command: Command, cluster: &str) -> Result<Child, Error> {
        let mut folder = fs::canonicalize(&self.0.folder).at_path(&self.0.folder)?;
        command.current_dir("/");
        if !geteuid().is_root() {
            command.arg("-D").arg(folder.join(cluster));
            return self.0.spawn(command);
        }

        let (uid, gid) = owner_for(&folder)?;
        chown(&folder, Some(uid), Some(gid)).at_path(&folder)?;
        // That account may be unable to enter the folders above its own, /root for one. So it
        // inherits an open handle to its folder (`dup` makes one that survives `exec`).
        let handle = dup(File::open(&folder).at_path(&folder)?).at_path(&folder)?;
        if cfg!(target_os = "linux") {
            folder = PathBuf::from(format!("/proc/self/fd/{}", handle.as_raw_fd()));
        }
        command.uid(uid).gid(gid).arg("-D").arg(folder.join(cluster));
        let program = PathBuf::from(command.get_program());
        self.0.spawn(command).map_err(|error| match error {
            Error::File { cause, .. } if cause.kind() == ErrorKind::PermissionDenied => {
                Error::ProgramInaccessible { program }
            }
            other => other,
        })
    }
}

/// The user and group that root runs Postgres as: whoever has run it before, or a system account.
fn owner_for(folder: &Path) -> Result<(u32, u32), Error> {
    let owner = fs::metadata(folder).at_path(folder)?;
    if owner.uid() != 0 {
        return Ok((owner.uid(), owner.gid()));
    }
    let user = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
    user.map(|user| (user.uid.as_raw(), user.gid.as_raw())).ok_or(Error::NoSystemUser)
}
