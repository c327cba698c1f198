//! How a string literal makes an untyped value be read: as a time, a number or text.

use super::advice::doubt_about_amount;
use super::reading::UntypedReader;
use super::time_of_day::parse_time_of_day;
use crate::coerce::Coercer;
use crate::syntax::Diagnostic;
use crate::time::parse_iso;
use crate::value::Type;

const AS_TEXT: &str = "to order the field as text, write `string(field)`";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

impl Coercer {
    /// The type as which an untyped value is read against a string literal. Ordering against a date
    /// or an amount that cannot be read is refused, since the order of text would be the wrong one.
    pub(crate) fn reading_for_literal(
        &self,
        literal: &str,
        ordered: bool,
    ) -> Result<Type, Diagnostic> {
        if !ordered && self.settings.date_format.is_none() {
            return Ok(if parse_iso(literal).is_some() { Type::Timestamp } else { Type::String });
        }
        let reader = UntypedReader::new(&self.settings)?;
        let is_number = match ordered {
            true => reader.notation_of_constant(literal)?.parse(literal).is_some(),
            false => reader.notation.parse(literal).is_some(),
        };
        // `id = '20240101'` need not be about dates, and as text it finds the same ones.
        let is_formatted = reader.is_in_date_format(literal) && (ordered || !is_number);
        if is_formatted || parse_iso(literal).is_some() {
            return Ok(Type::Timestamp);
        } else if !ordered {
            return Ok(Type::String);
        } else if is_number {
            return Ok(Type::Number);
        } else if parse_time_of_day(literal).is_some() {
            // No type holds a time of day, but two untyped values are ordered as such.
            return Ok(Type::Any);
        }
        let (problem, help) = match &self.settings.date_format {
            _ if doubt_about_amount(literal, reader.notation).is_some() => (
                "an amount, but not one that these settings read".to_owned(),
                format!("write a number such as 1250.5, without quotes; {AS_TEXT}"),
            ),
            None if looks_like_a_date(literal) => (
                "a date, but is not in ISO form".to_owned(),
                format!("give the pattern of the dates with the setting `date_format`; {AS_TEXT}"),
            ),
            Some(format) if looks_like_a_date(literal) || is_year_and_month(literal) => (
                format!("a date, but does not fit the date format `{format}`"),
                format!("write it in that format, or as `yyyy-MM-dd`; {AS_TEXT}"),
            ),
            _ => return Ok(Type::String),
        };
        Err(Diagnostic::new(format!("`{literal}` looks like {problem}")).help(help))
    }

    /// Whether an untyped value is read as text against this literal.
    pub(crate) fn is_text_against(&self, literal: &str, ordered: bool) -> bool {
        self.reading_for_literal(literal, ordered) == Ok(Type::String)
    }
}

fn is_digits(part: &str, lengths: std::ops::RangeInclusive<usize>) -> bool {
    lengths.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_year_and_month(text: &str) -> bool {
    let parts = text.split_once(['-', '/']);
    parts.is_some_and(|(year, month)| is_digits(year, 4..=4) && is_digits(month, 1..=2))
}

/// Whether `text` starts as `1/31/2024`, `31.01.24`, `2024/1/31`, `31-JAN-24` and `Jan 31, 2024` do.
fn looks_like_a_date(text: &str) -> bool {
    let is_day = |part: &str| is_digits(part, 1..=2);
    let is_year = |part: &str| is_digits(part, 4..=4);
    let is_short_year = |part: &str| is_digits(part, 2..=2);
    let is_month_name = |part: &str| {
        let start = part.get(..3).unwrap_or_default();
        MONTHS.iter().any(|month| month.eq_ignore_ascii_case(start))
    };
    let parts = text.split(['/', '-', '.', ',', ' ']).filter(|part| !part.is_empty());
    match parts.take(3).collect::<Vec<_>>()[..] {
        [month, year] => {
            (is_day(month) && text.contains('/') || is_month_name(month)) && is_year(year)
        }
        [year, month, day] if is_year(year) => {
            (is_day(month) || is_month_name(month)) && day.split('T').next().is_some_and(is_day)
        }
        // `1.2.10` is more likely a version.
        [day, month, year] if is_day(day) && is_day(month) => {
            let is_padded = day.len() == 2 && month.len() == 2;
            is_year(year) || is_short_year(year) && (is_padded || !text.contains('.'))
        }
        [first, second, year] => {
            (is_day(first) && is_month_name(second) || is_month_name(first) && is_day(second))
                && (is_year(year) || is_short_year(year))
        }
        _ => false,
    }
}
