//! From text to the AST.

mod diagnostic;

pub(crate) use diagnostic::{Diagnostic, Span, nearest};
