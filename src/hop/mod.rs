//! Apache Hop's Filter Rows conditions.
//!
//! The XML is flattened to tokens, which the shared grammar parses. Hop's rules then turn the tree
//! into a formula of SQL's own tests, with its null rules spelled out. That formula is ordinary IR
//! to the later stages, and it is also what is printed when a condition is converted to SQL.

mod coercion;
mod constant;
mod convert;
mod flatten;
mod format;
mod formula;
mod meaning;
mod variables;
mod vocabulary;
pub(crate) mod xml;

pub(crate) use self::convert::{to_hop, to_sql};
use self::flatten::Leaf;
pub(crate) use self::formula::Use;
use self::meaning::Meaning;
pub(crate) use self::variables::escape_constant;
use crate::coerce::{Bound, Coercer, Settings};
use crate::ir::Expr;
use crate::syntax::{self, Ast, Diagnostic};
use crate::value::Field;

/// What Hop's conditions need of the checker, through which they share nodes with other streams.
pub(crate) trait Context {
    fn coercer(&self) -> &Coercer;

    /// The field called `name`, and its value.
    fn field(&self, name: &str) -> Result<(Expr, Field), Diagnostic>;

    /// The call of a SQL function or operator.
    fn call(&self, name: &str, arguments: Vec<Expr>) -> Bound;

    /// What `build` gives, or what it gave earlier for this key and these operands.
    fn once(&self, key: &str, operands: Vec<Expr>, build: &dyn Fn() -> Bound) -> Bound;

    /// Checks a part of a SQL expression.
    fn sql(&self, ast: &Ast<'_>) -> Bound;
}

/// The expression for the `<condition>` of stream number `source`.
pub(crate) fn lower(xml: &str, source: u32, how: Use, context: &dyn Context) -> Bound {
    let settings = &context.coercer().settings;
    let (tree, leaves) = parse(xml, settings).map_err(Diagnostic::for_any_schema)?;
    let meaning = Meaning::new(&leaves, source, context);
    Ok(meaning.of(&tree, false)?.relaxed(how).lower().at(meaning.place(tree.span)))
}

fn parse(xml: &str, settings: &Settings) -> Result<(Ast<'static>, Vec<Leaf>), Diagnostic> {
    syntax::check_length(xml, &settings.limits)?;
    let (tokens, leaves) = flatten::flatten(xml, settings)?;
    Ok((syntax::parse_hop(xml, tokens, &settings.limits)?, leaves))
}
