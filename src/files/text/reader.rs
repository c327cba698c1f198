//! Finds the records in a piece of text, whatever its format and encoding.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::csv::{CsvReader, Header};
use super::head::{Head, RowLayout};
use super::json::{JsonReader, KeysSeen};
use super::lines::{count_lines, move_bounds, split_line_end};
use super::oddities::Found;
use super::piece::{Piece, Records, Visitor};
use crate::files::Place;
use crate::files::read::decode;
use crate::files::run::Run;
use crate::json::Projection;

pub(super) struct PieceReader<'r> {
    syntax: Syntax<'r>,
    encoding: &'static Encoding,
    seeks_accents: bool,
    /// The records of the last piece, by their positions in its own bytes.
    pub(super) records: Records,
    /// The odd rows of the last piece.
    pub(super) oddities: Found,
}

enum Syntax<'r> {
    Csv(Box<CsvReader<'r>>, &'r Header),
    Json(Box<JsonReader>),
    Empty,
}

impl<'r> PieceReader<'r> {
    /// `fields` are the positions and names of the fields that rows will be asked for.
    pub(super) fn new(
        head: &'r Head,
        fields: &'r [(usize, String)],
        projection: Arc<Projection>,
        run: &'r Run,
    ) -> PieceReader<'r> {
        let syntax = match &head.layout {
            RowLayout::Csv(header) => {
                Syntax::Csv(Box::new(CsvReader::new(header, fields, run.job, &run.nulls)), header)
            }
            RowLayout::Json => Syntax::Json(Box::new(JsonReader::new(projection, run.limits))),
            RowLayout::Empty => Syntax::Empty,
        };
        PieceReader {
            syntax,
            encoding: head.encoding,
            seeks_accents: run.has_whole_accents,
            records: Records::default(),
            oddities: Found::default(),
        }
    }

    /// Makes a JSON row that has this key stop the run, as a tag would repeat the key.
    pub(super) fn reserve_key(&mut self, key: &str) {
        if let Syntax::Json(reader) = &mut self.syntax {
            reader.reserve_key(key);
        }
    }

    /// Visits the complete records of `bytes`, which must start at a record's start.
    pub(super) fn read(&mut self, bytes: &[u8], is_last: bool, visitor: &mut Visitor) {
        let (decoded, records) = (decode(bytes, self.encoding), &mut self.records);
        let piece = &Piece::new(&decoded, is_last, self.encoding);
        records.clear();
        self.oddities = Found::default();
        match &mut self.syntax {
            Syntax::Csv(reader, header) => {
                reader.read(piece, records, visitor);
                self.oddities.find_odd_cells(&decoded, records, header);
            }
            Syntax::Json(reader) => reader.read(piece, records, visitor),
            Syntax::Empty => {}
        }
        if self.seeks_accents {
            self.oddities.find_accent(&decoded, records, matches!(self.syntax, Syntax::Json(_)));
        }
        if let Cow::Owned(decoded) = &decoded {
            move_bounds(&mut records.bounds, decoded, bytes);
        }
    }

    /// The bytes of some neighbouring records.
    #[inline]
    pub(super) fn span(&self, records: Range<usize>) -> Range<usize> {
        self.records.span(records)
    }

    /// A record of the piece `bytes` as a person reads it, without its line end.
    pub(super) fn show(&self, bytes: &[u8], record: usize) -> String {
        let (content, _) = split_line_end(&bytes[self.span(record..record + 1)]);
        String::from_utf8_lossy(&decode(content, self.encoding)).into_owned()
    }

    /// The place of a record of the piece `bytes`, which starts at `start`.
    pub(super) fn place(&self, bytes: &[u8], start: &Place, record: usize) -> Place {
        let mut place = start.clone();
        place.advance(count_lines(&bytes[self.span(0..record)]));
        place
    }

    pub(super) fn keys_seen(&self) -> Option<KeysSeen> {
        match &self.syntax {
            Syntax::Json(reader) => Some(reader.keys_seen()),
            Syntax::Csv(..) | Syntax::Empty => None,
        }
    }
}
