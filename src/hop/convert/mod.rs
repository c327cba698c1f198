//! Conversion of conditions from Hop's XML to Spark SQL and back.
//!
//! Where the two can differ for some row, the conversion warns through the coercer.

mod from_sql;
mod node;
mod spelling;
mod to_sql;

pub(crate) use self::from_sql::to_hop;
pub(crate) use self::to_sql::to_sql;
use crate::coerce::{Coercer, Settings};
use crate::pattern::{Extent, Matcher};

/// `regex` as a group between `before` and `after`. It may end inside `\Q` or a comment, either
/// of which would swallow the group's bracket.
fn enclose(before: &str, regex: &str, after: &str, coercer: &Coercer) -> String {
    let Settings { limits, .. } = &coercer.settings;
    if !regex.contains(['|', '(']) && !regex.contains("\\Q") {
        return format!("{before}{regex}{after}");
    }
    let closed = |end: &str| format!("{before}(?:{regex}{end}){after}");
    let compiles = |regex: &String| Matcher::new(regex, Extent::Part, limits).is_ok();
    ["", "\\E", "\n"].map(closed).into_iter().find(compiles).unwrap_or_else(|| closed(""))
}
