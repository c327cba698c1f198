//! The typed intermediate form that both dialects are lowered to.
//!
//! The IR has few kinds of node: control flow, tests against constants, and calls of kernels.
//! Nothing here knows a function's name or a coercion rule.

mod body;
mod cased;
mod compare;
mod expr;
mod higher_order;
mod kernel;
mod logic;
mod plain_reading;
mod ranges;
mod test;

pub(crate) use cased::{CHANGING_INTO_ASCII, Cased};
pub(crate) use compare::Comparison;
pub(crate) use expr::{Expr, Lambda, Node, Place};
pub(crate) use higher_order::{HigherOrder, Lambdas};
pub(crate) use kernel::{Hint, Kernel, Purity};
pub(crate) use plain_reading::PlainReading;
pub(crate) use ranges::{Domain, Ranges};
pub(crate) use test::{Test, Truth};

pub(crate) use crate::vector::{Array, Map};
