//! Names and constants as Spark SQL spells them.

use std::fmt::Write;

use crate::time::{WallClock, Zone};
use crate::value::number::write_double;
use crate::value::{Type, Value};

/// Words that Spark, in one of its modes, or a reader would not take for a name.
const KEYWORDS: &str = "all and any array as authorization between both call case cast check collate \
    collation column constraint create cross current_date current_time current_timestamp \
    current_user distinct div else end escape except execute exists false fetch filter for foreign \
    from full grant group having ilike in inner intersect interval into is join lateral leading \
    left like natural not null offset on only or order outer overlaps primary recursive references \
    regexp right rlike select session_user some sql table then time to trailing true union unique \
    unknown user using when where with within";

pub(super) fn name(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(name)) {
        return name.to_owned();
    }
    format!("`{}`", name.replace('`', "``"))
}

pub(super) fn text(text: &str) -> String {
    let mut quoted = String::from('\'');
    for character in text.chars() {
        match character {
            '\\' | '\'' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            // `${` would start a parameter.
            '{' if quoted.ends_with('$') => quoted.push_str("\\u007B"),
            _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => {
                _ = write!(quoted, "\\u{:04X}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}

/// A constant that is compared with a value of type `other`.
pub(super) fn constant(value: Value<'_>, other: &Type, zone: Zone) -> String {
    match value {
        Value::Text(content) => text(content),
        Value::Bool(truth) => (if truth { "TRUE" } else { "FALSE" }).to_owned(),
        Value::Decimal(number) => number.normalized().to_string(),
        Value::Float(number) => {
            let mut digits = String::new();
            _ = write_double(&mut digits, number);
            if number.is_finite() { digits + "D" } else { format!("CAST('{digits}' AS DOUBLE)") }
        }
        Value::Binary(bytes) => {
            format!("X'{}'", bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>())
        }
        Value::Timestamp(time) => match zone.wall_clock(time) {
            // When the clocks go back, the second of two equal clock times needs its offset.
            clock if zone.instant(clock) != Some(time) => {
                format!("TIMESTAMP '{}Z'", WallClock::of(time))
            }
            WallClock { date, micros: 0 } if *other == Type::Date => format!("DATE '{date}'"),
            clock => format!("TIMESTAMP '{clock}'"),
        },
        other => other.to_string(),
    }
}
