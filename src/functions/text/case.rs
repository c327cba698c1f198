//! Letter case, by Unicode's full mappings and with no regard to a locale.

use std::sync::LazyLock;

use bumpalo::collections::String as BumpString;

use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::pattern::CharSet;
use crate::value::{Scratch, Type};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "upper(text)",
        aliases: &["ucase"],
        about: "The text in upper case.",
        example: ("upper('Straße')", "STRASSE"),
        bind: |call| of_text(call, Kernel::new::<&str, &str>("upper", upper).hint(Hint::Upper)),
    },
    Function {
        signature: "lower(text)",
        aliases: &["lcase"],
        about: "The text in lower case.",
        example: ("lower('Spark')", "spark"),
        bind: |call| Ok(lowered(call.arg_as(0, &Type::String)?)),
    },
    Function {
        signature: "initcap(text)",
        aliases: &[],
        about: "The text in lower case, but for its first character and each one after a space.",
        example: ("initcap('sPARK sql')", "Spark Sql"),
        bind: |call| {
            of_text(call, Kernel::new::<&str, &str>("initcap", initcap).hint(Hint::InitCap))
        },
    },
];

fn of_text(call: &Call<'_>, kernel: Kernel) -> Bound {
    call.apply(&[Type::String], Type::String, kernel)
}

pub(in crate::functions) fn lowered(text: Expr) -> Expr {
    Kernel::new::<&str, &str>("lower", lower).hint(Hint::Lower).call([text], Type::String)
}

#[inline]
pub(in crate::functions) fn upper<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    recase(
        scratch,
        text,
        |run, _| run.make_ascii_uppercase(),
        |out, char, _| out.extend(char.to_uppercase()),
    )
}

#[inline]
fn lower<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    recase(
        scratch,
        text,
        |run, _| run.make_ascii_lowercase(),
        |out, char, at| push_lower(out, char, text, at),
    )
}

#[inline]
fn initcap<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    let starts_word = |at: usize| at == 0 || text.as_bytes()[at - 1] == b' ';
    let ascii = |run: &mut str, start: usize| {
        run.make_ascii_lowercase();
        for at in (0..run.len()).filter(|at| starts_word(start + at)) {
            run[at..=at].make_ascii_uppercase();
        }
    };
    recase(scratch, text, ascii, |out, char, at| match starts_word(at) {
        true => push_title(out, char),
        false => push_lower(out, char, text, at),
    })
}

/// Applies `ascii` in place to each run of ASCII, and `other` to each other character. Both get
/// their byte offset in `text`.
#[inline]
fn recase<'a>(
    scratch: &'a Scratch,
    text: &str,
    ascii: impl Fn(&mut str, usize),
    other: impl Fn(&mut BumpString<'a>, char, usize),
) -> &'a str {
    if text.is_ascii() {
        let copy = scratch.arena().alloc_str(text);
        ascii(copy, 0);
        return copy;
    }
    let mut out = scratch.string(text.len());
    let mut at = 0;
    while let Some(char) = text[at..].chars().next() {
        if char.is_ascii() {
            let (run, written) = (ascii_prefix(&text[at..]), out.len());
            out.push_str(run);
            ascii(&mut out[written..], at);
            at += run.len();
        } else {
            other(&mut out, char, at);
            at += char.len_utf8();
        }
    }
    out.into_bump_str()
}

fn ascii_prefix(text: &str) -> &str {
    let (words, _) = text.as_bytes().as_chunks::<8>();
    let sure = 8 * words.iter().take_while(|word| word.is_ascii()).count();
    &text[..sure + text.as_bytes()[sure..].iter().take_while(|byte| byte.is_ascii()).count()]
}

fn push_lower(out: &mut BumpString<'_>, char: char, text: &str, at: usize) {
    if char == 'Σ'
        && starts_cased(text[..at].chars().rev())
        && !starts_cased(text[at..].chars().skip(1))
    {
        out.push('ς');
    } else {
        out.extend(char.to_lowercase());
    }
}

/// Whether the first character that is not case-ignorable is a cased letter.
fn starts_cased(mut chars: impl Iterator<Item = char>) -> bool {
    static IGNORED: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Case_Ignorable}"));
    static CASED: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Cased}"));
    chars.find(|&char| !IGNORED.contains(char)).is_some_and(|char| CASED.contains(char))
}

/// Appends a character in title case. That is upper case, except for digraphs, ligatures, Georgian
/// and Greek's iota subscript.
fn push_title(out: &mut BumpString<'_>, char: char) {
    let mut upper = char.to_uppercase();
    match char {
        'Ǆ'..='ǆ' => out.push('ǅ'),
        'Ǉ'..='ǉ' => out.push('ǈ'),
        'Ǌ'..='ǌ' => out.push('ǋ'),
        'Ǳ'..='ǳ' => out.push('ǲ'),
        'ŉ' => out.extend(upper),
        '\u{10D0}'..='\u{10FF}' => out.push(char),
        '\u{1F80}'..='\u{1FAF}' => out.extend(char::from_u32(u32::from(char) | 8)),
        '\u{1FB3}' | '\u{1FBC}' => out.push('\u{1FBC}'),
        '\u{1FC3}' | '\u{1FCC}' => out.push('\u{1FCC}'),
        '\u{1FF3}' | '\u{1FFC}' => out.push('\u{1FFC}'),
        _ => {
            out.extend(upper.next());
            out.extend(
                upper.flat_map(|rest| if rest == 'Ι' { '\u{345}' } else { rest }.to_lowercase()),
            );
        }
    }
}
