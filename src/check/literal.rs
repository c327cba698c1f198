//! The type and value of each form of literal.

use crate::coerce::{Bound, Coercer};
use crate::functions::time_literal;
use crate::ir::Expr;
use crate::syntax::{Diagnostic, Literal};
use crate::value::decimal::MAX_PRECISION;
use crate::value::{Decimal, Type};

pub(super) fn constant(coercer: &Coercer, literal: &Literal<'_>) -> Bound {
    match literal {
        Literal::Null => Ok(Expr::null(Type::Null)),
        Literal::Boolean(value) => Ok(Expr::boolean(*value)),
        Literal::Number(text) => number(text),
        Literal::Text(text) => Ok(Expr::constant(&**text, Type::String)),
        Literal::Parameter(text) => Ok(Expr::constant(*text, Type::Any)),
        Literal::List(list) => coercer.list_as_array(list),
        Literal::Typed(name, digits) if name.eq_ignore_ascii_case("x") => binary(digits),
        Literal::Typed(name, text) => time_literal::typed(coercer, name, text),
        Literal::Interval(parts) => time_literal::interval(parts),
    }
}

fn number(text: &str) -> Bound {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let ty = match text[digits.len()..].to_ascii_uppercase().as_str() {
        "Y" => Type::TinyInt,
        "S" => Type::SmallInt,
        "L" => Type::BigInt,
        "F" => Type::Float,
        "D" => Type::Double,
        "" if digits.contains(['e', 'E']) => Type::Double,
        "" if digits.parse::<i32>().is_ok() => Type::Int,
        "" if digits.parse::<i64>().is_ok() => Type::BigInt,
        _ => {
            return decimal(digits)
                .ok_or_else(|| Diagnostic::new("a decimal has at most 38 digits"));
        }
    };
    let out_of_range = || Diagnostic::new(format!("this number is out of range for {ty}"));
    if let Some((least, greatest)) = ty.integer_bounds() {
        let value = digits.parse().ok().filter(|value| (least..=greatest).contains(value));
        return Ok(Expr::constant(value.ok_or_else(out_of_range)?, ty));
    }
    let value = digits.parse::<f64>().ok().filter(|value| value.is_finite());
    let value = match ty {
        // Parsed again, since rounding twice can give another float.
        Type::Float => value
            .filter(|value| value.abs() <= f32::MAX.into())
            .and_then(|_| digits.parse::<f32>().ok().map(f64::from)),
        _ => value,
    };
    Ok(Expr::constant(value.ok_or_else(out_of_range)?, ty))
}

/// A decimal literal, whose precision and scale are those of the digits as they are written.
fn decimal(text: &str) -> Option<Expr> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let units: i128 = format!("{whole}{fraction}").parse().ok()?;
    let scale = i64::try_from(fraction.len()).ok()? - i64::from(exponent.parse::<i32>().ok()?);
    let digits = i64::from(units.unsigned_abs().checked_ilog10().unwrap_or(0) + 1);
    let precision = u8::try_from((digits - scale.min(0)).max(scale)).ok()?;
    if precision > MAX_PRECISION {
        return None;
    }
    let (zeros, scale) = ((-scale).max(0) as u32, scale.max(0) as u8);
    let value = Decimal::new(units * 10_i128.pow(zeros), scale)?;
    Some(Expr::constant(value, Type::Decimal(precision, scale)))
}

/// A binary literal. An odd number of digits is read as if it began with a zero.
fn binary(text: &str) -> Bound {
    let digits: Option<Vec<u8>> = text.chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
    let digits = digits.ok_or_else(|| Diagnostic::new("X'...' holds only hexadecimal digits"))?;
    let byte = |pair: &[u8]| pair.iter().fold(0, |byte, digit| byte << 4 | digit);
    let bytes: Vec<u8> = digits.rchunks(2).rev().map(byte).collect();
    Ok(Expr::constant(bytes.as_slice(), Type::Binary))
}
