//! One input as a stream of bytes, unpacked and decoded.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};

use super::encoding::FromUtf16;
use super::format::{extension, unsupported};
use super::gzip::Gunzip;
use super::pipe::Pipe;
use crate::files::error::cannot;
use crate::files::inputs::{STANDARD_INPUT, open_regular};
use crate::files::run::{Control, Run};
use crate::files::{Error, Format};

/// The longest start that tells a format: Parquet's four letters, and an encrypted page's length.
const MAGIC_BYTES: usize = 8;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The most of an input's first line that is read to tell its format.
const SNIFFED_BYTES: usize = 4096;

/// A new buffer starts with this much room, and doubles as it fills.
const LEAST_ROOM: usize = 32 << 10;

/// The most that one read asks for. A pipe gives no more at a time.
const LARGEST_STEP: usize = 1 << 20;

/// `zstd --long=31` looks back 2 GiB, which is the most that the format's library can.
const LONGEST_ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

type Stream = Box<dyn Read + Send>;

pub(crate) struct InputBytes {
    pub(crate) path: PathBuf,
    pub(crate) name: Arc<str>,
    pub(crate) format: Format,
    pub(crate) encoding: &'static Encoding,
    /// Bytes that have been read, and not handed on yet.
    pub(crate) buffered: Vec<u8>,
    pub(crate) has_ended: bool,
    /// Whether it is a pipe or a terminal, whose rows must not wait for a buffer to fill.
    pub(crate) is_live: bool,
    /// Whether the file itself holds these bytes.
    pub(crate) is_plain_file: bool,
    reader: Stream,
    step: usize,
    control: Arc<Control>,
}

impl InputBytes {
    pub(crate) fn open(path: &Path, run: &Run<'_>) -> Result<InputBytes, Error> {
        let mut source = InputBytes::of_bytes(path, run)?;
        source.unpack()?;
        if let Some((kind, help)) = unsupported(&source.buffered) {
            return Err(Error::with_help(format!("{} is {kind}", source.name), help));
        }
        let is_parquet = Format::is_parquet(&source.buffered);
        let named = || extension(path).and_then(Format::of_extension);
        let known = run.job.format.or(is_parquet.then_some(Format::Parquet)).or_else(named);
        if known != Some(Format::Parquet) {
            source.decode(run.job.encoding.as_deref())?;
        }
        source.format = match known {
            Some(format) => format,
            None => Format::of_text(source.first_line()?),
        };
        Ok(source)
    }

    fn of_bytes(path: &Path, run: &Run<'_>) -> Result<InputBytes, Error> {
        let is_standard = path == STANDARD_INPUT;
        let name = if is_standard { "standard input".into() } else { path.to_string_lossy() };
        let control = || Arc::clone(&run.control);
        let given = run.job.take_reader()?;
        let regular = given.is_none().then(|| open_regular(path)).flatten();
        let is_live = regular.is_none();
        let inner: Stream = match regular {
            Some(file) => Box::new(file),
            None if let Some(reader) = given => Box::new(Pipe::new(reader, control())?),
            None if is_standard => Box::new(Pipe::new(io::stdin(), control())?),
            None => {
                let file = File::open(path).map_err(|error| cannot("read", &name, error))?;
                Box::new(Pipe::new(file, control())?)
            }
        };
        Ok(InputBytes {
            path: path.to_owned(),
            name: name.into(),
            format: Format::Csv,
            encoding: UTF_8,
            buffered: Vec::new(),
            has_ended: false,
            is_live,
            is_plain_file: !is_live && !is_standard,
            reader: Box::new(Counted { inner, control: control() }),
            step: run.chunk_bytes.min(SNIFFED_BYTES),
            control: control(),
        })
    }

    fn unpack(&mut self) -> Result<(), Error> {
        match *self.magic()? {
            [0x1F, 0x8B, ..] => self.wrap(|packed| Ok(Box::new(Gunzip::new(packed))))?,
            // The second form is a skippable frame, with which `pzstd` starts.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                self.wrap(|packed| {
                    let mut decoder = zstd::Decoder::new(packed)?;
                    decoder.window_log_max(LONGEST_ZSTD_WINDOW_LOG)?;
                    Ok(Box::new(decoder))
                })?;
            }
            _ => {}
        }
        self.magic().map(drop)
    }

    fn decode(&mut self, label: Option<&str>) -> Result<(), Error> {
        let given = label.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let help = "an encoding is like `windows-1252`, `utf-16le` or `shift_jis`";
                Error::with_help(format!("unknown encoding `{label}`"), help)
            })
        });
        let marked = Encoding::for_bom(&self.buffered).map(|(encoding, _)| encoding);
        let encoding = marked.or(given.transpose()?).unwrap_or(UTF_8);
        self.encoding = encoding;
        if encoding == ISO_2022_JP {
            let message = "a row in ISO-2022-JP depends on those before it, so it cannot be copied";
            return Err(Error::with_help(message, "convert the input to UTF-8, as with `iconv`"));
        }
        if !encoding.is_ascii_compatible() {
            self.wrap(|encoded| Ok(Box::new(FromUtf16::new(encoded, encoding))))?;
            return self.magic().map(drop);
        }
        let likely = match self.buffered[..] {
            [1..=255, 0, 1..=255, 0, ..] if label.is_none() => "utf-16le",
            [0, 1..=255, 0, 1..=255, ..] if label.is_none() => "utf-16be",
            _ => return Ok(()),
        };
        let message = format!("{} looks like UTF-16, but has no byte-order mark", self.name);
        Err(Error::with_help(message, format!("use the setting `encoding={likely}`")))
    }

    /// Sends all bytes, the buffered ones included, through a further reader.
    pub(in crate::files) fn wrap(
        &mut self,
        outer: impl FnOnce(Stream) -> io::Result<Stream>,
    ) -> Result<(), Error> {
        let unread = mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = outer(Box::new(Cursor::new(mem::take(&mut self.buffered)).chain(unread)))?;
        (self.has_ended, self.is_plain_file) = (false, false);
        Ok(())
    }

    fn magic(&mut self) -> Result<&[u8], Error> {
        self.read_until(|start| start.len() >= MAGIC_BYTES || start.contains(&b'\n'))?;
        Ok(&self.buffered)
    }

    /// The start of the first line that is not blank.
    pub(crate) fn first_line(&mut self) -> Result<&[u8], Error> {
        fn content(start: &[u8]) -> &[u8] {
            start[mark_length(start)..].trim_ascii_start()
        }
        let ends_line = |byte: &u8| matches!(byte, b'\n' | b'\r');
        self.read_until(|start| {
            start.len() >= SNIFFED_BYTES || content(start).iter().any(ends_line)
        })?;
        Ok(content(&self.buffered).split(ends_line).next().unwrap_or_default())
    }

    pub(crate) fn read_until(&mut self, is_enough: impl Fn(&[u8]) -> bool) -> Result<(), Error> {
        while !self.has_ended && !is_enough(&self.buffered) {
            let mut buffered = mem::take(&mut self.buffered);
            let filled = buffered.len();
            self.fill(&mut buffered, filled, filled.clamp(self.step, LARGEST_STEP))?;
            self.buffered = buffered;
        }
        Ok(())
    }

    /// Keeps the first `filled` bytes of `buffer`, and reads up to `wanted` more behind them.
    pub(crate) fn fill(
        &mut self,
        buffer: &mut Vec<u8>,
        mut filled: usize,
        wanted: usize,
    ) -> Result<(), Error> {
        let end = filled + wanted;
        buffer.truncate(end);
        buffer.reserve(end - buffer.len());
        while !self.has_ended && filled < end {
            // Clearing a whole piece's room would take a small file as long as routing it.
            let step = if self.is_live { wanted } else { filled.max(LEAST_ROOM) };
            buffer.resize(end.min(filled + step).max(buffer.len()), 0);
            let read = self.reader.read(&mut buffer[filled..]);
            self.control.check()?;
            let count = read.map_err(|error| self.read_error(error))?;
            filled += count;
            self.has_ended = count == 0;
            if self.is_live {
                break;
            }
        }
        buffer.truncate(filled);
        Ok(())
    }

    fn read_error(&self, error: io::Error) -> io::Error {
        let cause = match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::new(error.kind(), "it is truncated"),
            _ => error,
        };
        cannot("read", &self.name, cause)
    }

    /// Copies what is left to a file without a name, for a reader that has to seek.
    pub(crate) fn spool(mut self) -> Result<File, Error> {
        let unwritable = |error| cannot("write", "a temporary file", error);
        let mut file = tempfile::tempfile().map_err(unwritable)?;
        let mut buffer = mem::take(&mut self.buffered);
        while !buffer.is_empty() {
            file.write_all(&buffer).map_err(unwritable)?;
            self.fill(&mut buffer, 0, LARGEST_STEP)?;
        }
        Ok(file)
    }
}

/// The length of the byte-order mark that `text` starts with, if any.
pub(crate) fn mark_length(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Counts bytes before they are unpacked, as only then is their total known.
struct Counted {
    inner: Stream,
    control: Arc<Control>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.control.bytes_read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
