//! Compresses pages, and writes them with their headers.

use std::io::{self, Write};

use flate2::write::GzEncoder;
use parquet::basic::{Encoding, PageType};

use crate::files::parquet::thrift::write_struct;

/// zstd's fastest regular level, which Parquet writers use by default.
const ZSTD_LEVEL: i32 = 1;

/// How the pages of an output are compressed. The numbers are those of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Codec {
    Snappy = 1,
    Gzip = 2,
    Zstd = 6,
}

/// The state of the compressors, which takes longer to set up than a small page takes to write.
pub(super) struct PageWriter {
    snappy: snap::raw::Encoder,
    zstd: Option<zstd::bulk::Compressor<'static>>,
    compressed: Vec<u8>,
}

/// The pages of one column chunk.
pub(super) struct Chunk<'c> {
    pub(super) writer: &'c mut PageWriter,
    pub(super) codec: Codec,
    pub(super) out: &'c mut Vec<u8>,
    pub(super) uncompressed_bytes: usize,
}

impl Default for PageWriter {
    fn default() -> PageWriter {
        PageWriter { snappy: snap::raw::Encoder::new(), zstd: None, compressed: Vec::new() }
    }
}

impl PageWriter {
    fn compress(&mut self, page: &[u8], codec: Codec) -> io::Result<&[u8]> {
        // Snappy's bound on the result also holds for zstd, apart from a frame's header.
        let room = snap::raw::max_compress_len(page.len()) + 64;
        if self.compressed.len() < room {
            self.compressed.resize(room, 0);
        }
        let length = match codec {
            Codec::Snappy => self.snappy.compress(page, &mut self.compressed)?,
            Codec::Zstd => {
                let zstd =
                    self.zstd.take().map_or_else(|| zstd::bulk::Compressor::new(ZSTD_LEVEL), Ok)?;
                self.zstd.insert(zstd).compress_to_buffer(page, &mut self.compressed[..])?
            }
            Codec::Gzip => {
                self.compressed.clear();
                let mut gzip = GzEncoder::new(&mut self.compressed, flate2::Compression::default());
                gzip.write_all(page)?;
                gzip.finish()?.len()
            }
        };
        Ok(&self.compressed[..length])
    }
}

impl Chunk<'_> {
    /// Appends a page of `count` levels whose values have an `encoding`, or else the dictionary.
    pub(super) fn add(
        &mut self,
        page: &[u8],
        count: usize,
        encoding: Option<Encoding>,
    ) -> io::Result<()> {
        let compressed = self.writer.compress(page, self.codec)?;
        let [Ok(size), Ok(compressed_size), Ok(count)] =
            [page.len(), compressed.len(), count].map(i32::try_from)
        else {
            return Err(io::Error::other("a row is too large for a Parquet page"));
        };
        let start = self.out.len();
        write_struct(self.out, |header| {
            let kind =
                if encoding.is_some() { PageType::DATA_PAGE } else { PageType::DICTIONARY_PAGE };
            header.i32(1, kind as i32);
            header.i32(2, size);
            header.i32(3, compressed_size);
            match encoding {
                Some(encoding) => header.nested(5, |data| {
                    data.i32(1, count);
                    data.i32(2, encoding as i32);
                    data.i32(3, Encoding::RLE as i32);
                    data.i32(4, Encoding::RLE as i32);
                }),
                None => header.nested(7, |dictionary| {
                    dictionary.i32(1, count);
                    dictionary.i32(2, Encoding::PLAIN as i32);
                }),
            }
        });
        self.uncompressed_bytes += self.out.len() - start + page.len();
        self.out.extend_from_slice(compressed);
        Ok(())
    }
}
