//! Finds the servers' programs, wherever the system's package manager put them.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::{
    error::{Error, PathContext},
    install, postgres,
};

pub(super) const OLDEST_POSTGRES: u32 = 14;
pub(super) const OLDEST_REDIS: u32 = 7;

/// Folders that may be missing from PATH, each as a parent and the start of its children's names:
/// Debian's, Red Hat's and Homebrew's.
const VERSIONED_FOLDERS: [(&str, &str); 5] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
];
const PLAIN_FOLDERS: [&str; 3] = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];

/// Finds one of Postgres's or Redis's programs, such as `pg_dump` or `redis-server`, in a version
/// that suits `data_dir`. If the server is missing, installs it there.
///
/// Valkey's programs stand in for Redis's.
pub fn program(name: &str, data_dir: &Path) -> Result<PathBuf, Error> {
    let package = if name.starts_with("redis-") {
        Package::Redis
    } else {
        Package::Postgres { major: postgres::cluster_version(data_dir) }
    };
    program_of(package, name, data_dir)
}

pub fn program_of_version(name: &str, major: u32, data_dir: &Path) -> Result<PathBuf, Error> {
    program_of(Package::Postgres { major: Some(major) }, name, data_dir)
}

pub(super) fn newest_postgres() -> Option<u32> {
    system_folders().iter().filter_map(|folder| major_version(&folder.join("postgres"))).max()
}

pub(super) fn program_of(package: Package, name: &str, data_dir: &Path) -> Result<PathBuf, Error> {
    let data_dir = std::path::absolute(data_dir).at_path(data_dir)?;
    let mut candidates = system_folders().into_iter().chain(install::installed_folders(&data_dir));
    let home = match candidates.find_map(|folder| package.bin_folder(&folder)) {
        Some(home) => home,
        None => install::install(package, &data_dir)?,
    };
    let mut folders = [home].into_iter().chain(system_folders());
    folders.find_map(|folder| in_folder(&folder, name)).ok_or(Error::NoSuchProgram(name.into()))
}

/// A server and the programs that come with it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Package {
    /// A cluster can only be opened by the major version that made it.
    Postgres {
        major: Option<u32>,
    },
    Redis,
}

impl Package {
    /// The folder of this package's programs, if `folder` has a server of a suitable version.
    fn bin_folder(self, folder: &Path) -> Option<PathBuf> {
        match self {
            Self::Postgres { major } => {
                // A link on PATH leads to the folder that has the other programs too.
                let server = fs::canonicalize(folder.join("postgres")).ok()?;
                let found = major_version(&server)?;
                let is_suitable = major.map_or(found >= OLDEST_POSTGRES, |major| found == major);
                server.parent().filter(|_| is_suitable).map(Path::to_owned)
            }
            Self::Redis => {
                let found = major_version(&in_folder(folder, "redis-server")?)?;
                (found >= OLDEST_REDIS).then(|| folder.to_owned())
            }
        }
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Postgres { major: Some(major) } => write!(f, "Postgres {major}"),
            Self::Postgres { major: None } => write!(f, "Postgres {OLDEST_POSTGRES} or later"),
            Self::Redis => write!(f, "Redis {OLDEST_REDIS} or later"),
        }
    }
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    path_folders().iter().find_map(|folder| in_folder(folder, name))
}

/// The entries of `parent` whose names start with `prefix`, highest version first.
pub(super) fn list_folder(parent: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn system_folders() -> Vec<PathBuf> {
    let versioned = VERSIONED_FOLDERS
        .into_iter()
        .flat_map(|(parent, prefix)| list_folder(Path::new(parent), prefix))
        .map(|folder| folder.join("bin"));
    path_folders().into_iter().chain(versioned).chain(PLAIN_FOLDERS.map(PathBuf::from)).collect()
}

fn in_folder(folder: &Path, name: &str) -> Option<PathBuf> {
    let names = [name.replace("redis-", "valkey-"), name.to_owned()];
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// Reads `postgres (PostgreSQL) 15.4` and `Redis server v=7.0.15` alike.
fn major_version(server: &Path) -> Option<u32> {
    let output = Command::new(server).arg("--version").output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}
