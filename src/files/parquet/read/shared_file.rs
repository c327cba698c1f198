//! A file that several threads read at once.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::files::turns::lock;

/// A file of up to this size is read in one call, which costs less than a few calls for each column.
const SMALL_BYTES: u64 = 256 << 10;

/// Clones of a `File` share one position, so each reader keeps a position of its own.
#[derive(Clone)]
pub(super) struct SharedFile {
    contents: Contents,
    length: u64,
    position: u64,
}

#[derive(Clone)]
enum Contents {
    InMemory(Bytes),
    OnDisk(Arc<Mutex<File>>),
}

impl SharedFile {
    pub(super) fn new(file: File) -> io::Result<SharedFile> {
        let length = file.metadata()?.len();
        let contents = Contents::OnDisk(Arc::new(Mutex::new(file)));
        let mut shared = SharedFile { contents, length, position: 0 };
        if length <= SMALL_BYTES {
            shared.contents = Contents::InMemory(shared.read_at(0, length as usize)?);
        }
        Ok(shared)
    }

    fn read_at(&self, position: u64, length: usize) -> io::Result<Bytes> {
        let mut bytes = vec![0; length];
        SharedFile { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.contents {
            Contents::InMemory(all) => {
                (&all[self.position.min(self.length) as usize..]).read(buffer)?
            }
            Contents::OnDisk(file) => {
                let mut file = lock(file);
                file.seek(SeekFrom::Start(self.position))?;
                file.read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<SharedFile>;

    /// Only page headers are read this way, and they are short.
    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(1024, SharedFile { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a page lies past the end of the file".into()));
        }
        match &self.contents {
            Contents::InMemory(all) => Ok(all.slice(position as usize..position as usize + length)),
            Contents::OnDisk(_) => Ok(self.read_at(position, length)?),
        }
    }
}
