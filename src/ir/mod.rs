//! The typed intermediate form that both dialects are lowered to.
//!
//! It has few kinds of node: control flow, tests against constants, and calls of kernels. Nothing
//! here knows a function's name or a coercion rule.

#[cfg(feature = "arrow")]
mod block;
mod body;
mod cased;
mod compare;
mod expr;
mod higher_order;
mod kernel;
mod lane;
mod logic;
mod ranges;
#[cfg(feature = "arrow")]
mod rows;
mod test;
#[cfg(feature = "arrow")]
mod vector;

pub(crate) use cased::{CHANGING_INTO_ASCII, Cased};
pub(crate) use compare::Comparison;
pub(crate) use expr::{Expr, Lambda, Node, Place};
pub(crate) use higher_order::{HigherOrder, Lambdas};
pub(crate) use kernel::{Hint, Kernel, Purity};
pub(crate) use lane::{Array, Map};
pub(crate) use ranges::{Domain, Ranges};
pub(crate) use test::{Test, Truth};
#[cfg(feature = "arrow")]
pub(crate) use {
    block::Block,
    lane::Lane,
    rows::{BLOCK_ROWS, Rows},
    vector::{Lanes, Vector},
};
