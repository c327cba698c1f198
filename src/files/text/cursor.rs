//! One thread's piece of a text input.
//!
//! A thread scans its piece on the guess that it starts with a record. Its turn shows whether that was
//! so, and if not (the cut fell inside a quoted cell) the piece is scanned again.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::chunks::{read_chunk, supply_line_end};
use super::head::Head;
use super::json::KeysSeen;
use super::lines::count_lines;
use super::oddities::Oddities;
use super::position::Position;
use super::reader::PieceReader;
use super::tag::Tagger;
use crate::files::read::{InputBytes, encode};
use crate::files::route::{Block, Selection, Tags};
use crate::files::run::Run;
use crate::files::table::{FooterEntry, PieceCursor, Request, Shape};
use crate::files::turns::lock;
use crate::files::{Error, Place};

/// What the cursors of one input share. The pipeline's turns keep them from waiting at these locks.
pub(super) struct Shared<'r> {
    pub(super) run: &'r Run<'r>,
    pub(super) head: Head,
    pub(super) source: Mutex<InputBytes>,
    pub(super) position: Mutex<Position>,
    /// Whether the last turn ended inside a record, so that the next guess would be wrong.
    pub(super) is_inside_record: AtomicBool,
    pub(super) oddities: Mutex<Oddities>,
    pub(super) keys_seen: Mutex<KeysSeen>,
}

pub(super) struct TextCursor<'c> {
    shared: &'c Shared<'c>,
    request: &'c Request<'c>,
    reader: PieceReader<'c>,
    bytes: Vec<u8>,
    is_last: bool,
    /// Whether scanning waits for the piece's turn.
    is_deferred: bool,
    /// The place of the piece's first record.
    start: Place,
    /// The last record whose place was asked for, and the lines above it in the piece.
    counted: (usize, u64),
    tagging: Option<(Tagger, Tags)>,
}

impl<'c> TextCursor<'c> {
    pub(super) fn new(shared: &'c Shared<'c>, request: &'c Request<'c>) -> TextCursor<'c> {
        let projection = Arc::clone(request.projection);
        let mut reader = PieceReader::new(&shared.head, request.fields, projection, shared.run);
        if let Some(column) = request.additions.tag {
            reader.reserve_key(column);
        }
        TextCursor {
            shared,
            request,
            reader,
            bytes: Vec::new(),
            is_last: false,
            is_deferred: false,
            start: shared.head.end(),
            counted: (0, 0),
            tagging: None,
        }
    }
}

impl PieceCursor for TextCursor<'_> {
    fn advance(&mut self) -> Result<bool, Error> {
        let (Shared { run, head, .. }, mut source) = (self.shared, lock(&self.shared.source));
        read_chunk(&mut source, head, run, &mut self.bytes)?;
        self.is_last = source.has_ended;
        if self.is_last && self.request.is_followed {
            supply_line_end(&mut self.bytes, &head.line_end);
        }
        self.is_deferred = self.shared.is_inside_record.load(Relaxed);
        Ok(self.is_last)
    }

    fn scan(&mut self, visit: &mut dyn FnMut(Block<'_>)) -> Result<(), Error> {
        if !self.is_deferred {
            self.reader.read(&self.bytes, self.is_last, visit);
        }
        Ok(())
    }

    fn enter(&mut self) -> bool {
        let mut position = lock(&self.shared.position);
        (self.start, self.counted) = (position.place.clone(), (0, 0));
        position.enter(self.is_last, &mut self.bytes) | std::mem::take(&mut self.is_deferred)
    }

    fn leave(&mut self) -> Result<(), Error> {
        let TextCursor { shared, reader, bytes, start, is_last, .. } = self;
        let mut position = lock(&shared.position);
        position.leave(*is_last, bytes, reader, shared.run.limits.record_bytes)?;
        shared.is_inside_record.store(position.is_inside_record(), Relaxed);
        lock(&shared.oddities)
            .add(&reader.oddities, *is_last, |row| reader.place(bytes, start, row));
        Ok(())
    }

    fn place(&mut self, row: usize) -> Place {
        let (from, lines) = if row < self.counted.0 { (0, 0) } else { self.counted };
        self.counted = (row, lines + count_lines(&self.bytes[self.reader.span(from..row)]));
        let mut place = self.start.clone();
        place.advance(self.counted.1);
        place
    }

    fn text(&self, row: usize) -> Option<String> {
        Some(self.reader.show(&self.bytes, row))
    }

    fn tag(&mut self, selection: &Selection) -> Result<(), Error> {
        let (additions, head) = (self.request.additions, &self.shared.head);
        let names = additions.names.iter().map(String::as_str);
        let tagger = match self.tagging.take() {
            Some((tagger, _)) => tagger,
            None => Tagger::new(head, additions.tag.unwrap_or_default(), names)?,
        };
        self.tagging = Some((tagger, Tags::new(selection)));
        Ok(())
    }

    fn encode(
        &mut self,
        runs: &[Range<u32>],
        _: &dyn Shape,
        out: &mut Vec<u8>,
    ) -> Result<FooterEntry, Error> {
        let (reader, bytes) = (&self.reader, &self.bytes);
        let runs = runs.iter().map(|run| run.start as usize..run.end as usize);
        match &self.tagging {
            None => runs.for_each(|run| out.extend_from_slice(&bytes[reader.span(run)])),
            Some((tagger, tags)) => {
                runs.flatten().for_each(|row| tagger.write(reader, bytes, row, tags.of(row), out))
            }
        }
        if let Cow::Owned(encoded) = encode(out, self.shared.head.encoding) {
            *out = encoded;
        }
        Ok(FooterEntry::default())
    }
}

impl Drop for TextCursor<'_> {
    fn drop(&mut self) {
        if let Some(keys) = self.reader.keys_seen() {
            lock(&self.shared.keys_seen).merge(keys);
        }
    }
}
