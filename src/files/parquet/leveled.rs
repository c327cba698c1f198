//! Copies any column, nested or not and in any encoding, through the library's reader and writer.

use parquet::basic::Type as Physical;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::{get_column_writer, get_typed_column_writer};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type, Int96Type,
};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::column::{Column, Encoded};
use super::file::Slice;

/// Values, and the levels that place them in rows. A kind of level that a column lacks is empty.
pub(super) struct Leveled<T: DataType> {
    pub(super) values: Vec<T::T>,
    pub(super) definitions: Vec<i16>,
    pub(super) repetitions: Vec<i16>,
}

struct Indexed<T: DataType> {
    all: Leveled<T>,
    /// Each row's first level and first value, and then the ends of both.
    starts: Vec<(usize, usize)>,
}

pub(super) fn decode(slice: &Slice, column: usize) -> Result<Box<dyn Column>> {
    match slice.group().column(column).column_type() {
        Physical::BOOLEAN => decode_as::<BoolType>(slice, column),
        Physical::INT32 => decode_as::<Int32Type>(slice, column),
        Physical::INT64 => decode_as::<Int64Type>(slice, column),
        Physical::INT96 => decode_as::<Int96Type>(slice, column),
        Physical::FLOAT => decode_as::<FloatType>(slice, column),
        Physical::DOUBLE => decode_as::<DoubleType>(slice, column),
        Physical::BYTE_ARRAY => decode_as::<ByteArrayType>(slice, column),
        Physical::FIXED_LEN_BYTE_ARRAY => decode_as::<FixedLenByteArrayType>(slice, column),
    }
}

fn decode_as<T: DataType>(slice: &Slice, column: usize) -> Result<Box<dyn Column>> {
    let descriptor = slice.group().column(column).column_descr_ptr();
    let (defined, repeated) = (descriptor.max_def_level(), descriptor.max_rep_level());
    let mut reader = ColumnReaderImpl::<T>::new(descriptor, Box::new(Filled(slice.pages(column)?)));
    reader.skip_records(slice.rows.start)?;
    let mut all = Leveled::<T>::new();
    let Leveled { values, definitions, repetitions } = &mut all;
    let (_, _, levels) =
        reader.read_records(slice.rows.len(), Some(definitions), Some(repetitions), values)?;
    let exceeds = |levels: &[i16], most| levels.iter().copied().max() > Some(most);
    if exceeds(definitions, defined) || exceeds(repetitions, repeated) {
        return Err(ParquetError::General("a value lies deeper than its column's type".into()));
    }
    let (mut starts, mut value) = (Vec::with_capacity(slice.rows.len() + 1), 0);
    for level in 0..levels {
        if repetitions.get(level).is_none_or(|&repetition| repetition == 0) {
            starts.push((level, value));
        }
        value += usize::from(definitions.get(level).is_none_or(|&found| found == defined));
    }
    if starts.len() != slice.rows.len() {
        return Err(ParquetError::General("a column has fewer rows than its row group".into()));
    }
    starts.push((levels, value));
    Ok(Box::new(Indexed { all, starts }))
}

impl<T: DataType> Column for Indexed<T> {
    fn encode(
        &mut self,
        rows: &[u32],
        descriptor: ColumnDescPtr,
        properties: &WriterPropertiesPtr,
    ) -> Result<Encoded> {
        let (all, mut taken) = (&self.all, Leveled::<T>::new());
        for run in rows.chunk_by(|row, next| row + 1 == *next) {
            let (start, end) =
                (self.starts[run[0] as usize], self.starts[run[0] as usize + run.len()]);
            taken.definitions.extend(all.definitions.get(start.0..end.0).unwrap_or_default());
            taken.repetitions.extend(all.repetitions.get(start.0..end.0).unwrap_or_default());
            taken.values.extend_from_slice(&all.values[start.1..end.1]);
        }
        taken.encode(descriptor, properties)
    }
}

impl<T: DataType> Leveled<T> {
    pub(super) fn new() -> Leveled<T> {
        Leveled { values: Vec::new(), definitions: Vec::new(), repetitions: Vec::new() }
    }

    pub(super) fn encode(
        &self,
        descriptor: ColumnDescPtr,
        properties: &WriterPropertiesPtr,
    ) -> Result<Encoded> {
        let mut bytes = TrackedWrite::new(Vec::new());
        let pages = Box::new(SerializedPageWriter::new(&mut bytes));
        let writer = get_column_writer(descriptor, properties.clone(), pages);
        let mut writer = get_typed_column_writer::<T>(writer);
        let [definitions, repetitions] = [&self.definitions, &self.repetitions]
            .map(|levels| Some(levels.as_slice()).filter(|levels| !levels.is_empty()));
        writer.write_batch(&self.values, definitions, repetitions)?;
        let metadata = writer.close()?.metadata;
        Ok((bytes.into_inner()?.into(), metadata))
    }
}

/// Leaves out empty pages, which pyarrow can write and the library takes for the column's end.
struct Filled<P>(P);

impl<P: PageReader> Iterator for Filled<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.find(|page| !page.as_ref().is_ok_and(|p| p.is_data_page() && p.num_values() == 0))
    }
}

impl<P: PageReader> PageReader for Filled<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}
