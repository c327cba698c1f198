//! Functions, operators and literals of dates, timestamps and intervals.

mod arithmetic;
pub(super) mod calendar;
pub(super) mod clock;
pub(super) mod epoch;
mod interval;
pub(crate) mod literal;
pub(super) mod make;
pub(super) mod parts;
pub(super) mod patterns;
pub(super) mod sequence;
mod shift;
pub(super) mod truncate;
mod unit;

pub(super) use self::arithmetic::arithmetic;
use super::Call;
use crate::coerce::Coercer;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::time::Zone;
use crate::value::{Fault, Type, fault};

impl Coercer {
    /// The zone in which values of a timestamp type have their dates and hours.
    fn zone_of(&self, ty: &Type) -> Zone {
        if *ty == Type::TimestampNtz { Zone::UTC } else { self.settings.zone }
    }
}

impl Call<'_> {
    /// An argument as a timestamp of either type, with its zone.
    fn any_timestamp(&self, index: usize) -> Result<(Expr, Zone), Diagnostic> {
        let ty = timestamp_type(self.arg(index)?.ty());
        Ok((self.arg_as(index, &ty)?, self.zone_of(&ty)))
    }

    /// An argument as `ty`, for a parameter that takes only the types that it `accepts`.
    fn arg_among(
        &self,
        index: usize,
        accepts: impl Fn(&Type) -> bool,
        ty: &Type,
    ) -> Result<Expr, Diagnostic> {
        match self.arg(index)?.ty() {
            given if accepts(given) || matches!(given, Type::Null | Type::Any) => {
                self.arg_as(index, ty)
            }
            _ => Err(self.bad_argument(index, &format!("of type {ty}"))),
        }
    }
}

/// The type of timestamp as which a value of type `ty` is read.
fn timestamp_type(ty: &Type) -> Type {
    if *ty == Type::TimestampNtz { Type::TimestampNtz } else { Type::Timestamp }
}

fn parse_zone(name: &str) -> Result<Zone, Fault> {
    Zone::parse(name).ok_or_else(|| {
        fault!(
            "INVALID_TIMEZONE",
            "the time zone is unknown; use a region such as Europe/Paris, or an offset such as +01:00"
        )
    })
}

#[cold]
fn overflow() -> Fault {
    fault!("DATETIME_OVERFLOW", "the date or time is out of range")
}

#[cold]
fn interval_overflow() -> Fault {
    fault!("INTERVAL_ARITHMETIC_OVERFLOW", "the interval is out of range")
}

/// Spark reports some overflows of dates and intervals as it does those of numbers.
#[cold]
fn number_overflow() -> Fault {
    fault!("ARITHMETIC_OVERFLOW", "the date or interval is out of range")
}
