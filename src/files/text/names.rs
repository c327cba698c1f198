//! The names by which a header or a JSON object is recognised before the conditions are compiled.

use crate::value::folded_name;

/// A folded name up to its first dot. `user.name` may be a member of `user` or a column of its own,
/// so only this much tells whether a name can answer to a condition's field.
pub(super) fn root_name(name: &str) -> String {
    folded_name(name.split('.').next().unwrap_or(name))
}

/// The distinct root names of `fields`.
pub(super) fn root_names(fields: &[String]) -> Vec<String> {
    let mut roots: Vec<_> = fields.iter().map(|field| root_name(field)).collect();
    roots.sort_unstable();
    roots.dedup();
    roots
}
