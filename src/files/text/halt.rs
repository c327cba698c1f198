//! What a reader can find in a piece that must stop the whole run.

use crate::files::{Error, Place};

const ESCAPE_HELP: &str = r#"if the file writes a quote as \", use the setting `escape=\`"#;
const NO_QUOTE_HELP: &str = "if the file never quotes a cell, use the setting `quote=none`";

/// Lines count from 0, at the start of the piece.
pub(super) enum Halt {
    /// A cell spans these lines, and goes on behind its closing quote.
    TextAfterQuote { lines: [u64; 2], has_backslash: bool },
    /// Quotes join these lines, each of which is a whole row without them.
    QuotedRows { lines: [u64; 2] },
    /// The input ends inside the quotes of the piece's first record.
    OpenQuote,
    /// A JSON row has the key that its tag would get.
    TakenKey { line: u64, key: String },
}

impl Halt {
    /// `start` is the place of the piece.
    pub(super) fn explain(&self, start: &Place) -> Error {
        let place = |lines: u64| {
            let mut place = start.clone();
            place.advance(lines);
            place
        };
        match self {
            &Halt::TextAfterQuote { lines: [first, last], has_backslash } => Error::with_help(
                format!(
                    "{}: a quote that opens here closes in the middle of a cell on line {}, so \
                     the lines between may be rows",
                    place(first),
                    place(last).number()
                ),
                match has_backslash {
                    true => ESCAPE_HELP.to_owned(),
                    false => format!("close the quote on its own line; or {NO_QUOTE_HELP}"),
                },
            ),
            &Halt::QuotedRows { lines: [first, last] } => Error::with_help(
                format!(
                    "{}: quotes join the lines from here to line {} into one row, but each of them \
                     is a whole row too",
                    place(first),
                    place(last).number()
                ),
                format!("{NO_QUOTE_HELP}; if it does, use the setting `quote=\"`"),
            ),
            Halt::OpenQuote => Error::with_help(
                format!("{start}: a quote is still open at the end of the input"),
                format!("close it; or {ESCAPE_HELP}; or {NO_QUOTE_HELP}"),
            ),
            Halt::TakenKey { line, key } => Error::with_help(
                format!("{} has a field `{key}` already", place(*line)),
                "give the setting `tag` another name",
            ),
        }
    }
}
