//! The last stage: the outputs, whatever their format.
//!
//! A few outputs are kept open, and written in turns. All others are in the output folder, and their
//! rows wait in a depot until enough have come to be worth opening the files for.

mod depot;
mod folder;
mod guard;
mod manifest;
mod names;
mod outputs;
mod partitions;
mod publish;
mod sink;
mod staging;

pub(super) use depot::{Delivery, Depot};
pub(super) use folder::{FileKey, Folder, PathEnd};
pub(super) use names::compressed_name;
pub(super) use outputs::{OpenOutput, OutputLayout, Outputs};
pub(super) use sink::{Part, Sink};
