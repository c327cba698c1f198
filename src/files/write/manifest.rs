//! The list of what runs have written in a folder. A later run removes nothing else.
//!
//! The list cannot be a file, because Polars refuses a dataset with any file in it that is not data,
//! even a hidden one. Every reader passes over empty folders, so the list is kept in the names of some.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};

use crate::files::inputs::MANIFEST_NAME;

/// The text in one name. Encrypted file systems allow names of only 143 bytes.
const PIECE_BYTES: usize = 128;

/// The size of each file, by its path in the folder.
#[derive(Default)]
pub(super) struct Manifest(BTreeMap<String, u64>);

impl Manifest {
    /// A list that is missing or damaged gives no right to remove anything.
    pub(super) fn read(folder: &Path) -> Option<Manifest> {
        let names =
            fs::read_dir(folder.join(MANIFEST_NAME)).ok()?.flatten().map(|entry| entry.file_name());
        let pieces: BTreeMap<usize, String> = (names.filter_map(|name| {
            let (number, piece) = name.to_str()?.split_once('.')?;
            Some((number.parse().ok()?, piece.to_owned()))
        }))
        .collect();
        let packed = BASE64.decode(pieces.into_values().collect::<String>()).ok()?;
        serde_json::from_slice(&zstd::decode_all(&packed[..]).ok()?).ok().map(Manifest)
    }

    /// Makes the folder `path`, and in it `NUMBER.PIECE` for each piece of the JSON, in zstd and base64.
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        let text = BASE64.encode(zstd::bulk::compress(&serde_json::to_vec(&self.0)?, 0)?);
        fs::create_dir(path)?;
        (0..text.len()).step_by(PIECE_BYTES).try_for_each(|at| {
            let piece = &text[at..text.len().min(at + PIECE_BYTES)];
            fs::create_dir(path.join(format!("{}.{piece}", at / PIECE_BYTES)))
        })
    }

    pub(super) fn add(&mut self, path: &Path, size: u64) {
        self.0.insert(path.to_string_lossy().into_owned(), size);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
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
