use std::{
    fs::{self, File, Permissions, TryLockError},
    io::{self, ErrorKind},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::Path,
};

use super::error::{Error, PathContext};

pub fn create_folder(path: &Path, mode: u32) -> Result<(), Error> {
    fs::create_dir_all(path).at_path(path)?;
    fs::set_permissions(path, Permissions::from_mode(mode)).at_path(path)
}

/// Opens a file that only its owner can read, creating it if need be.
pub fn open(path: &Path) -> Result<File, Error> {
    File::options().read(true).append(true).create(true).mode(0o600).open(path).at_path(path)
}

/// Waits for the exclusive lock, which lasts until every copy of the returned handle is closed.
pub fn lock(path: &Path) -> Result<File, Error> {
    let file = open(path)?;
    file.lock().at_path(path)?;
    Ok(file)
}

pub fn is_locked(path: &Path) -> Result<bool, Error> {
    let file = open(path)?;
    match file.try_lock() {
        // Closing is not enough: a child that another thread is spawning has a copy of the handle.
        Ok(()) => file.unlock().map(|()| false).at_path(path),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(cause)) => Err(cause).at_path(path),
    }
}

pub fn remove(path: &Path) -> Result<(), Error> {
    let removed: io::Result<()> =
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        other => other.at_path(path),
    }
}

/// Reads one line of a small text file, counted from 0.
pub fn read_line(path: &Path, index: usize) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.lines().nth(index)?.trim().to_owned())
}
