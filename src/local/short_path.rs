use std::{
    fs,
    ops::Deref,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use uuid::Uuid;

use super::error::{Error, PathContext};

/// The longest socket address that macOS takes (Linux takes 107 bytes), less the longest name.
const MAX_BYTES: usize = 103 - "/postgres/.s.PGSQL.5432".len();

/// A path to a folder through which clients can address the sockets in it: the folder's own path
/// if that will do, or else a temporary link. The servers bind relative paths, and never need it.
#[derive(Debug)]
pub enum ShortPath {
    Own(PathBuf),
    Link(PathBuf),
}

impl ShortPath {
    pub fn to(folder: &Path) -> Result<Self, Error> {
        let bytes = folder.as_os_str().as_encoded_bytes();
        // libpq reads a comma, even an escaped one, as the start of a second host.
        if bytes.len() <= MAX_BYTES && !bytes.contains(&b',') {
            return Ok(Self::Own(folder.to_owned()));
        }
        // Not TMPDIR, which may be just as long.
        let link = PathBuf::from(format!("/tmp/endcap-{}", Uuid::new_v4().simple()));
        symlink(folder, &link).at_path(&link)?;
        Ok(Self::Link(link))
    }
}

impl Deref for ShortPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        let (Self::Own(path) | Self::Link(path)) = self;
        path
    }
}

impl Drop for ShortPath {
    fn drop(&mut self) {
        if let Self::Link(link) = self {
            fs::remove_file(link).ok();
        }
    }
}
