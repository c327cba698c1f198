//! Names of fields, members, functions and streams, in which letter case does not count.

/// The form of a name that all its spellings share, for a host that looks up its own columns or keys.
///
/// ```
/// use rowshunt::folded_name;
///
/// assert_eq!(folded_name("Total"), "total");
/// assert_eq!(folded_name("ΚΟΣΤΟΣ"), folded_name("κοστος"));
/// ```
pub fn folded_name(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { folded_chars(name).collect() }
}

/// As [`folded_name`], in a buffer that is used again.
pub(crate) fn fold_name_into(name: &str, folded: &mut String) {
    folded.clear();
    if name.is_ascii() {
        folded.push_str(name);
        folded.make_ascii_lowercase();
    } else {
        folded.extend(folded_chars(name));
    }
}

/// Whether two names fold to the same form. It allocates nothing.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    folded_chars(a).eq(folded_chars(b))
}

/// Greek has two small sigmas for its one capital, so both fold to the same letter.
fn folded_chars(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter })
}
