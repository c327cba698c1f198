//! Finds the records in a piece of text, and keeps track of where they are in their input.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::block::Block;
use super::chunks::Chunk;
use super::csv::CsvReader;
use super::head::Layout;
use super::json::JsonReader;
use super::lines::count_lines;
use crate::files::run::Run;
use crate::files::{Error, Place};
use crate::json::Projection;
use crate::value::{Fault, fault};

pub(super) type Visitor<'v> = dyn FnMut(&Block) + 'v;

pub(super) struct Reader<'r> {
    pub(super) syntax: Syntax<'r>,
    /// Where each record of the last piece starts, and where the last of them ends.
    bounds: Vec<u32>,
    /// The lines in those records.
    lines: u64,
}

pub(super) enum Syntax<'r> {
    Csv(CsvReader<'r>),
    Json(JsonReader<'r>),
    Empty,
}

impl<'r> Reader<'r> {
    /// `fields` are the positions and names of the fields that rows will be asked for.
    pub(super) fn new(
        layout: &Layout,
        fields: &'r [(usize, String)],
        projection: Arc<Projection>,
        run: &'r Run,
    ) -> Reader<'r> {
        let nulls = &run.job.nulls;
        let syntax = match layout {
            Layout::Csv(header) => Syntax::Csv(CsvReader::new(header, fields, nulls)),
            Layout::Json => Syntax::Json(JsonReader::new(projection, nulls, run.limits)),
            Layout::Empty => Syntax::Empty,
        };
        Reader { syntax, bounds: Vec::new(), lines: 0 }
    }

    /// Visits the complete records of `bytes`, which must start at a record's start.
    pub(super) fn read(&mut self, bytes: &[u8], is_last: bool, visitor: &mut Visitor) {
        self.bounds.clear();
        self.bounds.push(0);
        let (text, bounds) = (&Text::new(bytes), &mut self.bounds);
        self.lines = match &mut self.syntax {
            Syntax::Csv(reader) => reader.read(text, is_last, bounds, visitor),
            Syntax::Json(reader) => reader.read(text, is_last, bounds, visitor),
            Syntax::Empty => 0,
        };
    }

    /// The bytes of some neighbouring records.
    #[inline]
    pub(super) fn span(&self, records: Range<usize>) -> Range<usize> {
        self.bounds[records.start] as usize..self.bounds[records.end] as usize
    }

    pub(super) fn records(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The record that holds the byte at `position`, if that record is complete.
    pub(super) fn record_at(&self, position: usize) -> Option<usize> {
        let record = self.bounds[1..].partition_point(|&end| end as usize <= position);
        (record < self.records()).then_some(record)
    }

    pub(super) fn records_shorter_than(&self, bytes: usize) -> impl Iterator<Item = usize> {
        let lengths = self.bounds.array_windows().map(|[start, end]| (end - start) as usize);
        lengths.enumerate().filter(move |&(_, length)| length < bytes).map(|(record, _)| record)
    }

    /// Gives the places of records, if it is asked about them in order.
    pub(super) fn places(&self, bytes: &[u8], start: &Place) -> impl FnMut(usize) -> Place {
        let (mut place, mut counted) = (start.clone(), 0);
        move |record| {
            place.advance(count_lines(&bytes[self.span(counted..record)]));
            counted = record;
            place.clone()
        }
    }
}

/// A piece as a string, checked for UTF-8 all at once rather than cell by cell.
pub(super) struct Text<'b> {
    pub(super) bytes: &'b [u8],
    /// The same, with `?` for each byte that is not UTF-8.
    pub(super) string: Cow<'b, str>,
}

impl<'b> Text<'b> {
    fn new(bytes: &'b [u8]) -> Text<'b> {
        let repaired = |_| {
            let mut string = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                string.push_str(chunk.valid());
                string.extend(chunk.invalid().iter().map(|_| '?'));
            }
            Cow::Owned(string)
        };
        Text {
            bytes,
            string: simdutf8::basic::from_utf8(bytes).map_or_else(repaired, Cow::Borrowed),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        matches!(self.string, Cow::Borrowed(_))
    }

    /// Fails a row if the field that lies at `span` is not UTF-8.
    pub(super) fn check_field(&self, name: &str, span: Range<usize>) -> Result<(), Fault> {
        if self.bytes[span.clone()] == self.string.as_bytes()[span] {
            return Ok(());
        }
        Err(fault!(
            "INVALID_UTF8_STRING",
            "`{name}` is not UTF-8; --encoding names another encoding"
        ))
    }
}

/// How far the pieces have come, in input order.
pub(super) struct Position {
    /// Where the next record starts.
    pub(super) place: Place,
    /// The start of a record that the last piece did not finish.
    unfinished: Vec<u8>,
    /// The length at which it is read again.
    due: usize,
}

/// The length at which text that was too short at `length` is read again. Waiting for a long one to
/// double keeps the time linear.
pub(super) fn reread_at(length: usize) -> usize {
    const EAGER_BYTES: usize = 256 << 10;
    if length < EAGER_BYTES { length + 1 } else { 2 * length }
}

impl Position {
    pub(super) fn new(place: Place) -> Position {
        Position { place, unfinished: Vec::new(), due: 0 }
    }

    pub(super) fn is_inside_record(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// Takes up the next piece. If that begins inside a record, `bytes` gains the record's
    /// start, or is kept for later and emptied; the result tells whether it has changed.
    pub(super) fn enter(&mut self, chunk: &Chunk, bytes: &mut Vec<u8>) -> bool {
        if let Some(start) = &chunk.start {
            self.place = start.clone();
        }
        let is_continued = self.is_inside_record();
        if is_continued {
            self.unfinished.append(bytes);
            if chunk.is_last || self.unfinished.len() >= self.due {
                std::mem::swap(&mut self.unfinished, bytes);
            }
        }
        is_continued
    }

    /// Moves past the records that `reader` has found in `bytes`.
    pub(super) fn leave(
        &mut self,
        chunk: &Chunk,
        bytes: &[u8],
        reader: &Reader,
        limit: usize,
    ) -> Result<(), Error> {
        let records = reader.records();
        let rest = &bytes[reader.span(0..records).end..];
        let is_long = |&record: &usize| reader.span(record..record + 1).len() > limit;
        let too_long = (bytes.len() > limit).then(|| (0..records).find(is_long)).flatten();
        if let Some(record) = too_long.or((rest.len() > limit).then_some(records)) {
            let place = reader.places(bytes, &self.place)(record);
            let message = format!("{place}: {}", Fault::limit("record_bytes", limit).message());
            return Err(Error::with_help(message, "look there for a quote that is never closed"));
        }
        self.place.advance(reader.lines);
        if chunk.is_last && !rest.is_empty() {
            let message = format!("{}: a quote is still open at the end of the input", self.place);
            let help = r#"close it; or if the file writes a quote as \", add --escape '\'"#;
            return Err(Error::with_help(message, help));
        }
        if !rest.is_empty() {
            self.unfinished.extend(rest);
            self.due = reread_at(rest.len()).min(limit + 1);
        }
        Ok(())
    }
}
