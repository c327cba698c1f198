//! Text in other encodings is read as UTF-8, and written back in its own.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

const BUFFER_BYTES: usize = 64 << 10;

/// Stops at a malformed sequence, as a replacement character could not be written back.
pub(crate) struct Decoding<R> {
    input: BufReader<R>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    decoded: Cursor<Vec<u8>>,
    position: u64,
}

impl<R: Read> Decoding<R> {
    pub(crate) fn new(input: R, encoding: &'static Encoding) -> Decoding<R> {
        Decoding {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            // The mark stays, as a character, to be written back with the header.
            decoder: Some(encoding.new_decoder_without_bom_handling()),
            decoded: Cursor::default(),
            position: 0,
        }
    }
}

impl<R: Read> Read for Decoding<R> {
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
                let message = format!("it is not {name} near byte {position}; check --encoding");
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            self.decoded = Cursor::new(text.into_bytes());
            self.decoder.take_if(|_| is_last);
        }
        self.decoded.read(buffer)
    }
}

/// Whole records, back in the encoding that they were read in.
pub(crate) fn encode<'t>(text: &'t [u8], encoding: &'static Encoding) -> Cow<'t, [u8]> {
    if encoding == UTF_8 {
        return Cow::Borrowed(text);
    }
    let text = String::from_utf8_lossy(text);
    Cow::Owned(match encoding {
        // `encoding_rs` does not write UTF-16.
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(&text).0.into_owned(),
    })
}
