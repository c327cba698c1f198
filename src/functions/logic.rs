//! Comparisons and three-valued logic.

use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::{Comparison, Expr};
use crate::syntax::Diagnostic;
use crate::value::Type;

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "=(a, b)",
        aliases: &["=="],
        about: "Whether the two are equal; NULL if either is. NaN equals itself.",
        example: ("1 = '01'", "true"),
        bind: |call| compare(call, Comparison::Equal),
    },
    Function {
        signature: "!=(a, b)",
        aliases: &["<>"],
        about: "Whether the two differ; NULL if either is.",
        example: ("'a' <> 'A'", "true"),
        bind: |call| compare(call, Comparison::NotEqual),
    },
    Function {
        signature: "<(a, b)",
        aliases: &[],
        about: "Whether the first comes before the second. Two strings compare as text.",
        example: ("'10' < '9'", "true"),
        bind: |call| compare(call, Comparison::Less),
    },
    Function {
        signature: "<=(a, b)",
        aliases: &[],
        about: "Whether the first is at most the second.",
        example: ("2 <= 2.0", "true"),
        bind: |call| compare(call, Comparison::LessOrEqual),
    },
    Function {
        signature: ">(a, b)",
        aliases: &[],
        about: "Whether the first comes after the second. NaN comes after every number.",
        example: ("2 > 1.5", "true"),
        bind: |call| compare(call, Comparison::Greater),
    },
    Function {
        signature: ">=(a, b)",
        aliases: &[],
        about: "Whether the first is at least the second.",
        example: ("1 >= 2", "false"),
        bind: |call| compare(call, Comparison::GreaterOrEqual),
    },
    Function {
        signature: "<=>(a, b)",
        aliases: &["equal_null"],
        about: "Whether the two are equal or both NULL; never NULL itself.",
        example: ("NULL <=> NULL", "true"),
        bind: |call| call.equal_or_both_null(call.arg(0)?, call.arg(1)?),
    },
    Function {
        signature: "between(value, low, high)",
        aliases: &[],
        about: "Whether the value is at least `low` and at most `high`.",
        example: ("5 BETWEEN 1 AND 5", "true"),
        bind: |call| {
            let above = compare(call, Comparison::GreaterOrEqual)?;
            let below = call.compare(call.arg(0)?, Comparison::LessOrEqual, call.arg(2)?)?;
            Ok(Expr::and([above, below]))
        },
    },
    Function {
        signature: "in(value[, item, ...])",
        aliases: &[],
        about: "Whether the value equals an item; NULL if none does and an item is NULL.",
        example: ("2 IN (1, 2, NULL)", "true"),
        bind: |call| call.is_in(call.arg(0)?, call.args()?.split_off(1)),
    },
    Function {
        signature: "isnull(value)",
        aliases: &[],
        about: "Whether the value is NULL.",
        example: ("isnull(NULL)", "true"),
        bind: |call| Ok(call.arg(0)?.is_null()),
    },
    Function {
        signature: "isnotnull(value)",
        aliases: &[],
        about: "Whether the value is not NULL.",
        example: ("'' IS NOT NULL", "true"),
        bind: |call| Ok(call.arg(0)?.is_null().not()),
    },
    Function {
        signature: "isnan(number)",
        aliases: &[],
        about: "Whether the number is NaN; false for NULL.",
        example: ("isnan(double('NaN'))", "true"),
        bind: |call| {
            let nan = Expr::constant(f64::NAN, Type::Double);
            call.equal_or_both_null(call.possible_nan(0, &Type::Double)?, nan)
        },
    },
    Function {
        signature: "and(a, b)",
        aliases: &[],
        about: "Whether both are true. A false left side skips the right.",
        example: ("false AND NULL", "false"),
        bind: |call| terms(call).map(Expr::and),
    },
    Function {
        signature: "or(a, b)",
        aliases: &[],
        about: "Whether either is true. A true left side skips the right.",
        example: ("NULL OR true", "true"),
        bind: |call| terms(call).map(Expr::or),
    },
    Function {
        signature: "not(condition)",
        aliases: &["!"],
        about: "The opposite of the condition; NULL if that is NULL.",
        example: ("NOT 1 > 2", "true"),
        bind: |call| Ok(call.arg_as(0, &Type::Boolean)?.not()),
    },
];

fn compare(call: &Call<'_>, comparison: Comparison) -> Bound {
    call.compare(call.arg(0)?, comparison, call.arg(1)?)
}

/// The terms of a chain of ANDs or ORs. A string among the first two is cast to boolean only if the
/// other is a boolean.
fn terms(call: &Call<'_>) -> Result<Vec<Expr>, Diagnostic> {
    let first_two = [call.arg(0)?, call.arg(1)?];
    let meets_boolean = first_two.iter().any(|term| matches!(term.ty(), Type::Boolean | Type::Any));
    if !meets_boolean && let Some(at) = first_two.iter().position(|t| *t.ty() == Type::String) {
        return Err(call.bad_argument(at, "of type boolean"));
    }
    (0..call.len()).map(|index| call.arg_as(index, &Type::Boolean)).collect()
}

impl Call<'_> {
    /// An argument as a float or a double. An untyped NaN, which is no number elsewhere, is kept.
    pub(super) fn possible_nan(&self, index: usize, ty: &Type) -> Bound {
        match self.arg(index)? {
            untyped if *untyped.ty() == Type::Any => self.cast(untyped, ty),
            _ => self.arg_as(index, ty),
        }
    }
}
