//! Routing the bytes of a JSON object.

use std::sync::Arc;

use super::compile::Compiled;
use crate::json::{Decoder, LOOKAHEAD_BYTES, Projection, Scanner, Span};
use crate::value::{Fault, Value, fault};

/// Turns messages into rows, and keeps its buffers from one to the next.
pub(super) struct MessageReader {
    projection: Arc<Projection>,
    scanner: Scanner,
    decoder: Decoder,
    longest: usize,
    /// The message, with `?` for each byte that is not UTF-8, and the scanner's lookahead behind it.
    text: String,
    spans: Vec<Span>,
}

impl MessageReader {
    pub(super) fn new(compiled: &Compiled) -> MessageReader {
        let projection = Arc::clone(&compiled.projection);
        MessageReader {
            scanner: Scanner::new(Arc::clone(&projection), compiled.limits),
            decoder: Decoder::default(),
            // Spans have 32 bits.
            longest: compiled.limits.record_bytes.min(u32::MAX as usize - LOOKAHEAD_BYTES),
            text: String::new(),
            spans: vec![Span::default(); projection.slots().len()],
            projection,
        }
    }

    /// The values of the fields that are read, each at its position in the schema.
    pub(super) fn read(&mut self, message: &[u8]) -> Result<&[Value<'_>], Fault> {
        let message = message.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(message);
        if message.len() > self.longest {
            return Err(Fault::limit("record_bytes", self.longest));
        }
        let is_utf8 = self.copy(message);
        self.spans.fill(Span::default());
        self.scanner.scan(&self.text, 0..message.len(), &mut self.spans)?;
        if !is_utf8 {
            self.check_fields(message)?;
        }
        self.decoder.reset();
        let positions = self.projection.positions();
        let width = positions.last().map_or(0, |last| last + 1);
        let row = self.decoder.arena().alloc_slice_fill_copy(width, Value::Null);
        for (slot, &position) in positions.iter().enumerate() {
            let value = self.decoder.value(&self.projection, &self.text, &self.spans, slot);
            value.put(&mut row[position]);
        }
        Ok(row)
    }

    /// Fills `text`, and tells whether all of the message is UTF-8.
    fn copy(&mut self, message: &[u8]) -> bool {
        const PADDING: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
        const _: () = assert!(PADDING.len() == LOOKAHEAD_BYTES);
        self.text.clear();
        let valid = simdutf8::basic::from_utf8(message);
        match valid {
            Ok(text) => self.text.push_str(text),
            Err(_) => message.utf8_chunks().for_each(|chunk| {
                self.text.push_str(chunk.valid());
                self.text.extend(chunk.invalid().iter().map(|_| '?'));
            }),
        }
        self.text.push_str(PADDING);
        valid.is_ok()
    }

    /// As in a file, bytes that are not UTF-8 fail the row only in a field that is read.
    #[cold]
    fn check_fields(&self, message: &[u8]) -> Result<(), Fault> {
        let mut slots = self.projection.slots().iter().zip(&self.spans);
        match slots.find(|(_, span)| message[span.range()] != self.text.as_bytes()[span.range()]) {
            Some((slot, _)) => Err(fault!("INVALID_UTF8_STRING", "`{}` is not UTF-8", slot.name)),
            None => Ok(()),
        }
    }
}
