//! The Rust types that kernels take and return.
//!
//! A kernel's signature is spelled with these, as in `Kernel::new::<(&str, i64), &str>`. That is
//! all that generic code needs to derive its row form, its batch loop and its handling of NULL.
//!
//! | Rust | SQL |
//! |---|---|
//! | `bool`, `&str`, `&[u8]` | boolean, string, binary |
//! | `i64` | any integer; a year-month or day-time interval |
//! | `f64` | double, float |
//! | `i128` | a decimal's units; the scale is in its type |
//! | `Date`, `Timestamp`, `Interval` | date; timestamp with or without zone; calendar interval |
//! | `Array`, `Map` | array, map |
//! | `Value` | anything; as a result it may be NULL |
//! | `Option<T>` | as an argument, NULL is passed in; as a result, NULL can be returned |

#[cfg(feature = "arrow")]
use self::compact::{NarrowInt, ShortDecimal};
#[cfg(feature = "arrow")]
use super::{lanes::Lanes, rows::Rows};
#[cfg(feature = "arrow")]
use crate::value::Scratch;
use crate::value::{Date, Decimal, Interval, Timestamp, Value};

/// Stands for `&[Value]` in a kernel's signature.
pub(crate) struct Array;
/// Stands for `&[(Value, Value)]` in a kernel's signature.
pub(crate) struct Map;

pub(crate) trait Lane: 'static {
    type Of<'a>: Copy + Default + 'a;

    /// Whether a NULL argument reaches the kernel, instead of making the result NULL.
    const ACCEPTS_NULL: bool = false;
    /// Whether a result of this type can stand for NULL.
    #[cfg(feature = "arrow")]
    const HOLDS_NULL: bool = false;
    /// Whether the lane is a plain number, which takes no scratch space and is cheap to compute for every row.
    const FIXED_WIDTH: bool = false;

    fn from_value(value: Value<'_>) -> Option<Self::Of<'_>>;

    /// `scale` is the scale of the result, if it is a decimal.
    fn into_value(lane: Self::Of<'_>, scale: u8) -> Value<'_>;

    /// The lane that a 64-bit register holds, if this is a plain number.
    #[inline(always)]
    fn from_bits<'a>(_: i64) -> Option<Self::Of<'a>> {
        None
    }

    /// The lane as a 64-bit register holds it, if it is a plain number that fits.
    #[inline(always)]
    fn into_bits(_: Self::Of<'_>) -> Option<i64> {
        None
    }

    /// The lane that stores this one's usual values in half the room, or else this one.
    #[cfg(feature = "arrow")]
    type Compact: Lane;
    #[cfg(feature = "arrow")]
    const HAS_COMPACT: bool = false;

    #[cfg(feature = "arrow")]
    fn widen<'a>(compact: <Self::Compact as Lane>::Of<'a>) -> Self::Of<'a>;

    /// `None` if the value does not fit.
    #[cfg(feature = "arrow")]
    fn narrow<'a>(lane: Self::Of<'a>) -> Option<<Self::Compact as Lane>::Of<'a>>;

    /// The vector's own storage, if that is of this type.
    #[cfg(feature = "arrow")]
    fn borrow<'a>(_: Lanes<'a>) -> Option<&'a [Self::Of<'a>]> {
        None
    }

    #[cfg(feature = "arrow")]
    fn into_lanes<'a>(lanes: &'a [Self::Of<'a>], scale: u8, scratch: &'a Scratch) -> Lanes<'a> {
        Lanes::Values(scratch.collect(lanes.iter().map(|&lane| Self::into_value(lane, scale))))
    }

    /// Stores results of which some are NULL.
    #[cfg(feature = "arrow")]
    fn optional_lanes<'a>(
        lanes: &'a [Option<Self::Of<'a>>],
        scale: u8,
        scratch: &'a Scratch,
    ) -> Lanes<'a> {
        let filled = lanes.iter().map(|lane| lane.unwrap_or_default());
        Self::into_lanes(scratch.arena().alloc_slice_fill_iter(filled), scale, scratch)
    }
}

/// Declares that a lane is stored in the room of `$compact`, wherever its values fit in that.
macro_rules! compact_as {
    ($compact:ty $(, $differs:literal)?) => {
        #[cfg(feature = "arrow")]
        type Compact = $compact;
        $(
            #[cfg(feature = "arrow")]
            const HAS_COMPACT: bool = $differs;
        )?

        #[cfg(feature = "arrow")]
        #[inline(always)]
        #[allow(clippy::useless_conversion, reason = "most lanes are their own compact form")]
        fn widen<'a>(compact: <Self::Compact as Lane>::Of<'a>) -> Self::Of<'a> {
            compact.into()
        }

        #[cfg(feature = "arrow")]
        #[inline(always)]
        #[allow(clippy::useless_conversion, reason = "most lanes are their own compact form")]
        fn narrow<'a>(lane: Self::Of<'a>) -> Option<<Self::Compact as Lane>::Of<'a>> {
            lane.try_into().ok()
        }
    };
}

#[cfg(feature = "arrow")]
mod compact;

/// Declares how a lane goes into a register and comes out of one.
macro_rules! in_registers {
    ($from:expr, $into:expr) => {
        #[inline(always)]
        fn from_bits<'a>(bits: i64) -> Option<Self::Of<'a>> {
            Some($from(bits))
        }

        #[inline(always)]
        fn into_bits(lane: Self::Of<'_>) -> Option<i64> {
            $into(lane)
        }
    };
}

macro_rules! lanes {
    ($($marker:ty: $of:ty, $variant:ident $(, $stored:ident, fixed = $fixed:literal)? $({ $($more:tt)* })?;)*) => {$(
        impl Lane for $marker {
            type Of<'a> = $of;

            #[inline]
            fn from_value(value: Value<'_>) -> Option<Self::Of<'_>> {
                match value {
                    Value::$variant(lane) => Some(lane),
                    _ => None,
                }
            }

            #[inline]
            fn into_value(lane: Self::Of<'_>, _: u8) -> Value<'_> {
                Value::$variant(lane)
            }

            $(
                const FIXED_WIDTH: bool = $fixed;

                #[cfg(feature = "arrow")]
                fn borrow<'a>(lanes: Lanes<'a>) -> Option<&'a [$of]> {
                    match lanes {
                        Lanes::$stored(lanes) => Some(lanes),
                        _ => None,
                    }
                }

                #[cfg(feature = "arrow")]
                fn into_lanes<'a>(lanes: &'a [$of], _: u8, _: &'a Scratch) -> Lanes<'a> {
                    Lanes::$stored(lanes)
                }
            )?

            $($($more)*)?
        }
    )*};
}

lanes! {
    i64: i64, Int, Int, fixed = true {
        in_registers!(i64::from, Some);
        compact_as!(NarrowInt, true);
    };
    f64: f64, Float, Float, fixed = true {
        in_registers!(|bits| f64::from_bits(bits as u64), |it: f64| Some(it.to_bits() as i64));
        compact_as!(Self);
    };
    Date: Date, Date, Date, fixed = true {
        in_registers!(|days| Date(days as i32), |date: Date| Some(date.0.into()));
        compact_as!(Self);
    };
    Timestamp: Timestamp, Timestamp, Timestamp, fixed = true {
        in_registers!(Timestamp, |time: Timestamp| Some(time.0));
        compact_as!(Self);
    };
    &'static str: &'a str, Text, Text, fixed = false { compact_as!(Self); };
    &'static [u8]: &'a [u8], Binary { compact_as!(Self); };
    Interval: Interval, Interval { compact_as!(Self); };
    Array: &'a [Value<'a>], Array { compact_as!(Self); };
    Map: &'a [(Value<'a>, Value<'a>)], Map { compact_as!(Self); };
}

impl Lane for bool {
    type Of<'a> = bool;

    const FIXED_WIDTH: bool = true;

    in_registers!(|bits| bits != 0, |truth| Some(i64::from(truth)));
    compact_as!(Self);

    #[inline]
    fn from_value(value: Value<'_>) -> Option<bool> {
        match value {
            Value::Bool(holds) => Some(holds),
            _ => None,
        }
    }

    #[inline]
    fn into_value(holds: Self::Of<'_>, _: u8) -> Value<'_> {
        Value::Bool(holds)
    }

    #[cfg(feature = "arrow")]
    fn into_lanes<'a>(flags: &'a [bool], _: u8, scratch: &'a Scratch) -> Lanes<'a> {
        Lanes::Bool(scratch.arena().alloc(Rows::from_flags(flags)))
    }
}

impl Lane for i128 {
    type Of<'a> = i128;

    const FIXED_WIDTH: bool = true;

    in_registers!(i128::from, |units| i64::try_from(units).ok());
    compact_as!(ShortDecimal, true);

    #[inline]
    fn from_value(value: Value<'_>) -> Option<i128> {
        match value {
            Value::Decimal(number) => Some(number.units()),
            _ => None,
        }
    }

    #[inline]
    fn into_value(units: Self::Of<'_>, scale: u8) -> Value<'_> {
        Value::Decimal(Decimal::of_type(units, scale))
    }

    #[cfg(feature = "arrow")]
    fn borrow<'a>(lanes: Lanes<'a>) -> Option<&'a [i128]> {
        match lanes {
            Lanes::Decimal(units, _) => Some(units),
            _ => None,
        }
    }

    #[cfg(feature = "arrow")]
    fn into_lanes<'a>(units: &'a [i128], scale: u8, _: &'a Scratch) -> Lanes<'a> {
        Lanes::Decimal(units, scale)
    }
}

impl Lane for Value<'static> {
    type Of<'a> = Value<'a>;

    compact_as!(Self);

    #[cfg(feature = "arrow")]
    const HOLDS_NULL: bool = true;

    #[inline]
    fn from_value(value: Value<'_>) -> Option<Value<'_>> {
        (!value.is_null()).then_some(value)
    }

    #[inline]
    fn into_value(value: Self::Of<'_>, _: u8) -> Value<'_> {
        value
    }

    #[cfg(feature = "arrow")]
    fn borrow<'a>(lanes: Lanes<'a>) -> Option<&'a [Value<'a>]> {
        match lanes {
            Lanes::Values(values) => Some(values),
            _ => None,
        }
    }

    #[cfg(feature = "arrow")]
    fn into_lanes<'a>(values: &'a [Value<'a>], _: u8, _: &'a Scratch) -> Lanes<'a> {
        Lanes::Values(values)
    }
}

impl<L: Lane> Lane for Option<L> {
    type Of<'a> = Option<L::Of<'a>>;

    compact_as!(Self);

    const ACCEPTS_NULL: bool = true;
    #[cfg(feature = "arrow")]
    const HOLDS_NULL: bool = true;
    const FIXED_WIDTH: bool = L::FIXED_WIDTH;

    #[inline]
    fn from_value(value: Value<'_>) -> Option<Self::Of<'_>> {
        Some(L::from_value(value))
    }

    #[inline]
    fn into_value(lane: Self::Of<'_>, scale: u8) -> Value<'_> {
        lane.map_or(Value::Null, |lane| L::into_value(lane, scale))
    }

    #[inline(always)]
    fn into_bits(lane: Self::Of<'_>) -> Option<i64> {
        L::into_bits(lane?)
    }

    #[cfg(feature = "arrow")]
    fn into_lanes<'a>(lanes: &'a [Self::Of<'a>], scale: u8, scratch: &'a Scratch) -> Lanes<'a> {
        L::optional_lanes(lanes, scale, scratch)
    }
}
