//! The levels and values of one data page, in any encoding.

use bytes::{Buf, Bytes};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    AsBytes, BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type, Int96Type,
};
use parquet::schema::types::ColumnDescriptor;

use super::pages::Pages;
use crate::files::parquet::column::{Leaf, LeafColumn, Values};
use crate::files::parquet::hybrid::{Decoder, width_for};

/// The unread part of a data page.
pub(super) struct OpenPage {
    pub(super) levels_left: usize,
    pub(super) repetitions: Decoder,
    /// Repetition levels that were decoded to find where a row ends, and not used yet.
    pub(super) ahead: Vec<u32>,
    pub(super) definitions: Decoder,
    pub(super) values: PageValues,
}

pub(super) enum PageValues {
    Plain(Bytes),
    Indexes(Decoder),
    /// The library decodes booleans and the rarer encodings.
    Other(Box<DecodeValues>),
}

/// Appends that many of a page's values, or gives `None` if the page is damaged.
type DecodeValues = dyn FnMut(usize, &mut Values) -> Option<()> + Send;

impl OpenPage {
    pub(super) fn new(page: Page, leaf: &Leaf) -> Option<OpenPage> {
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
    pub(super) fn read(
        &mut self,
        count: usize,
        column: &mut LeafColumn,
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
