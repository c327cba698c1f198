//! Finds the header, and with it the delimiter: the first record that holds the rules' fields.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::dialect::{Dialect, QUOTE};
use super::record::Cells;
use super::scan::Structure;
use crate::files::read::{Source, extension, mark_length};
use crate::files::run::Run;
use crate::files::text::lines::last_line_end;
use crate::files::text::reader::reread_at;
use crate::files::{Error, Format};
use crate::syntax::nearest;
use crate::value::{Fault, folded_name, is_same_name};

const DELIMITERS: [u8; 4] = *b",\t;|";

/// Blank lines aside.
const RECORDS_SEARCHED: usize = 20;

#[derive(Clone)]
pub(in crate::files::text) struct Header {
    pub(in crate::files::text) dialect: Dialect,
    pub(in crate::files::text) columns: Vec<String>,
    /// Whether a space follows every delimiter, here and in the first row.
    pub(in crate::files::text) is_spaced: bool,
}

/// A record, as one delimiter splits it.
struct Candidate {
    header: Header,
    end: usize,
}

impl Header {
    /// The header and the length of the head, which stays in the buffer; `None` if there is no
    /// record. If none holds all `wanted` fields, it is the one that comes closest.
    pub(in crate::files::text) fn find(
        source: &mut Source,
        wanted: &[String],
        run: &Run,
    ) -> Result<Option<(Header, usize)>, Error> {
        let dialects = dialects(source, run)?;
        let wanted = if run.job.has_header { wanted } else { &[] };
        let limit = run.limits.record_bytes;
        let (chosen, mark) = loop {
            let mark = mark_length(&source.buffered);
            let text = &source.buffered[mark..];
            let end = if source.has_ended { text.len() } else { last_line_end(text).unwrap_or(0) };
            let split = |&dialect| candidates(&text[..end], dialect, source.has_ended);
            let splits: Vec<_> = dialects.iter().map(split).collect();
            let is_final = source.has_ended
                || text.len() > limit
                || splits.iter().any(|records| records.len() == RECORDS_SEARCHED);
            let (holding, others): (Vec<_>, Vec<_>) =
                splits.into_iter().flatten().partition(|candidate| candidate.holds(wanted));
            let first =
                holding.into_iter().min_by_key(|c| (c.end, Reverse(c.header.columns.len())));
            if first.is_some() || is_final {
                let closest = || others.into_iter().min_by_key(|c| Reverse(c.closeness(wanted)));
                break (first.or_else(closest), mark);
            }
            let length = source.buffered.len();
            source.read_until(|text| text.len() >= reread_at(length).min(limit + mark + 1))?;
        };
        let Some(Candidate { mut header, end }) = chosen.filter(|record| record.end <= limit)
        else {
            return check_is_blank(source, mark, limit).map(|()| None);
        };
        if run.job.has_header {
            return Ok(Some((header, mark + end)));
        }
        header.columns = (0..header.columns.len()).map(|at| format!("_c{at}")).collect();
        Ok(Some((header, mark)))
    }

    pub(in crate::files::text) fn is_same(&self, other: &Header) -> bool {
        let (own, others) = (&self.columns, &other.columns);
        own.len() == others.len()
            && own.iter().zip(others).all(|(own, other)| is_same_name(own, other))
            && (self.dialect == other.dialect || own.len() == 1)
    }
}

/// The first is taken where the header does not decide.
fn dialects(source: &Source, run: &Run) -> Result<Vec<Dialect>, Error> {
    let job = run.job;
    let named = extension(&source.path).map(str::to_ascii_lowercase);
    let likely = match named.as_deref() {
        Some("tsv" | "tab") => b'\t',
        Some("psv") => b'|',
        _ if run.decimal_comma => b';',
        _ => b',',
    };
    let mut delimiters = match job.delimiter {
        Some(delimiter) => vec![delimiter],
        None if source.format == Format::Tsv => vec![b'\t'],
        None if !job.has_header => vec![likely],
        None => DELIMITERS.to_vec(),
    };
    delimiters.sort_by_key(|&delimiter| delimiter != likely);
    // A doubled quote is understood anyway.
    let escape = job.escape.filter(|&escape| escape != QUOTE);
    let is_usable = |byte: u8| byte.is_ascii() && !b"\"\r\n".contains(&byte);
    delimiters.retain(|&delimiter| is_usable(delimiter) && Some(delimiter) != escape);
    if delimiters.is_empty() || !escape.is_none_or(is_usable) {
        let message = "the delimiter and the escape must be two different ASCII characters, \
            and neither a quote nor a line end";
        return Err(Error::unusable(message));
    }
    Ok(delimiters.into_iter().map(|delimiter| Dialect { delimiter, escape }).collect())
}

fn candidates(text: &[u8], dialect: Dialect, is_last: bool) -> Vec<Candidate> {
    let mut structure = Structure::default();
    structure.scan(text, dialect, is_last);
    let records = structure.records().map(|separators| Cells::new(separators, text));
    let records: Vec<_> =
        records.filter(|cells| !cells.is_blank(text)).take(RECORDS_SEARCHED).collect();
    let is_spaced = |cells: &Cells| {
        cells.len() > 1 && (1..cells.len()).all(|at| text[cells.span(at)].starts_with(b" "))
    };
    let candidate = |(number, cells): (usize, &Cells)| {
        let is_spaced = is_spaced(cells) && records.get(number + 1).is_some_and(is_spaced);
        let columns = (0..cells.len()).map(|at| name(&text[cells.span(at)], dialect)).collect();
        Candidate { header: Header { dialect, columns, is_spaced }, end: cells.next_record(text) }
    };
    records.iter().enumerate().map(candidate).collect()
}

/// Spaces around a name, inside its quotes or outside them, are not part of it.
fn name(cell: &[u8], dialect: Dialect) -> String {
    let cell = String::from_utf8_lossy(cell);
    let mut name = String::new();
    match cell.trim() {
        quoted if quoted.starts_with('"') => dialect.unquote(quoted, |piece| name.push_str(piece)),
        plain => name.push_str(plain),
    }
    name.trim().to_owned()
}

fn check_is_blank(source: &Source, mark: usize, limit: usize) -> Result<(), Error> {
    let text = &source.buffered[mark..];
    let cause = if text.len() > limit {
        Fault::limit("record_bytes", limit).message().to_owned()
    } else if text.trim_ascii().is_empty() {
        return Ok(());
    } else {
        "a quote is still open at the end of the input".to_owned()
    };
    Err(Error::unusable(format!("{}, first record: {cause}", source.name)))
}

impl Candidate {
    fn holds(&self, wanted: &[String]) -> bool {
        let names: HashSet<_> = self.header.columns.iter().map(|c| folded_name(c)).collect();
        wanted.iter().all(|name| names.contains(&folded_name(name)))
    }

    /// Higher for a record that is more likely to be the header that the rules misspell.
    fn closeness(&self, wanted: &[String]) -> impl Ord + use<> {
        /// Comparing each with each takes too long for more.
        const MOST_COMPARED: usize = 100;
        let columns = &self.header.columns;
        let known = || columns.iter().map(String::as_str).take(100 * MOST_COMPARED);
        let near =
            wanted.iter().take(MOST_COMPARED).filter(|name| nearest(name, known()).is_some());
        (near.count(), columns.len() > 1, Reverse(self.end), columns.len())
    }
}
