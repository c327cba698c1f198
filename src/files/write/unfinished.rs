//! The folders that a run has made, and which go again unless it completes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use tempfile::TempDir;

use crate::files::turns::lock;

/// A clone stands for the same folders, so that another thread can remove them.
#[derive(Clone, Default)]
pub(crate) struct Unfinished(Arc<Mutex<Folders>>);

#[derive(Default)]
struct Folders {
    /// A hidden folder beside the outputs, since a rename cannot leave its file system.
    hidden: Vec<(PathBuf, TempDir)>,
    /// Innermost first.
    made: Vec<PathBuf>,
    is_complete: bool,
}

impl Unfinished {
    pub(crate) fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let mut folders = lock(&self.0);
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        folders.made.extend(missing.map(Path::to_owned));
        fs::create_dir_all(folder)
    }

    /// Makes a file in the hidden folder within `folder`, and gives its path too.
    pub(crate) fn create(&self, folder: &Path, name: &str) -> io::Result<(fs::File, PathBuf)> {
        let hidden = &mut lock(&self.0).hidden;
        let at = hidden.iter().position(|(known, _)| known == folder).unwrap_or(hidden.len());
        if at == hidden.len() {
            let made = TempDir::with_prefix_in(".rowshunt-unfinished-", folder)?;
            hidden.push((folder.to_owned(), made));
        }
        let path = hidden[at].1.path().join(name);
        Ok((fs::File::create_new(&path)?, path))
    }

    /// Runs what moves the files into place, which nothing then interrupts.
    pub(crate) fn complete(&self, publish: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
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
        // One that somebody else has put a file into stays.
        folders.made.drain(..).for_each(|folder| drop(fs::remove_dir(folder)));
        if !folders.is_complete {
            end();
        }
    }
}
