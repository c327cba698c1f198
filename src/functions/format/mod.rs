//! Values written by a format, and numbers read by one.

mod picture;
mod printf;
mod specifier;
pub(super) mod stored;
mod time;

use self::picture::Picture;
use super::prepared::Prepared;
use super::text::charset::decoded;
use super::text::constant_text;
use super::text::transfer::{as_base64, as_hex};
use super::time::patterns;
use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::{Expr, Kernel};
use crate::number_mask::NumberMask;
use crate::syntax::Diagnostic;
use crate::value::{Decimal, Type, Value, fault};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "format_string(format[, value, ...])",
        aliases: &["printf"],
        about: "The values, written by a Java format with the conversions `%s`, `%d`, `%f`, `%e`, `%g`, `%x`, `%o`, `%c`, `%b` and `%t`.",
        example: ("format_string('%s-%03d', 'A', 7)", "A-007"),
        bind: printf::bind,
    },
    Function {
        signature: "format_number(number, places)",
        aliases: &[],
        about: "The number with commas, rounded half even to so many places; or by a pattern of Java's `DecimalFormat`.",
        example: ("format_number(12332.1256, 2)", "12,332.13"),
        bind: format_number,
    },
    Function {
        signature: "to_char(value, format)",
        aliases: &["to_varchar"],
        about: "A number in a format such as `S$9,999.00`, a date or timestamp by a pattern, or a binary as `hex`, `base64` or `utf-8`.",
        example: ("to_char(1234.5, '$9,999.00')", "$1,234.50"),
        bind: to_char,
    },
    Function {
        signature: "to_number(text, format)",
        aliases: &[],
        about: "The decimal that a text is in a format of `0`, `9`, `,` or `G`, `.` or `D`, `$`, and the signs `S`, `MI` and `PR`.",
        example: ("to_number('$1,234.5', '$9,999.99')", "1234.50"),
        bind: |call| to_number(call, false),
    },
    Function {
        signature: "try_to_number(text, format)",
        aliases: &[],
        about: "`to_number`, or NULL for a text that is not in the format.",
        example: ("try_to_number('12a', '999') IS NULL", "true"),
        bind: |call| to_number(call, true),
    },
];

fn format_number(call: &Call<'_>) -> Bound {
    const GROUPED: &str = "#,##0";

    let number = match call.arg(0)? {
        number if number.ty().is_numeric() => number,
        number if *number.ty() == Type::Any => call.cast(number, &Type::Number)?,
        void if *void.ty() == Type::Null => Expr::null(Type::Number),
        _ => return Err(call.bad_argument(0, "a number")),
    };
    let pattern = match call.arg(1)?.ty() {
        Type::String => call.arg(1)?,
        Type::Null => Expr::null(Type::String),
        Type::Int | Type::Any | Type::Number => {
            let kernel = Kernel::fallible::<i64, Option<&str>>("places", |scratch, places| {
                let Ok(places) = usize::try_from(places) else { return Ok(None) };
                scratch.reserve::<u8>(places)?;
                let mut pattern = scratch.string(GROUPED.len() + 1 + places);
                pattern.extend([GROUPED, if places > 0 { "." } else { "" }]);
                pattern.extend(std::iter::repeat_n('0', places));
                Ok(Some(pattern.into_bump_str()))
            });
            kernel.failing_only_on_limits().call([call.arg_as(1, &Type::Int)?], Type::String)
        }
        _ => return Err(call.bad_argument(1, "an int or a string")),
    };
    let mask = Prepared::new(call, &pattern, |pattern| {
        NumberMask::new(if pattern.is_empty() { GROUPED } else { pattern })
    })?;
    let is_safe = mask.constant().is_some();
    let kernel =
        Kernel::fallible::<(Value, &str), &str>(call.name, move |scratch, (number, pattern)| {
            mask.with(pattern, |mask| scratch.written(|out| mask.write(out, number)))
        });
    Ok(if is_safe { kernel.failing_only_on_limits() } else { kernel }
        .call([number, pattern], Type::String))
}

/// The number format in the second argument, or `None` if that is NULL.
fn picture(call: &Call<'_>) -> Result<Option<Picture>, Diagnostic> {
    let Some(format) = constant_text(call, 1)? else { return Ok(None) };
    let error = Diagnostic::new("this is not a number format").at(call.arg(1)?.span());
    let help = "a format is, in this order: S or MI, $, digits (0 or 9) with , or G between them, . or D, digits, and S, MI or PR";
    Picture::new(&format).map(Some).ok_or(error.help(help))
}

fn to_number(call: &Call<'_>, lenient: bool) -> Bound {
    let text = call.arg_as(0, &Type::String)?;
    let Some(picture) = picture(call)? else { return Ok(text.then_null(Type::Decimal(10, 0))) };
    let ty = picture
        .decimal_type()
        .ok_or_else(|| call.bad_argument(1, "a format of at most 38 digits"))?;
    let kernel = Kernel::fallible::<&str, i128>(call.name, move |_, text| {
        picture
            .read(text)
            .ok_or_else(|| fault!("INVALID_FORMAT", "the text does not match the number format"))
    });
    Ok(kernel.null_on_fault(lenient).call([text], ty))
}

fn to_char(call: &Call<'_>) -> Bound {
    let value = call.arg(0)?;
    let is_date_pattern = || {
        let format = call.arg(1).ok();
        format.as_ref().and_then(Expr::text).is_some_and(|format| Picture::new(format).is_none())
    };
    let ty = match value.ty() {
        Type::Binary => return binary_to_char(call, value),
        ty if ty.is_datetime() || *ty == Type::Any && is_date_pattern() => {
            return patterns::format(call, call.arg_as(0, &Type::Timestamp)?);
        }
        ty => ty.nearest_decimal(),
    };
    let (number, scale) = (call.arg_as(0, &ty)?, ty.scale());
    let Some(picture) = picture(call)? else { return Ok(number.then_null(Type::String)) };
    let kernel = Kernel::new::<i128, &str>(call.name, move |scratch, units| {
        picture.write(scratch, Decimal::of_type(units, scale))
    });
    Ok(kernel.call([number], Type::String))
}

fn binary_to_char(call: &Call<'_>, bytes: Expr) -> Bound {
    match constant_text(call, 1)?.unwrap_or_default().trim().to_lowercase().as_str() {
        "hex" => Ok(as_hex(bytes)),
        "base64" => Ok(as_base64(bytes)),
        "utf-8" => Ok(decoded(bytes, Expr::constant("UTF-8", Type::String))),
        _ => Err(call.bad_argument(1, "'hex', 'base64' or 'utf-8'")),
    }
}
