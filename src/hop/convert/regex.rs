//! Hop's regexes match a whole text and SQL's any part, so a conversion puts one inside another.

use crate::coerce::{Coercer, Settings};
use crate::pattern::{Extent, Matcher};

/// `regex` as a group between `before` and `after`. It may end inside `\Q` or a comment, either
/// of which would swallow the group's bracket.
pub(super) fn enclose(before: &str, regex: &str, after: &str, coercer: &Coercer) -> String {
    let Settings { limits, .. } = &coercer.settings;
    if !regex.contains(['|', '(']) && !regex.contains("\\Q") {
        return format!("{before}{regex}{after}");
    }
    let closed = |end: &str| format!("{before}(?:{regex}{end}){after}");
    let compiles = |regex: &String| Matcher::new(regex, Extent::Part, limits).is_ok();
    ["", "\\E", "\n"].map(closed).into_iter().find(compiles).unwrap_or_else(|| closed(""))
}
