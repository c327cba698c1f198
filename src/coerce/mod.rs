//! Casts and Spark's coercion rules, which fit arguments to the functions that take them.

mod cast;
mod clock;
mod coercer;
mod compare;
mod implicit;
mod lists;
mod settings;
mod untyped;
mod widen;

pub(crate) use cast::{Printer, may_give_null, out_of_range, wrap};
pub(crate) use coercer::{Bound, CastMode, Coercer};
pub(crate) use compare::same_shape;
pub(crate) use implicit::operand_digits;
pub(crate) use lists::{SHORT_LIST, bad_item, in_empty_list};
pub(crate) use settings::Settings;
pub(crate) use untyped::UntypedReader;
pub(crate) use widen::Widening;
