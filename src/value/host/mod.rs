//! A host's Rust types as SQL values.

mod times;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::{Date, Decimal, Interval, OwnedValue, Scratch, Timestamp, Type, Value};

/// A Rust type that can be a field of a derived [`Row`](crate::Row).
///
/// | Rust | SQL |
/// |---|---|
/// | `bool`, `f32`, `f64`, `i8` to `i64` | boolean, float, double, tinyint to bigint |
/// | `u8`, `u16`, `u32`; `u64`, `usize` | The next wider integer; decimal(20,0) |
/// | `String`, `str`, `char`; `Vec<u8>`, `[u8]` | string; binary |
/// | Either `Decimal` | An untyped exact number, unless `#[row(decimal(12, 2))]` declares a type |
/// | `Option<T>`; `&T`, `Box`, `Rc`, `Arc`, `Cow` | NULL for `None`; what they point at |
/// | `Vec`, slices, arrays, sets; `HashMap`, `BTreeMap` | array; map |
/// | A struct, a newtype or an enum without data that derives `Row` | struct; its content; the variant's name |
/// | [`Date`], [`Timestamp`], `SystemTime`; [`Interval`], `Duration` | date, timestamp; intervals |
/// | With the features `jiff` and `chrono`, their dates, times and durations | The same; `timestamp_ntz` without a zone |
/// | `serde_json::Value`, [`Value`], [`OwnedValue`] | Untyped |
///
/// Times are cut to microseconds. Any other type needs two lines:
///
/// ```
/// use rowshunt::{Scratch, ToValue, Type, Value};
///
/// struct Code([u8; 3]);
///
/// impl ToValue for Code {
///     fn sql_type() -> Type { Type::String }
///     fn to_value<'a>(&'a self, _: &'a Scratch) -> Value<'a> { str::from_utf8(&self.0).ok().into() }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "conditions cannot read a field of type `{Self}`",
    label = "this type has no SQL counterpart",
    note = "leave the field out with `#[row(skip)]`, or give its type `#[derive(Row)]` or `impl ToValue`",
    note = "the dates and times of jiff and chrono need rowshunt's features of those names"
)]
pub trait ToValue {
    /// The type that conditions see.
    fn sql_type() -> Type;

    /// This value, in that type. What cannot be borrowed can be built in `scratch`.
    fn to_value<'a>(&'a self, scratch: &'a Scratch) -> Value<'a>;

    /// The type of a slice of these, so that bytes can be `binary`.
    #[doc(hidden)]
    fn slice_type() -> Type {
        Type::array(Self::sql_type())
    }

    #[doc(hidden)]
    #[inline]
    fn slice_value<'a>(items: &'a [Self], scratch: &'a Scratch) -> Value<'a>
    where
        Self: Sized,
    {
        array(items.iter(), scratch)
    }
}

#[inline]
fn array<'a, T: ToValue + 'a>(
    items: impl ExactSizeIterator<Item = &'a T>,
    scratch: &'a Scratch,
) -> Value<'a> {
    Value::Array(scratch.arena().alloc_slice_fill_iter(items.map(|item| item.to_value(scratch))))
}

#[inline]
fn map<'a, K: ToValue + 'a, V: ToValue + 'a>(
    entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    scratch: &'a Scratch,
) -> Value<'a> {
    let entries = entries.map(|(key, value)| (key.to_value(scratch), value.to_value(scratch)));
    Value::Map(scratch.arena().alloc_slice_fill_iter(entries))
}

/// Each entry: any generic parameters, the Rust type, the SQL type, and how a value is made.
macro_rules! to_values {
    ($($({$($parameters:tt)*})? for $rust:ty: $sql:expr, |$own:ident, $scratch:pat_param| $value:expr;)*) => {$(
        impl $(<$($parameters)*>)? ToValue for $rust {
            fn sql_type() -> Type {
                $sql
            }

            #[inline]
            fn to_value<'a>(&'a self, $scratch: &'a Scratch) -> Value<'a> {
                let $own = self;
                $value.into()
            }
        }
    )*};
}
use to_values;

to_values! {
    for bool: Type::Boolean, |truth, _| *truth;
    for i8: Type::TinyInt, |number, _| *number;
    for i16: Type::SmallInt, |number, _| *number;
    for i32: Type::Int, |number, _| *number;
    for i64: Type::BigInt, |number, _| *number;
    for isize: Type::BigInt, |number, _| *number as i64;
    for u16: Type::Int, |number, _| *number;
    for u32: Type::BigInt, |number, _| *number;
    for u64: Type::Decimal(20, 0), |number, _| Decimal::of_type(i128::from(*number), 0);
    for usize: Type::Decimal(20, 0), |number, _| Decimal::of_type(*number as i128, 0);
    for f32: Type::Float, |number, _| *number;
    for f64: Type::Double, |number, _| *number;
    for Decimal: Type::Any, |number, _| *number;
    for rust_decimal::Decimal: Type::Any, |number, _| *number;
    for str: Type::String, |text, _| text;
    for String: Type::String, |text, _| text;
    for char: Type::String, |letter, scratch| scratch.text(letter.encode_utf8(&mut [0; 4]));
    for Date: Type::Date, |date, _| *date;
    for Timestamp: Type::Timestamp, |time, _| *time;
    for Interval: Type::Interval, |interval, _| *interval;
    for Value<'_>: Type::Any, |value, _| *value;
    for OwnedValue: Type::Any, |owned, _| owned.value();

    {T: ToValue} for Option<T>: T::sql_type(), |it, scratch| it.as_ref().map(|it| it.to_value(scratch));
    {T: ToValue + ?Sized} for &T: T::sql_type(), |it, scratch| T::to_value(it, scratch);
    {T: ToValue + ?Sized} for Box<T>: T::sql_type(), |it, scratch| T::to_value(it, scratch);
    {T: ToValue + ?Sized} for Rc<T>: T::sql_type(), |it, scratch| T::to_value(it, scratch);
    {T: ToValue + ?Sized} for Arc<T>: T::sql_type(), |it, scratch| T::to_value(it, scratch);
    {T: ToValue + ToOwned + ?Sized} for Cow<'_, T>: T::sql_type(), |it, scratch| T::to_value(it, scratch);

    {T: ToValue} for [T]: T::slice_type(), |items, scratch| T::slice_value(items, scratch);
    {T: ToValue} for Vec<T>: T::slice_type(), |items, scratch| T::slice_value(items, scratch);
    {T: ToValue, const N: usize} for [T; N]: T::slice_type(), |items, scratch| T::slice_value(items, scratch);
    {T: ToValue} for VecDeque<T>: Type::array(T::sql_type()), |items, scratch| array(items.iter(), scratch);
    {T: ToValue} for BTreeSet<T>: Type::array(T::sql_type()), |items, scratch| array(items.iter(), scratch);
    {T: ToValue, S} for HashSet<T, S>: Type::array(T::sql_type()), |items, scratch| array(items.iter(), scratch);
    {K: ToValue, V: ToValue} for BTreeMap<K, V>:
        Type::map(K::sql_type(), V::sql_type()), |entries, scratch| map(entries.iter(), scratch);
    {K: ToValue, V: ToValue, S} for HashMap<K, V, S>:
        Type::map(K::sql_type(), V::sql_type()), |entries, scratch| map(entries.iter(), scratch);
}

impl ToValue for u8 {
    fn sql_type() -> Type {
        Type::SmallInt
    }

    #[inline]
    fn to_value<'a>(&'a self, _: &'a Scratch) -> Value<'a> {
        (*self).into()
    }

    fn slice_type() -> Type {
        Type::Binary
    }

    #[inline]
    fn slice_value<'a>(bytes: &'a [u8], _: &'a Scratch) -> Value<'a> {
        bytes.into()
    }
}
