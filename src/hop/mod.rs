//! Apache Hop's Filter Rows conditions.

pub(crate) mod xml;
