//! From a pattern's text to its elements.

use super::element::{Element, NumberElement, SignStyle};
use super::field::{Length, TimeField};
use super::offset::OffsetStyle;
use crate::value::{Fault, fault};

const INVALID: &str = "INVALID_DATETIME_PATTERN";
/// Spark's error condition for a pattern that was valid before Spark 3.
const NO_LONGER_VALID: &str = "INCONSISTENT_BEHAVIOR_CROSS_VERSION";
/// Optional sections are parsed and written by recursion, so their depth is bounded.
const MAX_NESTING: usize = 32;
/// The digits of the widest number that Java reads.
const ANY_WIDTH: usize = 19;

/// What a run of more than three `S` means in a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fraction {
    /// A count of milliseconds, as for Hop's Date.
    Millis,
    /// The digits of a fraction, as for Hop's Timestamp.
    Nanos,
}

enum PatternToken {
    /// A letter, and how often it is repeated.
    Letters(char, usize),
    Quoted(char),
    Other(char),
}

/// Splits a pattern into tokens. Two quotes stand for a literal one, except that in Spark's dialect
/// the first of three opens a quotation.
fn tokens(pattern: &str, is_mask: bool) -> Result<Vec<PatternToken>, Fault> {
    let (mut tokens, mut quoted) = (Vec::new(), false);
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\'' if !is_mask && !quoted && characters.clone().take(2).eq(['\''; 2]) => {
                quoted = true
            }
            '\'' if characters.next_if_eq(&'\'').is_some() => {
                tokens.push(PatternToken::Quoted('\''))
            }
            '\'' => quoted = !quoted,
            _ if quoted => tokens.push(PatternToken::Quoted(character)),
            'a'..='z' | 'A'..='Z' => {
                let repeats = std::iter::from_fn(|| characters.next_if_eq(&character)).count();
                tokens.push(PatternToken::Letters(character, repeats + 1));
            }
            _ => tokens.push(PatternToken::Other(character)),
        }
    }
    if quoted {
        Err(fault!(INVALID, "a quote in the date pattern is not closed"))
    } else {
        Ok(tokens)
    }
}

fn push_literal(elements: &mut Vec<Element>, character: char) {
    match elements.last_mut() {
        Some(Element::Literal(text)) => text.push(character),
        _ => elements.push(Element::Literal(character.into())),
    }
}

pub(super) fn spark(pattern: &str, parsing: bool) -> Result<Vec<Element>, Fault> {
    let tokens = tokens(pattern, false)?;
    let has = |wanted: &str| {
        tokens.iter().any(
            |token| matches!(token, PatternToken::Letters(letter, _) if wanted.contains(*letter)),
        )
    };
    if has("YWwuec") {
        return Err(fault!(
            NO_LONGER_VALID,
            "Spark's date patterns have no week-based letters (Y, W, w, u, e, c); a year is `yyyy`"
        ));
    }
    let year = if has("G") { TimeField::YearOfEra } else { TimeField::Year };
    spark_elements(&tokens, year, parsing).map_err(|reason| {
        let code = if mask(pattern, Fraction::Millis).is_ok() { NO_LONGER_VALID } else { INVALID };
        fault!(code, "the date pattern is not valid: {reason}")
    })
}

fn spark_elements(
    tokens: &[PatternToken],
    year: TimeField,
    parsing: bool,
) -> Result<Vec<Element>, String> {
    let (mut elements, mut enclosing) = (Vec::new(), Vec::new());
    let close = |elements: &mut Vec<_>, outer| {
        let section = std::mem::replace(elements, outer);
        elements.push(Element::Optional(reserve_digits(section)));
    };
    for token in tokens {
        match *token {
            PatternToken::Letters(letter @ ('E' | 'F' | 'Q' | 'q'), _) if parsing => {
                return Err(format!(
                    "`{letter}` can be used to format a date, but not to parse one"
                ));
            }
            PatternToken::Letters(letter, count) => elements.push(
                spark_element(letter, count, year).ok_or_else(|| meaningless(letter, count))?,
            ),
            PatternToken::Other('[') if enclosing.len() == MAX_NESTING => {
                return Err(format!("more than {MAX_NESTING} levels of `[`"));
            }
            PatternToken::Other('[') => enclosing.push(std::mem::take(&mut elements)),
            PatternToken::Other(']') => {
                close(&mut elements, enclosing.pop().ok_or("`]` without `[`")?)
            }
            PatternToken::Other(reserved @ ('{' | '}' | '#')) => {
                return Err(format!("`{reserved}` needs quotes"));
            }
            PatternToken::Quoted(character) | PatternToken::Other(character) => {
                push_literal(&mut elements, character);
            }
        }
    }
    enclosing.into_iter().rev().for_each(|outer| close(&mut elements, outer));
    Ok(reserve_digits(elements))
}

fn meaningless(letter: char, count: usize) -> String {
    format!("`{}` is not a pattern symbol", letter.to_string().repeat(count.min(12)))
}

/// The field of a letter that means the same in both dialects.
fn common_field(letter: char) -> Option<TimeField> {
    Some(match letter {
        'M' | 'L' => TimeField::Month,
        'd' => TimeField::Day,
        'D' => TimeField::DayOfYear,
        'F' => TimeField::WeekdayInMonth,
        'H' => TimeField::Hour0To23,
        'k' => TimeField::Hour1To24,
        'K' => TimeField::Hour0To11,
        'h' => TimeField::Hour1To12,
        'm' => TimeField::Minute,
        's' => TimeField::Second,
        _ => return None,
    })
}

fn spark_element(letter: char, count: usize, year: TimeField) -> Option<Element> {
    let length = if count < 4 { Length::Short } else { Length::Full };
    let number = |field, most, sign| {
        Element::Number(NumberElement { field, least: count, most, sign, reserved: 0 })
    };
    let field =
        if matches!(letter, 'Q' | 'q') { Some(TimeField::Quarter) } else { common_field(letter) };
    let offset = |zulu, count| {
        let (least, most) = (if count == 1 { 1 } else { 2 }, if count > 3 { 3 } else { 2 });
        Element::Offset(OffsetStyle { zulu, colons: count == 3 || count == 5, least, most })
    };
    Some(match (letter, count) {
        ('G', ..=4) => Element::Name(TimeField::Era, length),
        ('y', 2) => Element::ShortYear(year),
        ('y', 1 | 3) => number(year, ANY_WIDTH, SignStyle::IfNegative),
        ('y', 4..=6) => number(year, ANY_WIDTH, SignStyle::IfNegativeOrWide),
        ('M' | 'L' | 'Q' | 'q', 3 | 4) => Element::Name(field?, length),
        ('D', 2 | 3) => number(TimeField::DayOfYear, 3, SignStyle::Never),
        ('g', ..=ANY_WIDTH) => {
            number(TimeField::ModifiedJulianDay, ANY_WIDTH, SignStyle::IfNegative)
        }
        ('E', ..=4) => Element::Name(TimeField::Weekday, length),
        ('a', 1) => Element::Name(TimeField::HalfOfDay, length),
        ('S', ..=9) => Element::Fraction(count),
        ('V', 2) => Element::ZoneId,
        ('z', ..=4) => Element::ZoneName(length),
        ('v', 1 | 4) => Element::GenericZoneName(length),
        ('O', 1 | 4) | ('Z', 4) => Element::GmtOffset(length),
        ('Z', ..=3) => offset(false, 2),
        ('X', ..=5) | ('Z', 5) => offset(true, count),
        ('x', ..=5) => offset(false, count),
        (_, 1) => number(field?, ANY_WIDTH, SignStyle::IfNegative),
        (_, 2) if letter != 'F' => number(field?, 2, SignStyle::Never),
        _ => return None,
    })
}

/// Lets the first of a run of numbers leave room for the rest, if all of those have fixed widths.
fn reserve_digits(mut elements: Vec<Element>) -> Vec<Element> {
    let mut following = Some(0);
    for element in elements.iter_mut().rev() {
        following = match element {
            Element::Number(number) if number.least != number.most => {
                number.reserved = following.unwrap_or(0);
                None
            }
            Element::Number(number) => following.map(|digits| digits + number.most),
            Element::ShortYear(_) => following.map(|digits| digits + 2),
            Element::Fraction(1) => following.map(|digits| digits + 1),
            _ => Some(0),
        };
    }
    elements
}

pub(super) fn mask(mask: &str, fraction: Fraction) -> Result<Vec<Element>, Fault> {
    let mut elements = Vec::new();
    for token in tokens(mask, true)? {
        match token {
            PatternToken::Letters(letter, count) => {
                elements.push(mask_element(letter, count, fraction).ok_or_else(|| {
                    fault!(INVALID, "the date mask is not valid: {}", meaningless(letter, count))
                })?);
            }
            PatternToken::Quoted(character) | PatternToken::Other(character) => {
                push_literal(&mut elements, character);
            }
        }
    }
    Ok(elements)
}

fn mask_element(letter: char, count: usize, fraction: Fraction) -> Option<Element> {
    let length = if count < 4 { Length::Short } else { Length::Full };
    let number = |field| {
        let (least, most) = (count, usize::MAX);
        Element::Number(NumberElement {
            field,
            least,
            most,
            sign: SignStyle::IfNegative,
            reserved: 0,
        })
    };
    let offset = |zulu, colons, parts| {
        Element::Offset(OffsetStyle { zulu, colons, least: parts, most: parts })
    };
    Some(match (letter, count) {
        ('G', _) => Element::Name(TimeField::Era, Length::Short),
        ('y', 2) => Element::ShortYear(TimeField::YearOfEra),
        ('y', _) => number(TimeField::YearOfEra),
        ('Y', 2) => Element::ShortYear(TimeField::WeekYear),
        ('Y', _) => number(TimeField::WeekYear),
        ('M' | 'L', 3..) => Element::Name(TimeField::Month, length),
        ('w', _) => number(TimeField::WeekOfYear),
        ('W', _) => number(TimeField::WeekOfMonth),
        ('E', _) => Element::Name(TimeField::Weekday, length),
        ('u', _) => number(TimeField::Weekday),
        ('a', _) => Element::Name(TimeField::HalfOfDay, length),
        ('S', 4..) if fraction == Fraction::Nanos => Element::Fraction(count.min(9)),
        ('S', _) => number(TimeField::Milli),
        ('z', _) => Element::ZoneName(length),
        ('Z', _) => offset(false, false, 2),
        ('X', ..=3) => offset(true, count == 3, count.min(2)),
        _ => number(common_field(letter)?),
    })
}
