//! Running the bytecode over blocks of Arrow rows.
//!
//! From the bottom up: `columns` reads a batch's buffers in place, `select` and `text` test a block
//! of numbers or of text, `operand` is what the stack holds, and `interpreter` runs instructions.

mod columns;
mod interpreter;
mod keys;
mod operand;
mod select;
mod text;

pub(crate) use columns::Columns;
#[allow(unused_imports, reason = "only readers of text build untyped columns")]
pub(crate) use columns::TextColumn;
pub(crate) use interpreter::{BlockVm, OverBudget};
