//! The Stream Selector's notation: `name: condition`, continued on lines that are indented further.

use std::ops::Range;

use super::content::Content;
use crate::hop::xml::is_xml;
use crate::syntax::{Diagnostic, Source, Span};

struct Rule<'t> {
    name: &'t str,
    indent: usize,
    line: usize,
    /// The condition's bytes, up to the end of its last line that is more than a comment.
    condition: Range<usize>,
}

pub(super) fn read(file: &Source) -> Result<Content, Diagnostic> {
    let text = &*file.text;
    let mut rules: Vec<Rule<'_>> = Vec::new();
    let mut scanner = QuoteTracker::default();
    let (mut next_line, mut errors) = (0, Vec::new());
    // The indentation of a line that was no rule, whose own further lines are passed over.
    let mut stray_indent = None;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let (line_start, end) = (next_line, next_line + line.trim_end().len());
        next_line += line.len();
        let begins_in_comment = scanner.comments > 0;
        let code = scanner.skip_comments(&text[line_start..end]);
        let start = end - code.len();
        if code.is_empty() {
            continue;
        }
        let indent = line.chars().take_while(|c| c.is_whitespace()).count();
        if stray_indent.is_some_and(|stray| indent > stray || code.starts_with([')', '<'])) {
            continue;
        }
        stray_indent = None;
        let continues = |rule: &Rule<'_>| {
            indent > rule.indent || begins_in_comment || code.starts_with([')', '<'])
        };
        let sql_start = match rules.last_mut().filter(|rule| continues(rule)) {
            Some(rule) => {
                if rule.condition.is_empty() {
                    (rule.condition.start, rule.line) = (start, number);
                }
                rule.condition.end = end;
                start
            }
            None => {
                let Some((name, rest)) = split_name(code) else {
                    errors.push(unnamed(code, start).for_any_schema());
                    stray_indent = Some(indent);
                    if errors.len() == MOST_STRAY_LINES {
                        return Ok(Content { errors, ..Content::default() });
                    }
                    continue;
                };
                let condition = end - rest.len()..end;
                rules.push(Rule { name, indent, line: number, condition });
                scanner.quote = None;
                end - rest.len()
            }
        };
        if rules.last().is_some_and(|rule| !is_xml(&text[rule.condition.clone()])) {
            scanner.pass(&text[sql_start..end]);
        }
    }
    if scanner.comments > 0 {
        let opening = text.rfind("/*").map(|at| Span::from(at..at + 2));
        return Err(Diagnostic::new("this comment has no end").at(opening));
    }
    if rules.is_empty() && errors.is_empty() {
        return Err(Diagnostic::new(format!("{} holds no rule", file.origin)).help(FORM));
    }
    let streams = rules.into_iter().map(|rule| stream(rule, file));
    let streams =
        streams.filter_map(|stream| stream.map_err(|error| errors.push(error)).ok()).collect();
    Ok(Content { streams, errors, ..Content::default() })
}

/// A file with this many lines that are no rules is some other kind of file.
const MOST_STRAY_LINES: usize = 20;

const FORM: &str = "a rule is `name: condition`, and goes on over the indented lines below it";

fn stream(
    Rule { name, line, mut condition, .. }: Rule<'_>,
    file: &Source,
) -> Result<(String, Source), Diagnostic> {
    if condition.is_empty() {
        let colon = file.text[..condition.start].rfind(':').map(|at| Span::from(at..at + 1));
        return Err(Diagnostic::new(format!("`{name}` has no condition")).at(colon).help(FORM));
    }
    // A comment that opens on a condition's last line closes on a line that is no part of it.
    let mut scanner = QuoteTracker::default();
    let sql = Some(&file.text[condition.clone()]).filter(|text| !is_xml(text));
    sql.into_iter().flat_map(str::lines).for_each(|line| scanner.pass(line));
    for line in file.text[condition.end..].split_inclusive('\n') {
        if scanner.comments == 0 {
            break;
        }
        scanner.pass(line);
        condition.end += line.len();
    }
    Ok((name.to_owned(), file.excerpt(condition, line)))
}

/// Splits a line into a name and the rest. The name ends at the first colon outside backticks or
/// quotes.
fn split_name(line: &str) -> Option<(&str, &str)> {
    let quoted = ['`', '"', '\''].into_iter().find_map(|quote| {
        let (name, rest) = line.strip_prefix(quote)?.split_once(quote)?;
        Some((name, rest.trim_start().strip_prefix(':')?))
    });
    let (name, rest) = quoted.or_else(|| line.split_once(':'))?;
    (!name.trim().is_empty()).then(|| (name.trim(), rest.trim_start()))
}

fn unnamed(line: &str, start: usize) -> Diagnostic {
    let is_comment = line.starts_with('#') || line.starts_with("//");
    Diagnostic::new("expected a stream's name and a colon")
        .at(Span::from(start..start + line.len()))
        .help(if is_comment { "a comment starts with `--`" } else { FORM })
}

/// Follows SQL's strings and comments from line to line, so that a comment never starts a rule.
#[derive(Default)]
struct QuoteTracker {
    /// The number of `/*` comments that are open, since comments nest.
    comments: usize,
    /// The quote that is open, and whether a backslash can escape it.
    quote: Option<(u8, bool)>,
}

impl QuoteTracker {
    /// What follows the blanks and comments that `line` starts with.
    fn skip_comments<'t>(&mut self, mut line: &'t str) -> &'t str {
        loop {
            line = line.trim_start();
            let is_comment = self.comments > 0 || line.starts_with("/*") || line.starts_with("--");
            if line.is_empty() || !is_comment || self.quote.is_some() {
                return line;
            }
            line = self.step(line, false);
        }
    }

    fn pass(&mut self, mut line: &str) {
        let mut in_word = false;
        while !line.is_empty() {
            let follows_word = in_word;
            in_word = line.starts_with(|c: char| c.is_alphanumeric() || c == '_');
            line = self.step(line, follows_word);
        }
    }

    /// Passes one character, escape or comment mark.
    fn step<'t>(&mut self, line: &'t str, follows_word: bool) -> &'t str {
        let mut length = 1;
        match (self.quote, line.as_bytes()) {
            (Some((_, true)), [b'\\', ..]) => length = 2,
            (Some((quote, _)), [first, ..]) if *first == quote => self.quote = None,
            (Some(_), _) => {}
            (_, [b'/', b'*', ..]) => (self.comments, length) = (self.comments + 1, 2),
            (_, [b'*', b'/', ..]) if self.comments > 0 => {
                (self.comments, length) = (self.comments - 1, 2);
            }
            _ if self.comments > 0 => {}
            (_, [b'-', b'-', ..]) => length = line.len(),
            (_, [b'r' | b'R', quote @ (b'\'' | b'"'), ..]) if !follows_word => {
                (self.quote, length) = (Some((*quote, false)), 2);
            }
            (_, [quote @ (b'\'' | b'"' | b'`'), ..]) => self.quote = Some((*quote, *quote != b'`')),
            _ => {}
        }
        &line[line.ceil_char_boundary(length)..]
    }
}
