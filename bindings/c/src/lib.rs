//! The C interface. `include/rowshunt.h` is generated from it, comments and all.
//!
//! Every function has the same contract, which the header states once: a pointer is null, or valid
//! for what its type says. Nothing else is assumed, and no panic leaves a function.

#![allow(clippy::missing_safety_doc)]
// Nearly every line here reads through a host's pointer.
#![allow(unsafe_op_in_unsafe_fn)]

mod batch;
mod builder;
mod function;
mod router;
mod status;
mod value;
mod vm;
