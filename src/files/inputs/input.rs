//! One file to read, and what its path says about its rows.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::files::error::cannot;
use crate::files::hive;
use crate::value::is_same_name;

/// The path that stands for standard input.
pub(crate) const STANDARD_INPUT: &str = "-";

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The path below the folder that all inputs are in.
    pub(crate) relative: PathBuf,
    /// A pipe has no size.
    pub(crate) size: Option<u64>,
}

/// The key and the value of each `key=value` folder that a file is in, outermost first.
pub(crate) type Partition = Vec<(String, Option<String>)>;

impl Input {
    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        name_of(&self.path)
    }

    /// Whether it can be looked at before its turn. A pipe would lose what is read from it.
    pub(crate) fn can_reopen(&self) -> bool {
        self.size.is_some() && &self.path != STANDARD_INPUT
    }

    pub(crate) fn partition(&self) -> Partition {
        self.relative.parent().into_iter().flat_map(Path::iter).filter_map(parse_folder).collect()
    }
}

/// The value that a partition gives to a key. The innermost folder counts, and without one it is NULL.
pub(crate) fn value_in<'p>(partition: &'p Partition, key: &str) -> Option<&'p str> {
    partition.iter().rfind(|(own, _)| is_same_name(own, key))?.1.as_deref()
}

pub(crate) fn parse_folder(name: &OsStr) -> Option<(String, Option<String>)> {
    hive::parse(&name.to_string_lossy())
}

pub(super) fn name_of(path: &Path) -> String {
    if path == STANDARD_INPUT { "standard input".to_owned() } else { path.display().to_string() }
}

/// Opens what can be opened again without losing data, which a pipe cannot.
pub(crate) fn open_regular(path: &Path) -> Option<File> {
    let file = if path == STANDARD_INPUT {
        Handle::stdin().ok()?.as_file().try_clone().ok()?
    } else {
        path.is_file().then(|| File::open(path).ok())??
    };
    file.metadata().ok()?.is_file().then_some(file)
}

pub(super) fn size_of_file(path: &Path) -> io::Result<Option<u64>> {
    let metadata = match path == STANDARD_INPUT {
        true => open_regular(path).and_then(|file| file.metadata().ok()),
        false => Some(path.metadata().map_err(|error| cannot("read", name_of(path), error))?),
    };
    Ok(metadata.filter(|found| found.is_file()).map(|file| file.len()))
}
