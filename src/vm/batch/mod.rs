//! Running the bytecode over blocks of Arrow rows.

mod column;
mod fields;
mod layout;
mod machine;
mod operand;
mod scan;
mod select;
mod shortlist;
mod text;

pub(crate) use column::Columns;
pub(crate) use machine::{BlockMachine, OverBudget};
pub(crate) use shortlist::{Matches, Shortlist};
