//! The folders that a run has made, and which go again unless it completes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use tempfile::TempDir;

use super::turns::lock;

/// A clone stands for the same folders, so that another thread can remove them.
#[derive(Clone, Default)]
pub(crate) struct Unfinished(Arc<Mutex<Folders>>);

#[derive(Default)]
struct Folders {
    /// A hidden folder in each folder that has outputs, since a rename cannot leave its file system.
    hidden: Vec<(PathBuf, TempDir)>,
    /// The folders that did not exist, innermost first.
    made: Vec<PathBuf>,
    is_complete: bool,
}

impl Unfinished {
    pub(super) fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let mut folders = lock(&self.0);
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        folders.made.extend(missing.map(Path::to_owned));
        fs::create_dir_all(folder)
    }

    /// Leaves the folders that were made to another run, which has claimed them.
    pub(super) fn disown_folders(&self) {
        lock(&self.0).made.clear();
    }

    /// The hidden folder within `folder`. Only its owner may enter it, as it holds the successors of
    /// files that may be private.
    pub(super) fn hidden_folder(&self, folder: &Path) -> io::Result<PathBuf> {
        let hidden = &mut lock(&self.0).hidden;
        let at = hidden.iter().position(|(known, _)| known == folder).unwrap_or(hidden.len());
        if at == hidden.len() {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let made = builder.prefix(".rowshunt-unfinished-").tempdir_in(folder)?;
            hidden.push((folder.to_owned(), made));
        }
        Ok(hidden[at].1.path().to_owned())
    }

    /// Runs what moves the files into place, which nothing then interrupts.
    pub(super) fn complete<E>(&self, publish: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let mut folders = lock(&self.0);
        publish()?;
        folders.made.clear();
        folders.is_complete = !folders.hidden.is_empty();
        Ok(())
    }

    /// Removes all that is unfinished. Unless files were published, it then calls `end`, before the
    /// run can make or publish any more.
    pub(crate) fn abandon(&self, end: impl FnOnce()) {
        let mut folders = lock(&self.0);
        folders.hidden.clear();
        // A folder that somebody else has put a file into stays.
        folders.made.drain(..).for_each(|folder| drop(fs::remove_dir(folder)));
        if !folders.is_complete {
            end();
        }
    }
}
