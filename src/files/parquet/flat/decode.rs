//! From pages to entries.

use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};

use super::{Bounds, Entries, FlatColumn, NULL, hybrid};
use crate::files::parquet::file::Slice;

/// Each row of a page takes memory, however few bytes the page has.
const MOST_PAGE_ROWS: usize = 1 << 24;

/// A data page of either version.
struct DataPage<'p> {
    rows: usize,
    encoding: Encoding,
    /// Which rows are not NULL; `None` in a required column.
    definitions: Option<&'p [u8]>,
    values: &'p [u8],
}

impl FlatColumn {
    /// `None` for another kind of column, and for a damaged one, which the general reader reports.
    pub(in crate::files::parquet) fn decode(slice: &Slice, column: usize) -> Option<FlatColumn> {
        let descriptor = slice.group().column(column).column_descr();
        let width = match descriptor.physical_type() {
            _ if descriptor.max_rep_level() > 0 || descriptor.max_def_level() > 1 => return None,
            Physical::BOOLEAN | Physical::INT96 => return None,
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                Some(usize::try_from(descriptor.type_length()).ok().filter(|&width| width > 0)?)
            }
            Physical::BYTE_ARRAY => None,
        };
        let mut flat = FlatColumn {
            entries: Entries { bytes: Vec::new(), width, starts: vec![0] },
            dictionary_len: 0,
            rows: Vec::with_capacity(slice.rows.len()),
            bounds: Bounds::default(),
            renumbered: Vec::new(),
        };
        flat.read_pages(slice, column, descriptor.max_def_level() == 1)?;
        flat.bounds = Bounds::new(&flat.entries, descriptor);
        flat.renumbered = vec![NULL; flat.dictionary_len];
        Some(flat)
    }

    fn read_pages(&mut self, slice: &Slice, column: usize, is_optional: bool) -> Option<()> {
        let (mut pages, mut to_skip) = (slice.pages(column).ok()?, slice.rows.start);
        let (mut defined, mut numbers) = (Vec::new(), Vec::new());
        while self.rows.len() < slice.rows.len() {
            if to_skip > 0
                && let Some(rows) = pages.peek_next_page().ok()??.num_levels
                && rows <= to_skip
            {
                pages.skip_next_page().ok()?;
                to_skip -= rows;
                continue;
            }
            match pages.get_next_page().ok()?? {
                Page::DictionaryPage { buf, num_values, .. } if self.entries.len() == 0 => {
                    self.entries.append(&buf, num_values as usize)?;
                    self.dictionary_len = self.entries.len();
                }
                page => {
                    let before = self.rows.len();
                    self.add_page(DataPage::of(&page, is_optional)?, &mut defined, &mut numbers)?;
                    self.rows.drain(before..before + std::mem::take(&mut to_skip));
                }
            }
        }
        Some(())
    }

    fn add_page(
        &mut self,
        page: DataPage,
        defined: &mut Vec<u32>,
        numbers: &mut Vec<u32>,
    ) -> Option<()> {
        let mut count = Some(page.rows).filter(|&rows| rows <= MOST_PAGE_ROWS)?;
        if let Some(definitions) = page.definitions {
            hybrid::decode(definitions, 1, page.rows, defined)?;
            count = defined.iter().filter(|&&level| level == 1).count();
        }
        numbers.clear();
        match page.encoding {
            _ if count == 0 => {}
            Encoding::PLAIN => {
                let first = self.entries.len() as u32;
                self.entries.append(page.values, count)?;
                numbers.extend(first..self.entries.len() as u32);
            }
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let (&width, packed) = page.values.split_first()?;
                hybrid::decode(packed, width, count, numbers)?;
                numbers
                    .iter()
                    .copied()
                    .max()
                    .filter(|&last| (last as usize) < self.dictionary_len)?;
            }
            _ => return None,
        }
        if count == page.rows {
            self.rows.extend_from_slice(numbers);
        } else {
            numbers.push(NULL);
            let mut taken = 0;
            self.rows.extend(defined.iter().map(|&level| {
                let entry = numbers[taken] | if level == 1 { 0 } else { NULL };
                taken += usize::from(level == 1);
                entry
            }));
        }
        Some(())
    }
}

impl<'p> DataPage<'p> {
    fn of(page: &'p Page, is_optional: bool) -> Option<DataPage<'p>> {
        let (levels, values) = match *page {
            Page::DataPage { ref buf, .. } if !is_optional => buf.split_at(0),
            Page::DataPage { ref buf, def_level_encoding: Encoding::RLE, .. } => {
                let (length, rest) = buf.split_first_chunk()?;
                rest.split_at_checked(u32::from_le_bytes(*length) as usize)?
            }
            Page::DataPageV2 { ref buf, def_levels_byte_len, rep_levels_byte_len, .. } => buf
                .get(rep_levels_byte_len as usize..)?
                .split_at_checked(def_levels_byte_len as usize)?,
            _ => return None,
        };
        let (rows, encoding) = (page.num_values() as usize, page.encoding());
        Some(DataPage { rows, encoding, definitions: is_optional.then_some(levels), values })
    }
}
