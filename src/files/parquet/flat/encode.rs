//! From entries to pages.

use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::{FlatColumn, NULL, hybrid};
use crate::files::parquet::column::{Column, Encoded};

const PAGE_ROWS: usize = 20_000;
const PAGE_BYTES: usize = 1 << 20;

/// The pages of one column chunk.
struct Chunk {
    compression: Compression,
    stored: TrackedWrite<Vec<u8>>,
    uncompressed_bytes: usize,
    /// The page that is being made.
    page: Vec<u8>,
}

impl Column for FlatColumn {
    fn encode(
        &mut self,
        rows: &[u32],
        descriptor: ColumnDescPtr,
        properties: &WriterPropertiesPtr,
    ) -> Result<Encoded> {
        let taken: Vec<_> = rows.iter().map(|&row| self.rows[row as usize]).collect();
        let mut present = without_nulls(&taken);
        let dictionary = self.renumber(&mut present);
        let nulls = (taken.len() - present.len()) as u64;
        let distinct = dictionary.as_deref().unwrap_or(&present);
        let statistics = self.bounds.statistics(&self.entries, distinct, nulls, &descriptor);

        let compression = properties.compression(descriptor.path());
        let stored = TrackedWrite::new(Vec::new());
        let mut chunk = Chunk { compression, stored, uncompressed_bytes: 0, page: Vec::new() };
        let mut encodings = vec![Encoding::PLAIN, Encoding::RLE];
        if let Some(dictionary) = &dictionary {
            self.entries.write(dictionary, &mut chunk.page);
            chunk.finish_page(dictionary.len(), None)?;
            encodings.push(Encoding::RLE_DICTIONARY);
        }
        let data_offset = chunk.stored.bytes_written();
        let width = dictionary
            .as_ref()
            .map(|entries| entries.len().next_power_of_two().ilog2().max(1) as u8);
        self.write_data(&mut chunk, &taken, &present, width, descriptor.max_def_level() > 0)?;

        let bytes = chunk.stored.into_inner()?;
        let metadata = ColumnChunkMetaData::builder(descriptor)
            .set_compression(compression)
            .set_encodings(encodings)
            .set_num_values(rows.len() as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(chunk.uncompressed_bytes as i64)
            .set_dictionary_page_offset(dictionary.map(|_| 0))
            .set_data_page_offset(data_offset as i64)
            .set_statistics(statistics);
        Ok((bytes.into(), metadata.build()?))
    }
}

fn without_nulls(entries: &[u32]) -> Vec<u32> {
    let (mut present, mut count) = (entries.to_vec(), 0);
    for &entry in entries {
        present[count] = entry;
        count += usize::from(entry != NULL);
    }
    present.truncate(count);
    present
}

impl FlatColumn {
    /// If a dictionary pays, gives its entries, and turns `present` into positions in it.
    fn renumber(&mut self, present: &mut [u32]) -> Option<Vec<u32>> {
        let is_mostly_unique = self.dictionary_len > self.rows.len() / 4 * 3;
        if present.is_empty() || is_mostly_unique || self.entries.len() > self.dictionary_len {
            return None;
        }
        let (mut dictionary, mut count) = (vec![0; present.len().min(self.dictionary_len) + 1], 0);
        for entry in present {
            let number = &mut self.renumbered[*entry as usize];
            let is_new = *number == NULL;
            dictionary[count as usize] = *entry;
            *number = count.min(*number);
            *entry = *number;
            count += u32::from(is_new);
        }
        dictionary.truncate(count as usize);
        dictionary.iter().for_each(|&entry| self.renumbered[entry as usize] = NULL);
        Some(dictionary)
    }

    /// With a `width`, `present` holds positions in the dictionary.
    fn write_data(
        &self,
        chunk: &mut Chunk,
        mut taken: &[u32],
        mut present: &[u32],
        width: Option<u8>,
        is_optional: bool,
    ) -> Result<()> {
        let mut defined = Vec::new();
        while !taken.is_empty() {
            let (rows, values);
            (rows, taken) = taken.split_at(self.page_rows(taken, width.is_some()));
            defined.clear();
            defined.extend(rows.iter().map(|&entry| u32::from(entry != NULL)));
            (values, present) = present.split_at(defined.iter().sum::<u32>() as usize);
            if is_optional {
                chunk.page.extend([0; 4]);
                hybrid::encode(&defined, 1, &mut chunk.page);
                let length = chunk.page.len() as u32 - 4;
                chunk.page[..4].copy_from_slice(&length.to_le_bytes());
            }
            let encoding = if let Some(width) = width {
                chunk.page.push(width);
                hybrid::encode(values, width, &mut chunk.page);
                Encoding::RLE_DICTIONARY
            } else {
                self.entries.write(values, &mut chunk.page);
                Encoding::PLAIN
            };
            chunk.finish_page(rows.len(), Some(encoding))?;
        }
        Ok(())
    }

    fn page_rows(&self, taken: &[u32], has_dictionary: bool) -> usize {
        let most = taken.len().min(PAGE_ROWS);
        if has_dictionary || self.entries.width.is_some_and(|width| width * most <= PAGE_BYTES) {
            return most;
        }
        let mut bytes = 0;
        let fills_page = |&entry: &u32| {
            bytes += if entry == NULL { 0 } else { self.entries.stored(entry, 1).len() };
            bytes >= PAGE_BYTES
        };
        taken[..most].iter().position(fills_page).map_or(most, |last| last + 1)
    }
}

impl Chunk {
    /// Stores the page: as data in an `encoding`, or else as the dictionary.
    fn finish_page(&mut self, count: usize, encoding: Option<Encoding>) -> Result<()> {
        let buf = match self.compression {
            Compression::ZSTD(level) => {
                zstd::bulk::compress(&self.page, level.compression_level())?
            }
            _ => snap::raw::Encoder::new().compress_vec(&self.page)?,
        };
        let (buf, num_values) = (buf.into(), count as u32);
        let page = match encoding {
            None => Page::DictionaryPage {
                buf,
                num_values,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            },
            Some(encoding) => Page::DataPage {
                buf,
                num_values,
                encoding,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            },
        };
        let page = CompressedPage::new(page, self.page.len());
        self.uncompressed_bytes +=
            SerializedPageWriter::new(&mut self.stored).write_page(page)?.uncompressed_size;
        self.page.clear();
        Ok(())
    }
}
