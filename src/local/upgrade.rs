//! Moving the private Postgres to a later major version. It is copied by dump and restore, which
//! unlike `pg_upgrade` needs no two builds to agree on checksums or collations.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use tokio_util::sync::CancellationToken;

use super::{
    error::{Error, PathContext},
    files,
    postgres::{PgServer, cluster_version},
    programs::{newest_postgres, program_of_version},
    short_path::ShortPath,
};

pub struct Upgraded {
    pub from: u32,
    pub to: u32,
    /// Where the old cluster is kept, unchanged.
    pub kept: PathBuf,
}

/// `to` defaults to the latest version installed. Nothing changes until the copy is complete, and a copy
/// that fails or is interrupted is removed.
pub fn upgrade_postgres(
    data_dir: &Path,
    to: Option<u32>,
    interrupted: &CancellationToken,
) -> Result<Upgraded, Error> {
    let refuse = |cause: String| Err(Error::NotUpgraded(cause));
    if !data_dir.join("servers/postgres").exists() {
        return refuse(format!("{} has none", data_dir.display()));
    }
    let data_dir = &fs::canonicalize(data_dir).at_path(data_dir)?;
    let servers = ShortPath::to(&data_dir.join("servers"))?;
    let _gate = files::lock(&servers.join("gate.lock"))?;
    if files::is_locked(&servers.join("holders.lock"))? {
        return refuse("it is in use; stop `endcap serve` first".into());
    }
    let old = PgServer::new(&servers);
    old.finish_replacement()?;
    let from = cluster_version(data_dir).unwrap_or_default();
    let Some(to) = to.or_else(newest_postgres).filter(|to| *to > from) else {
        return refuse(format!(
            "it is of version {from}; install a later one, or name one with --to"
        ));
    };

    let new = old.upgrade_target(&servers)?;
    let copied = copy(&old, &new, to, data_dir, interrupted);
    if let Err(error) = copied.and(new.stop()).and(old.stop()) {
        PgServer::clear_upgrade_target(&servers)?;
        return Err(error);
    }
    Ok(Upgraded { from, to, kept: old.replace_cluster(&new)? })
}

fn copy(
    old: &PgServer,
    new: &PgServer,
    major: u32,
    data_dir: &Path,
    interrupted: &CancellationToken,
) -> Result<(), Error> {
    let command = |name: &str, arguments: &[&str], server: &PgServer| {
        let mut command = Command::new(program_of_version(name, major, data_dir)?);
        command.env_clear().args(arguments).args(["--dbname", &server.url()]);
        Ok::<_, Error>(command)
    };
    let succeeded = |name: &str, status: std::io::Result<std::process::ExitStatus>| match status
        .at_path(Path::new(name))?
        .success()
    {
        true => Ok(()),
        false => Err(Error::NotUpgraded(format!("{name} failed, as it says above"))),
    };
    old.start(data_dir, None)?;
    new.start(data_dir, Some(major))?;

    let mut dump = command("pg_dump", &["--format=custom", "--compress=0"], old)?;
    let mut restore = command("pg_restore", &["--single-transaction"], new)?;
    let mut dump = dump.stdout(Stdio::piped()).spawn().at_path(Path::new("pg_dump"))?;
    let restoring = restore.stdin(dump.stdout.take().expect("it was piped")).spawn();
    // The command keeps the pipe open, so `pg_dump` would block forever if the restore failed.
    drop(restore);
    let restored = restoring.and_then(|child| wait(child, interrupted));
    let dumped = dump.wait();
    if interrupted.is_cancelled() {
        return Err(Error::NotUpgraded("it was interrupted".into()));
    }
    succeeded("pg_restore", restored).and(succeeded("pg_dump", dumped))?;
    succeeded("psql", command("psql", &["-Xqc", "ANALYZE"], new)?.status())
}

fn wait(
    mut child: Child,
    interrupted: &CancellationToken,
) -> std::io::Result<std::process::ExitStatus> {
    while !interrupted.is_cancelled() && child.try_wait()?.is_none() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    child.kill()?;
    child.wait()
}
