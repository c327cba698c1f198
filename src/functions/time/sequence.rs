//! `sequence`, of integers, dates and timestamps.

use super::overflow;
use super::shift::plus_interval;
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::time::{MICROS_PER_DAY, Zone};
use crate::value::{Date, Fault, Interval, Scratch, Timestamp, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[Function {
    signature: "sequence(start, stop[, step])",
    aliases: &[],
    about: "The integers, dates or timestamps from `start` to `stop`, by steps of 1 or a day unless given.",
    example: ("sequence(1, 7, 3)", "[1, 4, 7]"),
    bind: sequence,
}];

fn sequence(call: &Call<'_>) -> Bound {
    let mut arguments = call.args()?;
    let is_interval =
        |step: &mut Expr| step.ty().is_ansi_interval() || *step.ty() == Type::Interval;
    let interval = if call.len() == 3 { arguments.pop_if(is_interval) } else { None };
    let (arguments, element) = call.unify(arguments)?;
    let element = match element {
        Type::Any if interval.is_some() => Type::Timestamp,
        Type::Any | Type::Number => Type::BigInt,
        typed => typed,
    };
    let arguments = arguments.into_iter().map(|argument| call.coerce(argument, &element));
    let mut arguments = arguments.collect::<Result<Vec<_>, _>>()?;
    let kernel = if element.is_integer() && interval.is_none() {
        Kernel::variadic::<Array>("sequence", |scratch, arguments| match *arguments {
            [Value::Int(start), Value::Int(stop), ref step @ ..] => {
                let step =
                    if let [Value::Int(step)] = step { *step } else { direction(start, stop) };
                counted(scratch, start, stop, step, Value::Int)
            }
            _ => Ok(&[]),
        })
    } else if element.is_datetime() && arguments.len() == 2 {
        let counts_months = matches!(interval.as_ref().map(Expr::ty), Some(Type::YearMonth(..)));
        arguments.extend(interval);
        of_times(call.zone_of(&element), counts_months)
    } else {
        return Err(Diagnostic::new(
            "`sequence` takes integers, or dates or timestamps and an interval",
        ));
    };
    Ok(kernel.call(arguments, Type::array(element)))
}

fn of_times(zone: Zone, counts_months: bool) -> Kernel {
    Kernel::variadic::<Array>("sequence", move |scratch, arguments| {
        let (start, stop) = (arguments[0], arguments[1]);
        let step = match arguments.get(2) {
            Some(&Value::Interval(step)) => step,
            Some(&Value::Int(months)) if counts_months => {
                Interval { months: months as i32, ..Interval::default() }
            }
            Some(&Value::Int(micros)) => {
                let days = (micros / MICROS_PER_DAY) as i32;
                Interval { months: 0, days, micros: micros % MICROS_PER_DAY }
            }
            _ => Interval {
                days: if start.compare(&stop).is_le() { 1 } else { -1 },
                ..Interval::default()
            },
        };
        match (start, stop) {
            (Value::Date(start), Value::Date(stop)) => dates(scratch, start, stop, step, zone),
            (Value::Timestamp(start), Value::Timestamp(stop)) => {
                stepped(scratch, start, stop, step, zone, &Value::Timestamp)
            }
            _ => Ok(&[]),
        }
    })
}

fn direction(start: i64, stop: i64) -> i64 {
    if start <= stop { 1 } else { -1 }
}

/// The number of elements from `start` to `stop`, the first included.
fn length(start: i64, stop: i64, step: i128) -> Result<usize, Fault> {
    let distance = i128::from(stop) - i128::from(start);
    match distance {
        0 => Ok(1),
        _ if distance.signum() == step.signum() => {
            Ok(usize::try_from(distance / step + 1).unwrap_or(usize::MAX))
        }
        _ => Err(fault!("INVALID_PARAMETER_VALUE", "the step does not lead from start to stop")),
    }
}

fn counted(
    scratch: &Scratch,
    start: i64,
    stop: i64,
    step: i64,
    element: impl Fn(i64) -> Value<'static>,
) -> Result<&[Value<'_>], Fault> {
    let length = length(start, stop, step.into())?;
    scratch.reserve_elements(length)?;
    Ok(scratch
        .collect((0..length).map(|at| element(start.wrapping_add(step.wrapping_mul(at as i64))))))
}

fn dates(
    scratch: &Scratch,
    start: Date,
    stop: Date,
    step: Interval,
    zone: Zone,
) -> Result<&[Value<'_>], Fault> {
    match step {
        Interval { months: 0, days: 0, .. } => {
            Err(fault!("INVALID_PARAMETER_VALUE", "a step between dates must be at least a day"))
        }
        Interval { months: 0, days, micros: 0 } => {
            let date = |day| Value::Date(Date(day as i32));
            counted(scratch, start.0.into(), stop.0.into(), days.into(), date)
        }
        _ => {
            let (start, stop) =
                zone.start_of_day(start).zip(zone.start_of_day(stop)).ok_or_else(overflow)?;
            stepped(scratch, start, stop, step, zone, &|at| Value::Date(zone.wall_clock(at).date))
        }
    }
}

/// The times from `start` to `stop`. Each is computed from `start`, not from its predecessor, so a
/// short month does not move a 31st for good.
fn stepped<'a>(
    scratch: &'a Scratch,
    start: Timestamp,
    stop: Timestamp,
    step: Interval,
    zone: Zone,
    element: &dyn Fn(Timestamp) -> Value<'static>,
) -> Result<&'a [Value<'a>], Fault> {
    let least_days = 28 * i128::from(step.months) + i128::from(step.days);
    let estimate = least_days * i128::from(MICROS_PER_DAY) + i128::from(step.micros);
    let length = length(start.0, stop.0, estimate)?;
    scratch.reserve_elements(length)?;
    let (mut items, mut at) = (scratch.vec(length), start);
    let after = |count: i32| {
        let micros = step.micros.checked_mul(count.into())?;
        let (months, days) = (step.months.checked_mul(count)?, step.days.checked_mul(count)?);
        plus_interval(start, Interval { months, days, micros }, zone)
    };
    while if estimate > 0 { at <= stop } else { at >= stop } {
        items.push(element(at));
        if estimate == 0 {
            break;
        }
        // Months and days of opposite signs can lead away from the stop for ever.
        scratch.reserve::<Value>(1)?;
        at = after(items.len() as i32).ok_or_else(overflow)?;
    }
    Ok(items.into_bump_slice())
}
