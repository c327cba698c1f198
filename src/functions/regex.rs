//! The functions of Java's regular expressions.

use super::Function;
use super::prepared::Prepared;
use crate::bind::{Binder, Bound};
use crate::ir::{Expr, Kernel, Test};
use crate::pattern::{Engine, Extent, Matcher};
use crate::value::Type;

pub(super) const FUNCTIONS: &[Function] = &[Function {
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
}];

/// Whether the Java pattern `regex` matches `text`. Both are strings, and either may be NULL.
pub(crate) fn regex_match(binder: &Binder, text: Expr, regex: Expr, extent: Extent) -> Bound {
    let limits = binder.settings.limits;
    let matcher = Prepared::new(binder, &regex, move |regex| Matcher::new(regex, extent, &limits))?;
    let test = match matcher {
        Prepared::Constant(Ok(Matcher::Texts(texts))) => {
            Test::texts(texts.iter().map(String::as_str))
        }
        Prepared::Constant(Ok(Matcher::Like(like))) => Test::Like(like),
        Prepared::Constant(Ok(Matcher::Engine(Engine::Linear(regex)))) => Test::Regex(*regex),
        matcher => {
            let kernel =
                Kernel::fallible::<(&str, &str), bool>("rlike", move |_, (text, regex)| {
                    matcher.with(regex, |matcher| matcher.is_match(text))
                });
            return Ok(kernel.call([text, regex], Type::Boolean));
        }
    };
    Ok(text.test(test))
}
