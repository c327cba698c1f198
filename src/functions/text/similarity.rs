//! How alike two texts are.

use super::{at_least_zero, strict_text};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::Kernel;
use crate::value::{Fault, Scratch, Type};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "levenshtein(a, b[, threshold])",
        aliases: &[],
        about: "The least number of characters to insert, delete or replace to turn one text into the other; -1 if that is above the threshold.",
        example: ("levenshtein('kitten', 'sitting')", "3"),
        bind: levenshtein,
    },
    Function {
        signature: "jaro_winkler_similarity(a, b)",
        aliases: &[],
        about: "The Jaro-Winkler similarity, from 0 to 1 for equal texts.",
        example: ("jaro_winkler_similarity('MARTHA', 'MARHTA') > 0.96", "true"),
        bind: |call| {
            let kernel = Kernel::fallible::<(&str, &str), f64>(call.name, |scratch, (a, b)| {
                jaro_winkler(scratch, a, b)
            });
            call.apply(&[Type::String, Type::String], Type::Double, kernel.failing_only_on_limits())
        },
    },
    Function {
        signature: "soundex(text)",
        aliases: &[],
        about: "The Soundex code of a name; a text that does not start with an ASCII letter stays as it is.",
        example: ("soundex('Miller')", "M460"),
        bind: |call| {
            Ok(Kernel::new::<&str, &str>("soundex", soundex)
                .call([strict_text(call, 0)?], Type::String))
        },
    },
];

fn levenshtein(call: &Call<'_>) -> Bound {
    let kernel = Kernel::fallible::<(&str, &str, Option<i64>), i64>(
        call.name,
        |scratch, (a, b, threshold)| {
            // Spark reads a NULL threshold as 0.
            let threshold = threshold.unwrap_or(0);
            let most = at_least_zero(threshold);
            let distance = if a.is_ascii() && b.is_ascii() {
                distance(scratch, a.as_bytes(), b.as_bytes(), most)?
            } else {
                scratch.reserve::<char>(a.len() + b.len())?;
                distance(scratch, scratch.collect(a.chars()), scratch.collect(b.chars()), most)?
            };
            Ok(if distance as i64 <= threshold { distance as i64 } else { -1 })
        },
    );
    let (a, b) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
    Ok(kernel
        .failing_only_on_limits()
        .call([a, b, call.arg_or(2, &Type::Int, i32::MAX)?], Type::Int))
}

/// The edit distance if it is at most `most`, or else some larger number.
fn distance<T: PartialEq>(
    scratch: &Scratch,
    a: &[T],
    b: &[T],
    most: usize,
) -> Result<usize, Fault> {
    let same_start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[same_start..], &b[same_start..]);
    let same_end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - same_end], &b[..b.len() - same_end]);
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if long.len() - short.len() > most || short.is_empty() {
        return Ok(long.len() - short.len());
    }
    scratch.afford_comparisons(
        long.len(),
        short.len().min(most.saturating_mul(2).saturating_add(1)),
    )?;
    scratch.reserve::<usize>(short.len())?;
    // One row of the usual table, of which only the band within `most` of the diagonal counts.
    let row = scratch.arena().alloc_slice_fill_with(short.len() + 1, |column| column);
    for (done, item) in long.iter().enumerate() {
        let (first, end) =
            (done.saturating_sub(most), short.len().min(done.saturating_add(most) + 1));
        let mut diagonal = row[first];
        let mut left = if first == 0 { done + 1 } else { most + 1 };
        row[first] = left;
        for (cell, other) in row[first + 1..=end].iter_mut().zip(&short[first..end]) {
            left = (diagonal + usize::from(item != other)).min(left.min(*cell) + 1);
            diagonal = std::mem::replace(cell, left);
        }
    }
    Ok(row[short.len()])
}

/// The Jaro-Winkler similarity. Like Spark's, it compares UTF-16 units and always rewards a common
/// prefix.
fn jaro_winkler(scratch: &Scratch, a: &str, b: &str) -> Result<f64, Fault> {
    if a == b {
        return Ok(1.0);
    }
    scratch.afford_comparisons(a.len(), b.len())?;
    let (a, b) = (scratch.collect(a.encode_utf16()), scratch.collect(b.encode_utf16()));
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let reach = (long.len() / 2).saturating_sub(1);
    let taken = scratch.arena().alloc_slice_fill_copy(long.len(), false);
    let mut common = scratch.vec(short.len());
    for (at, &unit) in short.iter().enumerate() {
        let mut near = at.saturating_sub(reach)..long.len().min(at + reach + 1);
        if let Some(partner) = near.find(|&other| long[other] == unit && !taken[other]) {
            taken[partner] = true;
            common.push(unit);
        }
    }
    if common.is_empty() {
        return Ok(0.0);
    }
    let partners = long.iter().zip(taken).filter(|(_, taken)| **taken);
    let misplaced = partners.zip(&common).filter(|((partner, _), unit)| partner != unit).count();
    let common = common.len() as f64;
    let in_order = (common - misplaced as f64 / 2.0) / common;
    let jaro = (common / a.len() as f64 + common / b.len() as f64 + in_order) / 3.0;
    let prefix = a.iter().zip(b).take(4).take_while(|(a, b)| a == b).count();
    Ok(jaro + 0.1 * prefix as f64 * (1.0 - jaro))
}

fn soundex<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    /// Each letter's Soundex digit. `0` marks a vowel, which separates equal digits, and `-` marks
    /// H and W, which do not.
    const DIGITS: &[u8; 26] = b"0123012-02245501262301-202";
    let digit = |byte: u8| {
        *DIGITS.get(usize::from(byte.to_ascii_uppercase().wrapping_sub(b'A'))).unwrap_or(&b'0')
    };
    let Some(first) = text.bytes().next().filter(u8::is_ascii_alphabetic) else { return text };
    let mut last = digit(first);
    let sounds = text.bytes().skip(1).map(digit).filter(|&digit| digit != b'-');
    let digits =
        sounds.filter(|&digit| std::mem::replace(&mut last, digit) != digit && digit != b'0');
    let mut code = scratch.string(4);
    code.extend(
        [first.to_ascii_uppercase()]
            .into_iter()
            .chain(digits)
            .chain([b'0'; 3])
            .take(4)
            .map(char::from),
    );
    code.into_bump_str()
}
