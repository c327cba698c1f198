//! Outputs are made under other names, and moved into place when the run is complete.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::guard::Guard;
use super::names::compression_of;
use super::publish::Publication;
use super::sink::{LazyFile, Sink};
use crate::files::error::cannot;
use crate::files::run::Run;
use crate::files::unfinished::Unfinished;
use crate::files::{Compression, Error};

/// Dropping it removes the unfinished outputs, and the folders that were made for them.
pub(super) struct Staging<'r> {
    pub(super) guard: Guard<'r>,
    pub(super) unfinished: Unfinished,
    /// The unfinished and the final path of each file or folder. One that is never made is left out.
    entries: Vec<(PathBuf, PathBuf)>,
    /// The real path of each output, to tell when two are the same.
    claimed: HashSet<PathBuf>,
}

/// What else a commit does in the output folder.
pub(super) struct Cleanup {
    pub(super) folder: PathBuf,
    /// The files of an earlier run that nothing replaces.
    pub(super) stale: Vec<PathBuf>,
    /// The unfinished and the final path of the folder's manifest.
    pub(super) manifest: (PathBuf, PathBuf),
}

impl<'r> Staging<'r> {
    pub(super) fn new(run: &'r Run<'r>) -> Staging<'r> {
        let unfinished = run.job.unfinished.clone().unwrap_or_default();
        Staging { guard: Guard::new(run), unfinished, entries: Vec::new(), claimed: HashSet::new() }
    }

    /// Gives the path at which to make what will become `real`, in `folder`'s hidden folder.
    pub(super) fn add(&mut self, real: PathBuf, folder: &Path) -> Result<PathBuf, Error> {
        self.claim(&real)?;
        let hidden = self.unfinished.hidden_folder(folder);
        let hidden = hidden.map_err(|error| cannot("write in", folder.display(), error))?;
        let staged = hidden.join(format!("{}.partial", self.entries.len()));
        self.entries.push((staged.clone(), real));
        Ok(staged)
    }

    fn claim(&mut self, real: &Path) -> Result<(), Error> {
        match self.claimed.insert(real.to_owned()) {
            true => Ok(()),
            false => Err(Error::unusable(format!("{} is named for two outputs", real.display()))),
        }
    }

    /// An output at a path that the user chose, which may be a link, a device or a pipe.
    pub(super) fn open(
        &mut self,
        path: &Path,
        setting: Option<Compression>,
    ) -> Result<Sink<'static>, Error> {
        if is_device(path) {
            return open_live(path, setting);
        }
        self.guard.check_replaceable(path)?;
        let real = real_path(path)?;
        let staged = self.add(real.clone(), real.parent().unwrap_or(&real))?;
        let name = path.display().to_string();
        Ok(Sink::new(name, LazyFile::new(staged, true), compression_of(path, setting)))
    }

    /// Makes the checks for [`open_live`], which all come before any file is emptied.
    pub(super) fn check_live(&mut self, path: &Path) -> Result<(), Error> {
        if !is_device(path) {
            self.guard.check_replaceable(path)?;
        } else if !is_named_pipe(path) {
            return Ok(());
        }
        self.claim(&real_path(path)?)
    }

    pub(super) fn commit(self, cleanup: Option<Cleanup>) -> Result<(), Error> {
        let hidden_of = |staged: &Path| staged.parent().unwrap_or(staged).to_owned();
        let publish = |publication: &mut Publication| {
            // Where letter case does not count, a stale name may be that of a new file, so these go first.
            if let Some(Cleanup { stale, manifest: (staged, path), .. }) = &cleanup {
                let hidden = hidden_of(staged);
                stale.iter().try_for_each(|path| publication.remove(path, &hidden))?;
                publication.replace(staged, path, &hidden)?;
            }
            let mut made = self.entries.iter().filter(|(staged, _)| staged.exists());
            made.try_for_each(|(staged, path)| publication.place(staged, path, &hidden_of(staged)))
        };
        self.unfinished.complete(|| Publication::run(&self.guard, publish))?;
        for Cleanup { folder, stale, .. } in cleanup.iter() {
            for file in stale {
                let mut above = file.ancestors().skip(1).take_while(|above| above != folder);
                _ = above.try_for_each(fs::remove_dir);
            }
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.unfinished.abandon(|| ());
    }
}

/// An output that is written in place.
pub(super) fn open_live(path: &Path, setting: Option<Compression>) -> Result<Sink<'static>, Error> {
    let (name, is_file) = (path.display().to_string(), !is_device(path));
    let file = if is_file { File::create(path) } else { File::options().append(true).open(path) };
    let file = file.map_err(|error| cannot("write", &name, error))?;
    Ok(Sink::new(name, file, compression_of(path, setting)).live())
}

/// Whether rows can only be sent there. Standard error counts even if it is a file.
pub(super) fn is_device(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir() || path.starts_with("/dev/stderr")
}

fn is_named_pipe(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()));
    #[cfg(not(unix))]
    return path.starts_with(r"\\.\pipe");
}

/// The path without links, of a file that need not exist.
fn real_path(path: &Path) -> Result<PathBuf, Error> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let in_folder =
        |_| folder.canonicalize().map(|real| real.join(path.file_name().unwrap_or_default()));
    Ok(path
        .canonicalize()
        .or_else(in_folder)
        .map_err(|error| cannot("write", path.display(), error))?)
}
