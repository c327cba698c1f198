//! From text to the AST.

mod ast;
mod build;
mod ddl;
mod diagnostic;
mod file;
mod lexer;
mod list_file;
mod parse;
mod report;
mod string;
mod token;
mod tokens;

pub(crate) use ast::{Ast, HopOperator, IntervalPart, Kind, Literal, Predicate, Quantifier};
pub(crate) use ddl::{parse_columns, parse_type};
#[cfg(feature = "files")]
pub(crate) use diagnostic::nearest;
pub(crate) use diagnostic::{Diagnostic, Span};
pub(crate) use file::{normalized, read_text};
pub(crate) use list_file::list_items;
pub(crate) use parse::{check_length, parse_hop, parse_sql};
pub(crate) use report::Source;
pub use report::{CompileError, Warning};
pub(crate) use string::Parameters;
pub(crate) use token::Token;
