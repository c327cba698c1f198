//! Derives a host function's SQL types, and its handling of NULL, from a closure's Rust types.

use std::any::type_name;
use std::fmt::Display;

use super::HostFunction;
use crate::value::{Date, Decimal, Scratch, Timestamp, Type, Value};

/// A type that a closure can take.
///
/// | Rust | SQL |
/// |---|---|
/// | `bool`, `f32`, `f64` | boolean, float, double |
/// | any integer | the narrowest that holds it, up to bigint |
/// | `&str`, `String`, `&[u8]`, `Vec<u8>` | string, binary |
/// | [`rust_decimal::Decimal`] | any number, with its own scale |
/// | [`Date`], [`Timestamp`] | date, timestamp |
/// | `Option<T>` | NULL is passed in. For other types it gives NULL without a call. |
pub trait HostArgument {
    /// This type, borrowing from a row.
    #[doc(hidden)]
    type Of<'a>;

    #[doc(hidden)]
    const TYPE: Type;

    #[doc(hidden)]
    const ACCEPTS_NULL: bool = false;

    /// `None` if the Rust type cannot hold the value.
    #[doc(hidden)]
    fn read(value: Value<'_>) -> Option<Self::Of<'_>>;
}

/// A type that a closure can return: an owned or `'static` [`HostArgument`], in an `Option` for
/// NULL, or in a `Result` whose error fails the row.
pub trait HostResult {
    #[doc(hidden)]
    const TYPE: Type;

    #[doc(hidden)]
    fn into_value(self, scratch: &Scratch) -> Result<Value<'_>, String>;
}

/// A [`HostFunction`], or a closure of up to eight [`HostArgument`]s that returns a [`HostResult`].
pub trait IntoHostFunction<Signature> {
    #[doc(hidden)]
    fn into_host_function(self) -> HostFunction;
}

impl IntoHostFunction<HostFunction> for HostFunction {
    fn into_host_function(self) -> HostFunction {
        self
    }
}

/// Each entry: the Rust type, the SQL type, how a value is read, and how one is made.
macro_rules! host_types {
    ($(
        $rust:ty $(as $of:ty)?: $ty:ident, $variant:ident($part:ident) => $read:expr,
        |$own:ident, $scratch:pat_param| $make:expr;
    )*) => {$(
        impl HostArgument for $rust {
            type Of<'a> = host_types!(@first $($of,)? $rust);

            const TYPE: Type = Type::$ty;

            fn read(value: Value<'_>) -> Option<Self::Of<'_>> {
                match value {
                    Value::$variant($part) => $read,
                    _ => None,
                }
            }
        }

        impl HostResult for $rust {
            const TYPE: Type = Type::$ty;

            fn into_value(self, $scratch: &Scratch) -> Result<Value<'_>, String> {
                let $own = self;
                Ok($make.into())
            }
        }
    )*};
    (@first $first:ty $(, $other:ty)?) => { $first };
    (@integers $($rust:ty: $ty:ident),*) => {
        host_types! {$(
            $rust: $ty, Int(number) => TryInto::try_into(i128::from(number)).ok(),
            |number, _| i64::try_from(number as i128).map_err(|_| "the result does not fit bigint")?;
        )*}
    };
}

host_types! {
    bool: Boolean, Bool(truth) => Some(truth), |truth, _| truth;
    f32: Float, Float(number) => Some(number as f32), |number, _| number;
    f64: Double, Float(number) => Some(number), |number, _| number;
    &str as &'a str: String, Text(text) => Some(text), |text, scratch| scratch.text(text);
    String: String, Text(text) => Some(text.into()), |text, scratch| scratch.text(&text);
    &[u8] as &'a [u8]: Binary, Binary(bytes) => Some(bytes), |bytes, scratch| scratch.slice(bytes);
    Vec<u8>: Binary, Binary(bytes) => Some(bytes.into()), |bytes, scratch| scratch.slice(&bytes);
    Date: Date, Date(date) => Some(date), |date, _| date;
    Timestamp: Timestamp, Timestamp(time) => Some(time), |time, _| time;
}

host_types! {
    @integers i8: TinyInt, i16: SmallInt, i32: Int, i64: BigInt, isize: BigInt,
    u8: SmallInt, u16: Int, u32: BigInt, u64: BigInt, usize: BigInt
}

impl HostArgument for rust_decimal::Decimal {
    type Of<'a> = Self;

    const TYPE: Type = Type::Number;

    fn read(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Int(number) => Some(number.into()),
            Value::Float(number) => Decimal::from_float(number)?.try_into().ok(),
            Value::Decimal(number) => number.try_into().ok(),
            _ => None,
        }
    }
}

impl HostResult for rust_decimal::Decimal {
    const TYPE: Type = Type::Number;

    fn into_value(self, _: &Scratch) -> Result<Value<'_>, String> {
        Ok(self.into())
    }
}

impl<T: HostArgument> HostArgument for Option<T> {
    type Of<'a> = Option<T::Of<'a>>;

    const TYPE: Type = T::TYPE;
    const ACCEPTS_NULL: bool = true;

    fn read(value: Value<'_>) -> Option<Self::Of<'_>> {
        if value.is_null() { Some(None) } else { T::read(value).map(Some) }
    }
}

impl<T: HostResult> HostResult for Option<T> {
    const TYPE: Type = T::TYPE;

    fn into_value(self, scratch: &Scratch) -> Result<Value<'_>, String> {
        self.map_or(Ok(Value::Null), |result| result.into_value(scratch))
    }
}

impl<T: HostResult, E: Display> HostResult for Result<T, E> {
    const TYPE: Type = T::TYPE;

    fn into_value(self, scratch: &Scratch) -> Result<Value<'_>, String> {
        self.map_err(|error| error.to_string())?.into_value(scratch)
    }
}

fn read<'a, T: HostArgument>(arguments: &[Value<'a>], at: usize) -> Result<T::Of<'a>, String> {
    T::read(arguments[at])
        .ok_or_else(|| format!("argument {} does not fit {}", at + 1, type_name::<T>()))
}

// The first `Fn` bound lets the compiler infer the types; the second lets them borrow from any row.
macro_rules! closures {
    ($(($($argument:ident $at:tt),*))*) => {$(
        impl<Closure, R, $($argument),*> IntoHostFunction<fn($($argument),*) -> R> for Closure
        where
            Closure: Fn($($argument),*) -> R + for<'a> Fn($($argument::Of<'a>),*) -> R,
            Closure: Send + Sync + 'static,
            R: HostResult,
            $($argument: HostArgument,)*
        {
            #[allow(unused_variables)]
            fn into_host_function(self) -> HostFunction {
                fn call<R, $($argument),*>(
                    closure: impl Fn($($argument),*) -> R,
                    arguments: ($($argument,)*),
                ) -> R {
                    closure($(arguments.$at),*)
                }
                HostFunction::dynamic([$($argument::TYPE),*], R::TYPE, move |arguments, scratch| {
                    $(if arguments[$at].is_null() && !$argument::ACCEPTS_NULL {
                        return Ok(Value::Null);
                    })*
                    call(&self, ($(read::<$argument>(arguments, $at)?,)*)).into_value(scratch)
                })
            }
        }
    )*};
}

closures! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
