//! How cells are set apart and quoted.

use crate::files::read::{InputBytes, extension};
use crate::files::run::Run;
use crate::files::{Error, Format, Quote};

/// The delimiters that a header may have without a setting or a `sep=` line.
const DELIMITERS: [u8; 4] = *b",\t;|";

/// All characters are ASCII, and no two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files::text) struct Dialect {
    pub(in crate::files::text) delimiter: u8,
    pub(super) quote: Option<u8>,
    pub(super) escape: Option<u8>,
    pub(super) comment: Option<u8>,
    pub(super) padding: Padding,
}

/// The spaces that belong to the delimiters, and not to the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Padding {
    None,
    /// `a, b`
    AfterDelimiter,
    /// `a | b`
    AroundDelimiter,
}

impl Dialect {
    /// The dialects that an input may have, the likeliest first. `announced` is the delimiter of
    /// its `sep=` line.
    pub(super) fn candidates(
        source: &InputBytes,
        announced: Option<u8>,
        run: &Run,
    ) -> Result<Vec<Dialect>, Error> {
        let job = run.job;
        let likely = match extension(&source.path).map(str::to_ascii_lowercase).as_deref() {
            Some("tsv" | "tab") => b'\t',
            Some("psv") => b'|',
            _ if run.decimal_comma => b';',
            _ => b',',
        };
        let mut delimiters = match job.delimiter.or(announced) {
            Some(delimiter) => vec![delimiter],
            None if source.format == Format::Tsv => vec![b'\t'],
            None if !job.has_header => vec![likely],
            None => DELIMITERS.to_vec(),
        };
        delimiters.sort_by_key(|&delimiter| delimiter != likely);
        let quote = match job.quote {
            None => Some(b'"'),
            Some(Quote::Character(quote)) => Some(quote),
            Some(Quote::None) => None,
        };
        // A doubled quote is understood without an escape character.
        let escape = job.escape.filter(|_| job.escape != quote);
        let dialect = |delimiter| {
            // A quote that follows `, ` opens a cell until the rows show that spaces are text.
            let padding = if delimiter == b' ' { Padding::None } else { Padding::AfterDelimiter };
            Dialect { delimiter, quote, escape, comment: job.comment, padding }
        };
        let dialects: Vec<_> = delimiters.into_iter().map(dialect).filter(Self::is_sound).collect();
        if dialects.is_empty() {
            let message = "the delimiter, the quote, the escape and the comment character must be \
                different ASCII characters, and none of them a line end";
            return Err(Error::unusable(message));
        }
        Ok(dialects)
    }

    fn is_sound(&self) -> bool {
        let marks = [Some(self.delimiter), self.quote, self.escape, self.comment];
        let marks: Vec<_> = marks.into_iter().flatten().chain(*b"\r\n").collect();
        marks.is_ascii() && (1..marks.len()).all(|at| !marks[..at].contains(&marks[at]))
    }

    pub(super) fn ends_cell(self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    /// Hands over the text of a cell, piece by piece, without its quotes and escapes.
    pub(super) fn unquote(self, cell: &str, mut write: impl FnMut(&str)) {
        let Some(quote) = self.quote.filter(|quote| cell.as_bytes().first() == Some(quote)) else {
            return write(cell);
        };
        let mut rest = &cell[1..];
        while let Some(at) = memchr::memchr2(quote, self.escape.unwrap_or(quote), rest.as_bytes()) {
            write(&rest[..at]);
            let is_quote = rest.as_bytes()[at] == quote;
            rest = &rest[at + 1..];
            if is_quote && !rest.starts_with(char::from(quote)) {
                break;
            }
            let (escaped, after) = rest.split_at(rest.ceil_char_boundary(1));
            write(escaped);
            rest = after;
        }
        write(rest);
    }

    /// The character that encloses a cell, unless the input quotes nothing.
    pub(in crate::files::text) fn quote(self) -> Option<u8> {
        self.quote
    }

    /// What stands between a delimiter and the next cell.
    pub(in crate::files::text) fn space(self) -> &'static [u8] {
        if self.padding == Padding::None { b"" } else { b" " }
    }

    /// Whether a cell with this text must be in quotes.
    pub(in crate::files::text) fn needs_quotes(self, text: &str) -> bool {
        text.bytes().any(|byte| Some(byte) == self.quote || self.ends_cell(byte))
    }

    /// `text` as it is written between quotes.
    pub(in crate::files::text) fn escaped(self, text: &str) -> String {
        let marks = [self.quote, self.escape].map(|mark| mark.map(char::from));
        text.chars()
            .flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(marks.contains(&Some(c)))))
            .collect()
    }
}
