//! The types that kernels compute with: a *lane* holds one value, and a *vector* a lane for each row of
//! a block. Vectors exist only for the batch VM.

mod arguments;
#[cfg(feature = "arrow")]
mod call;
mod lane;
#[cfg(feature = "arrow")]
mod lanes;
#[cfg(feature = "arrow")]
mod nullable;
#[cfg(feature = "arrow")]
mod numbers;
#[cfg(feature = "arrow")]
mod rows;

pub(crate) use arguments::Arguments;
pub(crate) use lane::{Array, Lane, Map};
#[cfg(feature = "arrow")]
pub(crate) use {
    call::{BlockCall, CallRules},
    lanes::Lanes,
    nullable::Vector,
    numbers::Numbers,
    rows::{BLOCK_ROWS, Rows},
};
