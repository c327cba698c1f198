//! Conversion of conditions from Hop's XML to Spark SQL and back.
//!
//! Where the two can differ for some row, the conversion warns through the coercer.

mod from_sql;
mod node;
mod regex;
mod spelling;
mod to_sql;

pub(crate) use self::from_sql::to_hop;
pub(crate) use self::to_sql::to_sql;
