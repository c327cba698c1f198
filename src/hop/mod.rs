//! Apache Hop's Filter Rows conditions.
//!
//! The XML is flattened to tokens, which the shared grammar parses. Hop's rules then turn the tree
//! into a formula of SQL's own tests, with its null rules spelled out. That formula is ordinary IR
//! to the later stages, and it is also what is printed when a condition is converted to SQL.

mod constant;
mod conversion;
mod convert;
mod flatten;
mod format;
mod formula;
mod label;
mod meaning;
mod variables;
mod vocabulary;
pub(crate) mod xml;

pub(crate) use self::convert::{to_hop, to_sql};
use self::flatten::Leaf;
pub(crate) use self::formula::Use;
use self::meaning::Meaning;
use crate::bind::{Binder, Bound, Settings};
use crate::ir::Expr;
use crate::syntax::{self, Ast, Diagnostic};
use crate::value::Field;

/// What Hop's conditions need of the checker, through which they share nodes with other streams.
pub(crate) trait Context {
    fn binder(&self) -> &Binder;

    /// The field called `name`, and its value.
    fn field(&self, name: &str) -> Result<(Expr, Field), Diagnostic>;

    /// The call of a SQL function or operator.
    fn call(&self, name: &str, arguments: Vec<Expr>) -> Bound;

    /// What `build` gives, or what it gave earlier for this key and these operands.
    fn once(&self, key: &str, operands: Vec<Expr>, build: &dyn Fn() -> Bound) -> Bound;

    /// Checks a part of a SQL expression.
    fn sql(&self, ast: &Ast<'_>) -> Bound;
}

/// A parsed `<condition>`.
pub(crate) struct Condition {
    pub(crate) tree: Ast<'static>,
    leaves: Vec<Leaf>,
}

impl Condition {
    pub(crate) fn parse(text: &str, settings: &Settings) -> Result<Condition, Diagnostic> {
        syntax::check_length(text, &settings.limits)?;
        let (tokens, leaves) = flatten::flatten(text, settings)?;
        Ok(Condition { tree: syntax::parse_hop(text, tokens, &settings.limits)?, leaves })
    }

    /// The expression for `part`, which is the tree or a node of it, in stream number `source`.
    pub(crate) fn lower(
        &self,
        part: &Ast<'_>,
        how: Use,
        source: u32,
        context: &dyn Context,
    ) -> Bound {
        let meaning = Meaning::new(&self.leaves, source, context);
        Ok(meaning.of(part, false)?.relaxed(how).lower().at(meaning.place(part.span)))
    }
}
