//! Each Arrow layout, resolved once for a batch to something that reads its buffers in place.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, GenericListArray, GenericListViewArray, LargeStringArray,
    OffsetSizeTrait, RunArray, StringArray, StringViewArray, downcast_integer,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use fearless_simd::{Level, dispatch};

use super::column::Column;
use crate::value::{Decimal, Interval, Scratch, Value};

const MILLIS_PER_DAY: i64 = 86_400_000;

type Fill<'b, T> = Box<dyn Fn(usize, &mut [T]) + 'b>;
type Span<'b> = Box<dyn Fn(usize) -> Range<usize> + 'b>;

pub(crate) enum Layout<'b> {
    /// Integers whose meaning the column's type gives: numbers, units, days or microseconds.
    Ints(Ints<'b>),
    Wide(&'b [i128]),
    Doubles(&'b [f64]),
    /// Narrower floats, widened from a given row on.
    Floats(Fill<'b, f64>),
    Bools(&'b BooleanBuffer),
    Text(TextLayout<'b>),
    Binary(&'b dyn Array, fn(&dyn Array, usize) -> &[u8]),
    /// Each row's position among some values.
    Dictionary(Ints<'b>, Box<Column<'b>>),
    List(Span<'b>, Box<Column<'b>>),
    Map(Span<'b>, Box<[Column<'b>; 2]>),
    Struct(Vec<Column<'b>>),
    /// A struct as an untyped object, with its members' names.
    Object(Vec<(String, Column<'b>)>),
    /// Untyped values, each of its own kind.
    Values(&'b [Value<'b>]),
    /// What has no block form of its own.
    Other(Box<dyn Fn(usize) -> Value<'static> + 'b>),
}

pub(crate) enum Ints<'b> {
    Narrow(&'b [i32]),
    Full(&'b [i64]),
    /// Another width or unit, converted from a given row on.
    Converted(Fill<'b, i64>),
}

#[derive(Clone, Copy)]
pub(crate) enum TextLayout<'b> {
    Small(&'b StringArray),
    Large(&'b LargeStringArray),
    View(&'b StringViewArray),
    /// Offsets into a text.
    Cells(&'b [i32], &'b str),
    /// These two are computed.
    Slices(&'b [&'b str]),
    Repeated(&'b str),
}

impl<'b> Ints<'b> {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> i64 {
        match self {
            Ints::Narrow(values) => values[row].into(),
            Ints::Full(values) => values[row],
            Ints::Converted(fill) => one(fill, row),
        }
    }

    pub(crate) fn block<'a>(&self, rows: Range<usize>, scratch: &'a Scratch) -> &'a [i64]
    where
        'b: 'a,
    {
        match self {
            Ints::Narrow(values) => widened(&values[rows], scratch),
            Ints::Full(values) => &values[rows],
            Ints::Converted(fill) => filled(fill, rows, scratch),
        }
    }
}

pub(crate) fn widened<'a>(values: &[i32], scratch: &'a Scratch) -> &'a [i64] {
    let wide = scratch.arena().alloc_slice_fill_copy(values.len(), 0);
    dispatch!(Level::new(), _ => {
        for (wide, &value) in wide.iter_mut().zip(values) {
            *wide = value.into();
        }
    });
    wide
}

pub(crate) fn one<T: Copy + Default>(fill: &Fill<'_, T>, row: usize) -> T {
    let mut value = [T::default()];
    fill(row, &mut value);
    value[0]
}

pub(crate) fn filled<'a, T: Copy + Default>(
    fill: &Fill<'_, T>,
    rows: Range<usize>,
    scratch: &'a Scratch,
) -> &'a [T] {
    let values = scratch.arena().alloc_slice_fill_copy(rows.len(), T::default());
    fill(rows.start, values);
    values
}

impl<'b> TextLayout<'b> {
    pub(crate) fn block<'a>(self, rows: Range<usize>, scratch: &'a Scratch) -> &'a [&'a str]
    where
        'b: 'a,
    {
        // A loop for each layout, so that none asks which it is for each row.
        let arena = scratch.arena();
        match self {
            TextLayout::Small(array) => {
                arena.alloc_slice_fill_iter(rows.map(|row| array.value(row)))
            }
            TextLayout::Large(array) => {
                arena.alloc_slice_fill_iter(rows.map(|row| array.value(row)))
            }
            TextLayout::View(array) => {
                arena.alloc_slice_fill_iter(rows.map(|row| array.value(row)))
            }
            TextLayout::Cells(offsets, text) => {
                let spans = offsets[rows.start..=rows.end].array_windows();
                arena.alloc_slice_fill_iter(spans.map(|&[start, end]| cell(text, start, end)))
            }
            TextLayout::Slices(texts) => &texts[rows],
            TextLayout::Repeated(text) => arena.alloc_slice_fill_copy(rows.len(), text),
        }
    }

    #[inline]
    pub(crate) fn get(self, row: usize) -> &'b str {
        match self {
            TextLayout::Small(array) => array.value(row),
            TextLayout::Large(array) => array.value(row),
            TextLayout::View(array) => array.value(row),
            TextLayout::Cells(offsets, text) => cell(text, offsets[row], offsets[row + 1]),
            TextLayout::Slices(texts) => texts[row],
            TextLayout::Repeated(text) => text,
        }
    }
}

/// Only a NULL can start or end within a character.
#[inline(always)]
fn cell(text: &str, start: i32, end: i32) -> &str {
    text.get(start as usize..end as usize).unwrap_or_default()
}

fn values<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
    array.as_primitive::<T>().values()
}

fn converting<'b, From: Copy, To>(
    values: &'b [From],
    convert: impl Fn(From) -> To + 'b,
) -> Fill<'b, To> {
    Box::new(move |start, out| {
        dispatch!(Level::new(), _ => {
            for (out, &value) in out.iter_mut().zip(&values[start..]) {
                *out = convert(value);
            }
        });
    })
}

fn ints<'b, From: Copy>(values: &'b [From], convert: impl Fn(From) -> i64 + 'b) -> Layout<'b> {
    Layout::Ints(Ints::Converted(converting(values, convert)))
}

fn micros<'b>(values: &'b [i64], unit: TimeUnit) -> Layout<'b> {
    match unit {
        TimeUnit::Second => ints(values, |seconds| seconds.saturating_mul(1_000_000)),
        TimeUnit::Millisecond => ints(values, |millis| millis.saturating_mul(1000)),
        TimeUnit::Microsecond => Layout::Ints(Ints::Full(values)),
        TimeUnit::Nanosecond => ints(values, |nanos| nanos.div_euclid(1000)),
    }
}

fn other<'b>(get: impl Fn(usize) -> Value<'static> + 'b) -> Layout<'b> {
    Layout::Other(Box::new(get))
}

fn between<O: ArrowNativeType>(offsets: &[O]) -> Span<'_> {
    Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())
}

fn list<O: OffsetSizeTrait>(array: &GenericListArray<O>) -> Option<Layout<'_>> {
    Some(Layout::List(between(array.value_offsets()), Column::new(array.values())?.into()))
}

fn list_view<O: OffsetSizeTrait>(array: &GenericListViewArray<O>) -> Option<Layout<'_>> {
    let span = |row| {
        let start = array.value_offset(row).as_usize();
        start..start + array.value_size(row).as_usize()
    };
    Some(Layout::List(Box::new(span), Column::new(array.values())?.into()))
}

fn runs<R: RunEndIndexType>(array: &RunArray<R>) -> Option<Layout<'_>> {
    let fill = |start, out: &mut [i64]| {
        (start..).zip(out).for_each(|(row, out)| *out = array.get_physical_index(row) as i64);
    };
    Some(Layout::Dictionary(Ints::Converted(Box::new(fill)), Column::new(array.values())?.into()))
}

fn dictionary(array: &dyn Array) -> Option<Layout<'_>> {
    macro_rules! widened {
        ($key:ty, $keys:expr) => {
            Ints::Converted(converting(values::<$key>($keys), |key| key.as_usize() as i64))
        };
    }
    let array = array.as_any_dictionary();
    let keys = match array.keys().data_type() {
        DataType::Int32 => Ints::Narrow(values::<Int32Type>(array.keys())),
        key => downcast_integer! { key => (widened, (array.keys())), _ => return None },
    };
    Some(Layout::Dictionary(keys, Column::new(array.values())?.into()))
}

impl<'b> Layout<'b> {
    /// `None` for a type that [`Type::from_arrow`](crate::Type) does not know either.
    pub(crate) fn of(array: &'b dyn Array) -> Option<Layout<'b>> {
        let narrow = |values| Layout::Ints(Ints::Narrow(values));
        let full = |values| Layout::Ints(Ints::Full(values));
        Some(match array.data_type() {
            DataType::Null => other(|_| Value::Null),
            DataType::Boolean => Layout::Bools(array.as_boolean().values()),
            DataType::Int8 => ints(values::<Int8Type>(array), i64::from),
            DataType::Int16 => ints(values::<Int16Type>(array), i64::from),
            DataType::Int32 => narrow(values::<Int32Type>(array)),
            DataType::Int64 => full(values::<Int64Type>(array)),
            DataType::UInt8 => ints(values::<UInt8Type>(array), i64::from),
            DataType::UInt16 => ints(values::<UInt16Type>(array), i64::from),
            DataType::UInt32 => ints(values::<UInt32Type>(array), i64::from),
            DataType::UInt64 => {
                let values = values::<UInt64Type>(array);
                other(|row| Decimal::of_type(values[row].into(), 0).into())
            }
            DataType::Float16 => {
                Layout::Floats(converting(values::<Float16Type>(array), f64::from))
            }
            DataType::Float32 => {
                Layout::Floats(converting(values::<Float32Type>(array), f64::from))
            }
            DataType::Float64 => Layout::Doubles(values::<Float64Type>(array)),
            DataType::Decimal32(..) => narrow(values::<Decimal32Type>(array)),
            DataType::Decimal64(..) => full(values::<Decimal64Type>(array)),
            DataType::Decimal128(..) => Layout::Wide(values::<Decimal128Type>(array)),
            &DataType::Decimal256(_, scale) => {
                let values = values::<Decimal256Type>(array);
                other(move |row| Decimal::of_type(values[row].as_i128(), scale as u8).into())
            }
            DataType::Utf8 => Layout::Text(TextLayout::Small(array.as_string())),
            DataType::LargeUtf8 => Layout::Text(TextLayout::Large(array.as_string())),
            DataType::Utf8View => Layout::Text(TextLayout::View(array.as_string_view())),
            DataType::Binary => {
                Layout::Binary(array, |array, row| array.as_binary::<i32>().value(row))
            }
            DataType::LargeBinary => {
                Layout::Binary(array, |array, row| array.as_binary::<i64>().value(row))
            }
            DataType::BinaryView => {
                Layout::Binary(array, |array, row| array.as_binary_view().value(row))
            }
            DataType::FixedSizeBinary(_) => {
                Layout::Binary(array, |array, row| array.as_fixed_size_binary().value(row))
            }
            DataType::Date32 => narrow(values::<Date32Type>(array)),
            DataType::Date64 => ints(values::<Date64Type>(array), |millis| {
                millis.div_euclid(MILLIS_PER_DAY).clamp(i32::MIN.into(), i32::MAX.into())
            }),
            &DataType::Timestamp(unit, _) => micros(
                match unit {
                    TimeUnit::Second => values::<TimestampSecondType>(array),
                    TimeUnit::Millisecond => values::<TimestampMillisecondType>(array),
                    TimeUnit::Microsecond => values::<TimestampMicrosecondType>(array),
                    TimeUnit::Nanosecond => values::<TimestampNanosecondType>(array),
                },
                unit,
            ),
            &DataType::Duration(unit) => micros(
                match unit {
                    TimeUnit::Second => values::<DurationSecondType>(array),
                    TimeUnit::Millisecond => values::<DurationMillisecondType>(array),
                    TimeUnit::Microsecond => values::<DurationMicrosecondType>(array),
                    TimeUnit::Nanosecond => values::<DurationNanosecondType>(array),
                },
                unit,
            ),
            DataType::Interval(IntervalUnit::YearMonth) => {
                narrow(values::<IntervalYearMonthType>(array))
            }
            DataType::Interval(IntervalUnit::DayTime) => other(|row| {
                let IntervalDayTime { days, milliseconds } =
                    values::<IntervalDayTimeType>(array)[row];
                Interval { months: 0, days, micros: i64::from(milliseconds) * 1000 }.into()
            }),
            DataType::Interval(IntervalUnit::MonthDayNano) => other(|row| {
                let IntervalMonthDayNano { months, days, nanoseconds } =
                    values::<IntervalMonthDayNanoType>(array)[row];
                Interval { months, days, micros: nanoseconds.div_euclid(1000) }.into()
            }),
            DataType::List(_) => list(array.as_list::<i32>())?,
            DataType::LargeList(_) => list(array.as_list::<i64>())?,
            DataType::ListView(_) => list_view(array.as_list_view::<i32>())?,
            DataType::LargeListView(_) => list_view(array.as_list_view::<i64>())?,
            &DataType::FixedSizeList(_, size) => Layout::List(
                Box::new(move |row| row * size as usize..(row + 1) * size as usize),
                Column::new(array.as_fixed_size_list().values())?.into(),
            ),
            DataType::Map(..) => {
                let map = array.as_map();
                let entries = [Column::new(map.keys())?, Column::new(map.values())?];
                Layout::Map(between(map.value_offsets()), entries.into())
            }
            DataType::Struct(_) => Layout::Struct(
                array
                    .as_struct()
                    .columns()
                    .iter()
                    .map(|member| Column::new(member))
                    .collect::<Option<_>>()?,
            ),
            DataType::Dictionary(..) => dictionary(array)?,
            DataType::RunEndEncoded(ends, _) => match ends.data_type() {
                DataType::Int16 => runs(array.as_run::<Int16Type>())?,
                DataType::Int32 => runs(array.as_run::<Int32Type>())?,
                _ => runs(array.as_run::<Int64Type>())?,
            },
            _ => return None,
        })
    }
}
