//! Casts that are written as functions.

use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::Type;

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "cast(value AS type)",
        aliases: &["try_cast"],
        about: "Converts the value, as does `value::type`. Where `cast` fails, `try_cast` is NULL.",
        example: ("cast('1.25' AS decimal(3,1))", "1.3"),
        bind: |call| Err(Diagnostic::new(format!("`{}` needs AS and a type", call.name))),
    },
    Function {
        signature: "boolean(value)",
        aliases: &[],
        about: "The value, cast to boolean.",
        example: ("boolean('yes')", "true"),
        bind: |call| cast(call, Type::Boolean),
    },
    Function {
        signature: "tinyint(value)",
        aliases: &[],
        about: "The value, cast to tinyint.",
        example: ("tinyint('12')", "12"),
        bind: |call| cast(call, Type::TinyInt),
    },
    Function {
        signature: "smallint(value)",
        aliases: &[],
        about: "The value, cast to smallint.",
        example: ("smallint(1.9)", "1"),
        bind: |call| cast(call, Type::SmallInt),
    },
    Function {
        signature: "int(value)",
        aliases: &[],
        about: "The value, cast to int.",
        example: ("int(' 12 ')", "12"),
        bind: |call| cast(call, Type::Int),
    },
    Function {
        signature: "bigint(value)",
        aliases: &[],
        about: "The value, cast to bigint.",
        example: ("bigint(1e10)", "10000000000"),
        bind: |call| cast(call, Type::BigInt),
    },
    Function {
        signature: "float(value)",
        aliases: &[],
        about: "The value, cast to float.",
        example: ("float('0.1')", "0.1"),
        bind: |call| cast(call, Type::Float),
    },
    Function {
        signature: "double(value)",
        aliases: &[],
        about: "The value, cast to double.",
        example: ("double('1e7')", "1.0E7"),
        bind: |call| cast(call, Type::Double),
    },
    Function {
        signature: "decimal(value)",
        aliases: &[],
        about: "The value, cast to decimal(10,0).",
        example: ("decimal(2.5)", "3"),
        bind: |call| cast(call, Type::Decimal(10, 0)),
    },
    Function {
        signature: "string(value)",
        aliases: &[],
        about: "The value, cast to string.",
        example: ("string(1.50)", "1.50"),
        bind: |call| cast(call, Type::String),
    },
    Function {
        signature: "binary(value)",
        aliases: &[],
        about: "The value, cast to binary.",
        example: ("string(binary('abc'))", "abc"),
        bind: |call| cast(call, Type::Binary),
    },
    Function {
        signature: "date(value)",
        aliases: &[],
        about: "The value, cast to date.",
        example: ("date('2020-1-5')", "2020-01-05"),
        bind: |call| cast(call, Type::Date),
    },
    Function {
        signature: "timestamp(value)",
        aliases: &[],
        about: "The value, cast to timestamp.",
        example: ("timestamp(86400)", "1970-01-02 00:00:00"),
        bind: |call| cast(call, Type::Timestamp),
    },
    Function {
        signature: "typeof(value)",
        aliases: &[],
        about: "The name of the value's type. The value is not computed.",
        example: ("typeof(1.5)", "decimal(2,1)"),
        bind: |call| Ok(Expr::constant(&call.arg(0)?.ty().to_string(), Type::String)),
    },
];

fn cast(call: &Call<'_>, to: Type) -> Bound {
    call.cast(call.arg(0)?, &to)
}
