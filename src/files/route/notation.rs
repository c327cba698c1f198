//! How values are printed.

use std::fmt::Display;

/// How [`Job::evaluate`](crate::files::Job::evaluate) writes a value, which is cast to string first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The text itself, `NULL`, or `ERROR: ` and the cause.
    Plain,
    /// A JSON string, `null`, or `{"error": "the cause"}`.
    Json,
}

impl Notation {
    /// Appends one value's line to `out`.
    pub(crate) fn write_line(self, value: Result<Option<&str>, &dyn Display>, out: &mut Vec<u8>) {
        match (self, value) {
            (Notation::Plain, Ok(text)) => out.extend(text.unwrap_or("NULL").as_bytes()),
            (Notation::Plain, Err(cause)) => out.extend(format!("ERROR: {cause}").as_bytes()),
            (Notation::Json, Ok(None)) => out.extend(b"null"),
            (Notation::Json, Ok(Some(text))) => write_json_string(text, out),
            (Notation::Json, Err(cause)) => {
                out.extend(b"{\"error\": ");
                write_json_string(&cause.to_string(), out);
                out.push(b'}');
            }
        }
        out.push(b'\n');
    }
}

pub(crate) fn write_json_string(text: &str, out: &mut Vec<u8>) {
    // Writing a string to memory cannot fail.
    _ = serde_json::to_writer(out, text);
}
