//! Each Arrow layout, resolved once for a batch to something that reads its buffers in place.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, FixedSizeBinaryArray, GenericListArray, GenericListViewArray,
    OffsetSizeTrait, RunArray, downcast_integer,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use fearless_simd::{Level, dispatch};

use super::column::Column;
use super::offsets::{Offsets, Spans};
use super::text_layout::{TextLayout, Views};
use crate::value::{Decimal, Interval, Scratch, Value};
use crate::vector::Numbers;

const MILLIS_PER_DAY: i64 = 86_400_000;

type Fill<'b, T> = Box<dyn Fn(usize, &mut [T]) + 'b>;

pub(crate) enum Layout<'b> {
    /// Integers whose meaning the column's type gives: numbers, units, days or microseconds.
    Ints(Ints<'b>),
    Wide(&'b [i128]),
    Doubles(&'b [f64]),
    /// Narrower floats, widened from a given row on.
    Floats(Fill<'b, f64>),
    Bools(&'b BooleanBuffer),
    Text(TextLayout<'b>),
    Binary(TextLayout<'b>),
    FixedBinary(&'b FixedSizeBinaryArray),
    /// Each row's position among some values.
    Dictionary(Ints<'b>, Box<Column<'b>>),
    List(Spans<'b>, Box<Column<'b>>),
    Map(Spans<'b>, Box<[Column<'b>; 2]>),
    Struct(Vec<Column<'b>>),
    /// A struct as an untyped object, with its members' names.
    Object(Vec<(String, Column<'b>)>),
    /// Untyped values that are all numbers.
    Numbers(&'b Numbers<'b>),
    /// Untyped values, each of its own kind.
    Values(&'b [Value<'b>]),
    /// A rare type, which is read a value at a time.
    Other(Box<dyn Fn(usize) -> Value<'static> + 'b>),
}

pub(crate) enum Ints<'b> {
    Narrow(&'b [i32]),
    Full(&'b [i64]),
    /// Integers of 8 or 16 bits, widened from a given row on.
    IntoNarrow(Fill<'b, i32>),
    /// Another width or unit, converted from a given row on.
    IntoFull(Fill<'b, i64>),
}

impl<'b> Ints<'b> {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> i64 {
        match self {
            Ints::Narrow(values) => values[row].into(),
            Ints::Full(values) => values[row],
            Ints::IntoNarrow(fill) => one(fill, row).into(),
            Ints::IntoFull(fill) => one(fill, row),
        }
    }

    /// The values of `rows` in 64 bits.
    pub(crate) fn full(&self, rows: Range<usize>, scratch: &'b Scratch) -> &'b [i64] {
        match self {
            Ints::Full(values) => &values[rows],
            Ints::IntoFull(fill) => filled(fill, rows, scratch),
            _ => scratch
                .arena()
                .alloc_slice_fill_iter(self.narrow(rows, scratch).iter().map(|&it| it.into())),
        }
    }

    /// The values of `rows`, cut to 32 bits.
    pub(crate) fn narrow(&self, rows: Range<usize>, scratch: &'b Scratch) -> &'b [i32] {
        match self {
            Ints::Narrow(values) => &values[rows],
            Ints::IntoNarrow(fill) => filled(fill, rows, scratch),
            _ => scratch
                .arena()
                .alloc_slice_fill_iter(self.full(rows, scratch).iter().map(|&it| it as i32)),
        }
    }
}

/// The units of decimals in 64 bits, if they all fit.
pub(crate) fn shortened<'a>(units: &[i128], scratch: &'a Scratch) -> Option<&'a [i64]> {
    let short = scratch.arena().alloc_slice_fill_copy(units.len(), 0);
    let lost = dispatch!(Level::new(), _ => {
        let mut lost = 0;
        for (short, halves) in short.iter_mut().zip(bytemuck::cast_slice::<_, [i64; 2]>(units)) {
            let [low, high] = if cfg!(target_endian = "little") { *halves } else { [halves[1], halves[0]] };
            *short = low;
            lost |= high ^ (low >> 63);
        }
        lost
    });
    (lost == 0).then_some(short)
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
    Layout::Ints(Ints::IntoFull(converting(values, convert)))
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

fn small<'b>(values: &'b [impl Copy + Into<i32>]) -> Layout<'b> {
    Layout::Ints(Ints::IntoNarrow(converting(values, Into::into)))
}

fn packed<'b, T: ByteArrayType>(
    array: &'b dyn Array,
    offsets: fn(&'b [T::Offset]) -> Offsets<'b>,
) -> TextLayout<'b> {
    let array = array.as_bytes::<T>();
    TextLayout::Packed(offsets(array.value_offsets()), array.value_data())
}

fn views<T: ByteViewType>(array: &dyn Array) -> TextLayout<'_> {
    let array = array.as_byte_view::<T>();
    TextLayout::Views(Views { views: array.views(), buffers: array.data_buffers() })
}

fn list<'b, O: OffsetSizeTrait>(
    array: &'b GenericListArray<O>,
    offsets: fn(&'b [O]) -> Offsets<'b>,
) -> Option<Layout<'b>> {
    Some(Layout::List(
        Spans::Offsets(offsets(array.value_offsets())),
        Column::new(array.values())?.into(),
    ))
}

fn list_view<O: OffsetSizeTrait>(array: &GenericListViewArray<O>) -> Option<Layout<'_>> {
    let span = |row| {
        let start = array.value_offset(row).as_usize();
        start..start + array.value_size(row).as_usize()
    };
    Some(Layout::List(Spans::Computed(Box::new(span)), Column::new(array.values())?.into()))
}

fn runs<R: RunEndIndexType>(array: &RunArray<R>) -> Option<Layout<'_>> {
    let fill = |start, out: &mut [i64]| {
        (start..).zip(out).for_each(|(row, out)| *out = array.get_physical_index(row) as i64);
    };
    Some(Layout::Dictionary(Ints::IntoFull(Box::new(fill)), Column::new(array.values())?.into()))
}

fn dictionary(array: &dyn Array) -> Option<Layout<'_>> {
    macro_rules! widened {
        ($key:ty, $keys:expr) => {
            match size_of::<<$key as ArrowPrimitiveType>::Native>() {
                ..4 => {
                    Ints::IntoNarrow(converting(values::<$key>($keys), |key| key.as_usize() as i32))
                }
                _ => Ints::IntoFull(converting(values::<$key>($keys), |key| key.as_usize() as i64)),
            }
        };
    }
    let array = array.as_any_dictionary();
    let keys = match array.keys().data_type() {
        DataType::Int32 => Ints::Narrow(values::<Int32Type>(array.keys())),
        DataType::UInt32 if i32::try_from(array.values().len()).is_ok() => {
            Ints::Narrow(bytemuck::cast_slice(values::<UInt32Type>(array.keys())))
        }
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
            DataType::Int8 => small(values::<Int8Type>(array)),
            DataType::Int16 => small(values::<Int16Type>(array)),
            DataType::Int32 => narrow(values::<Int32Type>(array)),
            DataType::Int64 => full(values::<Int64Type>(array)),
            DataType::UInt8 => small(values::<UInt8Type>(array)),
            DataType::UInt16 => small(values::<UInt16Type>(array)),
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
            DataType::Utf8 => Layout::Text(packed::<Utf8Type>(array, Offsets::Small)),
            DataType::LargeUtf8 => Layout::Text(packed::<LargeUtf8Type>(array, Offsets::Large)),
            DataType::Utf8View => Layout::Text(views::<StringViewType>(array)),
            DataType::Binary => Layout::Binary(packed::<BinaryType>(array, Offsets::Small)),
            DataType::LargeBinary => {
                Layout::Binary(packed::<LargeBinaryType>(array, Offsets::Large))
            }
            DataType::BinaryView => Layout::Binary(views::<BinaryViewType>(array)),
            DataType::FixedSizeBinary(_) => Layout::FixedBinary(array.as_fixed_size_binary()),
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
            DataType::List(_) => list(array.as_list::<i32>(), Offsets::Small)?,
            DataType::LargeList(_) => list(array.as_list::<i64>(), Offsets::Large)?,
            DataType::ListView(_) => list_view(array.as_list_view::<i32>())?,
            DataType::LargeListView(_) => list_view(array.as_list_view::<i64>())?,
            &DataType::FixedSizeList(_, size) => Layout::List(
                Spans::Computed(Box::new(move |row| {
                    row * size as usize..(row + 1) * size as usize
                })),
                Column::new(array.as_fixed_size_list().values())?.into(),
            ),
            DataType::Map(..) => {
                let map = array.as_map();
                let entries = [Column::new(map.keys())?, Column::new(map.values())?];
                Layout::Map(Spans::Offsets(Offsets::Small(map.value_offsets())), entries.into())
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
