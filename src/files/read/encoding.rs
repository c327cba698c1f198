//! Text in other encodings is read as UTF-8, and its rows are written with their own bytes.
//!
//! Most encodings write line ends as ASCII does. Their pieces keep the input's bytes, and are
//! [decoded](decode) only to be read: several byte sequences may stand for one character, so
//! encoding a row again could change it. UTF-16 is converted as it arrives, and converts back
//! exactly.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

const BUFFER_BYTES: usize = 64 << 10;

/// Stands for a sequence that the encoding does not have. No UTF-8 has this byte.
const MALFORMED: u8 = 0xFF;

/// Converts UTF-16 to UTF-8. It stops at a malformed sequence, which could not be written back.
pub(super) struct FromUtf16<R> {
    input: BufReader<R>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    decoded: Cursor<Vec<u8>>,
    position: u64,
}

impl<R: Read> FromUtf16<R> {
    pub(super) fn new(input: R, encoding: &'static Encoding) -> FromUtf16<R> {
        FromUtf16 {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            // The mark stays, as a character, to be written back with the header.
            decoder: Some(encoding.new_decoder_without_bom_handling()),
            decoded: Cursor::default(),
            position: 0,
        }
    }
}

impl<R: Read> Read for FromUtf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let (Some(decoder), []) = (&mut self.decoder, self.decoded.fill_buf()?) {
            let bytes = self.input.fill_buf()?;
            let is_last = bytes.is_empty();
            let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
            let mut text = String::with_capacity(room.unwrap_or(BUFFER_BYTES));
            let (result, read) =
                decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
            self.input.consume(read);
            self.position += read as u64;
            if let DecoderResult::Malformed(..) = result {
                let (name, position) = (decoder.encoding().name(), self.position);
                let message =
                    format!("it is not {name} near byte {position}; check the setting `encoding`");
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            self.decoded = Cursor::new(text.into_bytes());
            self.decoder.take_if(|_| is_last);
        }
        self.decoded.read(buffer)
    }
}

/// A piece of an input in `encoding` as UTF-8, with an invalid byte for each malformed sequence.
/// The result has the same line ends.
pub(in crate::files) fn decode<'t>(piece: &'t [u8], encoding: &'static Encoding) -> Cow<'t, [u8]> {
    if encoding.output_encoding() == UTF_8 || piece.is_ascii() {
        return Cow::Borrowed(piece);
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut text, mut part, mut rest) = (Vec::with_capacity(piece.len()), [0; 4096], piece);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(rest, &mut part, true);
        text.extend(&part[..written]);
        rest = &rest[read..];
        match result {
            DecoderResult::InputEmpty => return Cow::Owned(text),
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => text.push(MALFORMED),
        }
    }
}

/// `text` as the pieces of an input in `encoding` would hold it, if it reads back the same.
pub(in crate::files) fn encode_addition(
    text: &str,
    encoding: &'static Encoding,
) -> Option<Vec<u8>> {
    let (bytes, ..) = encoding.encode(text);
    (*decode(&bytes, encoding) == *text.as_bytes()).then(|| bytes.into_owned())
}

/// Whole records of a piece, as the input had them.
pub(in crate::files) fn encode<'t>(text: &'t [u8], encoding: &'static Encoding) -> Cow<'t, [u8]> {
    let bytes = match encoding {
        _ if encoding == UTF_16LE => u16::to_le_bytes,
        _ if encoding == UTF_16BE => u16::to_be_bytes,
        _ => return Cow::Borrowed(text),
    };
    String::from_utf8_lossy(text).encode_utf16().flat_map(bytes).collect()
}
