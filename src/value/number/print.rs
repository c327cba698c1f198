//! Numbers to text, as Java 21 prints them.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use super::Numeral;
use crate::value::Decimal;

/// Java's `Double.toString`.
pub(crate) fn write_double(out: &mut impl Write, number: f64) -> fmt::Result {
    write_floating(out, number, ryu::Buffer::new().format(number), number.is_subnormal())
}

/// Java's `Float.toString`.
pub(crate) fn write_float(out: &mut impl Write, number: f32) -> fmt::Result {
    write_floating(out, number.into(), ryu::Buffer::new().format(number), number.is_subnormal())
}

fn write_floating(out: &mut impl Write, number: f64, shortest: &str, tiny: bool) -> fmt::Result {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) || number.is_nan() {
        return out.write_str(shortest);
    }
    let sign = if number < 0.0 { "-" } else { "" };
    let Some(numeral) = Numeral::scan(shortest, b'.') else { return write!(out, "{sign}Infinity") };
    let digits: SmallVec<[u8; 24]> = numeral.digits().map(|digit| b'0' + digit).collect();
    let digits = str::from_utf8(&digits).unwrap_or_default().trim_end_matches('0');
    let exponent = numeral.whole_digits() - 1;
    match digits.split_at(1) {
        // Java prints two digits at least, and for a subnormal number the second need not be 0.
        (_, "") if tiny => write!(out, "{number:.1E}"),
        (first, rest) => write!(out, "{sign}{first}.{rest:0<1}E{exponent}"),
    }
}

/// Java's `BigDecimal.toString`, which has an exponent for numbers below a millionth.
pub(crate) fn write_scientific(out: &mut impl Write, number: Decimal) -> fmt::Result {
    let mut buffer = itoa::Buffer::new();
    let (first, rest) = buffer.format(number.units().unsigned_abs()).split_at(1);
    let exponent = rest.len() as i32 - i32::from(number.scale());
    if exponent >= -6 {
        return number.write(out);
    }
    let sign = if number.units() < 0 { "-" } else { "" };
    let point = if rest.is_empty() { "" } else { "." };
    write!(out, "{sign}{first}{point}{rest}E{exponent}")
}
