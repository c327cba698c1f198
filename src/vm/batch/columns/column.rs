//! Arrow columns, read a value or a block at a time.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use arrow_array::{Array, RecordBatch};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::ArrowError;
use hashbrown::HashMap;

use super::layout::{Ints, Layout, filled, one, shortened};
use crate::bytecode::Address;
use crate::value::{
    Date, Decimal, Fault, Field, Scratch, Timestamp, Type, Value, fault, folded_name, is_same_name,
};
use crate::vector::{Lanes, Rows};
use crate::vm::{FieldRef, FieldsRead, Row};

pub(crate) struct Column<'b> {
    pub(crate) ty: Type,
    pub(crate) len: usize,
    pub(crate) nulls: Option<NullBuffer>,
    pub(crate) layout: Layout<'b>,
    /// For a dictionary's values: the ones that pass each instruction's test, block by block.
    pub(crate) tested: RefCell<HashMap<Address, Option<Vec<Rows>>>>,
    /// For a dictionary's values: whether they are all UTF-8, and the length of the longest.
    pub(crate) is_all_utf8: OnceCell<bool>,
    pub(crate) longest_text: OnceCell<usize>,
}

/// Some bits of a bitmap, as rows of a block. Bits past the end of `rows` mean nothing.
#[inline(always)]
pub(crate) fn bits(bitmap: &BooleanBuffer, rows: Range<usize>) -> Rows {
    let start = bitmap.offset() + rows.start;
    if cfg!(target_endian = "little")
        && start.is_multiple_of(8)
        && let Some(bytes) = bitmap.values()[start / 8..].get(..size_of::<Rows>())
    {
        return bytemuck::pod_read_unaligned(bytes);
    }
    let (mut block, words) = (Rows::NONE, bitmap.inner().bit_chunks(start, rows.len()));
    block.0.iter_mut().zip(words.iter_padded()).for_each(|(word, bits)| *word = bits);
    block
}

impl<'b> Column<'b> {
    pub(crate) fn new(array: &'b dyn Array) -> Option<Column<'b>> {
        let ty = Type::from_arrow(array.data_type())?;
        Some(Column::of(ty, array.len(), array.logical_nulls(), Layout::of(array)?))
    }

    pub(crate) fn of(
        ty: Type,
        len: usize,
        nulls: Option<NullBuffer>,
        layout: Layout<'b>,
    ) -> Column<'b> {
        let (tested, is_all_utf8, longest_text) = Default::default();
        Column { ty, len, nulls, layout, tested, is_all_utf8, longest_text }
    }

    /// Which of `rows` are not NULL. Bits past their end mean nothing.
    #[inline(always)]
    pub(crate) fn present(&self, rows: Range<usize>) -> Rows {
        match &self.nulls {
            Some(nulls) => bits(nulls.inner(), rows),
            None => Rows::ALL,
        }
    }

    #[inline]
    pub(crate) fn get<'a>(&self, row: usize, scratch: &'a Scratch) -> Value<'a>
    where
        'b: 'a,
    {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return Value::Null;
        }
        match &self.layout {
            Layout::Ints(ints) => match (ints.get(row), &self.ty) {
                (days, Type::Date) => Date(days as i32).into(),
                (micros, Type::Timestamp | Type::TimestampNtz) => Timestamp(micros).into(),
                (units, Type::Decimal(_, scale)) => Decimal::of_type(units.into(), *scale).into(),
                (number, _) => number.into(),
            },
            Layout::Wide(units) => Decimal::of_type(units[row], self.ty.scale()).into(),
            Layout::Doubles(numbers) => numbers[row].into(),
            Layout::Text(text) => text.get(row, scratch).into(),
            Layout::Numbers(numbers) => numbers.get(row),
            Layout::Values(values) => values[row],
            _ => self.get_indirect(row, scratch),
        }
    }

    fn get_indirect<'a>(&self, row: usize, scratch: &'a Scratch) -> Value<'a>
    where
        'b: 'a,
    {
        match &self.layout {
            Layout::Floats(fill) => one(fill, row).into(),
            Layout::Bools(flags) => flags.value(row).into(),
            Layout::Dictionary(keys, values) => values.get(keys.get(row) as usize, scratch),
            Layout::List(span, items) => {
                Value::Array(scratch.collect(span.get(row).map(|at| items.get(at, scratch))))
            }
            Layout::Map(span, entries) => {
                let entry = |at| (entries[0].get(at, scratch), entries[1].get(at, scratch));
                Value::Map(scratch.collect(span.get(row).map(entry)))
            }
            Layout::Struct(members) => Value::Struct(
                scratch.collect(members.iter().map(|member| member.get(row, scratch))),
            ),
            Layout::Object(members) => {
                Value::Map(scratch.collect(members.iter().map(|(name, member)| {
                    (Value::Text(scratch.text(name)), member.get(row, scratch))
                })))
            }
            Layout::Binary(bytes) => bytes.bytes(row).into(),
            Layout::FixedBinary(array) => array.value(row).into(),
            Layout::Other(get) => get(row),
            _ => self.get(row, scratch),
        }
    }

    /// The values of any number of rows.
    pub(crate) fn values<'a>(&self, rows: Range<usize>, scratch: &'a Scratch) -> &'a [Value<'a>]
    where
        'b: 'a,
    {
        let arena = scratch.arena();
        let values = match (&self.layout, &self.ty) {
            (Layout::Ints(ints), ty) if ty.is_integer() => arena.alloc_slice_fill_iter(
                ints.full(rows.clone(), scratch).iter().map(|&it| Value::Int(it)),
            ),
            (Layout::Text(text), _) => arena.alloc_slice_fill_iter(
                text.slices(rows.clone(), scratch).iter().map(|&it| Value::Text(it)),
            ),
            _ => return arena.alloc_slice_fill_iter(rows.map(|row| self.get(row, scratch))),
        };
        if let Some(nulls) = &self.nulls {
            values
                .iter_mut()
                .zip(rows)
                .filter(|&(_, row)| nulls.is_null(row))
                .for_each(|(value, _)| *value = Value::Null);
        }
        values
    }

    /// Whether [`Column::lanes`] builds values for the rows that are wanted alone.
    pub(crate) fn is_read_by_row(&self) -> bool {
        use Layout::*;
        matches!(
            self.layout,
            Binary(_)
                | FixedBinary(_)
                | Dictionary(..)
                | List(..)
                | Map(..)
                | Struct(_)
                | Object(_)
                | Other(_)
        )
    }

    /// The values of `rows`, of which only the `wanted` ones need be right.
    pub(crate) fn lanes<'a>(
        &'a self,
        rows: Range<usize>,
        wanted: &Rows,
        scratch: &'a Scratch,
    ) -> Lanes<'a> {
        let arena = scratch.arena();
        match (&self.layout, &self.ty) {
            (Layout::Ints(ints), Type::Date) => {
                Lanes::Date(bytemuck::cast_slice(ints.narrow(rows, scratch)))
            }
            (Layout::Ints(ints), Type::Timestamp | Type::TimestampNtz) => {
                Lanes::Timestamp(bytemuck::cast_slice(ints.full(rows, scratch)))
            }
            (Layout::Ints(ints), &Type::Decimal(_, scale)) => {
                Lanes::ShortDecimal(ints.full(rows, scratch), scale)
            }
            (Layout::Ints(ints @ (Ints::Narrow(_) | Ints::IntoNarrow(_))), _) => {
                Lanes::NarrowInt(ints.narrow(rows, scratch))
            }
            (Layout::Ints(ints), _) => Lanes::Int(ints.full(rows, scratch)),
            (Layout::Wide(units), ty) => match shortened(&units[rows.clone()], scratch) {
                Some(short) => Lanes::ShortDecimal(short, ty.scale()),
                None => Lanes::Decimal(&units[rows], ty.scale()),
            },
            (Layout::Doubles(numbers), _) => Lanes::Float(&numbers[rows]),
            (Layout::Numbers(numbers), _) => Lanes::Numbers(arena.alloc(numbers.slice(rows))),
            (Layout::Values(values), _) => Lanes::Values(&values[rows]),
            (Layout::Floats(fill), _) => Lanes::Float(filled(fill, rows, scratch)),
            (Layout::Bools(flags), _) => Lanes::Bool(arena.alloc(bits(flags, rows))),
            (&Layout::Text(text), _) => Lanes::Text(text.slices(rows, scratch)),
            _ => {
                let values = arena.alloc_slice_fill_copy(rows.len(), Value::Null);
                (*wanted & self.present(rows.clone()))
                    .for_each(|row| values[row] = self.get(rows.start + row, scratch));
                Lanes::Values(values)
            }
        }
    }

    /// Whether the values are in the form that `field`'s type computes with.
    fn suits(&self, field: &Field) -> bool {
        match (&self.ty, field.arriving_ty()) {
            (_, Type::Any) => true,
            (Type::Decimal(found, scale), Type::Decimal(wanted, same)) => {
                found <= wanted && scale == same
            }
            (found, wanted) if found.is_integer() => wanted.is_integer(),
            (found, wanted) => found == wanted,
        }
    }
}

/// The columns of one batch that a program reads.
pub(crate) struct Columns<'b> {
    by_field: Vec<Option<Column<'b>>>,
    /// Whether every column has its field's type. Only the row VM converts values.
    suit_their_fields: bool,
}

impl<'b> Columns<'b> {
    pub(crate) fn new<'r>(
        batch: &'b RecordBatch,
        read: impl Iterator<Item = FieldRef<'r>>,
    ) -> Result<Columns<'b>, ArrowError> {
        let mut columns = Columns::empty();
        for field in read {
            if is_spelt_otherwise(batch, &field) {
                let (len, nothing) = (batch.num_rows(), Layout::Other(Box::new(|_| Value::Null)));
                let nulls = Some(NullBuffer::new_null(len));
                columns.add(field.index(), Column::of(Type::Any, len, nulls, nothing));
                continue;
            }
            let position = position(batch, field)?;
            refuse_coded(batch.schema_ref().field(position))?;
            let array = batch.column(position);
            let column = Column::new(array).ok_or_else(|| {
                let (name, ty) = (field.name(), array.data_type());
                ArrowError::SchemaError(format!(
                    "conditions cannot read column `{name}` of type {ty}"
                ))
            })?;
            let column = column.with_binary_as_text(field.arriving_ty());
            columns.suit_their_fields &= column.suits(&field);
            let is_as_declared = column.ty == *field.arriving_ty();
            columns.add(field.index(), if is_as_declared { column } else { column.into_untyped() });
        }
        Ok(columns)
    }

    pub(crate) fn empty() -> Columns<'b> {
        Columns { by_field: Vec::new(), suit_their_fields: true }
    }

    pub(crate) fn add(&mut self, field: usize, column: Column<'b>) {
        self.by_field.resize_with(self.by_field.len().max(field + 1), || None);
        self.by_field[field] = Some(column);
    }

    /// Whether the batch VM can run on `rows`. Otherwise the row VM must, which converts values, and
    /// fails a row that has invalid text in one of the `decoded` fields.
    #[inline]
    pub(crate) fn suit_a_block(&self, rows: Range<usize>, decoded: &[u32]) -> bool {
        self.suit_their_fields && self.invalid_field(rows, decoded).is_none()
    }

    #[inline]
    fn invalid_field(&self, rows: Range<usize>, decoded: &[u32]) -> Option<u32> {
        decoded.iter().copied().find(|&field| !self.column(field).is_utf8(rows.clone()))
    }

    /// One past the last field that is read.
    pub(crate) fn width(&self) -> usize {
        self.by_field.len()
    }

    #[inline]
    pub(crate) fn column(&self, field: impl Into<u32>) -> &Column<'b> {
        self.by_field[field.into() as usize]
            .as_ref()
            .expect("a program reads only the fields it lists")
    }

    pub(crate) fn row(&self, row: usize) -> ColumnRow<'_, 'b> {
        ColumnRow { columns: self, row }
    }
}

/// Whether `field` is a spelling of dotted names that the batch lacks, though it has another of each.
fn is_spelt_otherwise(batch: &RecordBatch, field: &Field) -> bool {
    let has =
        |name: &str| batch.schema_ref().fields().iter().any(|it| is_same_name(it.name(), name));
    field.is_optional()
        && !has(field.name())
        && field.paths.iter().all(|(path, _)| (1..=path.parts()).any(|end| has(path.key(0..end))))
}

/// The column of a field's name, or else the only one that differs from it just in letter case.
fn position(batch: &RecordBatch, field: FieldRef<'_>) -> Result<usize, ArrowError> {
    let (columns, name) = (batch.schema_ref().fields(), field.name());
    let exact = |at: &usize| columns.get(*at).is_some_and(|column| column.name() == name);
    if let Some(at) = [field.index()].into_iter().chain(0..columns.len()).find(exact) {
        return Ok(at);
    }
    let lower = folded_name(name);
    let mut alike = (0..columns.len()).filter(|&at| folded_name(columns[at].name()) == lower);
    match (alike.next(), alike.next()) {
        (Some(at), None) => Ok(at),
        (None, _) => Err(ArrowError::SchemaError(format!("the batch has no column `{name}`"))),
        _ => Err(ArrowError::SchemaError(format!("several columns answer to `{name}`"))),
    }
}

fn refuse_coded(column: &arrow_schema::Field) -> Result<(), ArrowError> {
    crate::value::coded_extension(column).map_or(Ok(()), |extension| {
        Err(ArrowError::SchemaError(format!(
            "conditions cannot read column `{}`: the extension type {extension} stores codes for \
            its values; convert the column to text or another plain type",
            column.name()
        )))
    })
}

/// One row of a batch.
pub(crate) struct ColumnRow<'c, 'b> {
    columns: &'c Columns<'b>,
    row: usize,
}

impl Row for ColumnRow<'_, '_> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.columns.column(field.index() as u32).get(self.row, scratch)
    }

    #[inline]
    fn check(&self, read: FieldsRead<'_>, _: &Scratch) -> Result<(), Fault> {
        self.columns.invalid_field(self.row..self.row + 1, read.decoded).map_or(Ok(()), |field| {
            let fault = fault!("INVALID_UTF8_STRING", "the text is not valid UTF-8");
            Err(fault.in_field(read.fields[field as usize].name()))
        })
    }
}
