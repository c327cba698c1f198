//! Running a program for one row: first its prologue, and then the routines that are still needed.

mod converted;
mod interpreter;
mod prologue;

pub(crate) use converted::ConvertedRow;
pub(crate) use interpreter::{KeptValues, RowVm, Stop};
pub(crate) use prologue::{Misfit, Probing};
