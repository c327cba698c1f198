//! From a file's bytes to text with one kind of line end.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::diagnostic::Diagnostic;
use super::report::CompileError;

/// Room for the most streams or the longest condition that the default limits allow. The cap keeps a
/// data file that is given by mistake from filling the memory.
const LARGEST_FILE: u64 = 256 << 20;

/// The text of a file in UTF-8, or in what its byte-order mark or XML declaration says.
pub(crate) fn read_text(path: &Path) -> Result<String, CompileError> {
    let refuse =
        |cause: String| Diagnostic::new(format!("cannot read {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| CompileError::unplaced(refuse(error.to_string())))?;
    if bytes.len() as u64 > LARGEST_FILE {
        let cause = format!("rules or a list cannot take more than {} MiB", LARGEST_FILE >> 20);
        return Err(CompileError::unplaced(refuse(cause)));
    }
    let (text, encoding, is_malformed) = declared_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes);
    let text = normalized(&text).into_owned();
    // UTF-16 without its mark is valid UTF-8, but full of zeros.
    if is_malformed || text.chars().take(2).any(|c| c == '\0') {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0);
        let cause = format!("line {} is not {} text", line + 1, encoding.name());
        return Err(CompileError::unplaced(refuse(cause).help("save the file as UTF-8")));
    }
    Ok(text)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let setting = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    let label = setting.split(|byte| b"\"'".contains(byte)).nth(1)?;
    // A declaration that can be read a byte at a time is not in UTF-16, whatever it says.
    Encoding::for_label(label).map(Encoding::output_encoding)
}

/// `text` without a byte-order mark, and with LF for every line end.
pub(crate) fn normalized(text: &str) -> Cow<'_, str> {
    match text.trim_start_matches('\u{feff}') {
        text if !text.contains('\r') => text.into(),
        text => {
            let mut lines = String::with_capacity(text.len());
            for (at, line) in text.split('\r').enumerate() {
                lines.push_str(if at == 0 || line.starts_with('\n') { "" } else { "\n" });
                lines.push_str(line);
            }
            lines.into()
        }
    }
}
