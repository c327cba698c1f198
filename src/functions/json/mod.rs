//! JSON that stands in a string.

mod from_json;
mod options;
mod parser;
mod path;
mod to_json;
mod writer;

use self::parser::{Leniency, ParseError, SparkJsonParser, Token, unless_malformed};
use self::path::Path;
use super::prepared::Prepared;
use super::text::strict_text;
use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::{Array, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "get_json_object(json, path)",
        aliases: &[],
        about: "What a path such as `$.a[0]`, `$['a b']` or `$.a[*].b` selects, as text; NULL if nothing, or if the JSON is invalid.",
        example: (r#"get_json_object('{"a":[{"b":"x"}]}', '$.a[0].b')"#, "x"),
        bind: get_json_object,
    },
    Function {
        signature: "json_array_length(json)",
        aliases: &[],
        about: "The number of elements of a JSON array, or NULL for any other text.",
        example: ("json_array_length('[1, [2, 3]]')", "2"),
        bind: array_length,
    },
    Function {
        signature: "json_object_keys(json)",
        aliases: &[],
        about: "The keys of a JSON object, or NULL for any other text.",
        example: (r#"json_object_keys('{"a":1,"b":{"c":2}}')"#, "[a, b]"),
        bind: object_keys,
    },
    Function {
        signature: "from_json(json, schema[, options])",
        aliases: &[],
        about: "The struct, array or map that JSON stands for. What does not fit the schema is NULL.",
        example: (r#"from_json('{"a":1,"b":0.8}', 'a int, b double').b"#, "0.8"),
        bind: from_json::bind,
    },
    Function {
        signature: "to_json(value[, options])",
        aliases: &[],
        about: "A struct, array or map as JSON.",
        example: ("to_json(named_struct('a', 1, 'b', 'x'))", r#"{"a":1,"b":"x"}"#),
        bind: to_json::bind,
    },
];

fn get_json_object(call: &Call<'_>) -> Bound {
    let (json, path) = (strict_text(call, 0)?, strict_text(call, 1)?);
    let prepared = Prepared::new(call, &path, |path| Ok(Path::parse(path)))?;
    if prepared.constant().is_some_and(Option::is_none) {
        let warning = Diagnostic::new("this path selects nothing, so the result is always NULL");
        call.warn(warning.at(path.span()).help("a path is like '$.a[0].b'"));
    }
    let nesting = call.settings.limits.nesting;
    let kernel =
        Kernel::fallible::<(&str, &str), Option<&str>>(call.name, move |scratch, (json, path)| {
            prepared.with(path, |path| {
                let Some(path) = path else { return Ok(None) };
                let selected = path.select(
                    scratch,
                    SparkJsonParser::new(json, Leniency::ControlCharacters, nesting),
                );
                unless_malformed(selected, nesting).map(Option::flatten)
            })
        });
    Ok(kernel.failing_only_on_limits().call([json, path], Type::String))
}

fn array_length(call: &Call<'_>) -> Bound {
    let nesting = call.settings.limits.nesting;
    let kernel = Kernel::fallible::<&str, Option<i64>>(call.name, move |_, json| {
        let (mut parser, mut length) =
            (SparkJsonParser::new(json, Leniency::ControlCharacters, nesting), 0);
        let read = match parser.first() {
            Ok(Token::Array) => {
                parser.elements(|parser, token| parser.skip(token).map(|()| length += 1))
            }
            _ => Err(ParseError::Malformed),
        };
        unless_malformed(read.map(|()| length), nesting)
    });
    Ok(kernel.failing_only_on_limits().call([strict_text(call, 0)?], Type::Int))
}

fn object_keys(call: &Call<'_>) -> Bound {
    let nesting = call.settings.limits.nesting;
    let kernel = Kernel::fallible::<&str, Option<Array>>(call.name, move |scratch, json| {
        let (mut parser, mut keys) =
            (SparkJsonParser::new(json, Leniency::ControlCharacters, nesting), scratch.vec(0));
        let read = match parser.first() {
            Ok(Token::Object) => parser.members(|parser, key, token| {
                keys.push(Value::Text(key.decode(scratch)));
                parser.skip(token)
            }),
            _ => Err(ParseError::Malformed),
        };
        unless_malformed(read.map(|()| keys.into_bump_slice()), nesting)
    });
    Ok(kernel.failing_only_on_limits().call([strict_text(call, 0)?], Type::array(Type::String)))
}
