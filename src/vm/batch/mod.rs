//! Running the bytecode over blocks of Arrow rows.

mod buffer;
mod calls;
mod class_rows;
mod column;
mod fields;
mod layout;
mod machine;
mod operand;
mod retype;
mod scan;
mod select;
mod shortlist;
mod stored;
mod text;
mod text_tests;
#[cfg(feature = "files")]
mod untyped;
mod whole_call;
mod work;

pub(crate) use column::Columns;
pub(crate) use machine::{BlockMachine, OverBudget};
pub(crate) use shortlist::{Entry, Matches, Shortlist};
#[cfg(feature = "files")]
pub(crate) use untyped::TextColumn;
