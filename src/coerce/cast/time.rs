//! Casts to and from dates, timestamps and intervals, other than those of text.

use ethnum::I256;

use super::numeric::{Narrowing, overflow};
use super::pair::Cast;
use crate::coerce::Bound;
use crate::coerce::CastMode;
use crate::ir::{Expr, Hint, Kernel};
use crate::time::{MICROS_PER_DAY, MICROS_PER_SECOND, WallClock, Zone};
use crate::value::decimal::{in_scala_precision, power_of_ten};
use crate::value::{Date, DayTimeUnit, Fault, Timestamp, Type, Value, fault};

/// Holds any count of seconds to the microsecond.
const SECONDS: Type = Type::Decimal(38, 6);

impl Cast<'_> {
    pub(super) fn of_or_into_time(self, expr: Expr) -> Bound {
        match (self.from, self.to) {
            (from, to) if from.is_datetime() && to.is_datetime() => Ok(self.among_datetimes(expr)),
            (Type::Number, _) => self.by_way_of(&SECONDS, expr),
            (_, Type::Timestamp) => self.into_timestamp(expr),
            (Type::Timestamp, _) => self.of_timestamp(expr),
            (Type::Date, to) if self.is_legacy() && (to.is_numeric() || *to == Type::Boolean) => {
                Ok(expr.then_null(to.clone()))
            }
            _ => self.of_or_into_interval(expr),
        }
    }

    fn among_datetimes(self, expr: Expr) -> Expr {
        let is_zoned = [self.from, self.to].contains(&&Type::Timestamp);
        let zone = if is_zoned { self.coercer.settings.zone } else { Zone::UTC };
        let offset = zone.fixed_offset().map(|seconds| i64::from(seconds) * MICROS_PER_SECOND);
        let order = if offset.is_some() { Hint::Monotone } else { Hint::None };
        let kernel = match (self.from, self.to, offset) {
            (_, Type::Date, _) => {
                Kernel::new::<Timestamp, Date>("to_date", move |_, time| zone.wall_clock(time).date)
            }
            // This cast saturates past the year 294,247 rather than fail, so that the index can see
            // through it.
            (Type::Date, _, Some(offset)) => {
                Kernel::new::<Date, Timestamp>("to_timestamp", move |_, Date(days)| {
                    Timestamp(i64::from(days).saturating_mul(MICROS_PER_DAY).saturating_sub(offset))
                })
            }
            (Type::Date, ..) => {
                Kernel::fallible::<Date, Timestamp>("to_timestamp", move |_, day| {
                    zone.start_of_day(day).ok_or_else(overflow)
                })
            }
            (.., Some(0)) => return expr.retyped(self.to.clone()),
            _ => return self.apply_strictly(move_between_zones(self.to, zone), expr),
        };
        self.apply_strictly(kernel.hint(order), expr)
    }

    /// Casts to a timestamp. A number counts seconds since 1970.
    fn into_timestamp(self, expr: Expr) -> Bound {
        const NAME: &str = "to_timestamp";
        let kernel = match *self.from {
            Type::Boolean if self.is_legacy() => {
                Kernel::new::<bool, Timestamp>(NAME, |_, value| Timestamp(value.into()))
            }
            Type::Float | Type::Double => {
                let narrowing = Narrowing::of(&Type::BigInt, self.is_legacy());
                Kernel::fallible::<f64, Timestamp>(NAME, move |_, seconds| {
                    if !seconds.is_finite() {
                        return Err(fault!("CAST_INVALID_INPUT", "the number is not finite"));
                    }
                    narrowing.double(seconds * MICROS_PER_SECOND as f64).map(Timestamp)
                })
            }
            Type::Decimal(_, scale) => Kernel::new::<i128, Timestamp>(NAME, move |_, units| {
                let units = in_scala_precision(units);
                Timestamp(match scale.checked_sub(6) {
                    Some(finer) => units / power_of_ten(finer),
                    None => units.wrapping_mul(power_of_ten(6 - scale)),
                } as i64)
            }),
            _ if self.from.is_integer() => Kernel::new::<i64, Timestamp>(NAME, |_, seconds| {
                Timestamp(seconds.saturating_mul(MICROS_PER_SECOND))
            })
            .hint(Hint::Monotone),
            _ => return Err(self.refused()),
        };
        Ok(self.apply(kernel, expr))
    }

    fn of_timestamp(self, expr: Expr) -> Bound {
        let kernel = match self.to {
            Type::Boolean if self.is_legacy() => {
                Kernel::new::<Timestamp, bool>("to_boolean", |_, time| time.0 != 0)
            }
            Type::BigInt => {
                Kernel::new::<Timestamp, i64>("to_int", |_, t| t.0.div_euclid(MICROS_PER_SECOND))
                    .hint(Hint::Monotone)
            }
            Type::Double => Kernel::new::<Timestamp, f64>("to_double", |_, t| t.0 as f64 / 1e6)
                .hint(Hint::Monotone),
            // Seconds that do not fit are NULL in legacy mode: they do not wrap.
            to if to.is_integer() => {
                let mode = if self.is_legacy() { CastMode::Try } else { self.mode };
                return Cast { mode, ..self }.by_way_of(&Type::BigInt, expr);
            }
            Type::Decimal(..) => {
                let exact = Kernel::new::<Timestamp, i128>("to_decimal", |_, t| t.0.into());
                return self.coercer.cast_in(self.mode, exact.call([expr], SECONDS), self.to);
            }
            to if to.is_numeric() => return self.by_way_of(&Type::Double, expr),
            _ => return Err(self.refused()),
        };
        Ok(self.apply(kernel, expr))
    }

    /// An interval converts to and from a count of its last unit.
    fn of_or_into_interval(self, expr: Expr) -> Bound {
        let strict = if self.is_legacy() { CastMode::Ansi } else { self.mode };
        let count = match (self.from, last_unit(self.from), self.to, last_unit(self.to)) {
            (Type::YearMonth(..), _, Type::YearMonth(..), Some(unit))
            | (Type::DayTime(..), _, Type::DayTime(..), Some(unit)) => {
                if unit == 1 || matches!(self.to, Type::DayTime(_, DayTimeUnit::Second)) {
                    return Ok(expr.retyped(self.to.clone()));
                }
                let truncate = Kernel::new::<i64, i64>("to_interval", move |_, n| n - n % unit);
                return Ok(self.apply(truncate.hint(Hint::Monotone), expr));
            }
            (from, _, _, Some(unit)) if from.as_decimal().is_some() => {
                return Ok(self.apply_strictly(interval_of_count(self.to, unit), expr));
            }
            (Type::DayTime(_, DayTimeUnit::Second), _, Type::Decimal(..), _) => {
                Kernel::new::<i64, i128>("to_decimal", |_, n| n.into()).call([expr], SECONDS)
            }
            (_, Some(unit), to, _) if to.as_decimal().is_some() => {
                Kernel::new::<i64, i64>("to_int", move |_, n| n / unit).call([expr], Type::BigInt)
            }
            _ => return Err(self.refused()),
        };
        self.coercer.cast_in(strict, count, self.to)
    }
}

fn move_between_zones(to: &Type, zone: Zone) -> Kernel {
    let to_instant = *to == Type::Timestamp;
    Kernel::fallible::<Timestamp, Timestamp>("to_timestamp", move |_, time| {
        let moved = if to_instant {
            zone.instant(WallClock::of(time))
        } else {
            zone.wall_clock(time).as_timestamp()
        };
        moved.ok_or_else(overflow)
    })
}

/// The months or microseconds in an interval type's last unit.
fn last_unit(ty: &Type) -> Option<i64> {
    match ty {
        Type::YearMonth(_, last) => Some(last.months()),
        Type::DayTime(_, last) => Some(last.micros()),
        _ => None,
    }
}

fn interval_of_count(to: &Type, unit: i64) -> Kernel {
    let storage = if matches!(to, Type::YearMonth(..)) { Type::Int } else { Type::BigInt };
    let narrowing = Narrowing::of(&storage, false);
    Kernel::fallible::<Value, i64>("to_interval", move |_, count| -> Result<i64, Fault> {
        let count = count.as_exact().ok_or_else(overflow)?;
        let (exact, one) =
            (I256::from(count.units()) * I256::from(unit), power_of_ten(count.scale()));
        let rounded = (exact + exact.signum() * (one / 2)) / one;
        narrowing.whole(rounded.try_into().map_err(|_| overflow())?)
    })
}
