//! `endcap backup` and `endcap restore`.

use std::{
    fs::{self, File},
    io::{IsTerminal, stdin},
    os::unix::fs::OpenOptionsExt,
    path::PathBuf,
};

use anstream::{eprint, println};
use anyhow::{Context, Result, ensure};

use super::{progress, verify};
use crate::services::Services;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write. An earlier backup is replaced once the new one is whole
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file from `endcap backup`
    file: PathBuf,
    /// Replace the present shop without asking
    #[arg(long)]
    yes: bool,
}

/// A file that is deleted unless it has been renamed, also when the command is interrupted.
struct Unfinished(PathBuf);

impl Drop for Unfinished {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}

pub async fn backup(services: &Services, BackupArgs { file: path }: BackupArgs) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    if let Ok(present) = File::open(&path) {
        let may_replace = present.metadata()?.len() == 0 || services.maintenance.is_backup(present);
        ensure!(may_replace, "{} exists and is not a backup; give another name", path.display());
    }
    let unfinished =
        Unfinished(path.with_added_extension(format!("{}.partial", std::process::id())));
    // A backup has the key that signs cookies, and the hashes of passwords.
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&unfinished.0)
        .with_context(cannot_write)?;
    let bar = progress::bar("Backing up");
    services.maintenance.back_up(&file, |done, total| progress::show(&bar, done, total)).await?;
    file.sync_all().and_then(|()| fs::rename(&unfinished.0, &path)).with_context(cannot_write)?;
    drop(bar);
    println!(
        "The shop is in {} ({}).",
        path.display(),
        indicatif::DecimalBytes(file.metadata()?.len())
    );
    Ok(())
}

pub async fn restore(
    services: &Services,
    RestoreArgs { file: path, yes }: RestoreArgs,
) -> Result<()> {
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    if !yes && let Some(shop) = services.maintenance.describe_shop().await? {
        eprint!(
            "This replaces the shop here ({shop}), with its history, people and tokens. Type yes to go on: "
        );
        let answer = tokio::task::spawn_blocking(|| stdin().lines().next().transpose()).await??;
        let hint =
            if stdin().is_terminal() { "" } else { "; to restore without being asked, add --yes" };
        ensure!(
            answer.is_some_and(|it| it.trim().eq_ignore_ascii_case("yes")),
            "nothing was restored{hint}"
        );
    }
    let bar = progress::bar("Restoring");
    bar.set_length(file.metadata()?.len());
    services.maintenance.restore(bar.wrap_read(file)).await.context("nothing was restored")?;
    drop(bar);
    println!(
        "Restored {}.",
        services.maintenance.describe_shop().await?.unwrap_or("an empty shop".into())
    );
    for subject in services.maintenance.subjects(None).await? {
        services.maintenance.rebuild(&subject).await?;
    }
    verify::run(services, Default::default()).await
}
