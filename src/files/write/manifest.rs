//! The list of what runs have written in a folder. A later run removes nothing else.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

/// The list's own name in the folder. Readers of datasets skip a name that starts with a dot.
pub(super) const NAME: &str = ".rowshunt-outputs";

/// The size of each file, by its path in the folder. It is stored as a JSON object.
#[derive(Default)]
pub(super) struct Manifest(BTreeMap<String, u64>);

impl Manifest {
    /// A list that is missing or damaged gives no right to remove anything.
    pub(super) fn read(folder: &Path) -> Option<Manifest> {
        serde_json::from_slice(&fs::read(folder.join(NAME)).ok()?).ok().map(Manifest)
    }

    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        let mut file = BufWriter::new(File::create_new(path)?);
        serde_json::to_writer_pretty(&mut file, &self.0)?;
        file.flush()
    }

    pub(super) fn add(&mut self, path: &Path, size: u64) {
        self.0.insert(path.to_string_lossy().into_owned(), size);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// Takes over the files of an earlier run that this one has not written.
    pub(super) fn inherit(&mut self, mut earlier: Manifest) {
        earlier.0.append(&mut self.0);
        *self = earlier;
    }

    /// The files that are not in `later`, and are still as they were written. `folder` has no links.
    pub(super) fn left_behind(&self, later: &Manifest, folder: &Path) -> Vec<PathBuf> {
        let is_unchanged = |(name, size): (&String, &u64)| {
            let path = folder.join(name);
            let is_inside =
                Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
                    && path.canonicalize().is_ok_and(|real| real.starts_with(folder));
            let file = path.symlink_metadata().ok()?;
            (is_inside && file.is_file() && file.len() == *size).then_some(path)
        };
        self.0
            .iter()
            .filter(|(name, _)| !later.0.contains_key(*name))
            .filter_map(is_unchanged)
            .collect()
    }
}
