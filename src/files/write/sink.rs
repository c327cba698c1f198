//! One open output: its head, its parts, and its footer.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;

use crate::files::error::cannot;
use crate::files::table::{FooterEntry, Shape};
use crate::files::{Compression, Error};

/// A part of this size is worth a system call, and compresses nearly as well as a larger one.
const LARGE_PART_BYTES: usize = 48 << 10;

/// Smaller parts are collected until they come to this much.
const BUFFER_BYTES: usize = 128 << 10;

/// Some encoded rows, on their way to an output.
pub(crate) struct Part<'p> {
    pub(super) bytes: Cow<'p, [u8]>,
    /// The length before compression, if the bytes are compressed.
    pub(super) plain_length: Option<usize>,
    pub(super) entry: FooterEntry,
}

impl<'p> Part<'p> {
    /// Compresses a large part, which the caller can then do before its turn at the output.
    pub(crate) fn new(
        bytes: &'p [u8],
        entry: FooterEntry,
        compression: Option<Compression>,
    ) -> io::Result<Part<'p>> {
        Ok(match compression.filter(|_| bytes.len() >= LARGE_PART_BYTES) {
            Some(compression) => Part {
                bytes: compression.compress(bytes)?.into(),
                plain_length: Some(bytes.len()),
                entry,
            },
            None => Part { bytes: bytes.into(), plain_length: None, entry },
        })
    }
}

/// What has been written to an output.
#[derive(Default)]
pub(super) struct Contents {
    /// The bytes before compression.
    length: u64,
    /// The bytes that the writer has taken.
    pub(super) stored: u64,
    entries: Vec<(u64, FooterEntry)>,
}

pub(crate) struct Sink<'w> {
    /// What errors call the output.
    name: String,
    writer: Box<dyn Write + Send + 'w>,
    pub(super) compression: Option<Compression>,
    /// Whether someone may be watching, so that rows must not wait.
    pub(super) is_live: bool,
    buffer: Vec<u8>,
    pub(super) contents: Contents,
}

impl<'w> Sink<'w> {
    pub(super) fn new(
        name: String,
        writer: impl Write + Send + 'w,
        compression: Option<Compression>,
    ) -> Sink<'w> {
        let (writer, contents) = (Box::new(writer), Contents::default());
        Sink { name, writer, compression, is_live: false, buffer: Vec::new(), contents }
    }

    pub(super) fn live(self) -> Sink<'w> {
        Sink { is_live: true, ..self }
    }

    pub(crate) fn append(&mut self, part: Part<'_>) -> io::Result<()> {
        if !part.entry.is_empty() {
            self.contents.entries.push((self.contents.length, part.entry));
        }
        let Some(length) = part.plain_length else { return self.write_all(&part.bytes) };
        self.contents.length += length as u64;
        self.flush()?;
        self.store(&part.bytes)
    }

    /// Writes the footer, and gives the size of the file.
    pub(crate) fn finish(mut self, shape: &dyn Shape) -> Result<u64, Error> {
        self.write_all(&shape.footer(&self.contents.entries))?;
        self.flush()?;
        if self.contents.stored == 0 {
            // An empty file is neither gzip nor zstd.
            self.compress_and_store(&[])?;
        }
        Ok(self.contents.stored)
    }

    fn compress_and_store(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.compression {
            Some(compression) => self.store(&compression.compress(bytes)?),
            None => self.store(bytes),
        }
    }

    fn store(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.contents.stored += bytes.len() as u64;
        let written = self.writer.write_all(bytes).and_then(|()| self.writer.flush());
        written.map_err(|error| cannot("write", &self.name, error))
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.contents.length += bytes.len() as u64;
        let goes_at_once = bytes.len() >= LARGE_PART_BYTES || self.is_live && !bytes.is_empty();
        if goes_at_once || self.buffer.len() + bytes.len() > BUFFER_BYTES {
            self.flush()?;
        }
        match goes_at_once {
            true => self.compress_and_store(bytes)?,
            false => self.buffer.extend_from_slice(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut buffer = mem::take(&mut self.buffer);
        if !buffer.is_empty() {
            self.compress_and_store(&buffer)?;
        }
        buffer.clear();
        self.buffer = buffer;
        Ok(())
    }
}

/// A file that is opened only when something is written or flushed to it.
pub(super) struct LazyFile {
    path: PathBuf,
    is_new: bool,
    file: Option<File>,
}

impl LazyFile {
    pub(super) fn new(path: PathBuf, is_new: bool) -> LazyFile {
        LazyFile { path, is_new, file: None }
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None if self.is_new => {
                self.path.parent().map(fs::create_dir_all).transpose()?;
                File::create_new(&self.path).map_err(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => io::Error::other("two outputs have this name"),
                    _ => error,
                })?
            }
            None => File::options().append(true).open(&self.path)?,
        };
        Ok(self.file.insert(file))
    }
}

impl Write for LazyFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().map(drop)
    }
}
