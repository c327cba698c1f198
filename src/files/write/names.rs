//! The names of outputs, and what their extensions ask for.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::files::read::extension;
use crate::files::{Compression, Error, Format};

/// The extensions of formats and archives that are never written.
const FOREIGN_EXTENSIONS: [&str; 13] = [
    "arrow", "avro", "bz2", "feather", "lz4", "ods", "orc", "sqlite", "xls", "xlsx", "xml", "xz",
    "zip",
];

/// A stream's name, with `%XX` for each character that means something in a path on some system.
/// In a folder's name that includes `=`, which would make it a partition.
pub(super) fn escaped(stream: &str, is_folder: bool) -> String {
    let mut name = String::new();
    for (at, c) in stream.char_indices() {
        let is_special = c.is_ascii_control()
            || r#"/\:*?"<>|%"#.contains(c)
            || at == 0 && (c == '.' || is_windows_device(stream))
            || is_folder && (c == '=' || at + 1 == stream.len() && matches!(c, '.' | ' '));
        match is_special {
            true => _ = write!(name, "%{:02X}", c as u32),
            false => name.push(c),
        }
    }
    name
}

/// Windows takes these names for devices, with any extension and in any letter case.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    let is_digit = |c: char| c.is_ascii_digit() || "¹²³".contains(c);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|port| port.strip_prefix(is_digit) == Some(""))
}

/// `path` with the extension of `compression`, in place of that of its own compression.
pub(crate) fn compressed_name(path: &Path, compression: Option<Compression>) -> PathBuf {
    let mut path = path.to_owned();
    if own_compression(&path).is_some() {
        path.set_extension("");
    }
    if let Some(compression) = compression {
        path.add_extension(compression.extension());
    }
    path
}

fn own_compression(path: &Path) -> Option<Compression> {
    path.extension().and_then(OsStr::to_str).and_then(Compression::of_extension)
}

/// How an output that the user has named is compressed. Only a name without an extension, such as a
/// pipe's, leaves that to the run's setting.
pub(super) fn compression_of(path: &Path, setting: Option<Compression>) -> Option<Compression> {
    if path.extension().is_some() { own_compression(path) } else { setting }
}

/// Refuses a name that promises another format than that of the rows, which have `own` as theirs.
pub(super) fn check_extension(path: &Path, format: Format, own: &str) -> Result<(), Error> {
    let last = path.extension().and_then(OsStr::to_str);
    let named = extension(path).or(last).unwrap_or_default().to_ascii_lowercase();
    let fits = match (Format::of_extension(&named), named.as_str()) {
        _ if named.eq_ignore_ascii_case(own) => true,
        (_, "tsv" | "tab") => format == Format::Tsv,
        (Some(Format::Csv), _) => matches!(format, Format::Csv | Format::Tsv),
        (Some(other), _) => other == format,
        (None, _) => !FOREIGN_EXTENSIONS.contains(&named.as_str()),
    };
    if fits {
        return Ok(());
    }
    Err(Error::with_help(
        format!("{} names another format, and rows are not converted", path.display()),
        format!("end the name with .{own}, .{own}.gz or .{own}.zst"),
    ))
}
