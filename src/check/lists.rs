//! The items of IN and of LIKE ANY, any of which may be a list parameter.

use std::sync::Arc;

use super::Checker;
use crate::coerce::{Bound, bad_item, in_empty_list};
use crate::functions;
use crate::ir::Expr;
use crate::pattern::Like;
use crate::syntax::{Ast, Diagnostic, Kind, Literal};
use crate::value::{Fault, List, Type};

/// Up to this many patterns are tested one by one, where the index can see them.
const FEW_PATTERNS: usize = 16;

/// About the memory that one compiled LIKE pattern takes.
const PATTERN_BYTES: usize = 1024;

pub(super) fn as_list<'s>(ast: &Ast<'s>) -> Option<&'s Arc<List>> {
    match ast.kind {
        Kind::Literal(Literal::List(list)) => Some(list),
        _ => None,
    }
}

/// Refuses an item that is one parameter with several values in it, which would match nothing.
pub(super) fn refuse_packed_list(item: &Ast<'_>) -> Result<(), Diagnostic> {
    match item.kind {
        Kind::Literal(Literal::Parameter(value)) if value.contains([',', '\n']) => {
            let help = "give its items as a list, with the setting `list`; \
                if it is one value, write '${NAME}' in quotes";
            let error = Diagnostic::new("this parameter is one value, but it looks like a list");
            Err(error.at(item.span).help(help))
        }
        _ => Ok(()),
    }
}

/// Refuses a list as the operand of an operator, where it would be compared as a whole.
pub(super) fn refuse_list(operand: &Ast<'_>) -> Result<(), Diagnostic> {
    let Some(name) = as_list(operand).map(|list| list.name()) else { return Ok(()) };
    Err(Diagnostic::new(format!("`{name}` is a list, but one value is needed here"))
        .at(operand.span)
        .help(format!("write `IN (${{{name}}})` or `LIKE ANY (${{{name}}})`")))
}

impl Checker {
    /// `subject IN (${list})`
    pub(super) fn is_in_list(&self, subject: Expr, list: &Arc<List>) -> Bound {
        self.memo.call(format!("in {}", list.name()), vec![subject], |subject| {
            self.coercer.is_in_list(subject[0].clone(), list)
        })
    }

    /// Whether `subject` matches any pattern of `list`, or with `all` every one. `name` is `like` or
    /// `ilike`.
    pub(super) fn matches_list(
        &self,
        name: &'static str,
        subject: Expr,
        list: &Arc<List>,
        all: bool,
    ) -> Bound {
        self.memo.call(format!("{name} {all} {}", list.name()), vec![subject], |subject| {
            let text = self.coercer.coerce(subject[0].clone(), &Type::String)?;
            if list.len() == 0 {
                return Ok(if all { in_empty_list(text).not() } else { in_empty_list(text) });
            } else if !all && list.len() > FEW_PATTERNS {
                return functions::like_any(&self.coercer, text, list, name == "ilike");
            }
            self.coercer.count_compiled(list.len() * PATTERN_BYTES)?;
            let terms = list.iter().enumerate().map(|(position, pattern)| {
                let invalid = |fault: Fault| format!("is not valid: {}", fault.message());
                Like::parse(pattern, '\\').map_err(|it| bad_item(list, position, &invalid(it)))?;
                self.builtin(name, vec![subject[0].clone(), self.text(pattern)])
            });
            let terms = terms.collect::<Result<Vec<_>, _>>()?;
            Ok(if all { Expr::and(terms) } else { Expr::or(terms) })
        })
    }
}
