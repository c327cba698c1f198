//! The output folder: where each file in it goes, and what becomes of an earlier run's files.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::manifest::Manifest;
use super::partitions::Partitions;
use super::sink::{Contents, LazyFile, Sink};
use super::staging::{Cleanup, Staging};
use crate::files::error::cannot;
use crate::files::inputs::{MANIFEST_NAME, parse_folder};
use crate::files::run::Run;
use crate::files::table::Shape;
use crate::files::turns::lock;
use crate::files::{Compression, Error};
use crate::value::is_same_name;

/// One file in the folder. Its path joins its output's root, its partition and a [`PathEnd`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileKey {
    pub(crate) output: u32,
    pub(crate) partition: Option<u32>,
    pub(crate) path_end: u32,
}

/// The end of a file's path, and what such a file holds around its rows.
pub(crate) struct PathEnd {
    /// This is empty where the roots are files.
    pub(crate) path: PathBuf,
    pub(crate) shape: Arc<dyn Shape>,
    pub(crate) compression: Option<Compression>,
}

/// The file or folder of one output.
pub(super) struct Root {
    /// The root's name in the output folder. This is empty for the output folder itself.
    pub(super) name: PathBuf,
    staged: PathBuf,
    /// Whether it is a file that is written even without rows.
    is_certain: bool,
}

pub(crate) struct Folder {
    /// As the user gave it.
    path: PathBuf,
    real: PathBuf,
    /// The roots that a depot writes, by the number of their output.
    pub(super) roots: Vec<Option<Root>>,
    partitions: Mutex<Partitions>,
    written: Mutex<Manifest>,
    /// Holds the lock that keeps other runs out.
    _claim: Option<File>,
}

impl Folder {
    /// Makes the folder if it is missing, and claims it. `keys` name the levels of partitions.
    pub(super) fn claim(
        path: &Path,
        keys: Vec<String>,
        staging: &Staging,
        run: &Run,
    ) -> Result<Folder, Error> {
        let real = staging.unfinished.make_folder(path).and_then(|()| path.canonicalize());
        let real = real.map_err(|error| cannot("make the folder", path.display(), error))?;
        staging.guard.check_outside_inputs(path)?;
        // Windows and some network file systems cannot lock a folder. There, the run that ends last
        // finds the other's files in its way.
        let claim = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = claim.as_ref().map(File::try_lock) {
            staging.unfinished.disown_folders();
            return Err(Error::unusable(format!("another run is writing in {}", path.display())));
        }
        let remains = |earlier: Manifest| earlier.paths().any(|file| real.join(file).exists());
        if !run.job.force && Manifest::read(&real).is_some_and(remains) {
            let message =
                format!("{} exists, and holds the outputs of an earlier run", path.display());
            return Err(Error::with_help(message, "the setting `force` removes them"));
        }
        let partitions = Mutex::new(Partitions::new(keys, run.limits.partitions));
        let (path, written) = (path.to_owned(), Mutex::default());
        Ok(Folder { path, real, roots: Vec::new(), partitions, written, _claim: claim })
    }

    pub(super) fn add_file(
        &self,
        name: PathBuf,
        is_certain: bool,
        staging: &mut Staging,
    ) -> Result<Root, Error> {
        staging.guard.check_replaceable(&self.path.join(&name))?;
        let staged = staging.add(self.real.join(&name), &self.real)?;
        Ok(Root { name, staged, is_certain })
    }

    /// A dataset's files are not known yet, so its folder is refused if it holds any that could be one.
    pub(super) fn add_dataset(
        &self,
        name: PathBuf,
        staging: &mut Staging,
        force: bool,
    ) -> Result<Root, Error> {
        let (path, is_whole) = (self.path.join(&name), name.as_os_str().is_empty());
        staging.guard.check_outside_inputs(&path)?;
        let is_data = |entry: fs::DirEntry| !is_whole || parse_folder(&entry.file_name()).is_some();
        match fs::read_dir(&path).map(|entries| entries.flatten().any(is_data)) {
            Ok(true) if !force => {
                let help = "the setting `force` replaces the files of an earlier run";
                Err(Error::with_help(format!("{} exists, and is not empty", path.display()), help))
            }
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(cannot("write in", path.display(), error).into())
            }
            _ => Ok(Root {
                staged: staging.add(self.real.join(&name), &self.real)?,
                name,
                is_certain: false,
            }),
        }
    }

    pub(crate) fn has(&self, output: usize) -> bool {
        self.roots.get(output).is_some_and(Option::is_some)
    }

    /// The number of the partition that has these values, of which an empty one is NULL.
    pub(crate) fn partition(&self, values: &[&str]) -> Result<u32, Error> {
        lock(&self.partitions).number(values)
    }

    pub(super) fn certain_files(&self) -> impl Iterator<Item = FileKey> {
        let roots = (0..).zip(&self.roots);
        let certain = roots.filter(|(_, root)| root.as_ref().is_some_and(|root| root.is_certain));
        certain.map(|(output, _)| FileKey { output, partition: None, path_end: 0 })
    }

    /// A sink for a root that is a file.
    pub(super) fn open(&self, root: &Root, compression: Option<Compression>) -> Sink<'static> {
        let name = self.path.join(&root.name).display().to_string();
        Sink::new(name, LazyFile::new(root.staged.clone(), true), compression)
    }

    /// A sink that adds to a file's `contents`, and the file's path in the folder.
    pub(super) fn resume(
        &self,
        file: FileKey,
        path_end: &PathEnd,
        contents: Contents,
    ) -> Result<(Sink<'static>, PathBuf), Error> {
        let root =
            self.roots[file.output as usize].as_ref().expect("rows are delivered only to roots");
        let below = self.path_below_root(file, path_end);
        let within = |root: &Path| root.iter().chain(&below).collect::<PathBuf>();
        let (path, is_new) = (within(&root.name), contents.stored == 0);
        let name = self.path.join(&path).display().to_string();
        let mut sink =
            Sink::new(name, LazyFile::new(within(&root.staged), is_new), path_end.compression);
        sink.contents = contents;
        if is_new {
            sink.write_all(path_end.shape.head())?;
        }
        Ok((sink, path))
    }

    /// A partition takes the place of an input's folder that has the same key.
    fn path_below_root(&self, file: FileKey, path_end: &PathEnd) -> PathBuf {
        let Some(partition) = file.partition else { return path_end.path.clone() };
        let partitions = lock(&self.partitions);
        let is_replaced =
            |(key, _): (String, _)| partitions.keys.iter().any(|by| is_same_name(by, &key));
        let folders = path_end.path.parent().into_iter().flat_map(Path::iter);
        let kept = folders.filter(|name| !parse_folder(name).is_some_and(is_replaced));
        Path::new(partitions.path(partition))
            .iter()
            .chain(kept)
            .chain(path_end.path.file_name())
            .collect()
    }

    /// Notes a complete file, by its path in the folder.
    pub(super) fn record(&self, path: &Path, size: u64) {
        lock(&self.written).add(path, size);
    }

    /// With `force`, the files of an earlier run go.
    pub(super) fn cleanup(&self, staging: &Staging, force: bool) -> Result<Cleanup, Error> {
        let written = std::mem::take(&mut *lock(&self.written));
        let mut stale = match Manifest::read(&self.real) {
            _ if !force => Vec::new(),
            Some(earlier) => earlier.left_behind(&written, &self.real),
            None => self.unlisted_failures(&written).into_iter().collect(),
        };
        stale.retain(|path| !staging.guard.is_input(path));
        let staged = staging.unfinished.hidden_folder(&self.real)?.join("manifest.partial");
        written.write(&staged).map_err(|error| cannot("write in", self.path.display(), error))?;
        Ok(Cleanup {
            folder: self.real.clone(),
            stale,
            manifest: (staged, self.real.join(MANIFEST_NAME)),
        })
    }

    /// In a folder without a manifest, a file of failed rows is an earlier run's if it stands beside a
    /// file that this run replaces. Left there, it would pass for this run's.
    fn unlisted_failures(&self, written: &Manifest) -> Option<PathBuf> {
        let failed = self.roots.last()?.as_ref().filter(|root| !root.staged.exists())?;
        let replaces_any = written.paths().any(|path| self.real.join(path).exists());
        Some(self.real.join(&failed.name)).filter(|path| replaces_any && path.is_file())
    }
}
