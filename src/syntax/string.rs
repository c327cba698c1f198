//! What a string literal stands for: its escapes and parameters.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Diagnostic;
use crate::value::{Limits, List, Parameter};

/// The values of the parameters, and how much more text they may add to one condition.
pub(crate) struct Parameters<'s> {
    values: &'s BTreeMap<String, Parameter>,
    limit: usize,
    bytes: usize,
    /// The named regex groups in the strings so far. A regex replacement refers to one as `${name}`
    /// too.
    groups: BTreeSet<&'s str>,
}

impl<'s> Parameters<'s> {
    pub(crate) fn new(values: &'s BTreeMap<String, Parameter>, limits: &Limits) -> Parameters<'s> {
        Parameters { values, limit: limits.condition_bytes, bytes: 0, groups: BTreeSet::new() }
    }

    /// The value of `${name}`.
    pub(crate) fn get(&mut self, name: &str) -> Result<&'s str, Diagnostic> {
        let value = self.values.get(name).ok_or_else(|| {
            Diagnostic::new(format!("the parameter `{name}` is not defined"))
                .suggest(name, self.values.keys().map(String::as_str))
        })?;
        let Parameter::Text(value) = value else {
            let error =
                Diagnostic::new(format!("`{name}` is a list, but one value is needed here"));
            return Err(
                error.help(format!("a list stands outside quotes, as in `IN (${{{name}}})`"))
            );
        };
        self.bytes += value.len();
        if self.bytes > self.limit {
            return Err(Diagnostic::too_long(self.limit));
        }
        Ok(value)
    }

    /// The list that `${name}` stands for, if it is one.
    pub(crate) fn list(&self, name: &str) -> Option<&'s Arc<List>> {
        match self.values.get(name)? {
            Parameter::List(list) => Some(list),
            Parameter::Text(_) => None,
        }
    }

    fn note_groups(&mut self, literal: &'s str) {
        let names = literal.split("(?<").skip(1).filter_map(|rest| rest.split_once('>'));
        self.groups.extend(names.map(|(name, _)| name));
    }

    fn is_group(&self, name: &str) -> bool {
        self.groups.contains(name) && !self.values.contains_key(name)
    }
}

/// The text that `literal`, with its quotes, stands for. A parameter's value is not read for
/// escapes, and `\${` starts no parameter.
pub(super) fn decode<'s>(
    literal: &'s str,
    parameters: &mut Parameters<'s>,
) -> Result<Cow<'s, str>, Diagnostic> {
    parameters.note_groups(literal);
    let is_raw = literal.starts_with(['r', 'R']);
    let mut rest = &literal[1 + usize::from(is_raw)..literal.len() - 1];
    let quote = if literal.ends_with('"') { '"' } else { '\'' };
    let special = if is_raw { ['$'; 3] } else { ['$', '\\', quote] };
    if !rest.contains(special) {
        return Ok(rest.into());
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find(special) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(escaped) = rest.strip_prefix('\\') {
            rest = &escaped[unescape(escaped, &mut text)..];
        } else if let Some(name) = parameter_name(rest) {
            // Spark puts nothing for a variable that is not set, even where it names a group.
            if !parameters.is_group(name) {
                text.push_str(parameters.get(name)?);
            }
            rest = &rest[name.len() + "${}".len()..];
        } else {
            text.push_str(&rest[..1]);
            rest = &rest[if rest.starts_with(quote) { 2 } else { 1 }..];
        }
    }
    Ok((text + rest).into())
}

/// The NAME of a text that starts with `${NAME}`.
pub(super) fn parameter_name(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("${")?;
    let end = inside.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '-'))?;
    (end > 0 && inside[end..].starts_with('}')).then(|| &inside[..end])
}

/// Appends what follows a backslash, and gives how many bytes of `escaped` that took.
fn unescape(escaped: &str, text: &mut String) -> usize {
    if let Some((code, length)) = code_point(escaped) {
        // Half of a surrogate pair has no UTF-8, so Java writes a question mark.
        text.push(char::from_u32(code).unwrap_or('?'));
        return length;
    }
    let first = escaped.chars().next().unwrap_or_default();
    match first {
        '0' => text.push('\0'),
        'b' => text.push('\x08'),
        'n' => text.push('\n'),
        'r' => text.push('\r'),
        't' => text.push('\t'),
        'Z' => text.push('\x1A'),
        // LIKE's wildcards keep their backslash, which escapes them in a pattern.
        '%' | '_' => text.extend(['\\', first]),
        _ => text.push(first),
    }
    first.len_utf8()
}

/// A numeric escape's value and length.
fn code_point(escaped: &str) -> Option<(u32, usize)> {
    let number = |start: usize, length: usize, radix: u32| {
        let digits = escaped.get(start..start + length)?;
        digits.chars().try_fold(0, |value, digit| Some(value * radix + digit.to_digit(radix)?))
    };
    match escaped.as_bytes().first()? {
        b'U' => Some((number(1, 8, 16)?, 9)),
        b'u' => match (number(1, 4, 16)?, escaped.get(5..7), number(7, 4, 16)) {
            (high @ 0xD800..0xDC00, Some("\\u"), Some(low @ 0xDC00..0xE000)) => {
                Some((0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 11))
            }
            (unit, ..) => Some((unit, 5)),
        },
        b'0' | b'1' => Some((number(0, 3, 8)?, 3)),
        _ => None,
    }
}
