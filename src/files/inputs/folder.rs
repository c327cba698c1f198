//! The files in a folder, in path order.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::{fs, io};

use super::input::Input;
use crate::files::error::{Error, cannot};

/// What a run leaves in its output folder besides rows: the list of its files, and its failures.
pub(crate) const MANIFEST_NAME: &str = ".rowshunt-outputs";
pub(crate) const LOG_NAME: &str = "failed.log";

/// Adds the files in and below `folder`, which is at `relative` among the inputs.
pub(super) fn add_files(
    folder: &Path,
    relative: &Path,
    files: &mut Vec<Input>,
) -> Result<(), Error> {
    let real = folder.canonicalize().map_err(|error| cannot("read", folder.display(), error))?;
    real.ancestors()
        .skip(1)
        .try_for_each(|above| refuse_table(above, |name| above.join(name).is_dir()))?;
    let before = files.len();
    walk(folder, relative, files)?;
    if files.len() == before {
        let message = format!("the folder {} has no files to read", folder.display());
        return Err(Error::with_help(message, "names that start with `_` or `.` are skipped"));
    }
    Ok(())
}

/// Links are followed. The system ends a circle of them with an error.
fn walk(folder: &Path, relative: &Path, files: &mut Vec<Input>) -> Result<(), Error> {
    let mut names = names_in(folder).map_err(|error| cannot("read", folder.display(), error))?;
    refuse_table(folder, |wanted| names.iter().any(|name| name == wanted))?;
    if names.iter().any(|name| name == MANIFEST_NAME) {
        names.retain(|name| name != LOG_NAME);
    }
    names.sort_unstable();
    for name in names.iter().filter(|name| !is_skipped(name)) {
        let (path, relative) = (folder.join(name), relative.join(name));
        let found = path.metadata().map_err(|error| cannot("read", path.display(), error))?;
        if found.is_dir() {
            walk(&path, &relative, files)?;
        } else if found.is_file() {
            files.push(Input { path, relative, size: Some(found.len()) });
        } else {
            return Err(Error::unusable(format!(
                "{} is neither a file nor a folder",
                path.display()
            )));
        }
    }
    Ok(())
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

/// Spark writes a partition whose key starts with `_` as it is, and reads it back.
fn is_skipped(name: &OsStr) -> bool {
    match name.as_encoded_bytes() {
        [b'_', rest @ ..] => !rest.contains(&b'='),
        name => name.starts_with(b"."),
    }
}

/// A table format keeps the files of deleted rows until it is cleaned up.
fn refuse_table(folder: &Path, holds: impl Fn(&str) -> bool) -> Result<(), Error> {
    let is_iceberg_metadata = |name: &OsString| name.to_string_lossy().contains(".metadata.json");
    let table = if holds("_delta_log") {
        "a Delta"
    } else if holds(".hoodie") {
        "a Hudi"
    } else if holds("metadata")
        && names_in(&folder.join("metadata"))
            .is_ok_and(|names| names.iter().any(is_iceberg_metadata))
    {
        "an Iceberg"
    } else {
        return Ok(());
    };
    Err(Error::with_help(
        format!("{} is {table} table, whose files may hold deleted rows", folder.display()),
        "export the table's current rows as plain Parquet, and route that",
    ))
}
