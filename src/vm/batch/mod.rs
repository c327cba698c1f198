//! Running the bytecode over blocks of Arrow rows.
//!
//! From the bottom up: `columns` reads a batch's buffers in place, `select` and `text` test a block
//! of numbers or of text, `operand` is what the stack holds, and `interpreter` runs instructions.

mod class_rows;
mod columns;
mod interpreter;
mod operand;
mod select;
mod shortlist;
mod text;

pub(crate) use columns::Columns;
#[allow(unused_imports, reason = "only readers of text build untyped columns")]
pub(crate) use columns::TextColumn;
pub(crate) use interpreter::{BlockVm, OverBudget};
pub(crate) use shortlist::{Entry, Matches, Shortlist};
