//! CONTAINS, STARTS WITH, ENDS WITH, REGEXP and LIKE, all of which are false for a null on the left.

use super::operand::{Named, Side, text};
use super::{Meaning, Meant, test};
use crate::functions::regex_match;
use crate::hop::formula::{Formula, Origin, Question, Term};
use crate::hop::vocabulary::TextFunction;
use crate::ir::{Comparison, Kernel};
use crate::pattern::{Extent, Matcher};
use crate::syntax::{Diagnostic, Span};
use crate::value::{Scratch, Type};

/// What a regex's `.` does not match, and so neither do the wildcards of Hop's LIKE.
pub(in crate::hop) const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
pub(in crate::hop) const REGEX_SYNTAX: [char; 13] =
    ['\\', '.', '[', ']', '{', '}', '(', ')', '*', '+', '^', '$', '|'];

impl Meaning<'_> {
    pub(super) fn text_function(
        self,
        left: Named<'_>,
        function: TextFunction,
        right: Side<'_>,
    ) -> Meant {
        let name = match function {
            TextFunction::InList => return self.in_list(left, &right),
            TextFunction::Contains => "contains",
            TextFunction::StartsWith => "startswith",
            _ => "endswith",
        };
        let (span, field) = (right.span(), left.term.clone());
        let (left, right) = (self.printed(&Side::Field(left))?, self.printed(&right)?);
        let is_null = right.expr.value().is_some_and(|value| value.is_null());
        match function {
            TextFunction::Contains | TextFunction::StartsWith if is_null => {
                Err(Diagnostic::new("Hop cannot look for a null in a text").at(span))
            }
            _ if is_null => Ok(Formula::Constant(false)),
            TextFunction::Regexp | TextFunction::Like => {
                // An empty Binary is not null, but its text is, and Hop fails on that.
                let (guards, left) = match field.expr.ty() {
                    Type::Binary => {
                        (self.not_null(&field)?.and(self.not_null(&right)?), self.required(left)?)
                    }
                    _ => (Formula::Constant(true), left),
                };
                let matches =
                    if function == TextFunction::Like { Self::like } else { Self::regexp };
                Ok(guards.and(matches(self, left, right, span)?))
            }
            TextFunction::EndsWith => {
                let has_part = right.expr.text().is_some_and(|part| !part.is_empty());
                let guard = if has_part { self.not_null(&left)? } else { self.present(&left)? };
                let guards = guard.and(self.not_null(&right)?);
                Ok(guards.and(self.call(Question::Function(name), name, vec![left, right])?))
            }
            _ => {
                let right =
                    if right.expr.value().is_some() { right } else { self.required(right)? };
                Ok(self.not_null(&left)?.and(self.call(
                    Question::Function(name),
                    name,
                    vec![left, right],
                )?))
            }
        }
    }

    /// Hop's REGEXP, to which an empty text is null and so matches nothing.
    fn regexp(self, left: Term, regex: Term, span: Span) -> Meant {
        let mut may_match_empty = true;
        if let Some(regex) = regex.expr.text() {
            let matcher = Matcher::new(regex, Extent::Whole, &self.coercer().settings.limits);
            let matcher = matcher.map_err(|fault| Diagnostic::new(fault.message()).at(span))?;
            let scratch = Scratch::new(self.coercer().settings.limits, None);
            may_match_empty = matcher.is_match("", &scratch) != Ok(false);
        }
        let guard = if may_match_empty { self.present(&left)? } else { self.not_null(&left)? };
        let guards = guard.and(self.not_null(&regex)?);
        let build =
            || regex_match(self.coercer(), left.expr.clone(), regex.expr.clone(), Extent::Whole);
        let expr =
            self.context.once("REGEXP", vec![left.expr.clone(), regex.expr.clone()], &build)?;
        Ok(guards.and(test(Question::Matches, vec![left, regex], expr)))
    }

    /// Hop's LIKE, which makes a regex of the pattern by replacing its wildcards, and escapes nothing.
    fn like(self, left: Term, pattern: Term, span: Span) -> Meant {
        let Some(written) = pattern.expr.text() else {
            let message =
                "Hop's LIKE reads this field's patterns as regexes, with `%` and `?` for wildcards";
            self.warn(Diagnostic::new(message).at(span));
            let regex = self.context.once("LIKE", vec![pattern.expr.clone()], &|| {
                let replace = |all, (from, to)| {
                    self.context.call("replace", vec![all, text(from).expr, text(to).expr])
                };
                WILDCARDS.into_iter().try_fold(pattern.expr.clone(), replace)
            })?;
            let regex = Term {
                expr: regex.at(pattern.expr.place()),
                origin: Origin::Wildcards(pattern.into()),
            };
            return self.regexp(left, regex, span);
        };
        let regex =
            WILDCARDS.iter().fold(written.to_owned(), |all, (from, to)| all.replace(from, to));
        if let Some(syntax) = written.chars().find(|c| REGEX_SYNTAX.contains(c)) {
            let message =
                format!("Hop's LIKE reads `{syntax}` as regex syntax: this is the regex `{regex}`");
            let help = "use REGEXP, or for plain text CONTAINS, STARTS WITH or ENDS WITH";
            self.warn(Diagnostic::new(message).at(span).help(help));
        } else if !written.is_empty() && !written.contains(LINE_ENDS) {
            return self.plain_like(left, written);
        }
        self.regexp(left, text(&regex), span)
    }

    /// A pattern without regex syntax, as SQL's quicker LIKE. Only its matches are checked for line
    /// ends.
    fn plain_like(self, left: Term, pattern: &str) -> Meant {
        if !pattern.contains(['%', '?']) {
            let equal = self.call(
                Question::Compare(Comparison::Equal),
                "=",
                vec![left.clone(), text(pattern)],
            );
            return Ok(self.not_null(&left)?.and(equal?));
        }
        let matches_empty = pattern.chars().all(|c| c == '%');
        let guard = if matches_empty { self.present(&left)? } else { self.not_null(&left)? };
        let pattern = text(&pattern.replace('_', "\\_").replace('?', "_"));
        let like = self.call(Question::Function("like"), "like", vec![left.clone(), pattern])?;
        let kernel = Kernel::new::<&str, bool>("has_line_end", |_, text| has_line_end(text));
        Ok(guard.and(like).and(self.kernel(Question::HasLineEnd, kernel, vec![left])?.not()))
    }
}

/// Each wildcard of Hop's LIKE, and its regex.
pub(in crate::hop) const WILDCARDS: [(&str, &str); 2] = [("%", ".*"), ("?", ".")];

fn has_line_end(text: &str) -> bool {
    // As signed bytes, those past ASCII are below the controls. With no early exit, this vectorises.
    text.bytes().fold(false, |found, byte| found | (byte as i8 <= b'\r' as i8))
        && text.contains(LINE_ENDS)
}
