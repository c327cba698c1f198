//! Hop's variables in a constant: `${NAME}`, `%%NAME%%`, and characters in hex as in `$[0D,0A]`.

use std::collections::BTreeMap;

use crate::coerce::Settings;
use crate::syntax::{Diagnostic, Parameters};
use crate::value::Parameter;

/// How many times a value may lead to another variable.
const DEEPEST_VALUE: usize = 32;

pub(super) struct Variables<'s> {
    defined: &'s BTreeMap<String, Parameter>,
    parameters: Parameters<'s>,
}

impl<'s> Variables<'s> {
    pub(super) fn new(settings: &'s Settings) -> Variables<'s> {
        let parameters = Parameters::new(&settings.parameters, &settings.limits);
        Variables { defined: &settings.parameters, parameters }
    }

    /// Replaces the variables in `text`. In a LIKE pattern, `%%` around an undefined name is just
    /// wildcards.
    pub(super) fn expand(&mut self, text: &str, is_like: bool) -> Result<String, Diagnostic> {
        let mut expanded = String::with_capacity(text.len());
        self.substitute(text, is_like, 0, &mut expanded)?;
        if expanded.contains("$[") { decode_hex(&expanded) } else { Ok(expanded) }
    }

    fn substitute(
        &mut self,
        mut rest: &str,
        is_like: bool,
        depth: usize,
        out: &mut String,
    ) -> Result<(), Diagnostic> {
        while let Some(at) = rest.find(['$', '%']) {
            out.push_str(&rest[..at]);
            rest = &rest[at..];
            let windows = enclosed(rest, "%%", "%%").filter(|(name, _)| {
                let is_name = name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
                self.defined.contains_key(*name) || (is_name && !is_like)
            });
            let Some((name, after)) = enclosed(rest, "${", "}").or(windows) else {
                out.push_str(&rest[..1]);
                rest = &rest[1..];
                continue;
            };
            if depth == DEEPEST_VALUE {
                return Err(Diagnostic::new(format!(
                    "the parameter `{name}` is defined by itself"
                )));
            }
            let value = self.parameters.get(name)?;
            self.substitute(value, is_like, depth + 1, out)?;
            rest = after;
        }
        out.push_str(rest);
        Ok(())
    }
}

/// The name between `open` and `close` at the start of `text`, and what follows.
fn enclosed<'t>(text: &'t str, open: &str, close: &str) -> Option<(&'t str, &'t str)> {
    let inside = text.strip_prefix(open)?;
    let (name, rest) = inside.split_at(inside.find(['$', '%', '{', '}']).filter(|&end| end > 0)?);
    Some((name, rest.strip_prefix(close)?))
}

fn decode_hex(mut rest: &str) -> Result<String, Diagnostic> {
    let mut units = Vec::with_capacity(rest.len());
    while let Some((before, (codes, after))) =
        rest.split_once("$[").and_then(|(before, open)| Some((before, open.split_once(']')?)))
    {
        units.extend(before.encode_utf16());
        for code in codes.split(',') {
            units.push(u16::from_str_radix(code, 16).map_err(|_| {
                Diagnostic::new(format!(
                    "Hop reads `$[...]` as character codes, and `{code}` is not one"
                ))
                .help("codes are hexadecimal, as in `$[0D,0A]`; write a plain `$` as `$[24]`")
            })?);
        }
        rest = after;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units)
        .map_err(|_| Diagnostic::new("`$[...]` holds half of a surrogate pair"))
}

/// The text of a constant that stands for `text`, and holds nothing that XML cannot.
pub(crate) fn escape_constant(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let starts_variable = ["${", "$[", "%%"].iter().any(|open| text[at..].starts_with(open));
        if starts_variable || !super::xml::can_hold(character) {
            escaped.push_str(&format!("$[{:02X}]", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
