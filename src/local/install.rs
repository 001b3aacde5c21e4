//! Installs a missing server from conda-forge into the data folder, which needs no privileges.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::Command,
};

use nix::unistd::geteuid;

use super::{
    error::{Error, PathContext},
    files,
    programs::{OLDEST_POSTGRES, OLDEST_REDIS, Package, list_folder, on_path},
};

/// Where pixi puts an environment named `server`; micromamba is told to do the same.
const ENVIRONMENT: &str = "envs/server";
/// A file that is written last, so that an interrupted install is done again.
const DONE_MARKER: &str = "finished";

pub fn installed_folders(data_dir: &Path) -> impl Iterator<Item = PathBuf> {
    list_folder(&data_dir.join("programs"), "").into_iter().filter_map(|root| installed_bin(&root))
}

/// Installs `package`, and returns the folder of its programs.
pub fn install(package: Package, data_dir: &Path) -> Result<PathBuf, Error> {
    let (name, spec) = match package {
        Package::Postgres { major: Some(major) } => {
            (format!("postgres-{major}"), format!("postgresql={major}"))
        }
        Package::Postgres { major: None } => {
            ("postgres".to_owned(), format!("postgresql>={OLDEST_POSTGRES}"))
        }
        Package::Redis => ("redis".to_owned(), format!("redis-server>={OLDEST_REDIS}")),
    };
    let programs = data_dir.join("programs");
    let root = programs.join(name);
    let (wanted, command) = (package.to_string(), system_command(package));
    let Some((installer, mut install)) = installer(&root) else {
        return Err(match package {
            Package::Postgres { major: Some(_) } => Error::VersionNotInstalled { wanted, command },
            _ => Error::NotInstalled { wanted, command },
        });
    };

    files::create_folder(&programs, 0o755)?;
    if geteuid().is_root() {
        // Postgres will run as another user, who has to get to its programs.
        let mode = fs::metadata(data_dir).at_path(data_dir)?.mode();
        files::create_folder(data_dir, mode | 0o011)?;
    }
    let lock = files::lock(&programs.join("install.lock"))?;
    if let Some(folder) = installed_bin(&root) {
        return Ok(folder);
    }
    files::remove(&root)?;
    files::create_folder(&root, 0o755)?;

    eprintln!("Installing {spec} into {} with {installer}…", root.display());
    // The installer shares the lock, and so keeps it if it outlives this process.
    install.arg(spec).stdin(lock.try_clone().at_path(&programs)?);
    let output = install.output().at_path(Path::new(installer))?;
    if !output.status.success() {
        let output = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        return Err(Error::InstallFailed { installer, wanted, command, output });
    }
    files::open(&root.join(DONE_MARKER))?;
    Ok(root.join(ENVIRONMENT).join("bin"))
}

fn installed_bin(root: &Path) -> Option<PathBuf> {
    root.join(DONE_MARKER).exists().then(|| root.join(ENVIRONMENT).join("bin"))
}

/// A command that installs under `root` whichever package is added as its last argument.
fn installer(root: &Path) -> Option<(&'static str, Command)> {
    if let Some(micromamba) = on_path("micromamba") {
        let mut command = Command::new(micromamba);
        command
            .args(["create", "--override-channels", "--channel", "conda-forge"])
            .args(["--root-prefix".as_ref(), root.as_os_str()])
            .args(["--prefix".as_ref(), root.join(ENVIRONMENT).as_os_str()])
            .args(["--yes", "--quiet"]);
        return Some(("micromamba", command));
    }
    let mut command = Command::new(on_path("pixi")?);
    command
        .env("PIXI_HOME", root)
        .args(["global", "install", "--channel", "conda-forge"])
        .args(["--environment", "server"]);
    Some(("pixi", command))
}

/// What to type to install `package` with this system's own package manager.
fn system_command(package: Package) -> String {
    let (apt, dnf, brew) = match package {
        Package::Postgres { major: Some(major) } => (
            format!("postgresql-{major}"),
            format!("postgresql{major}-server"),
            format!("postgresql@{major}"),
        ),
        Package::Postgres { major: None } => {
            ("postgresql".into(), "postgresql-server".into(), "postgresql@17".into())
        }
        Package::Redis => ("redis-server".into(), "valkey".into(), "redis".into()),
    };
    let sudo = if geteuid().is_root() { "" } else { "sudo " };
    if cfg!(target_os = "macos") {
        format!("brew install {brew}")
    } else if on_path("dnf").is_some() {
        format!("{sudo}dnf install {dnf}")
    } else {
        format!("{sudo}apt-get install {apt}")
    }
}
