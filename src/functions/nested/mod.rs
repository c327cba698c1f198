//! Arrays, maps and structs, and the functions that take lambdas.

pub(super) mod access;
