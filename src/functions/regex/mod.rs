//! The functions of Java's regular expressions.

mod call;
mod replace;
mod split;

use self::call::{RegexCall, existing_group};
use super::prepared::Prepared;
use super::text::char_count;
use super::{Call, Function};
use crate::coerce::{Bound, Coercer};
use crate::ir::{Array, Expr, Kernel, Test};
use crate::pattern::{Extent, Matcher};
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "rlike(text, regex)",
        aliases: &["regexp", "regexp_like"],
        about: "Whether a Java regular expression matches any part of the text.",
        example: (r"'status=503' RLIKE r'5\d\d$'", "true"),
        bind: |call| {
            regex_match(
                call,
                call.arg_as(0, &Type::String)?,
                call.arg_as(1, &Type::String)?,
                Extent::Part,
            )
        },
    },
    Function {
        signature: "regexp_extract(text, regex[, group])",
        aliases: &[],
        about: "A group of the first match, by default group 1, or `''` if there is none. Group 0 is the whole match.",
        example: (r"regexp_extract('100-200', r'(\d+)-(\d+)', 2)", "200"),
        bind: extract,
    },
    Function {
        signature: "regexp_extract_all(text, regex[, group])",
        aliases: &[],
        about: "A group of each match, by default group 1.",
        example: (r"regexp_extract_all('1-2, 3-4', r'(\d)-\d')", "[1, 3]"),
        bind: extract_all,
    },
    Function {
        signature: "regexp_substr(text, regex)",
        aliases: &[],
        about: "The first match, or NULL if there is none or it is empty.",
        example: (r"regexp_substr('room 101', r'\d+')", "101"),
        bind: substr,
    },
    Function {
        signature: "regexp_instr(text, regex[, ignored])",
        aliases: &[],
        about: "The position of the first match, counting from 1, or 0 if there is none.",
        example: (r"regexp_instr('room 101', r'\d+')", "6"),
        bind: instr,
    },
    Function {
        signature: "regexp_count(text, regex)",
        aliases: &[],
        about: "The number of matches.",
        example: ("regexp_count('banana', 'an')", "2"),
        bind: count,
    },
    Function {
        signature: "regexp_replace(text, regex, replacement[, start])",
        aliases: &[],
        about: "The text with each match from position `start` on replaced. `$1` and `${name}` stand for groups.",
        example: (r"regexp_replace('100-200', r'(\d+)-(\d+)', '$2-$1')", "200-100"),
        bind: replace::bind,
    },
    Function {
        signature: "split(text, regex[, limit])",
        aliases: &[],
        about: "The parts between the matches, empty ones included; at most `limit`, if that is positive.",
        example: ("split('a,b;c', '[,;]')", "[a, b, c]"),
        bind: split::bind,
    },
    Function {
        signature: "str_to_map(text[, entry_regex, key_regex])",
        aliases: &[],
        about: "A map from a text split into entries, by default at `,`, and each entry split at its first `:`.",
        example: ("str_to_map('a:1,b:2')", "{a -> 1, b -> 2}"),
        bind: split::bind_map,
    },
];

/// Whether the Java pattern `regex` matches `text`. Both are strings, and either may be NULL.
pub(crate) fn regex_match(coercer: &Coercer, text: Expr, regex: Expr, extent: Extent) -> Bound {
    let limits = coercer.settings.limits;
    let matcher =
        Prepared::regex(coercer, &regex, move |regex| Matcher::new(regex, extent, &limits))?;
    let test = match matcher {
        Prepared::Constant(Ok(Matcher::Texts(texts))) => {
            Test::texts(texts.iter().map(String::as_str))
        }
        Prepared::Constant(Ok(Matcher::Likes(likes))) => {
            return Ok(Expr::or(likes.into_iter().map(|like| text.clone().test(Test::Like(like)))));
        }
        Prepared::Constant(Ok(Matcher::Linear(regex))) if !regex.is_inflated() => {
            Test::Regex(regex)
        }
        matcher => {
            let is_linear = matches!(matcher.constant(), Some(Matcher::Linear(_)));
            let kernel =
                Kernel::fallible::<(&str, &str), bool>("rlike", move |scratch, (text, regex)| {
                    matcher.with_regex(scratch, regex, |matcher| matcher.is_match(text, scratch))
                });
            let kernel = if is_linear { kernel.failing_only_on_limits() } else { kernel };
            return Ok(kernel.call([text, regex], Type::Boolean));
        }
    };
    Ok(text.test(test))
}

fn extract(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::for_group(call)?;
    let kernel = Kernel::fallible::<(&str, &str, i64), &str>(
        call.name,
        move |scratch, (text, regex, group)| {
            searcher.with_regex(scratch, regex, |searcher| {
                let mut matches = searcher.matches(scratch, text, group as usize);
                match matches.advance()? {
                    Some(_) => Ok(matches.group(existing_group(searcher, group)?)),
                    None => Ok(""),
                }
            })
        },
    );
    search.call(kernel, Type::String)
}

fn extract_all(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::for_group(call)?;
    let kernel = Kernel::fallible::<(&str, &str, i64), Array>(
        call.name,
        move |scratch, (text, regex, group)| {
            searcher.with_regex(scratch, regex, |searcher| {
                let mut matches = searcher.matches(scratch, text, group as usize);
                let mut found = scratch.vec(0);
                while matches.advance()?.is_some() {
                    scratch.reserve::<Value>(1)?;
                    found.push(Value::Text(matches.group(existing_group(searcher, group)?)));
                }
                Ok(found.into_bump_slice())
            })
        },
    );
    search.call(kernel, Type::array(Type::String))
}

fn substr(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::new(call)?;
    let kernel =
        Kernel::fallible::<(&str, &str), Option<&str>>(call.name, move |scratch, (text, regex)| {
            searcher.with_regex(scratch, regex, |searcher| {
                let mut matches = searcher.matches(scratch, text, 0);
                Ok(matches.advance()?.map(|_| matches.group(0)).filter(|found| !found.is_empty()))
            })
        });
    search.call(kernel, Type::String)
}

fn instr(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::new(call)?;
    let kernel =
        Kernel::fallible::<(&str, &str, i64), i64>(call.name, move |scratch, (text, regex, _)| {
            let before = searcher.with_regex(scratch, regex, |searcher| {
                searcher.matches(scratch, text, 0).advance()
            })?;
            Ok(before.map_or(0, |before| char_count(before) as i64 + 1))
        });
    search.with(call.arg_or(2, &Type::Int, 0)?).call(kernel, Type::Int)
}

fn count(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::new(call)?;
    let kernel = Kernel::fallible::<(&str, &str), i64>(call.name, move |scratch, (text, regex)| {
        searcher.with_regex(scratch, regex, |searcher| {
            let (mut matches, mut count) = (searcher.matches(scratch, text, 0), 0);
            while matches.advance()?.is_some() {
                count += 1;
            }
            Ok(count)
        })
    });
    search.call(kernel, Type::Int)
}
