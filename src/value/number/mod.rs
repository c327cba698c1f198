//! Numbers to and from text, as Java and Spark read and write them.

mod notation;
mod numeral;
mod parse;
mod print;
#[cfg(feature = "arrow")]
mod word;

pub(crate) use notation::NumberNotation;
pub(crate) use numeral::Numeral;
pub(crate) use parse::{
    ascii_digit, nearest_float, parse_boolean, parse_decimal, parse_double, parse_float,
    parse_integer, parse_untyped,
};
pub(crate) use print::{write_double, write_float, write_scientific};
#[cfg(feature = "arrow")]
pub(crate) use word::parse_short;
