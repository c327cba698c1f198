//! From text to the AST.

mod diagnostic;
mod report;

pub(crate) use diagnostic::{Diagnostic, Span, nearest};
pub(crate) use report::Source;
pub use report::{CompileError, Warning};
