//! The kinds of file, and telling them apart.

use std::path::Path;

/// How a file holds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Cells between commas, tabs, semicolons or bars, as the header shows.
    Csv,
    /// Cells between tabs.
    Tsv,
    /// A JSON object on each line, or JSON documents whose rows are written out in that form.
    JsonLines,
    /// Apache Parquet.
    Parquet,
}

/// What encloses a CSV cell that holds a delimiter or a line end.
///
/// ```
/// let mut job = rowshunt::files::Job::new(["titles.tsv"]);
/// job.quote = Some(rowshunt::files::Quote::None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    /// This ASCII character.
    Character(u8),
    /// Nothing: every quote is text.
    None,
}

impl Format {
    pub(crate) fn of_extension(extension: &str) -> Option<Format> {
        match extension.to_ascii_lowercase().as_str() {
            "csv" | "psv" | "tsv" | "tab" => Some(Format::Csv),
            "jsonl" | "ndjson" | "json" => Some(Format::JsonLines),
            "parquet" | "parq" | "pq" => Some(Format::Parquet),
            _ => None,
        }
    }

    /// A header may start with `PAR1` too, but not with the first byte of a page or a footer,
    /// nor with the 32-bit length that an encrypted page starts with.
    pub(crate) fn is_parquet(start: &[u8]) -> bool {
        matches!(start, [b'P', b'A', b'R', b'1' | b'E', rest @ ..] if matches!(rest, [0x15, ..] | [_, _, 0, 0, ..]))
    }

    /// The format of text with this start. A header may well start with `[`, but not with `[{`.
    pub(crate) fn of_text(start: &[u8]) -> Format {
        match start.trim_ascii_start() {
            [b'{', ..] => Format::JsonLines,
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [] | [b'{' | b']', ..]) => {
                Format::JsonLines
            }
            _ => Format::Csv,
        }
    }

    /// The input's own extension, unless it has none or that of another format.
    pub(crate) fn extension_for(self, input: &Path) -> &str {
        let family = if self == Format::Tsv { Format::Csv } else { self };
        let fits = |own: &&str| Format::of_extension(own).is_none_or(|named| named == family);
        extension(input).filter(fits).unwrap_or(match self {
            Format::Csv => "csv",
            Format::Tsv => "tsv",
            Format::JsonLines => "jsonl",
            Format::Parquet => "parquet",
        })
    }
}

/// A path's extension, beneath that of its compression.
pub(crate) fn extension(path: &Path) -> Option<&str> {
    let last = path.extension()?.to_str()?;
    if ["gz", "gzip", "zst", "zstd"].iter().any(|packed| last.eq_ignore_ascii_case(packed)) {
        return extension(Path::new(path.file_stem()?));
    }
    Some(last).filter(|last| !last.is_empty() && last.chars().all(|c| c.is_ascii_alphabetic()))
}

/// The name of a kind of file that is not read, and the way round that.
pub(crate) fn unsupported(start: &[u8]) -> Option<(&'static str, &'static str)> {
    const SAVE_AS_CSV: &str = "save the sheet as CSV, or unpack the archive";
    Some(match start {
        [b'P', b'K', 3, 4, ..] => ("a spreadsheet or a zip archive", SAVE_AS_CSV),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => ("an Excel spreadsheet", "save the sheet as CSV"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => ("packed with bzip2", "pipe it in from `bzcat`"),
        [0xFD, b'7', b'z', b'X', ..] => ("packed with xz", "pipe it in from `xzcat`"),
        [0x04, 0x22, 0x4D, 0x18, ..] => ("packed with lz4", "pipe it in from `lz4cat`"),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32 text", "save it as UTF-8"),
        _ => return None,
    })
}
