//! Apache Hop's Filter Rows conditions.
//!
//! The XML is flattened to tokens, which the shared grammar parses. Hop's rules then turn the tree
//! into a formula of SQL's own tests, with its null rules spelled out. That formula is ordinary IR
//! to the later stages, and it is also what is printed when a condition is converted to SQL.

mod coercion;
mod constant;
mod context;
mod convert;
mod flatten;
mod format;
mod formula;
mod meaning;
mod variables;
mod vocabulary;
pub(crate) mod xml;

pub(crate) use self::context::Context;
pub(crate) use self::convert::{to_hop, to_sql};
use self::flatten::parse;
pub(crate) use self::formula::Use;
use self::meaning::Meaning;
pub(crate) use self::variables::escape_constant;
use crate::coerce::Bound;
use crate::syntax::Diagnostic;

/// The expression for the `<condition>` of stream number `source`.
pub(crate) fn lower(xml: &str, source: u32, how: Use, context: &dyn Context) -> Bound {
    let settings = &context.coercer().settings;
    let (tree, leaves) = parse(xml, settings).map_err(Diagnostic::for_any_schema)?;
    let meaning = Meaning::new(&leaves, source, context);
    Ok(meaning.of(&tree, false)?.relaxed(how).lower().at(meaning.place(tree.span)))
}
