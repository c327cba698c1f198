//! Hop's Switch / Case, as one `<condition>` for each target.
//!
//! Hop converts the field to the type of the cases, and sends the row to every target that lists its
//! value. With "contains", only the first value that the field contains counts. A null goes to the
//! targets that list an empty value, and a row that no case takes goes to the default target.

use std::fmt::Write;

use super::content::Content;
use super::steps::Names;
use crate::hop::escape_constant;
use crate::hop::xml::{Element, escaped};
use crate::syntax::{Diagnostic, Source};
use crate::value::is_same_name;

/// The mask by which Hop reads a String as a number, if it is given none.
const PLAIN_NUMBER: &str = "#,##0.###";

struct Switch<'x> {
    transform: Element<'x>,
    field: &'x str,
    ty: &'x str,
    uses_contains: bool,
    /// Each distinct value in order, with its targets.
    cases: Vec<(&'x str, Vec<&'x str>)>,
}

pub(super) fn read(file: &Source, transform: Element<'_>) -> Result<Content, Diagnostic> {
    let refuse = |problem: &str| Diagnostic::new(problem).at(transform.opening());
    let field = transform.text_of("fieldname");
    let field = field.ok_or_else(|| refuse("this Switch / Case has no <fieldname>"))?;
    let ty = transform.text_of("case_value_type").filter(|ty| !matches!(*ty, "None" | "-"));
    let uses_contains =
        transform.text_of("use_contains").is_some_and(|it| it.starts_with(['Y', 'y']));
    let mut switch =
        Switch { transform, field, ty: ty.unwrap_or("String"), uses_contains, cases: Vec::new() };
    if uses_contains && !switch.is_of_text() {
        return Err(refuse("Hop stops on \"contains\" unless <case_value_type> is String"));
    }
    let mut targets = Vec::new();
    for case in transform.all(&["cases", "case"]) {
        let target = case.text_of("target_transform").or(case.text_of("target_step"));
        let missing = || Diagnostic::new("Hop stops on a case that has no target").at(case.span());
        let (value, target) =
            (case.text_of("value").unwrap_or_default(), target.ok_or_else(missing)?);
        match switch.cases.iter_mut().find(|(known, _)| *known == value) {
            Some((_, own)) => own.push(target),
            None => switch.cases.push((value, vec![target])),
        }
        targets.push(target);
    }
    let default = ["default_target_transform", "default_target_step"];
    let default = default.into_iter().find_map(|tag| transform.text_of(tag));
    targets.extend(default);

    let (mut names, mut streams) = (Names::new(), Vec::new());
    for (at, target) in targets.iter().enumerate() {
        if !targets[..at].iter().any(|earlier| is_same_name(earlier, target)) {
            let is_default = default.is_some_and(|default| is_same_name(default, target));
            let origin = format!("{}, the cases of `{target}`", file.origin);
            let condition = Source::new(&origin, &switch.condition(target, is_default));
            streams.push((names.claim(target, "target"), condition));
        }
    }
    if streams.is_empty() {
        return Err(refuse("this Switch / Case has no target"));
    }
    Ok(Content { streams, ..Content::default() })
}

impl Switch<'_> {
    fn is_of_text(&self) -> bool {
        self.ty.eq_ignore_ascii_case("String")
    }

    /// Hop reads a group from left to right, so of the cases that hold, the last one written decides.
    fn condition(&self, target: &str, is_default: bool) -> String {
        let owns = |targets: &[&str]| targets.iter().any(|other| is_same_name(other, target));
        let mut steps: Vec<_> = self.cases.iter().map(|(value, to)| (*value, owns(to))).collect();
        if self.uses_contains {
            steps.reverse();
        } else {
            // Two spellings of one number are one case, whose row goes to the targets of both.
            steps.sort_by_key(|&(_, is_own)| is_own);
        }
        let mut xml = "<condition><conditions>\n".to_owned();
        let mut is_first = true;
        for (value, is_own) in steps.into_iter().skip_while(|&(_, is_own)| is_own == is_default) {
            let joint = match (is_first, is_own) {
                (true, true) => "",
                (true, false) => "<negated>Y</negated>",
                (false, true) => "<operator>OR</operator>",
                (false, false) => "<operator>AND NOT</operator>",
            };
            _ = writeln!(xml, "<condition>{joint}{}</condition>", self.test(value));
            is_first = false;
        }
        if is_first {
            xml += "<condition><function>TRUE</function></condition>\n";
        }
        xml + "</conditions></condition>"
    }

    fn test(&self, value: &str) -> String {
        let (field, ty) = (escaped(self.field), escaped(self.ty));
        let left = format!("<leftvalue>{field}</leftvalue><lefttype>{ty}</lefttype>");
        if value.is_empty() {
            return left + "<function>IS NULL</function>";
        }
        let is_number =
            ["Integer", "Number", "BigNumber"].iter().any(|it| is_same_name(it, self.ty));
        let function = if self.uses_contains { "CONTAINS" } else { "=" };
        let text = if is_number { self.with_hops_marks(value) } else { value.to_owned() };
        let mask = self.transform.text_of("case_value_format");
        let mask = escaped(mask.unwrap_or(if is_number { PLAIN_NUMBER } else { "" }));
        format!(
            "{left}<function>{function}</function><value><type>{ty}</type><text>{}</text>\
             <length>-1</length><precision>-1</precision><mask>{mask}</mask></value>",
            escaped(&escape_constant(&text))
        )
    }

    /// A number with the transform's own decimal and grouping marks replaced by a point and a comma.
    fn with_hops_marks(&self, number: &str) -> String {
        let mark = |tag| self.transform.text_of(tag).and_then(|text| text.chars().next());
        let (decimal, group) = (mark("case_value_decimal"), mark("case_value_group"));
        let replaced = number.chars().map(|character| match Some(character) {
            mark if mark == decimal => '.',
            mark if mark == group => ',',
            _ => character,
        });
        replaced.collect()
    }
}
