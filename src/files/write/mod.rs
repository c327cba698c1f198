//! The last stage: the outputs, whatever their format.

mod output;
mod unfinished;

pub(super) use output::{Sink, Staging, file_name};
pub(crate) use unfinished::Unfinished;
