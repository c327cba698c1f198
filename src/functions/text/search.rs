//! Searching a text for a fixed part.

use memchr::memmem;

use super::{after_chars, at_least_zero, before_chars, char_count};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::pattern::Needle;
use crate::value::{Fault, Pace, Scratch, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "instr(text, part[, start, occurrence])",
        aliases: &[],
        about: "The position of a part, counting from 1, or 0. A negative `start` counts from the end, and searches backwards.",
        example: ("instr('SparkSQL', 'SQL')", "6"),
        bind: instr,
    },
    Function {
        signature: "locate(part, text[, start])",
        aliases: &["position"],
        about: "The first position of a part at or after `start`, counting from 1, or 0. Also `POSITION(part IN text)`.",
        example: ("locate('an', 'banana', 3)", "4"),
        bind: locate,
    },
    Function {
        signature: "find_in_set(item, list)",
        aliases: &[],
        about: "The position of an item in a comma-separated list, counting from 1, or 0.",
        example: ("find_in_set('ab', 'abc,b,ab')", "3"),
        bind: |call| {
            let kernel = Kernel::new::<(&str, &str), i64>(call.name, |_, (item, list)| {
                list.split(',').position(|listed| listed == item).map_or(0, |at| at as i64 + 1)
            });
            call.apply(&[Type::String, Type::String], Type::Int, kernel)
        },
    },
    Function {
        signature: "substring_index(text, delimiter, count)",
        aliases: &[],
        about: "The text before the `count`th delimiter, or, if `count` is negative, after that one from the end.",
        example: ("substring_index('www.apache.org', '.', 2)", "www.apache"),
        bind: substring_index,
    },
    Function {
        signature: "split_part(text, delimiter, number)",
        aliases: &[],
        about: "One of the parts between delimiters, counting from 1, or from the end if `number` is negative; `''` if there is none.",
        example: ("split_part('11.12.13', '.', 3)", "13"),
        bind: split_part,
    },
    Function {
        signature: "replace(text, part[, replacement])",
        aliases: &[],
        about: "The text with each occurrence of a part replaced, by default with nothing.",
        example: ("replace('ABCabc', 'abc', 'DEF')", "ABCDEF"),
        bind: replace,
    },
];

/// Searches for an argument's value, with a needle that is ready if the argument is a constant.
struct Finder(Option<Needle>);

impl Finder {
    fn new(part: &Expr) -> Finder {
        Finder(part.text().map(Needle::new))
    }

    #[inline]
    fn find(&self, text: &str, part: &str, from: usize) -> Option<usize> {
        let rest = text.as_bytes().get(from..)?;
        let found = match &self.0 {
            Some(needle) => needle.find(rest),
            None => memmem::find(rest, part.as_bytes()),
        };
        found.map(|at| from + at)
    }

    /// The offset of the `count`th occurrence of a non-empty `part`, from `from` on. Occurrences
    /// may overlap.
    #[inline]
    fn nth(&self, text: &str, part: &str, from: usize, count: usize) -> Option<usize> {
        (1..count).try_fold(self.find(text, part, from)?, |at, _| self.find(text, part, at + 1))
    }

    /// The texts between the occurrences of a part that is not empty.
    #[inline]
    fn split<'t>(&self, text: &'t str, part: &str) -> impl Iterator<Item = &'t str> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next?;
            let end = self.find(text, part, start);
            next = end.map(|end| end + part.len());
            Some(&text[start..end.unwrap_or(text.len())])
        })
    }
}

/// The offset of the `count`th occurrence of a non-empty `part`, going back from `from`.
#[inline]
fn nth_back(text: &str, part: &str, from: usize, count: usize) -> Option<usize> {
    let last_until = |end: usize| match (&text.as_bytes()[..end.min(text.len())], part.as_bytes()) {
        (text, &[byte]) => memchr::memrchr(byte, text),
        (text, part) => memmem::rfind(text, part),
    };
    (1..count).try_fold(last_until(from + part.len())?, |at, _| last_until(at + part.len() - 1))
}

/// Charges for finding `count` occurrences, each of which may need a full comparison, and returns
/// the count without its sign.
fn afford(scratch: &Scratch, text: &str, part: &str, count: i64) -> Result<usize, Fault> {
    let count = count.unsigned_abs() as usize;
    scratch.afford_comparisons(count.min(text.len()), part.len()).map(|()| count)
}

#[inline]
fn position(text: &str, found: Option<usize>) -> i64 {
    found.map_or(0, |at| char_count(&text[..at]) as i64 + 1)
}

fn first_position(text: Expr, part: Expr) -> Expr {
    let finder = Finder::new(&part);
    let kernel = Kernel::new::<(&str, &str), i64>("instr", move |_, (text, part)| {
        position(text, finder.find(text, part, 0))
    });
    kernel.pace(Pace::Quick).hint(Hint::Position).call([text, part], Type::Int)
}

fn instr(call: &Call<'_>) -> Bound {
    let (text, part) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
    if call.len() == 2 {
        return Ok(first_position(text, part));
    }
    let finder = Finder::new(&part);
    let kernel = Kernel::fallible::<(&str, &str, i64, i64), i64>(
        "instr",
        move |scratch, (text, part, start, count)| {
            if count <= 0 {
                return Err(fault!("INVALID_PARAMETER_VALUE", "the occurrence must be positive"));
            }
            let (count, distance) =
                (afford(scratch, text, part, count)?, start.unsigned_abs() as usize);
            let found = match start {
                _ if part.is_empty() => Some(0),
                1.. => finder.nth(text, part, after_chars(text, distance - 1), count),
                ..=-1 if distance <= char_count(text) => {
                    nth_back(text, part, before_chars(text, distance), count)
                }
                _ => None,
            };
            Ok(position(text, found))
        },
    );
    Ok(kernel
        .call([text, part, call.arg_as(2, &Type::Int)?, call.arg_or(3, &Type::Int, 1)?], Type::Int))
}

fn locate(call: &Call<'_>) -> Bound {
    let (part, text) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
    if call.len() == 2 && part.text().is_some() {
        return Ok(first_position(text, part));
    }
    let (start, finder) = (call.arg_or(2, &Type::Int, 1)?, Finder::new(&part));
    let kernel =
        Kernel::new::<(&str, &str, i64), i64>(
            "locate",
            move |_, (part, text, start)| match start {
                ..=0 => 0,
                _ if part.is_empty() => 1,
                _ => position(
                    text,
                    finder.find(text, part, after_chars(text, at_least_zero(start - 1))),
                ),
            },
        );
    let without_start = (start.clone().is_null(), Expr::constant(0, Type::Int));
    Ok(Expr::case([without_start], kernel.pace(Pace::Quick).call([part, text, start], Type::Int)))
}

fn substring_index(call: &Call<'_>) -> Bound {
    let finder = Finder::new(&call.arg_as(1, &Type::String)?);
    let kernel = Kernel::fallible::<(&str, &str, i64), &str>(
        call.name,
        move |scratch, (text, delimiter, count)| {
            let distance = afford(scratch, text, delimiter, count)?;
            Ok(if count == 0 || delimiter.is_empty() {
                ""
            } else if count > 0 {
                finder.nth(text, delimiter, 0, distance).map_or(text, |at| &text[..at])
            } else {
                nth_back(text, delimiter, text.len(), distance)
                    .map_or(text, |at| &text[at + delimiter.len()..])
            })
        },
    );
    call.apply(
        &[Type::String, Type::String, Type::Int],
        Type::String,
        kernel.failing_only_on_limits(),
    )
}

fn split_part(call: &Call<'_>) -> Bound {
    let finder = Finder::new(&call.arg_as(1, &Type::String)?);
    let kernel = Kernel::fallible::<(&str, &str, i64), &str>(
        call.name,
        move |_, (text, delimiter, number)| {
            let distance = number.unsigned_abs() as usize;
            let index = match number {
                0 => {
                    return Err(fault!(
                        "INVALID_INDEX_OF_ZERO",
                        "the part number is 0, but parts are counted from 1, or from -1"
                    ));
                }
                _ if delimiter.is_empty() => return Ok(if distance == 1 { text } else { "" }),
                1.. => Some(distance - 1),
                _ => finder.split(text, delimiter).count().checked_sub(distance),
            };
            Ok(index.and_then(|index| finder.split(text, delimiter).nth(index)).unwrap_or_default())
        },
    );
    let is_safe = call.arg_as(2, &Type::Int)?.value().is_some_and(|number| number != Value::Int(0));
    let kernel = if is_safe { kernel.failing_only_on_limits() } else { kernel };
    call.apply(&[Type::String, Type::String, Type::Int], Type::String, kernel)
}

fn replace(call: &Call<'_>) -> Bound {
    let (text, part) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
    let finder = Finder::new(&part);
    let kernel = Kernel::fallible::<(&str, &str, &str), &str>(
        "replace",
        move |scratch, (text, part, replacement)| {
            let Some(first) = finder.find(text, part, 0).filter(|_| !part.is_empty()) else {
                return Ok(text);
            };
            let mut out = scratch.string(text.len() + replacement.len());
            out.push_str(&text[..first]);
            for kept in finder.split(&text[first + part.len()..], part) {
                scratch.reserve::<u8>(replacement.len())?;
                out.extend([replacement, kept]);
            }
            Ok(out.into_bump_str())
        },
    );
    let replacement = call.arg_or(2, &Type::String, "")?;
    Ok(kernel.failing_only_on_limits().call([text, part, replacement], Type::String))
}
