//! Adds a field with the names of a row's streams to its text.

use super::csv::Dialect;
use super::head::Layout;
use super::lines::split_line_end;
use crate::Outcome;
use crate::files::route::{names_of, write_json_string};

/// Between the names in a CSV cell.
const SEPARATOR: u8 = b';';

pub(super) struct Tagger<'t> {
    column: &'t str,
    streams: &'t [String],
    /// `None` for JSON.
    dialect: Option<Dialect>,
}

impl<'t> Tagger<'t> {
    pub(super) fn new(layout: &Layout, column: &'t str, streams: &'t [String]) -> Tagger<'t> {
        let dialect = match layout {
            Layout::Csv(header) => Some(header.dialect),
            Layout::Json | Layout::Empty => None,
        };
        Tagger { column, streams, dialect }
    }

    pub(super) fn write_head(&self, head: &[u8], has_header: bool, out: &mut Vec<u8>) {
        match self.dialect.filter(|_| has_header) {
            Some(dialect) => write_csv(head, [self.column].into_iter(), dialect, out),
            None => out.extend(head),
        }
    }

    #[inline(never)]
    pub(super) fn write_routed(&self, record: &[u8], outcome: Outcome<'_>, out: &mut Vec<u8>) {
        let names = names_of(outcome, self.streams);
        match self.dialect {
            Some(dialect) => write_csv(record, names, dialect, out),
            None => self.write_json(record, names, out),
        }
    }

    /// A line that is no JSON object has no place for a key, so it stays as it is.
    pub(super) fn write_malformed(&self, record: &[u8], out: &mut Vec<u8>) {
        match self.dialect {
            Some(dialect) => write_csv(record, ["failed"].into_iter(), dialect, out),
            None => out.extend(record),
        }
    }

    fn write_json<'n>(
        &self,
        object: &[u8],
        names: impl Iterator<Item = &'n str>,
        out: &mut Vec<u8>,
    ) {
        let (members, closing) = object.split_at(object.trim_ascii_end().len() - 1);
        out.extend(members);
        if !members.trim_ascii_end().ends_with(b"{") {
            out.push(b',');
        }
        write_json_string(self.column, out);
        out.push(b':');
        for (at, name) in names.enumerate() {
            out.push(if at == 0 { b'[' } else { b',' });
            write_json_string(name, out);
        }
        out.push(b']');
        out.extend(closing);
    }
}

fn write_csv<'n>(
    record: &[u8],
    names: impl Iterator<Item = &'n str>,
    dialect: Dialect,
    out: &mut Vec<u8>,
) {
    let (cells, line_end) = split_line_end(record);
    out.extend(cells);
    out.push(dialect.delimiter);
    let start = out.len();
    for name in names {
        out.extend(name.as_bytes());
        out.push(SEPARATOR);
    }
    out.pop();
    dialect.quote_if_needed(out, start);
    out.extend(line_end);
}
