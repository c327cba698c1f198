//! Arrays as sets. A result keeps the order in which its elements first occur.

use super::value_set::{ValueSet, without_negative_zero};
use crate::coerce::{Bound, Widening};
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Scratch, Type, Value};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "array_distinct(array)",
        aliases: &[],
        about: "The array without repeated elements.",
        example: ("array_distinct(array(2, 1, 2))", "[2, 1]"),
        bind: |call| {
            let (array, element) = call.array_or_null(0)?;
            call.require_order(&element)?;
            let kernel = Kernel::new::<Array, Array>(call.name, |scratch, items| {
                distinct(scratch, items.len(), items.iter())
            });
            Ok(kernel.call([array], Type::array(element)))
        },
    },
    Function {
        signature: "array_union(first, second)",
        aliases: &[],
        about: "The distinct elements that are in either array.",
        example: ("array_union(array(1, 2), array(2, 3))", "[1, 2, 3]"),
        bind: |call| {
            let (arrays, ty) = two_sets(call)?;
            let kernel = Kernel::new::<(Array, Array), Array>(call.name, |scratch, (a, b)| {
                distinct(scratch, a.len() + b.len(), a.iter().chain(b))
            });
            Ok(kernel.call(arrays, ty))
        },
    },
    Function {
        signature: "array_intersect(first, second)",
        aliases: &[],
        about: "The distinct elements that are in both arrays.",
        example: ("array_intersect(array(1, 2), array(2, 3))", "[2]"),
        bind: |call| select(call, true),
    },
    Function {
        signature: "array_except(first, second)",
        aliases: &[],
        about: "The distinct elements of the first array that are not in the second.",
        example: ("array_except(array(1, 2), array(2, 3))", "[1]"),
        bind: |call| select(call, false),
    },
    Function {
        signature: "arrays_overlap(first, second)",
        aliases: &[],
        about: "Whether the arrays share an element; NULL if only a NULL element leaves that open.",
        example: ("arrays_overlap(array(1, 2), array(2, 3))", "true"),
        bind: |call| {
            let kernel =
                Kernel::new::<(Array, Array), Option<bool>>(call.name, |scratch, (a, b)| {
                    overlap(scratch, a, b)
                });
            Ok(kernel.call(two_sets(call)?.0, Type::Boolean))
        },
    },
];

/// Both arguments in one array type, and that type.
fn two_sets(call: &Call<'_>) -> Result<([Expr; 2], Type), Diagnostic> {
    let (first, second) = (call.array(0)?.0, call.array(1)?.0);
    let ty = call.meet(first.ty(), 1, second.ty(), Widening::Tightest)?;
    call.require_order(&ty)?;
    Ok(([call.cast(first, &ty)?, call.cast(second, &ty)?], ty))
}

/// The elements of the first array that are in the second, or that are not.
fn select(call: &Call<'_>, in_second: bool) -> Bound {
    let (arrays, ty) = two_sets(call)?;
    let kernel =
        Kernel::new::<(Array, Array), Array>(call.name, move |scratch, (first, second)| {
            let second = ValueSet::of(scratch, second);
            let selected = first.iter().filter(|&&item| second.contains(item) == in_second);
            distinct(scratch, first.len(), selected)
        });
    Ok(kernel.call(arrays, ty))
}

fn distinct<'a>(
    scratch: &'a Scratch,
    at_most: usize,
    items: impl Iterator<Item = &'a Value<'a>>,
) -> &'a [Value<'a>] {
    let mut set = ValueSet::new(scratch, at_most);
    items.for_each(|&item| _ = set.insert(without_negative_zero(scratch, item)));
    set.into_members()
}

fn overlap<'a>(scratch: &'a Scratch, a: &[Value<'a>], b: &[Value<'a>]) -> Option<bool> {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let set = ValueSet::of(scratch, shorter);
    if longer.iter().any(|&item| !item.is_null() && set.contains(item)) {
        return Some(true);
    }
    (shorter.is_empty() || !a.iter().chain(b).any(Value::is_null)).then_some(false)
}
