//! Why an untyped value cannot be read, and what would make it readable.
//!
//! A message names a setting only if that setting gives the text its right value. So none proposes
//! to treat an amount as missing, or settles one of two readings by naming only the other.

use crate::value::number::NumberNotation;
use crate::value::{Fault, Value, fault};

const INVALID: &str = "CAST_INVALID_INPUT";
const IF_MISSING: &str = "if it marks a missing value, name it with the setting `null`";

#[cold]
pub(in crate::coerce) fn not_a_number(text: &str, notation: NumberNotation) -> Fault {
    match doubt_about_amount(text, notation) {
        Some(doubt) => fault!(INVALID, "{doubt}"),
        None if may_mark_missing(text) => fault!(INVALID, "the text is not a number; {IF_MISSING}"),
        None => fault!(INVALID, "the text is not a number"),
    }
}

/// What keeps `text`, which `notation` does not read, from being read, if it is an amount.
pub(super) fn doubt_about_amount(text: &str, notation: NumberNotation) -> Option<String> {
    let mark = notation.other_mark();
    let swapped = if mark == ',' { NumberNotation::COMMA } else { NumberNotation::POINT };
    let grouped = NumberNotation { thousands: Some(mark), ..notation };
    let doubt = match (grouped.respell(text).is_some(), swapped.respell(text).is_some(), mark) {
        (_, true, _) | (true, ..) if notation.thousands.is_some() => {
            "the number's marks do not fit the setting `thousands`"
        }
        (true, _, ',') => {
            "the comma has two readings; use the setting `thousands=,` if it groups digits, \
             or the setting `decimal_comma` if it is the decimal mark"
        }
        (true, ..) => {
            "the number has a point, but the setting `decimal_comma` is on; \
             if the point groups digits, add the setting `thousands=.`"
        }
        (_, true, ',') => {
            "the number is written with a decimal comma; use the setting `decimal_comma`"
        }
        (_, true, _) => "the number has a decimal point, but the setting `decimal_comma` is on",
        _ => return doubt_about_unit(text),
    };
    Some(doubt.to_owned())
}

fn doubt_about_unit(text: &str) -> Option<String> {
    let is_currency = |sign: char| "$¢£¥฿円元".contains(sign) || ('₠'..='⃀').contains(&sign);
    let sign = text.chars().find(|&sign| sign == '%' || is_currency(sign))?;
    let is_numeral = |c: char| c.is_ascii_digit() || !c.is_alphabetic() || c == sign;
    if !text.contains(|c: char| c.is_ascii_digit()) || !text.chars().all(is_numeral) {
        return None;
    }
    let kind = if sign == '%' { "per cent" } else { "currency" };
    Some(format!(
        "the amount has a {kind} sign; read its number with `replace(field, '{sign}', '')::any`"
    ))
}

/// Whether `text` could be `NA`, `-`, `#DIV/0!` or the like, which hold no amount.
fn may_mark_missing(text: &str) -> bool {
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with('!');
    is_spreadsheet_error || !text.contains(|c: char| c.is_numeric())
}

#[cold]
pub(in crate::coerce) fn not_an_integer(text: &str, notation: NumberNotation) -> Fault {
    if notation.parse(text).is_none() {
        return not_a_number(text, notation);
    }
    fault!(
        INVALID,
        "the number is not an integer of this type; use a decimal in the setting `schema` or in CAST"
    )
}

#[cold]
pub(super) fn not_a_date(value: Value<'_>) -> Fault {
    const PROBLEM: &str = "the value is not a date or timestamp";
    let Value::Text(text) = value else { return fault!(INVALID, "{PROBLEM}") };
    // Seconds and milliseconds since 1970 have this many digits from 2001 to 2286.
    let count = text.bytes().all(|byte| byte.is_ascii_digit()).then_some(text.len());
    match count {
        Some(length @ (10 | 13)) => fault!(
            INVALID,
            "{PROBLEM}; read a count since 1970 with `timestamp_{}(field)`, \
             or give a pattern with the setting `date_format`",
            if length == 10 { "seconds" } else { "millis" }
        ),
        // `0000-00-00` is a marker too.
        _ if !text.contains(|c| matches!(c, '1'..='9')) => {
            fault!(INVALID, "{PROBLEM}; {IF_MISSING}")
        }
        _ => fault!(INVALID, "{PROBLEM}; give its pattern with the setting `date_format`"),
    }
}

#[cold]
pub(super) fn not_a_time_of_day(value: Value<'_>) -> Fault {
    match value {
        Value::Text(text) if may_mark_missing(text) => {
            fault!(INVALID, "the value is not a time of day; {IF_MISSING}")
        }
        _ => fault!(INVALID, "the value is not a time of day"),
    }
}

#[cold]
pub(in crate::coerce) fn not_a_boolean(text: &str) -> Fault {
    if may_mark_missing(text) {
        return fault!(INVALID, "the value is not a boolean; {IF_MISSING}");
    }
    fault!(INVALID, "the value is not a boolean")
}

/// Says why two values, of which neither is a number or an instant, have no order.
#[cold]
pub(super) fn not_ordered(first: Value<'_>, notation: NumberNotation) -> Fault {
    const PROBLEM: &str = "the values are neither two numbers nor two dates";
    const AS_TEXT: &str = "to order them as text, write `string(field)`";
    let Value::Text(text) = first else { return fault!(INVALID, "{PROBLEM}") };
    match doubt_about_amount(text, notation) {
        Some(doubt) => fault!(INVALID, "{doubt}"),
        None if may_mark_missing(text) => fault!(INVALID, "{PROBLEM}; {AS_TEXT}; {IF_MISSING}"),
        None => fault!(
            INVALID,
            "{PROBLEM}; give the pattern of dates with the setting `date_format`; {AS_TEXT}"
        ),
    }
}
