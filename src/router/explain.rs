//! The value of each part of each condition, for one row.

use super::Builder;
use crate::hop::xml::{Element, Xml, is_xml};
use crate::syntax::{Ast, Kind, parse_sql};
use crate::value::{Fault, Value};

/// Each part is compiled on its own, so a huge condition is shown only this far.
const MOST_PARTS: usize = 200;

/// A condition, or a part of one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// What was written.
    pub text: String,
    /// The part's value when it is evaluated alone, as messages show values.
    pub value: Result<String, Fault>,
    /// The parts of this part, literals aside.
    pub parts: Vec<Part>,
    /// Whether it has more parts than are listed.
    pub is_abridged: bool,
}

impl Builder {
    /// Evaluates each part of the condition of the stream at this position.
    pub(crate) fn explain(&self, stream: usize, row: &[Value<'_>]) -> Option<Part> {
        Explainer { builder: self, row, room: MOST_PARTS }.condition(&self.streams[stream].1.text)
    }
}

struct Explainer<'e> {
    builder: &'e Builder,
    row: &'e [Value<'e>],
    /// The number of parts that may still be shown.
    room: usize,
}

impl Explainer<'_> {
    fn condition(&mut self, text: &str) -> Option<Part> {
        if is_xml(text) {
            return self.hop(text, Xml::parse(text).ok()?.root(), true);
        }
        let settings = &self.builder.settings;
        self.sql(text, &parse_sql(text, &settings.parameters, &settings.limits).ok()?)
    }

    /// Gives `None` for a part that is no expression on its own, such as a lambda.
    fn evaluate(&mut self, text: String, source: &str) -> Option<Part> {
        self.room = self.room.saturating_sub(1);
        let mut expression = self.builder.build_expression(source).ok()?;
        let value = match expression.value(self.row) {
            Ok(quoted @ Value::Text(_)) => Ok(quoted.to_string()),
            _ => expression.text(self.row).map(|text| text.unwrap_or("NULL").to_owned()),
        };
        let value = value.map_err(|failure| failure.fault().clone());
        Some(Part { text, value, parts: Vec::new(), is_abridged: false })
    }

    fn sql(&mut self, text: &str, ast: &Ast) -> Option<Part> {
        let source = &text[ast.span.range()];
        let mut part = self.evaluate(sql_label(text, ast), source)?;
        let is_shown = |child: &&Ast| !matches!(child.kind, Kind::Literal(_) | Kind::Lambda(_));
        // The object that a member is taken from would only repeat the row.
        if !matches!(ast.kind, Kind::Member(_)) {
            self.add_parts(&mut part, ast.children.iter().filter(is_shown), |s, child| {
                s.sql(text, child)
            });
        }
        Some(part)
    }

    fn hop(&mut self, text: &str, condition: Element, is_first: bool) -> Option<Part> {
        // A condition's operator joins it to its neighbours, and is no part of it.
        let whole = condition.span().range();
        let operator =
            condition.child("operator").map_or(whole.end..whole.end, |e| e.span().range());
        let source = [&text[whole.start..operator.start], &text[operator.end..whole.end]].concat();
        let mut part = self.evaluate(hop_label(condition, is_first), &source)?;
        let children = condition.all(&["conditions", "condition"]).enumerate();
        self.add_parts(&mut part, children, |s, (at, child)| s.hop(text, child, at == 0));
        if part.parts.is_empty() {
            let names =
                ["leftvalue", "rightvalue"].into_iter().filter_map(|tag| condition.text_of(tag));
            let field = |s: &mut Self, name: &str| {
                s.evaluate(name.to_owned(), &format!("`{}`", name.replace('`', "``")))
            };
            self.add_parts(&mut part, names, field);
        }
        Some(part)
    }

    fn add_parts<T>(
        &mut self,
        part: &mut Part,
        children: impl Iterator<Item = T>,
        explain: impl Fn(&mut Self, T) -> Option<Part>,
    ) {
        for child in children {
            part.is_abridged = self.room == 0;
            if part.is_abridged {
                return;
            }
            part.parts.extend(crate::value::recurse(|| explain(self, child)));
        }
    }
}

/// The text on one line, without the comments that may stand between the terms of a chain.
fn sql_label(text: &str, ast: &Ast) -> String {
    let source = &text[ast.span.range()];
    let term = |term: &Ast| match term.kind {
        Kind::And | Kind::Or => "(...)".to_owned(),
        _ => sql_label(text, term),
    };
    let chain = |word| ast.children.iter().map(term).collect::<Vec<_>>().join(word);
    match ast.kind {
        Kind::And if source.contains('\n') => chain(" AND "),
        Kind::Or if source.contains('\n') => chain(" OR "),
        _ => source.lines().map(str::trim).collect::<Vec<_>>().join(" "),
    }
}

/// A `<condition>` much as Hop's editor shows it.
fn hop_label(condition: Element, is_first: bool) -> String {
    let word = |tag| condition.text_of(tag).map(|word| word.trim().to_owned());
    let operator = word("operator").filter(|_| !is_first).map(|operator| format!("[{operator}]"));
    let is_negated = word("negated").is_some_and(|flag| flag.starts_with(['Y', 'y', 'T', 't']));
    let body = if condition.all(&["conditions", "condition"]).next().is_some() {
        vec!["(...)".to_owned()]
    } else {
        let constant = condition.child("value").and_then(|value| value.text_of("text"));
        let right = word("rightvalue").or(constant.map(|text| Value::Text(text).to_string()));
        [word("leftvalue"), word("function").or(Some("=".into())), right]
            .into_iter()
            .flatten()
            .collect()
    };
    let words = operator.into_iter().chain(is_negated.then(|| "NOT".to_owned())).chain(body);
    words.collect::<Vec<_>>().join(" ")
}
