//! Hive's `key=value` folders: reading their names, and making names that Spark, DuckDB, Polars and
//! pyarrow read back.

use std::fmt::Write;

use twox_hash::XxHash64;

/// Hive's spelling of NULL, and of empty text.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// What Hive escapes on any system, and what Windows forbids besides.
const ESCAPED: &str = "\"#%'*/:=?\\{[]^<>|";

/// The common file systems allow no longer name.
const LONGEST_NAME: usize = 255;

/// A shortened name ends with this mark and a hash of the whole name, in so many hex digits.
const SHORTENED: char = '~';
const HASH_DIGITS: usize = 32;

/// The key and the value of a folder's name. A shortened name no longer holds its value.
pub(super) fn parse(name: &str) -> Option<(String, Option<String>)> {
    let (key, value) = name.split_once('=').filter(|(key, _)| !key.is_empty())?;
    let value = (!value.is_empty() && value != NULL).then(|| unescape(value));
    (!is_shortened(name)).then(|| (unescape(key), value))
}

/// A `%` that starts no escape is text, as it is for Hive.
fn unescape(text: &str) -> String {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        if let [b'%', high, low, after @ ..] = rest
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((16 * high + low) as u8);
            rest = after;
        } else {
            bytes.push(*first);
            rest = after;
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

/// The name of the folder for a value, which is empty for NULL.
/// With `escapes_letters`, the value's ASCII letters are escaped too, which keeps it apart from
/// another that differs only in case.
pub(super) fn folder_name(key: &str, value: &str, escapes_letters: bool) -> String {
    // Readers skip a folder that starts with `_` or a dot.
    let mut name = escape(key, |at, c| at == 0 && matches!(c, '_' | '.')) + "=";
    match value {
        "" => name += NULL,
        _ => {
            let looks_null = value == NULL || value.eq_ignore_ascii_case("null");
            name += &escape(value, |at, c| {
                // Windows drops a dot or a space from the end of a name.
                at + 1 == value.len() && matches!(c, '.' | ' ')
                    || at == 0 && looks_null
                    || escapes_letters && c.is_ascii_alphabetic()
            });
        }
    }
    if name.len() > LONGEST_NAME { shortened(name) } else { name }
}

fn escape(text: &str, is_special: impl Fn(usize, char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c.is_ascii_control() || ESCAPED.contains(c) || is_special(at, c) {
            _ = write!(escaped, "%{:02X}", c as u32);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn shortened(name: String) -> String {
    let [high, low] = [0, 1].map(|seed| XxHash64::oneshot(seed, name.as_bytes()));
    let kept = &name[..name.floor_char_boundary(LONGEST_NAME - 1 - HASH_DIGITS)];
    let cut_escape = kept.rfind('%').filter(|at| at + "%XX".len() > kept.len());
    format!("{}{SHORTENED}{high:016x}{low:016x}", &kept[..cut_escape.unwrap_or(kept.len())])
}

fn is_shortened(name: &str) -> bool {
    // The cut moves back by less than one character.
    name.len() + size_of::<char>() > LONGEST_NAME
        && name.rsplit_once(SHORTENED).is_some_and(|(_, hash)| {
            hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
}
