//! Functions that take a text a character at a time.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::{constant_text, strict_text};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::Kernel;
use crate::pattern::CharSet;
use crate::value::number::ascii_digit;
use crate::value::{Scratch, Type};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "ascii(text)",
        aliases: &[],
        about: "The code point of the first character, or 0.",
        example: ("ascii('Apache')", "65"),
        bind: |call| {
            let kernel = Kernel::new::<&str, i64>("ascii", |_, text| {
                text.chars().next().map_or(0, u32::from).into()
            });
            call.apply(&[Type::String], Type::Int, kernel)
        },
    },
    Function {
        signature: "chr(code)",
        aliases: &["char"],
        about: "The character with this code modulo 256, or `''` for a negative one.",
        example: ("chr(65)", "A"),
        bind: |call| {
            let kernel = Kernel::new::<i64, &str>("chr", |scratch, code| match code {
                ..0 => "",
                _ => scratch.text(char::from(code as u8).encode_utf8(&mut [0; 2])),
            });
            call.apply(&[Type::BigInt], Type::String, kernel)
        },
    },
    Function {
        signature: "translate(text, from, to)",
        aliases: &[],
        about: "The text with each character of `from` replaced by the one at its place in `to`, or dropped if there is none.",
        example: ("translate('AaBbCc', 'abc', '12')", "A1B2C"),
        bind: translate,
    },
    Function {
        signature: "mask(text[, upper, lower, digit, other])",
        aliases: &[],
        about: "The text with each kind of character replaced, by default with `X`, `x` and `n`. NULL keeps a kind.",
        example: ("mask('AbC-12')", "XxX-nn"),
        bind: mask,
    },
    Function {
        signature: "luhn_check(digits)",
        aliases: &[],
        about: "Whether a text is digits that pass the Luhn check, as a card number does.",
        example: ("luhn_check('79927398713')", "true"),
        bind: |call| {
            let kernel = Kernel::new::<&str, bool>(call.name, |_, digits| passes_luhn(digits));
            call.apply(&[Type::String], Type::Boolean, kernel)
        },
    },
];

/// The value of a decimal digit of any script.
pub(in crate::functions) fn digit_value(char: char) -> Option<u32> {
    if char.is_ascii() { char } else { ascii_digit(char) }.to_digit(10)
}

/// What each character becomes.
struct Translation {
    ascii: [Option<char>; 128],
    others: HashMap<char, Option<char>>,
}

impl Translation {
    fn new(from: &str, to: &str) -> Translation {
        let mut ascii = std::array::from_fn(|code| Some(char::from(code as u8)));
        let (mut others, mut seen) = (HashMap::new(), 0u128);
        let mut to = to.chars();
        // The first mention of a character counts.
        for char in from.chars() {
            let target = to.next();
            if !char.is_ascii() {
                others.entry(char).or_insert(target);
            } else if seen >> char as u8 & 1 == 0 {
                seen |= 1 << char as u8;
                ascii[char as usize] = target;
            }
        }
        Translation { ascii, others }
    }

    fn apply<'a>(&self, scratch: &'a Scratch, text: &str) -> &'a str {
        let mut out = scratch.string(text.len());
        out.extend(text.chars().filter_map(|char| match self.ascii.get(char as usize) {
            Some(&target) => target,
            None => self.others.get(&char).copied().unwrap_or(Some(char)),
        }));
        out.into_bump_str()
    }
}

fn translate(call: &Call<'_>) -> Bound {
    let (from, to) = (call.arg_as(1, &Type::String)?, call.arg_as(2, &Type::String)?);
    let constant = from.text().zip(to.text()).map(|(from, to)| Translation::new(from, to));
    let kernel =
        Kernel::new::<(&str, &str, &str), &str>(call.name, move |scratch, (text, from, to)| {
            match &constant {
                Some(translation) => translation.apply(scratch, text),
                None => Translation::new(from, to).apply(scratch, text),
            }
        });
    Ok(kernel.call([call.arg_as(0, &Type::String)?, from, to], Type::String))
}

fn mask(call: &Call<'_>) -> Bound {
    static UPPER: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Lu}"));
    static LOWER: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Ll}"));
    static DIGITS: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Nd}"));

    let mut masks = [Some('X'), Some('x'), Some('n'), None];
    for (index, mask) in (1..call.len()).zip(&mut masks) {
        strict_text(call, index)?;
        let given = constant_text(call, index)?.map(|text| text.parse()).transpose();
        *mask = given.map_err(|_| call.bad_argument(index, "one character or NULL"))?;
    }
    let [upper, lower, digit, other] = masks;
    let masked = move |char: char| match char {
        _ if LOWER.contains(char) => lower,
        _ if UPPER.contains(char) => upper,
        _ if DIGITS.contains(char) => digit,
        _ => other,
    };
    let kernel = Kernel::new::<&str, &str>("mask", move |scratch, text| {
        let mut out = scratch.string(text.len());
        out.extend(text.chars().map(|char| masked(char).unwrap_or(char)));
        out.into_bump_str()
    });
    Ok(kernel.call([strict_text(call, 0)?], Type::String))
}

fn passes_luhn(digits: &str) -> bool {
    let sum = digits.chars().rev().enumerate().try_fold(0, |sum, (place, char)| {
        let weighted = digit_value(char)? << (place % 2);
        Some((sum + weighted / 10 + weighted % 10) % 10)
    });
    !digits.is_empty() && sum == Some(0)
}
