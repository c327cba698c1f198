//! Numbers as spreadsheets and ledgers write them: `1,250.00`, `2.776,09`, `−5`, `(5)` and `5-`.

use smallvec::SmallVec;

use super::numeral::{scan_exponent, split_digits};
use super::parse::parse_untyped;
use crate::value::Value;

const MINUS_SIGNS: [char; 4] = ['-', '\u{2212}', '\u{2013}', '\u{ff0d}'];

/// Marks between groups of digits that are nobody's decimal point.
const PLAIN_GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The marks with which untyped text writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NumberNotation {
    /// The decimal mark: a point or a comma.
    pub(crate) point: u8,
    /// The mark between groups of digits, if the user has named it.
    pub(crate) thousands: Option<char>,
}

/// A number in SQL's notation, on the stack unless it is very long.
pub(crate) struct Respelt(SmallVec<[u8; 64]>);

impl Respelt {
    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl NumberNotation {
    pub(crate) const POINT: NumberNotation = NumberNotation { point: b'.', thousands: None };
    pub(crate) const COMMA: NumberNotation = NumberNotation { point: b',', thousands: None };

    /// The number that `text` stands for, if it has exactly one reading.
    #[inline(always)]
    pub(crate) fn parse(self, text: &str) -> Option<Value<'static>> {
        parse_untyped(text, self.point).or_else(|| self.parse_respelt(text))
    }

    #[inline(never)]
    fn parse_respelt(self, text: &str) -> Option<Value<'static>> {
        parse_untyped(self.respell(text)?.as_str(), b'.')
    }

    /// Applies a parser of SQL's notation to `text`, which is respelt if the parser needs that.
    #[inline(always)]
    pub(crate) fn parse_with<T>(self, text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let has_foreign_point = self.point != b'.' && text.contains('.');
        let as_written = if has_foreign_point { None } else { parse(text) };
        as_written.or_else(|| parse(self.respell(text)?.as_str()))
    }

    /// The comma if the decimal mark is a point, and the point if it is a comma.
    pub(crate) fn other_mark(self) -> char {
        if self.point == b'.' { ',' } else { '.' }
    }

    /// `text` with a leading minus sign, a decimal point and no groups, if it has one reading.
    #[inline(never)]
    pub(crate) fn respell(self, text: &str) -> Option<Respelt> {
        let (is_negative, size) = split_any_sign(text.trim());
        let mut respelt = SmallVec::from_slice(if is_negative { b"-" } else { b"" });
        let (first, _) = split_digits(size.as_bytes());
        respelt.extend_from_slice(first);
        let mut rest = &size[first.len()..];
        if let Some(mark) = rest.chars().next().filter(|&mark| self.may_group_with(mark)) {
            let mut groups = SmallVec::<[usize; 8]>::new();
            while let Some(after) = rest.strip_prefix(mark) {
                let (group, _) = split_digits(after.as_bytes());
                respelt.extend_from_slice(group);
                groups.push(group.len());
                rest = &after[group.len()..];
            }
            // In `65,535` the comma could as well be a decimal mark.
            let is_ambiguous = mark == self.other_mark()
                && self.thousands.is_none()
                && groups.len() == 1
                && !rest.starts_with(char::from(self.point));
            if is_ambiguous || !are_groups(first, &groups, mark) {
                return None;
            }
        }
        let mut digits = first.len();
        if let Some(after) = rest.strip_prefix(char::from(self.point)) {
            let (fraction, _) = split_digits(after.as_bytes());
            respelt.push(b'.');
            respelt.extend_from_slice(fraction);
            digits += fraction.len();
            rest = &after[fraction.len()..];
        }
        if !rest.is_empty() {
            scan_exponent(rest.strip_prefix(['e', 'E'])?.as_bytes())?;
            respelt.extend_from_slice(rest.as_bytes());
        }
        (digits > 0).then_some(Respelt(respelt))
    }

    fn may_group_with(self, mark: char) -> bool {
        mark == self.thousands.unwrap_or(self.other_mark()) || PLAIN_GROUP_MARKS.contains(&mark)
    }
}

/// Whether a number is negative, and its text without the sign or the brackets that say so.
fn split_any_sign(text: &str) -> (bool, &str) {
    let bracketed = text.strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
    let negative = bracketed
        .or_else(|| text.strip_prefix(MINUS_SIGNS))
        .or_else(|| text.strip_suffix(MINUS_SIGNS));
    match negative {
        Some(size) => (true, size.trim()),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Whether digits are grouped in threes, or as in India (`12,34,567`). `later` holds the lengths of
/// the groups after the first.
fn are_groups(first: &[u8], later: &[usize], mark: char) -> bool {
    let Some((3, middle)) = later.split_last() else { return false };
    let are_all = |length| first.len() <= length && middle.iter().all(|&group| group == length);
    matches!(first, [b'1'..=b'9', ..]) && (are_all(3) || mark == ',' && are_all(2))
}
