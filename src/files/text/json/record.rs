//! Lines as columns. Only the values that conditions read are decoded.

use std::ops::Range;
use std::sync::Arc;

use super::columns::ScannedRows;
use super::keys::KeysSeen;
use crate::files::route::Block;
use crate::files::text::halt::Halt;
use crate::files::text::lines::next_line_end;
use crate::files::text::piece::{BLOCK_RECORDS, Piece, Records, Visitor};
use crate::json::{Decoder, Projection, Scanner, Span};
use crate::vm::batch::{Columns, TextColumn};
use crate::{Fault, Limits};

/// The code of the scanner's fault for a line that is no JSON object.
const MALFORMED: &str = "MALFORMED_JSON_RECORD";

pub(in crate::files::text) struct JsonReader {
    projection: Arc<Projection>,
    scanner: Scanner,
    /// For each line of a block, a span for each of the projection's slots.
    spans: Vec<Span>,
    decoder: Decoder,
    /// Room for the strings of each field.
    texts: Vec<TextColumn>,
}

impl JsonReader {
    pub(in crate::files::text) fn new(projection: Arc<Projection>, limits: Limits) -> JsonReader {
        let scanner = Scanner::new(Arc::clone(&projection), limits);
        let texts = projection.positions().iter().map(|_| TextColumn::default()).collect();
        JsonReader { projection, scanner, texts, spans: Vec::new(), decoder: Decoder::default() }
    }

    pub(in crate::files::text) fn reserve_key(&mut self, key: &str) {
        self.scanner.reserve_key(key);
    }

    pub(in crate::files::text) fn keys_seen(&self) -> KeysSeen {
        KeysSeen::of(&self.scanner, &self.projection)
    }

    pub(in crate::files::text) fn read(
        &mut self,
        text: &Piece,
        found: &mut Records,
        visit: &mut Visitor,
    ) {
        let (bounds, is_last) = (&mut found.bounds, text.is_last);
        let (bytes, mut next, mut skipped) = (text.bytes, 0, Vec::new());
        let unended =
            |start| (is_last && start < bytes.len()).then_some((bytes.len(), bytes.len()));
        let mut lines = std::iter::from_fn(|| {
            let (end, behind) = next_line_end(bytes, next).or_else(|| unended(next))?;
            Some((std::mem::replace(&mut next, behind)..end, behind))
        });
        loop {
            let first = bounds.len() - 1;
            self.spans.clear();
            skipped.clear();
            for (record, (line, behind)) in lines.by_ref().take(BLOCK_RECORDS).enumerate() {
                bounds.push(behind as u32);
                if let Err(fault) = self.add_line(text, line.clone()) {
                    let is_invalid = fault.as_ref().is_none_or(|it| it.code() == MALFORMED);
                    if is_invalid || !matches!(bytes[line].trim_ascii(), [b'{', .., b'}']) {
                        found.misshapen.push((first + record, 0));
                    }
                    skipped.push((record, fault));
                }
                if let (Some(key), None) = (self.scanner.taken_key(), &found.halt) {
                    let (line, key) = ((first + record) as u64, key.to_owned());
                    found.halt = Some(Halt::TakenKey { line, key });
                }
            }
            let len = bounds.len() - 1 - first;
            if len == 0 {
                found.lines = first as u64;
                return;
            }
            self.decoder.reset();
            let mut columns = Columns::empty();
            let JsonReader { projection, spans, decoder, texts, .. } = self;
            let rows = ScannedRows { text: &text.string, spans, len, projection, decoder };
            for (slot, room) in texts.iter_mut().enumerate() {
                rows.add_column(slot, room, &mut columns);
            }
            visit(Block { first, len, columns, skipped: &skipped });
        }
    }

    /// A line that is no row gets empty spans, and gives its fault unless it is blank.
    #[inline]
    fn add_line(&mut self, text: &Piece, line: Range<usize>) -> Result<(), Option<Fault>> {
        let (own, slots) = (self.spans.len(), self.projection.slots());
        self.spans.resize(own + slots.len(), Span::default());
        if text.bytes[line.clone()].iter().all(|byte| matches!(byte, b' ' | b'\t')) {
            return Err(None);
        }
        let spans = &mut self.spans[own..];
        let mut checked = self.scanner.scan(&text.string, line, spans);
        if checked.is_ok() && !text.is_valid() {
            let mut found = slots.iter().zip(&*spans);
            checked = found.try_for_each(|(slot, span)| text.check_field(&slot.name, span.range()));
        }
        checked.inspect_err(|_| spans.fill(Span::default())).map_err(Some)
    }
}
