//! Turns JSON documents into JSON Lines as they are read, holding one row at a time.
//!
//! Only the brackets and strings are followed here. Each row is checked later, like any other line.

use std::io::{self, BufRead, BufReader, Read};

use memchr::{memchr_iter, memchr2};

use super::nesting::Nesting;
use crate::Fault;
use crate::value::{folded_name, is_same_name};

const BUFFER_BYTES: usize = 64 << 10;

/// A message lists no more of a document's arrays.
const SHOWN_ARRAYS: usize = 10;

/// Gives a line for each row of a sequence of documents.
pub(in crate::files::text) struct DocumentRows<R> {
    input: BufReader<R>,
    /// The dotted path of the array that holds the rows. Without one, a document is an array of
    /// rows or a single row.
    wanted: Option<String>,
    /// The path of each object that is open around the next byte, with a dot behind each key.
    objects: Vec<String>,
    is_in_rows: bool,
    /// Whether the current document has had the wanted array, and the paths of its other arrays.
    has_had_rows: bool,
    other_arrays: Vec<String>,
    /// The line that is being handed on, and how much of it has been.
    row: Vec<u8>,
    handed_on: usize,
    line: u64,
    record_bytes: usize,
}

impl<R: Read> DocumentRows<R> {
    pub(in crate::files::text) fn new(
        input: R,
        wanted: Option<String>,
        record_bytes: usize,
    ) -> DocumentRows<R> {
        DocumentRows {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            wanted,
            objects: Vec::new(),
            is_in_rows: false,
            has_had_rows: false,
            other_arrays: Vec::new(),
            row: Vec::new(),
            handed_on: 0,
            line: 1,
            record_bytes,
        }
    }

    /// Reads past `byte`, which is the next one, and what belongs to it. That may give a row.
    fn step(&mut self, byte: u8) -> io::Result<()> {
        let is_between_documents = !self.is_in_rows && self.objects.is_empty();
        match byte {
            b' ' | b'\t' | b'\r' => {}
            b'\n' => self.line += 1,
            b',' if !is_between_documents => {}
            b']' if self.is_in_rows => self.is_in_rows = false,
            b'}' if !self.is_in_rows && self.objects.pop().is_some() => self.check_had_rows()?,
            b',' | b':' | b']' | b'}' => return Err(self.unexpected(byte)),
            _ if self.is_in_rows => return self.take_row(),
            b'"' if !is_between_documents => return self.read_member(),
            b'{' if is_between_documents && self.wanted.is_none() => return self.take_row(),
            b'{' if is_between_documents => self.objects.push(String::new()),
            b'[' if is_between_documents && self.wanted.is_none() => self.is_in_rows = true,
            b'[' if is_between_documents => {
                return Err(self.invalid("the document is an array; leave out the setting `rows`"));
            }
            _ => return Err(self.unexpected(byte)),
        }
        self.input.consume(1);
        Ok(())
    }

    /// Reads a key of a wrapper, and then enters or skips its value.
    fn read_member(&mut self) -> io::Result<()> {
        let mut key = Vec::new();
        self.read_value(Some(&mut key))?;
        let key = serde_json::from_slice(&key).unwrap_or_else(|_| String::from_utf8_lossy(&key));
        let path = self.objects.last().cloned().unwrap_or_default() + &key;
        match self.skip_spaces()? {
            b':' => self.input.consume(1),
            other => return Err(self.unexpected(other)),
        }
        let (first, wanted) = (self.skip_spaces()?, self.wanted.as_deref().unwrap_or_default());
        let prefix = format!("{path}.");
        match first {
            b'[' if is_same_name(&path, wanted) => {
                (self.is_in_rows, self.has_had_rows) = (true, true)
            }
            b'{' if folded_name(wanted).starts_with(&folded_name(&prefix)) => {
                self.objects.push(prefix)
            }
            _ => {
                if first == b'[' && self.other_arrays.len() < SHOWN_ARRAYS {
                    self.other_arrays.push(path);
                }
                return self.read_value(None);
            }
        }
        self.input.consume(1);
        Ok(())
    }

    fn check_had_rows(&mut self) -> io::Result<()> {
        if !self.objects.is_empty() {
            return Ok(());
        }
        let others = std::mem::take(&mut self.other_arrays);
        if std::mem::take(&mut self.has_had_rows) {
            return Ok(());
        }
        let wanted = self.wanted.as_deref().unwrap_or_default();
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(", but `{}`", others.join("`, `"))
        };
        Err(self.invalid(&format!("the document has no array `{wanted}`{others}")))
    }

    fn take_row(&mut self) -> io::Result<()> {
        let (mut row, line) = (std::mem::take(&mut self.row), self.line);
        self.read_value(Some(&mut row))?;
        if self.line > line || memchr::memchr(b'\r', &row).is_some() {
            join_lines(&mut row);
        }
        row.push(b'\n');
        self.row = row;
        Ok(())
    }

    /// Reads past the value that starts here, and appends it to `kept`.
    fn read_value(&mut self, mut kept: Option<&mut Vec<u8>>) -> io::Result<()> {
        let is_scalar = !matches!(self.input.buffer(), [b'{' | b'[' | b'"', ..]);
        let mut nesting = Nesting::default();
        loop {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let end = match is_scalar {
                true => bytes.iter().position(|byte| b",:]}[{\" \t\r\n".contains(byte)),
                false => nesting.find_end(bytes),
            };
            let part = &bytes[..end.unwrap_or(bytes.len())];
            let (length, lines) = (part.len(), memchr_iter(b'\n', part).count());
            kept.iter_mut().for_each(|kept| kept.extend_from_slice(part));
            self.input.consume(length);
            self.line += lines as u64;
            if kept.as_ref().is_some_and(|kept| kept.len() > self.record_bytes) {
                let limit = Fault::limit("record_bytes", self.record_bytes);
                return Err(self.invalid(limit.message()));
            }
            match end {
                Some(_) if nesting.is_in_string => {
                    return Err(self.invalid("a string is not closed"));
                }
                Some(_) => return Ok(()),
                None => {}
            }
        }
    }

    /// The next byte that is no white space.
    fn skip_spaces(&mut self) -> io::Result<u8> {
        loop {
            match *self.input.fill_buf()?.first().ok_or(io::ErrorKind::UnexpectedEof)? {
                byte @ (b' ' | b'\t' | b'\r' | b'\n') => self.step(byte)?,
                byte => return Ok(byte),
            }
        }
    }

    fn unexpected(&self, byte: u8) -> io::Error {
        self.invalid(&format!("invalid JSON: `{}` cannot stand here", byte.escape_ascii()))
    }

    fn invalid(&self, cause: &str) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, format!("line {}: {cause}", self.line))
    }
}

impl<R: Read> Read for DocumentRows<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        loop {
            let count = (&self.row[self.handed_on..]).read(&mut buffer[filled..])?;
            (filled, self.handed_on) = (filled + count, self.handed_on + count);
            // Rows that have arrived do not wait for a slow pipe's next ones.
            if filled == buffer.len() || filled > 0 && self.input.buffer().is_empty() {
                return Ok(filled);
            }
            self.row.clear();
            self.handed_on = 0;
            match self.input.fill_buf()?.first() {
                Some(&byte) => self.step(byte)?,
                None if !self.is_in_rows && self.objects.is_empty() => return Ok(0),
                None => return Err(io::ErrorKind::UnexpectedEof.into()),
            }
        }
    }
}

/// Replaces each line end and its indentation by a space, or beside a bracket by nothing.
fn join_lines(row: &mut Vec<u8>) {
    let (mut read, mut written) = (0, 0);
    while read < row.len() {
        let end = memchr2(b'\n', b'\r', &row[read..]).map_or(row.len(), |length| read + length);
        row.copy_within(read..end, written);
        written += end - read;
        read = row.len() - row[end..].trim_ascii_start().len();
        if !matches!(row[written - 1], b'{' | b'[')
            && !matches!(row.get(read), None | Some(b'}' | b']'))
        {
            row[written] = b' ';
            written += 1;
        }
    }
    row.truncate(written);
}
