//! IN LIST, which compares the left side's text with the items between a list's semicolons.

use super::operand::{Named, Side, constant, text};
use super::{Meaning, Meant};
use crate::hop::formula::{Formula, Question, Term};
use crate::hop::vocabulary::HopType;
use crate::ir::{Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::Type;
use crate::value::number::Numeral;

impl Meaning<'_> {
    pub(super) fn in_list(self, left: Named<'_>, right: &Side<'_>) -> Meant {
        let (ty, field) = (left.ty()?, left.term.clone());
        if matches!(ty, Some(HopType::Number | HopType::BigNumber)) {
            let message = format!("IN LIST compares `{}` as text, in which 3 is `3.0`", left.name);
            self.warn(
                Diagnostic::new(message).at(left.span).help("join tests of = with OR instead"),
            );
        }
        let (subject, list) = (self.printed(&Side::Field(left))?, self.formatted(right)?);
        if list.expr.value().is_none() {
            let kernel = Kernel::new::<(&str, &str), bool>("in_list", |_, (text, list)| {
                items(list).any(|item| item.bytes().filter(|&byte| byte != b'\\').eq(text.bytes()))
            });
            let guards = self.not_null(&subject)?.and(self.not_null(&list)?);
            return Ok(guards.and(self.kernel(Question::Listed, kernel, vec![subject, list])?));
        }
        let list = list.expr.text().unwrap_or_default();
        if list.replace("\\;", "").contains('\\') {
            let message = "Hop deletes every backslash in a list, so no item can hold one";
            self.warn(Diagnostic::new(message).at(right.span()).help("`\\;` is the only escape"));
        }
        let items = items(list).map(|item| item.replace('\\', ""));
        if ty != Some(HopType::Integer) {
            return self.one_of(subject, items.map(|item| text(&item)).collect());
        }
        let is_number = right.ty()?.is_some_and(HopType::is_numeric);
        let integers = items.filter_map(|item| integer(&item, is_number).transpose());
        self.one_of(
            field,
            integers.collect::<Result<_, _>>().map_err(|error| error.at(right.span()))?,
        )
    }

    fn one_of(self, subject: Term, items: Vec<Term>) -> Meant {
        if items.is_empty() {
            return Ok(Formula::Constant(false));
        }
        let guard = self.not_null(&subject)?;
        Ok(guard.and(self.call(
            Question::OneOf,
            "in",
            [subject].into_iter().chain(items).collect(),
        )?))
    }
}

/// A list's items, still with their backslashes. A `;` after a backslash or at the end does not split.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    list.split_terminator(move |character| {
        let splits = character == ';' && !is_escaped;
        is_escaped = character == '\\';
        splits
    })
}

/// The Integer whose text `item` is, if any. An item that only looks like one is a slip.
fn integer(item: &str, is_number: bool) -> Result<Option<Term>, Diagnostic> {
    if let Some(number) = item.parse::<i64>().ok().filter(|number| number.to_string() == item) {
        return Ok(Some(constant(Expr::constant(number, Type::BigInt))));
    }
    let number = Numeral::scan(item.trim(), b'.').and_then(|numeral| numeral.exact());
    let is_integer =
        number.is_some_and(|n| n.normalized().scale() == 0 && i64::try_from(n.whole()).is_ok());
    if is_integer || is_number {
        let message = format!("IN LIST compares text, and no Integer is written `{item}`");
        return Err(Diagnostic::new(message).help("write bare digits, as in `2;3;7`"));
    }
    Ok(None)
}
