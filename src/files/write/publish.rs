//! Moves finished outputs into place: all of them, or none.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::guard::Guard;
use crate::files::Error;
use crate::files::error::cannot;

/// The renames so far. An earlier file is only moved aside, so that it can come back.
pub(super) struct Publication<'p> {
    guard: &'p Guard<'p>,
    renames: Vec<(PathBuf, PathBuf)>,
}

impl<'p> Publication<'p> {
    /// Runs `work`, and takes back its renames if it fails.
    pub(super) fn run(
        guard: &'p Guard<'p>,
        work: impl FnOnce(&mut Publication<'p>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut publication = Publication { guard, renames: Vec::new() };
        work(&mut publication).inspect_err(|_| {
            publication.renames.iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
        })
    }

    /// Moves a file or a folder to `path`. A folder that is there already gains the files of the new one.
    pub(super) fn place(&mut self, staged: &Path, path: &Path, hidden: &Path) -> Result<(), Error> {
        let unwritable = |error| Error::from(cannot("write", path.display(), error));
        if path.is_dir() && staged.is_dir() {
            let names = fs::read_dir(staged)
                .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
            let names: Vec<_> = names.map_err(unwritable)?;
            return names
                .iter()
                .try_for_each(|name| self.place(&staged.join(name), &path.join(name), hidden));
        }
        if path.symlink_metadata().is_ok() {
            if staged.is_dir() {
                return Err(Error::unusable(format!("{} is not a folder", path.display())));
            }
            self.guard.check_replaceable(path)?;
            copy_access(path, staged).map_err(unwritable)?;
        }
        self.replace(staged, path, hidden)
    }

    /// Moves `staged` to `path`, whatever is there.
    pub(super) fn replace(
        &mut self,
        staged: &Path,
        path: &Path,
        hidden: &Path,
    ) -> Result<(), Error> {
        if path.symlink_metadata().is_ok() {
            self.remove(path, hidden)?;
        }
        Ok(self.rename(staged, path).map_err(|error| cannot("write", path.display(), error))?)
    }

    /// Moves a file into a hidden folder, with which it goes.
    pub(super) fn remove(&mut self, path: &Path, hidden: &Path) -> Result<(), Error> {
        let aside = hidden.join(format!("{}.replaced", self.renames.len()));
        Ok(self.rename(path, &aside).map_err(|error| cannot("replace", path.display(), error))?)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        self.renames.push((from.to_owned(), to.to_owned()));
        Ok(())
    }
}

/// Gives a new file the permissions of the one that it replaces, and its owner where that is allowed.
fn copy_access(old: &Path, new: &Path) -> io::Result<()> {
    let Ok(old) = old.metadata() else { return Ok(()) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        _ = chown(new, Some(old.uid()), Some(old.gid()))
            .or_else(|_| chown(new, None, Some(old.gid())));
    }
    fs::set_permissions(new, old.permissions())
}
