use std::{
    io,
    path::{Path, PathBuf},
};

/// Why the private servers could not be found, started or stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },

    #[error(
        "{wanted} is not installed. Install it with `{command}`, or set DATABASE_URL and \
         REDIS_URL to use servers of your own"
    )]
    NotInstalled { wanted: String, command: String },

    #[error(
        "this data folder needs {wanted}, which is not installed; its data is unharmed. Install \
         micromamba or pixi, with which Endcap fetches that by itself, or run `{command}` (postgresql.org \
         has packages of every version). `endcap upgrade-postgres` then moves the data to a later one"
    )]
    VersionNotInstalled { wanted: String, command: String },

    #[error("the private Postgres was not upgraded: {0}")]
    NotUpgraded(String),

    #[error("{installer} could not install {wanted}. Install it with `{command}`.\n{output}")]
    InstallFailed { installer: &'static str, wanted: String, command: String, output: String },

    #[error("there is no program named {0} on PATH or beside the servers")]
    NoSuchProgram(String),

    #[error("Postgres does not run as root, and there is no `postgres` or `nobody` user to run it")]
    NoSystemUser,

    #[error(
        "Postgres does not run as root, and its own user may not run {}. Set ENDCAP_DATA_DIR to a \
         place that other users can enter, such as /var/lib/endcap, or install Postgres system-wide",
        program.display()
    )]
    ProgramInaccessible { program: PathBuf },

    #[error("the private {server} server {problem}. {} ends with:\n{last_lines}", log.display())]
    Server { server: &'static str, problem: &'static str, log: PathBuf, last_lines: String },
}

/// Adds the path to an I/O error.
pub(super) trait PathContext<T> {
    fn at_path(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> PathContext<T> for Result<T, E> {
    fn at_path(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File { path: path.to_owned(), cause: cause.into() })
    }
}
