//! How far the pieces of an input have come, and the record that one piece leaves to the next.

use super::halt::Halt;
use super::lines::reread_at;
use super::reader::PieceReader;
use crate::Fault;
use crate::files::{Error, Place};

pub(super) struct Position {
    /// Where the next record starts.
    pub(super) place: Place,
    /// The start of a record that the last piece did not finish.
    unfinished: Vec<u8>,
    /// The length at which the unfinished record is read again.
    due: usize,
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
    pub(super) fn enter(&mut self, is_last: bool, bytes: &mut Vec<u8>) -> bool {
        let is_continued = self.is_inside_record();
        if is_continued {
            self.unfinished.append(bytes);
            if is_last || self.unfinished.len() >= self.due {
                std::mem::swap(&mut self.unfinished, bytes);
            }
        }
        is_continued
    }

    /// Moves past the records that `reader` has found in `bytes`.
    pub(super) fn leave(
        &mut self,
        is_last: bool,
        bytes: &[u8],
        reader: &PieceReader,
        limit: usize,
    ) -> Result<(), Error> {
        if let Some(halt) = &reader.records.halt {
            return Err(halt.explain(&self.place));
        }
        let records = reader.records.len();
        let rest = &bytes[reader.span(0..records).end..];
        let is_long = |&record: &usize| reader.span(record..record + 1).len() > limit;
        let too_long = (bytes.len() > limit).then(|| (0..records).find(is_long)).flatten();
        if let Some(record) = too_long.or((rest.len() > limit).then_some(records)) {
            let place = reader.place(bytes, &self.place, record);
            let message = format!("{place}: {}", Fault::limit("record_bytes", limit).message());
            let help = "look there for a quote that is never closed, or raise the limit";
            return Err(Error::with_help(message, help));
        }
        self.place.advance(reader.records.lines);
        if is_last && !rest.is_empty() {
            return Err(Halt::OpenQuote.explain(&self.place));
        }
        if !rest.is_empty() {
            self.unfinished.extend(rest);
            self.due = reread_at(rest.len()).min(limit + 1);
        }
        Ok(())
    }
}
