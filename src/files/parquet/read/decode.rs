//! From the pages of a column chunk to [`Column`]s, a given number of rows at a time.

use std::mem;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    AsBytes, BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type, Int96Type,
};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use super::pages::Pages;
use crate::files::parquet::column::{Column, Leaf, NULL, Values};
use crate::files::parquet::hybrid::{Decoder, width_for};

/// Levels are decoded in pieces that stay in the processor's first cache.
const PIECE_LEVELS: usize = 2048;

pub(super) struct ColumnDecoder {
    pages: Pages,
    page: Option<OpenPage>,
    column: Column,
    definitions: Vec<u32>,
    positions: Vec<u32>,
}

/// The unread part of a data page.
struct OpenPage {
    levels_left: usize,
    repetitions: Decoder,
    /// Repetition levels that were decoded to find where a row ends, and not used yet.
    ahead: Vec<u32>,
    definitions: Decoder,
    values: PageValues,
}

enum PageValues {
    Plain(Bytes),
    Indexes(Decoder),
    /// The library decodes booleans and the rarer encodings.
    Other(Box<dyn FnMut(usize, &mut Values) -> Option<()> + Send>),
}

fn damage(what: &str) -> ParquetError {
    ParquetError::General(what.to_owned())
}

fn malformed() -> ParquetError {
    damage("a page does not hold the values that its header announces")
}

impl ColumnDecoder {
    pub(super) fn new(leaf: Arc<Leaf>, pages: Pages) -> Result<ColumnDecoder> {
        if leaf.greatest_definition() > u8::MAX.into() {
            return Err(damage("it is nested more than 255 deep"));
        }
        let dictionary = Arc::new(Values::new(&leaf.descriptor));
        let column = Column::new(leaf, dictionary);
        Ok(ColumnDecoder { pages, page: None, column, definitions: vec![], positions: vec![] })
    }

    /// The memory of the rows that have been read and not taken.
    pub(super) fn bytes(&self) -> usize {
        self.column.bytes()
    }

    /// Takes the rows that have been read.
    pub(super) fn take(&mut self) -> Column {
        let next = Column::new(Arc::clone(&self.column.leaf), Arc::clone(&self.column.dictionary));
        mem::replace(&mut self.column, next)
    }

    /// Fails if the chunk has further rows, which would otherwise be lost.
    pub(super) fn expect_end(&mut self) -> Result<()> {
        match self.next_page()? {
            None => Ok(()),
            Some(_) => Err(damage("it has more rows than its row group")),
        }
    }

    pub(super) fn read(&mut self, mut rows: usize) -> Result<()> {
        let is_repeated = self.column.leaf.greatest_repetition() > 0;
        self.column.slots.reserve(rows);
        // The last row of a list column goes on until a level starts another.
        while rows > 0 || is_repeated {
            let Some(mut page) = self.next_page()? else { break };
            let levels = match is_repeated {
                true => self.add_repetitions(&mut page, &mut rows)?,
                false => rows.min(page.levels_left).min(PIECE_LEVELS),
            };
            rows -= if is_repeated { 0 } else { levels };
            self.add_slots(&mut page, levels)?;
            page.levels_left -= levels;
            self.page = Some(page);
            if levels == 0 {
                break;
            }
        }
        if rows > 0 { Err(damage("it has fewer rows than its row group")) } else { Ok(()) }
    }

    /// The current page if it has levels left, or else the next data page.
    fn next_page(&mut self) -> Result<Option<OpenPage>> {
        if let Some(page) = self.page.take().filter(|page| page.levels_left > 0) {
            return Ok(Some(page));
        }
        let column = &mut self.column;
        while let Some(page) = self.pages.get_next_page()? {
            let Page::DictionaryPage { buf, num_values, .. } = page else {
                return OpenPage::new(page, &column.leaf).map(Some).ok_or_else(malformed);
            };
            let descriptor = &column.leaf.descriptor;
            if column.dictionary.len() > 0 || descriptor.physical_type() == Physical::BOOLEAN {
                return Err(damage("it has a dictionary where none can be"));
            }
            let mut dictionary = Values::new(descriptor);
            dictionary.append(&buf, num_values as usize).ok_or_else(malformed)?;
            column.dictionary = Arc::new(dictionary);
        }
        Ok(None)
    }

    /// Adds a piece of repetition levels that starts at most `rows` rows, and gives its length.
    fn add_repetitions(&mut self, page: &mut OpenPage, rows: &mut usize) -> Result<usize> {
        let Column { leaf, levels: Some(levels), .. } = &mut self.column else { return Ok(0) };
        if page.ahead.is_empty() {
            let count = page.levels_left.min(PIECE_LEVELS);
            page.repetitions.read(count, &mut page.ahead).ok_or_else(malformed)?;
            check_depth(&page.ahead, leaf.greatest_repetition())?;
        }
        let (base, mut count) = (levels.repetitions.len(), page.ahead.len());
        if base == 0 && page.ahead[0] != 0 {
            return Err(damage("it starts in the middle of a row"));
        }
        for (at, _) in page.ahead.iter().enumerate().filter(|&(_, &level)| level == 0) {
            if *rows == 0 {
                count = at;
                break;
            }
            *rows -= 1;
            levels.row_starts.push(u32::try_from(base + at)?);
        }
        levels.repetitions.extend(page.ahead.drain(..count).map(|level| level as u8));
        Ok(count)
    }

    fn add_slots(&mut self, page: &mut OpenPage, count: usize) -> Result<()> {
        let ColumnDecoder { column, definitions, positions, .. } = self;
        let greatest = column.leaf.greatest_definition() as u32;
        let mut present = count;
        definitions.clear();
        if greatest > 0 && !page.definitions.skip_repeats(greatest, count) {
            page.definitions.read(count, definitions).ok_or_else(malformed)?;
            check_depth(definitions, greatest as usize)?;
            present = definitions.iter().map(|&it| u32::from(it == greatest)).sum::<u32>() as usize;
        }
        if let Some(levels) = &mut column.levels {
            levels.definitions.extend(definitions.iter().map(|&level| level as u8));
            levels.definitions.resize(column.slots.len() + count, greatest as u8);
        }
        let is_indexed = page.values.read(present, column, positions).ok_or_else(malformed)?;
        if present == count {
            column.slots.extend_from_slice(positions);
        } else {
            column.has_nulls = true;
            positions.push(NULL);
            let mut taken = 0;
            column.slots.extend(definitions.iter().map(|&level| {
                let slot = positions[taken] | if level == greatest { 0 } else { NULL };
                taken += usize::from(level == greatest);
                slot
            }));
        }
        column.indexed += if is_indexed { count } else { 0 };
        Ok(())
    }
}

fn check_depth(levels: &[u32], greatest: usize) -> Result<()> {
    match levels.iter().fold(0, |deepest, &level| level.max(deepest)) as usize > greatest {
        true => Err(damage("a value lies deeper than its column's type")),
        false => Ok(()),
    }
}

impl OpenPage {
    fn new(page: Page, leaf: &Leaf) -> Option<OpenPage> {
        let (count, encoding) = (page.num_values() as usize, page.encoding());
        let mut rest = page.buffer().clone();
        let widths = [leaf.greatest_repetition(), leaf.greatest_definition()].map(width_for);
        let [repetitions, definitions] = match page {
            Page::DataPage { rep_level_encoding, def_level_encoding, .. } => [
                take_levels(&mut rest, rep_level_encoding, widths[0], count)?,
                take_levels(&mut rest, def_level_encoding, widths[1], count)?,
            ],
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => [
                Decoder::new(take(&mut rest, rep_levels_byte_len as usize)?, widths[0])?,
                Decoder::new(take(&mut rest, def_levels_byte_len as usize)?, widths[1])?,
            ],
            Page::DictionaryPage { .. } => return None,
        };
        let values = PageValues::new(rest, encoding, count, &leaf.descriptor)?;
        Some(OpenPage { levels_left: count, repetitions, ahead: Vec::new(), definitions, values })
    }
}

fn take(bytes: &mut Bytes, length: usize) -> Option<Bytes> {
    (length <= bytes.len()).then(|| bytes.split_to(length))
}

/// Takes one kind of levels from the start of a version 1 page.
fn take_levels(
    page: &mut Bytes,
    encoding: Encoding,
    width: usize,
    count: usize,
) -> Option<Decoder> {
    match encoding {
        _ if width == 0 => Some(Decoder::default()),
        Encoding::RLE => {
            let length = page.try_get_u32_le().ok()?;
            Decoder::new(take(page, length as usize)?, width)
        }
        _ => Some(Decoder::without_header(take(page, (count * width).div_ceil(8))?, width, count)),
    }
}

impl PageValues {
    /// `most` is the page's count of levels.
    fn new(
        mut bytes: Bytes,
        encoding: Encoding,
        most: usize,
        descriptor: &ColumnDescriptor,
    ) -> Option<PageValues> {
        let by_library = match (encoding, descriptor.physical_type()) {
            (_, Physical::BOOLEAN) => Self::by_library::<BoolType>,
            (Encoding::PLAIN, _) => return Some(PageValues::Plain(bytes)),
            (Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, _) => {
                // A page of only NULLs may lack the width.
                let width = bytes.try_get_u8().unwrap_or(0);
                return Decoder::new(bytes, width.into()).map(PageValues::Indexes);
            }
            (_, Physical::INT32) => Self::by_library::<Int32Type>,
            (_, Physical::INT64) => Self::by_library::<Int64Type>,
            (_, Physical::INT96) => Self::by_library::<Int96Type>,
            (_, Physical::FLOAT) => Self::by_library::<FloatType>,
            (_, Physical::DOUBLE) => Self::by_library::<DoubleType>,
            (_, Physical::BYTE_ARRAY) => Self::by_library::<ByteArrayType>,
            (_, Physical::FIXED_LEN_BYTE_ARRAY) => Self::by_library::<FixedLenByteArrayType>,
        };
        // The values alone are a page of a column that has no levels.
        let page = Page::DataPage {
            buf: bytes,
            num_values: most as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let (node, path) = (descriptor.self_type_ptr(), descriptor.path().clone());
        Some(by_library(ColumnDescriptor::new(node, 0, 0, path), page))
    }

    fn by_library<T: DataType>(descriptor: ColumnDescriptor, page: Page) -> PageValues {
        let mut reader = ColumnReaderImpl::<T>::new(descriptor.into(), Box::new(Pages::only(page)));
        PageValues::Other(Box::new(move |count, out| {
            let mut values = Vec::with_capacity(count);
            reader.read_records(count, None, None, &mut values).ok()?;
            values.iter().try_for_each(|value| out.push(value.as_bytes()))?;
            (values.len() == count).then_some(())
        }))
    }

    /// Replaces `positions` with those of the next `count` values, and tells whether they are
    /// positions in the dictionary.
    fn read(
        &mut self,
        count: usize,
        column: &mut Column,
        positions: &mut Vec<u32>,
    ) -> Option<bool> {
        let first = column.plain.len() as u32;
        positions.clear();
        match self {
            PageValues::Plain(bytes) => bytes.advance(column.plain.append(bytes, count)?),
            PageValues::Other(read) => read(count, &mut column.plain)?,
            PageValues::Indexes(indexes) => {
                indexes.read(count, positions)?;
                let len = column.dictionary.len() as u32;
                (!positions.iter().fold(false, |any, &index| any | (index >= len))).then_some(())?;
                if column.indexed == column.slots.len() {
                    return Some(true);
                }
                for index in positions.drain(..) {
                    column.plain.push(column.dictionary.get(index))?;
                }
            }
        }
        positions.extend(first..column.plain.len() as u32);
        Some(false)
    }
}
