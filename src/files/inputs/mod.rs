//! Which files a job reads.

mod folder;
mod input;
mod list;

pub(super) use folder::{LOG_NAME, MANIFEST_NAME};
pub(super) use input::{Input, Partition, STANDARD_INPUT, open_regular, parse_folder, value_in};
pub(super) use list::Inputs;
