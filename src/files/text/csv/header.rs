//! Reads the top of a CSV input: its titles, its header, and how its first rows are laid out.

use super::dialect::Dialect;
use super::layout::{is_spaced, padding, row_width};
use super::line::{Line, first_lines};
use super::scan::Structure;
use super::search::{Choice, MOST_TITLES, SAMPLED_ROWS, Search};
use super::strays::text_after_long_cell;
use crate::files::read::{InputBytes, decode, mark_length};
use crate::files::run::Run;
use crate::files::text::lines::{count_lines, last_line_end, reread_at, skip_lines};
use crate::files::text::names::root_names;
use crate::files::{Error, Place};
use crate::value::{Fault, is_same_name};

/// A slow pipe is not kept waiting for more rows than this to show their layout.
const SAMPLED_LIVE_ROWS: usize = 3;

#[derive(Clone)]
pub(in crate::files::text) struct Header {
    pub(in crate::files::text) dialect: Dialect,
    pub(in crate::files::text) columns: Vec<String>,
    /// The cells of the header. Those beyond `columns` are empty.
    pub(in crate::files::text) header_width: usize,
    /// The cells of a row. Those beyond `columns` must be empty.
    pub(in crate::files::text) row_width: usize,
    has_rows: bool,
    /// The header's line in UTF-8, without its line end; empty if the input has no header.
    line: Vec<u8>,
    /// Says which lines were taken as titles, if any were.
    pub(in crate::files::text) titles: Option<String>,
}

/// What the text that has been read so far shows.
enum Finding {
    /// A header, and the length of the text above the first row.
    Header(Header, usize),
    NoRecord,
    NeedsMore,
}

/// One look at the start of an input.
struct Top<'t> {
    source: &'t InputBytes,
    /// The complete lines that have been read, in UTF-8.
    text: &'t [u8],
    /// The start of the line that follows.
    unfinished: &'t [u8],
    /// Whether no more is going to be read.
    is_all: bool,
    wanted: &'t [String],
    run: &'t Run<'t>,
}

impl Header {
    /// The header and the length of the head, which stays in the buffer; `None` if there is no
    /// record. If no line holds all `wanted` fields, it is the one that comes closest.
    pub(in crate::files::text) fn find(
        source: &mut InputBytes,
        wanted: &[String],
        run: &Run,
    ) -> Result<Option<(Header, usize)>, Error> {
        let (wanted, limit) = (&root_names(wanted), run.limits.record_bytes);
        loop {
            let (mark, length) = (mark_length(&source.buffered), source.buffered.len());
            let bytes = &source.buffered[mark..];
            let decoded = decode(bytes, source.encoding);
            let end = if source.has_ended { Some(decoded.len()) } else { last_line_end(&decoded) };
            let (text, unfinished) = decoded.split_at(end.unwrap_or(0));
            let is_all = source.has_ended || bytes.len() > limit;
            match (Top { source, text, unfinished, is_all, wanted, run }).read()? {
                Finding::Header(header, end) => {
                    let is_ended = end < text.len() || matches!(text, [.., b'\n' | b'\r']);
                    let own = is_ended.then(|| skip_lines(bytes, count_lines(&text[..end])));
                    return Ok(Some((header, mark + own.flatten().unwrap_or(bytes.len()))));
                }
                Finding::NoRecord => return Ok(None),
                Finding::NeedsMore => {}
            }
            source.read_until(|text| text.len() >= reread_at(length).min(limit + mark + 1))?;
        }
    }

    /// The first reason why the rows of `other` cannot stand below this header.
    pub(in crate::files::text) fn difference(&self, other: &Header) -> Option<String> {
        let (own, others) = (&self.columns, &other.columns);
        let is_same = |&at: &usize| match (own.get(at), others.get(at)) {
            (Some(own), Some(other)) => is_same_name(own, other),
            _ => false,
        };
        if let Some(at) = (0..own.len().max(others.len())).find(|at| !is_same(at)) {
            let [own, other] = [own, others].map(|names| {
                names.get(at).map_or("missing".to_owned(), |name| format!("`{name}`"))
            });
            return Some(format!("column {} is {own} in one and {other} in the other", at + 1));
        }
        let difference = if own.len() == 1 || !other.has_rows {
            return None;
        } else if self.dialect.delimiter != other.dialect.delimiter {
            "their delimiters differ"
        } else if self.dialect.padding != other.dialect.padding {
            "only one has spaces beside its delimiters"
        } else if self.row_width != other.row_width {
            "only one ends its rows with a delimiter"
        } else {
            return None;
        };
        Some(difference.to_owned())
    }

    /// Whether a record without its line end is the header again, as in files that were joined.
    #[inline]
    pub(super) fn is_repeated_by(&self, record: &[u8]) -> bool {
        let may_be = record.len().wrapping_sub(self.line.len()) <= "\u{feff}".len();
        may_be && self.columns.len() > 1 && record[mark_length(record)..] == self.line
    }

    fn new(choice: Choice) -> Header {
        let (line, rows) = (choice.line(), choice.rows());
        let row_width = row_width(line, rows);
        Header {
            dialect: Dialect { padding: padding(line, rows), ..line.dialect },
            columns: line.names().take(row_width).collect(),
            header_width: line.width(),
            row_width,
            has_rows: !rows.is_empty(),
            line: line.content().to_vec(),
            titles: None,
        }
    }

    /// The layout of an input whose first line is a row.
    fn without_names(choice: Choice, short_rows: bool) -> Header {
        let (first, rows) = (choice.line(), choice.rows());
        let others = rows.iter().filter(|_| short_rows).map(Line::width);
        let width = others.fold(first.width(), usize::max);
        Header {
            dialect: Dialect { padding: padding(first, rows), ..first.dialect },
            columns: (0..width).map(|at| format!("_c{at}")).collect(),
            header_width: width,
            row_width: width,
            has_rows: true,
            line: Vec::new(),
            titles: None,
        }
    }
}

impl Top<'_> {
    fn read(&self) -> Result<Finding, Error> {
        let job = self.run.job;
        let announced = announced_delimiter(self.text);
        let skipped = match job.header_line {
            Some(_) if !job.has_header => {
                let message = "the setting `header_line` contradicts the setting `no_header`";
                return Err(Error::unusable(message));
            }
            Some(line) => line.get() - 1,
            None => announced.is_some().into(),
        };
        let start = skip_lines(self.text, skipped).unwrap_or(self.text.len());
        let (text, mut dialects) =
            (&self.text[start..], Dialect::candidates(self.source, announced, self.run)?);
        if job.header_line.is_some() && text.first().copied() == job.comment {
            dialects.iter_mut().for_each(|dialect| dialect.comment = None);
        }
        let scan = |&dialect| Structure::of(text, dialect, self.source.has_ended);
        let structures: Vec<_> = dialects.iter().map(scan).collect();
        let tables: Vec<_> = (structures.iter().zip(&dialects))
            .map(|(structure, &dialect)| {
                first_lines(structure, text, dialect, MOST_TITLES + 1 + SAMPLED_ROWS)
            })
            .collect();
        let search = Search { tables: &tables, wanted: self.wanted, short_rows: job.short_rows };

        let is_searched = job.has_header && job.header_line.is_none();
        let is_exhausted = self.is_all || tables.iter().any(|lines| lines.len() > MOST_TITLES);
        let found = if !is_searched {
            search.first()
        } else if self.wanted.is_empty() {
            search.closest()
        } else {
            search.holder().or_else(|| is_exhausted.then(|| search.closest())?)
        };
        let found = found.or_else(|| is_exhausted.then(|| search.first())?);
        let limit = self.run.limits.record_bytes;
        let Some(choice) = found.filter(|choice| choice.line().end() <= limit) else {
            let cells = |dialect: &Dialect| memchr::memchr_iter(dialect.delimiter, self.unfinished);
            dialects.iter().try_for_each(|dialect| self.check_width(cells(dialect).count()))?;
            return if self.is_all {
                self.without_record(text, &dialects)
            } else {
                Ok(Finding::NeedsMore)
            };
        };
        self.check_width(choice.line().width())?;
        if !self.is_all && !self.is_sampled(choice) {
            return Ok(Finding::NeedsMore);
        }
        if !job.has_header {
            return Ok(Finding::Header(Header::without_names(choice, job.short_rows), start));
        }

        let line = choice.line();
        let number = |line: &Line| count_lines(&self.text[..start + line.start()]) + 1;
        let own = dialects.iter().position(|&dialect| dialect == line.dialect).unwrap_or(0);
        if let Some(halt) =
            text_after_long_cell(&structures[own], &text[..line.end()], line.dialect)
        {
            return Err(halt.explain(&Place::line(&self.source.name, skipped + 1)));
        }
        let (mut header, name) = (Header::new(choice), &self.source.name);
        header.dialect.comment = job.comment;
        if let Some(row) = search.row_above(choice) {
            return Err(self.refuse_row_above(number(row), number(line)));
        }
        if let (Some(first), Some(last)) = (choice.titles().first(), choice.titles().last()) {
            let titles = match (number(first), count_lines(&self.text[..start + last.end()])) {
                (first, last) if first == last => format!("line {first} was taken as a title"),
                (first, last) => format!("lines {first} to {last} were taken as titles"),
            };
            header.titles =
                Some(format!("{name} {titles}, and line {} as the header", number(line)));
        }
        Ok(Finding::Header(header, start + line.end()))
    }

    /// Whether enough rows have been read to trust the header, and to know how they are laid out.
    fn is_sampled(&self, choice: Choice) -> bool {
        let (width, rows) = (choice.line().width(), choice.rows());
        let is_plain =
            |row: &Line| row.width() == width && is_spaced(row) == is_spaced(choice.line());
        let is_clear = width == 1 || rows.iter().any(is_plain);
        rows.len() == SAMPLED_ROWS
            || self.source.is_live && (is_clear || rows.len() >= SAMPLED_LIVE_ROWS)
    }

    fn check_width(&self, cells: usize) -> Result<(), Error> {
        let limit = self.run.limits.columns;
        if cells <= limit {
            return Ok(());
        }
        let (name, cause) = (&self.source.name, Fault::limit("columns", limit));
        Err(Error::unusable(format!("{name}, first record: {}", cause.message())))
    }

    fn refuse_row_above(&self, row: u64, header: u64) -> Error {
        let (name, fields) =
            (&self.source.name, self.wanted[..self.wanted.len().min(5)].join("`, `"));
        let message = format!(
            "{name} line {header} has the names that the conditions use (`{fields}`), but line \
             {row} above it could be a row, or the real header"
        );
        let help = format!(
            "if the lines above line {header} are titles, which every output gets, use the setting \
             `header_line={header}`; if they are rows, move the header to the top; if line {row} is \
             the header, correct the conditions' fields or give that line"
        );
        Error::with_help(message, help)
    }

    /// Accepts an input of blank lines and comments, and says what is wrong with any other.
    fn without_record(&self, text: &[u8], dialects: &[Dialect]) -> Result<Finding, Error> {
        let (name, limit) = (&self.source.name, self.run.limits.record_bytes);
        let is_empty = |line: &[u8]| {
            line.trim_ascii().is_empty() || line.first().copied() == dialects[0].comment
        };
        let cause = if !self.source.has_ended || text.len() > limit {
            Fault::limit("record_bytes", limit).message().to_owned()
        } else if !text.split(|byte| matches!(byte, b'\n' | b'\r')).all(is_empty) {
            "a quote is still open at the end of the input".to_owned()
        } else if let Some(line) = self.run.job.header_line.filter(|_| !self.text.is_empty()) {
            return Err(Error::unusable(format!("{name} has no header at line {line}")));
        } else {
            return Ok(Finding::NoRecord);
        };
        Err(Error::unusable(format!("{name}, first record: {cause}")))
    }
}

/// The delimiter that a first line such as `sep=;` names, as Excel reads it.
fn announced_delimiter(text: &[u8]) -> Option<u8> {
    let (word, rest) = text.strip_prefix(b"\"").unwrap_or(text).split_at_checked(4)?;
    let (&delimiter, rest) = rest.split_first()?;
    let end = rest.iter().find(|&&byte| byte != b'"' && byte != delimiter);
    (word.eq_ignore_ascii_case(b"sep=") && matches!(end, None | Some(b'\n' | b'\r')))
        .then_some(delimiter)
}
