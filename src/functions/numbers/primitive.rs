//! Arithmetic on integers, floats and doubles.

use super::{Operator, overflow};
use crate::coerce::wrap;
use crate::ir::Kernel;
use crate::value::{Type, Value, fault};

/// The kernel for two operands of type `ty`, and the type of its result. `second` is the second
/// operand, if it is a constant.
pub(super) fn on_integers(
    operator: Operator,
    ty: &Type,
    wraps: bool,
    second: Option<Value<'_>>,
) -> (Kernel, Type) {
    let (name, bits) = (operator.name(), ty.integer_bits().unwrap_or(64));
    let kernel = match operator {
        Operator::Add if bits == 32 => of_ints(name, wraps, add_ints),
        Operator::Subtract if bits == 32 => of_ints(name, wraps, subtract_ints),
        Operator::Add => bounded(name, bits, wraps, add),
        Operator::Subtract => bounded(name, bits, wraps, subtract),
        Operator::Multiply if bits <= 32 => bounded(name, bits, wraps, multiply_narrow),
        Operator::Multiply => bounded(name, bits, wraps, i64::overflowing_mul),
        Operator::Divide | Operator::Quotient => {
            Kernel::fallible::<(i64, i64), i64>(name, move |_, (b, a)| match (a, b) {
                (_, 0) => Err(operator.by_zero()),
                (i64::MIN, -1) if !wraps => Err(overflow()),
                _ => Ok(a.wrapping_div(b)),
            })
        }
        Operator::Remainder
            if bits <= 32
                && let Some(Value::Int(divisor @ 1..=0x7fff_ffff)) = second =>
        {
            let (narrow, wide) =
                (narrow_remainder_by(divisor as u32), remainder_by(divisor as u64));
            let kernel =
                Kernel::new::<(i64, i64), i64>(name, move |_, (_, a)| match i32::try_from(a) {
                    Ok(a) => (narrow(a.unsigned_abs()) as i32).wrapping_mul(a.signum()).into(),
                    Err(_) => wide(a.unsigned_abs()) as i64 * a.signum(),
                });
            kernel.cheap()
        }
        Operator::Remainder if let Some(Value::Int(divisor @ 1..)) = second => {
            let rest = remainder_by(divisor.unsigned_abs());
            Kernel::new::<(i64, i64), i64>(name, move |_, (_, a)| {
                let rest = rest(a.unsigned_abs()) as i64;
                if a < 0 { -rest } else { rest }
            })
        }
        Operator::Remainder | Operator::PositiveRemainder => {
            Kernel::fallible::<(i64, i64), i64>(name, move |_, (b, a)| {
                if b == 0 {
                    return Err(operator.by_zero());
                }
                let rest = a.wrapping_rem(b);
                Ok(match operator {
                    Operator::PositiveRemainder if rest < 0 && b > 0 => rest + b,
                    // Java adds in 32 bits at least, and the sum can wrap around.
                    Operator::PositiveRemainder if rest < 0 => {
                        wrap(rest.wrapping_add(b), bits.max(32)).wrapping_rem(b)
                    }
                    _ => rest,
                })
            })
        }
    };
    (kernel, ty.clone())
}

/// Declares a sum and a difference that also say whether they overflow. Unlike the standard
/// library's, these compile to vector instructions.
macro_rules! overflowing {
    ($int:ty, $add:ident, $subtract:ident) => {
        fn $add(a: $int, b: $int) -> ($int, bool) {
            let sum = a.wrapping_add(b);
            (sum, (a ^ sum) & (b ^ sum) < 0)
        }

        fn $subtract(a: $int, b: $int) -> ($int, bool) {
            let difference = a.wrapping_sub(b);
            (difference, (a ^ b) & (a ^ difference) < 0)
        }
    };
}
overflowing!(i64, add, subtract);
overflowing!(i32, add_ints, subtract_ints);

fn multiply_narrow(a: i64, b: i64) -> (i64, bool) {
    let (x, y) = (i64::from(a as i32), i64::from(b as i32));
    (x * y, (x != a) | (y != b))
}

/// Multiplies instead of dividing. Up to 2<sup>63</sup>, the quotient is at most one too small.
fn remainder_by(divisor: u64) -> impl Fn(u64) -> u64 {
    let inverse = u128::from(u64::MAX / divisor);
    move |number| {
        let rest = number - ((u128::from(number) * inverse) >> 64) as u64 * divisor;
        rest.min(rest.wrapping_sub(divisor))
    }
}

/// As [`remainder_by`], up to 2<sup>31</sup> and with products that vector instructions can form.
fn narrow_remainder_by(divisor: u32) -> impl Fn(u32) -> u32 {
    let inverse = u32::MAX / divisor;
    move |number| {
        let rest = number - ((u64::from(number) * u64::from(inverse)) >> 32) as u32 * divisor;
        rest.min(rest.wrapping_sub(divisor))
    }
}

/// An operation on two ints in 32 bits, of which a vector holds twice as many.
fn of_ints(
    name: &'static str,
    wraps: bool,
    operation: impl Fn(i32, i32) -> (i32, bool) + Send + Sync + 'static,
) -> Kernel {
    let kernel = Kernel::fallible::<(i64, i64), i64>(name, move |_, (a, b)| {
        let (result, overflows) = operation(a as i32, b as i32);
        let are_ints = (i64::from(a as i32) == a) & (i64::from(b as i32) == b);
        if (overflows | !are_ints) & !wraps { Err(overflow()) } else { Ok(result.into()) }
    });
    if wraps { kernel.cheap().failing_only_on_limits() } else { kernel.cheap() }
}

fn bounded(
    name: &'static str,
    bits: u32,
    wraps: bool,
    operation: impl Fn(i64, i64) -> (i64, bool) + Send + Sync + 'static,
) -> Kernel {
    if wraps {
        return Kernel::new::<(i64, i64), i64>(name, move |_, (a, b)| {
            wrap(operation(a, b).0, bits)
        })
        .cheap();
    }
    let code = if bits < 32 { "BINARY_ARITHMETIC_OVERFLOW" } else { overflow().code() };
    Kernel::fallible::<(i64, i64), i64>(name, move |_, (a, b)| {
        let (result, overflows) = operation(a, b);
        if overflows | (wrap(result, bits) != result) {
            return Err(fault!(code, "the result is out of the range of its type"));
        }
        Ok(result)
    })
    .cheap()
}

/// As [`on_integers`]. Floats are computed as doubles and rounded once more, which is exact.
pub(super) fn on_floats(operator: Operator, ty: &Type) -> (Kernel, Type) {
    let name = operator.name();
    let kernel = match operator {
        _ if *ty == Type::Float => Kernel::fallible::<(f64, f64), f64>(name, move |_, (x, y)| {
            let narrow = |number: f64| f64::from(number as f32);
            match operator {
                _ if !operator.divides() => Ok(narrow(on_doubles(operator, x, y))),
                _ if x == 0.0 => Err(operator.by_zero()),
                Operator::PositiveRemainder if y % x < 0.0 => Ok(narrow(y % x + x) % x),
                _ => Ok(y % x),
            }
        }),
        Operator::Add => Kernel::new::<(f64, f64), f64>(name, |_, (a, b)| a + b).cheap(),
        Operator::Subtract => Kernel::new::<(f64, f64), f64>(name, |_, (a, b)| a - b).cheap(),
        Operator::Multiply => Kernel::new::<(f64, f64), f64>(name, |_, (a, b)| a * b).cheap(),
        Operator::Divide => Kernel::fallible::<(f64, f64), f64>(name, |_, (b, a)| {
            if b == 0.0 { Err(Operator::Divide.by_zero()) } else { Ok(a / b) }
        }),
        _ => Kernel::fallible::<(f64, f64), f64>(name, move |_, (b, a)| {
            if b == 0.0 { Err(operator.by_zero()) } else { Ok(on_doubles(operator, a, b)) }
        }),
    };
    (if operator.divides() { kernel } else { kernel.failing_only_on_limits() }, ty.clone())
}

#[inline]
pub(super) fn on_doubles(operator: Operator, a: f64, b: f64) -> f64 {
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Quotient => (a / b).trunc(),
        Operator::Remainder => remainder(a, b),
        Operator::PositiveRemainder => match remainder(a, b) {
            rest if rest < 0.0 => remainder(rest + b, b),
            rest => rest,
        },
    }
}

/// `a % b`, which the library computes a bit at a time.
#[inline]
fn remainder(a: f64, b: f64) -> f64 {
    let (size, step) = (a.abs(), b.abs());
    match size / step {
        _ if size < step => a,
        // The rounded quotient is at most one too large, and the fused product loses nothing.
        steps @ ..1e15 => {
            let rest = (-(steps as i64) as f64).mul_add(step, size);
            if rest < 0.0 { rest + step } else { rest }.copysign(a)
        }
        _ => a % b,
    }
}

#[cfg(test)]
mod tests {
    use super::{narrow_remainder_by, remainder, remainder_by};

    #[test]
    fn multiplying_gives_the_remainder() {
        let near =
            |bits: u32| [(1 << bits) - 1, 1 << bits, (1 << bits) / 3 + 1, (1 << bits) / 10 * 7];
        for (number, divisor) in
            (0..64).flat_map(near).flat_map(|n| (0..63).flat_map(near).map(move |d| (n, d + 1)))
        {
            assert_eq!(remainder_by(divisor)(number), number % divisor, "{number} % {divisor}");
            if let (Ok(number @ ..=0x8000_0000), Ok(divisor @ ..0x8000_0000)) =
                (u32::try_from(number), u32::try_from(divisor))
            {
                assert_eq!(narrow_remainder_by(divisor)(number), number % divisor);
            }
        }
    }

    #[test]
    fn the_quick_remainder_is_the_librarys() {
        let sizes = [0.0, 5e-324, 1e-300, 0.1, 0.3, 0.7, 1.0, 3.0, 7.5, 1e9, 1e15, 9e15, f64::MAX];
        let near = sizes.into_iter().flat_map(|n| [n, -n, n.next_up(), n.next_down(), n * 10.0]);
        let numbers: Vec<f64> = near.chain([f64::NAN]).collect();
        for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
            assert_eq!(format!("{:?}", remainder(a, b)), format!("{:?}", a % b), "{a:e} % {b:e}");
        }
    }
}
