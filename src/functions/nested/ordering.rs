//! Sorting an array, and its least and greatest element.

use std::cmp::Ordering;

use super::{elements, lambdas};
use crate::coerce::{Bound, UntypedReader};
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, HigherOrder, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "array_min(array)",
        aliases: &[],
        about: "The least element that is not NULL.",
        example: ("array_min(array(3, NULL, 1))", "1"),
        bind: |call| extreme(call, Ordering::Less),
    },
    Function {
        signature: "array_max(array)",
        aliases: &[],
        about: "The greatest element that is not NULL.",
        example: ("array_max(array(3, NULL, 1))", "3"),
        bind: |call| extreme(call, Ordering::Greater),
    },
    Function {
        signature: "sort_array(array[, ascending])",
        aliases: &[],
        about: "The array in order. NULLs come first, or last if it descends.",
        example: ("sort_array(array(2, NULL, 3), false)", "[3, 2, null]"),
        bind: |call| {
            let is_constant = |flag: &Expr| {
                flag.value().is_some()
                    && matches!(flag.ty(), Type::Boolean | Type::Null | Type::Any)
            };
            if call.len() > 1 && !is_constant(&call.arg(1)?) {
                return Err(call.bad_argument(1, "a constant boolean"));
            }
            sort_by_value(
                call,
                call.array_or_null(0)?,
                call.arg_or(1, &Type::Boolean, true)?,
                false,
            )
        },
    },
    Function {
        signature: "array_sort(array[, comparator])",
        aliases: &[],
        about: "The array in order with NULLs last, or by a lambda that gives a negative int, 0 or a positive one.",
        example: ("array_sort(array(1, 3, 2), (a, b) -> b - a)", "[3, 2, 1]"),
        bind: |call| match call.len() {
            1 => sort_by_value(call, call.array(0)?, Expr::boolean(true), true),
            _ => sort_by_lambda(call),
        },
    },
];

/// The order of an array's elements. Untyped elements need the rules for reading untyped values.
struct Order(Option<UntypedReader>);

impl Order {
    fn new(call: &Call<'_>, element: &Type) -> Result<Order, Diagnostic> {
        call.require_order(element)?;
        Ok(Order(call.reader_for(element)?))
    }

    /// A comparator for the elements of `items` that are not NULL. If any untyped element is a
    /// number or an instant, then all must be, or else `10` would come before `9`.
    fn among(&self, items: &[Value<'_>]) -> impl Fn(Value, Value) -> Result<Ordering, Fault> {
        let reads_any =
            |reader: &&UntypedReader| items.iter().any(|&it| reader.order(it, it).is_ok());
        let reader = self.0.as_ref().filter(reads_any);
        move |a, b| reader.map_or_else(|| Ok(a.compare(&b)), |reader| reader.order(a, b))
    }
}

/// Declares how an ordering kernel can fail. Only untyped elements can have no order.
fn ordering_kernel(call: &Call<'_>, kernel: Kernel, element: &Type) -> Kernel {
    match element {
        Type::Any => kernel.null_on_fault(call.is_legacy()),
        _ => kernel.failing_only_on_limits(),
    }
}

fn extreme(call: &Call<'_>, wanted: Ordering) -> Bound {
    let (array, element) = call.array_or_null(0)?;
    let order = Order::new(call, &element)?;
    let kernel = Kernel::fallible::<Array, Value>(call.name, move |_, items| {
        let compare = order.among(items);
        items.iter().filter(|item| !item.is_null()).try_fold(Value::Null, |best, &item| {
            Ok(if best.is_null() || compare(item, best)? == wanted { item } else { best })
        })
    });
    Ok(ordering_kernel(call, kernel, &element).call([array], element))
}

fn sort_by_value(
    call: &Call<'_>,
    (array, element): (Expr, Type),
    ascending: Expr,
    null_is_greatest: bool,
) -> Bound {
    let order = Order::new(call, &element)?;
    let kernel =
        Kernel::fallible::<(Array, bool), Array>(call.name, move |scratch, (items, ascending)| {
            let compare = order.among(items);
            sorted(scratch, items, &mut |a, b| {
                let (a, b) = if ascending { (a, b) } else { (b, a) };
                match (a.is_null(), b.is_null()) {
                    (false, false) => Ok(compare(a, b)?.is_lt()),
                    (a, b) => Ok(a != b && b == null_is_greatest),
                }
            })
        });
    Ok(ordering_kernel(call, kernel, &element).call([array, ascending], Type::array(element)))
}

fn sort_by_lambda(call: &Call<'_>) -> Bound {
    let (array, element) = call.array(0)?;
    let mut comparator = lambdas::taking_all(call, 1, &[element.clone(), element.clone()])?;
    match comparator.body.ty() {
        Type::Int | Type::Number => {}
        Type::Any => comparator.body = call.coerce(comparator.body, &Type::Number)?,
        _ => return Err(lambdas::wrong_result(call, &comparator, &Type::Int)),
    }
    let function = HigherOrder::new(call.name, |scratch, arguments, lambdas| {
        let Some(items) = elements(arguments[0]) else { return Ok(Value::Null) };
        let items = sorted(scratch, items, &mut |a, b| match lambdas.call(0, &[a, b])? {
            Value::Null => Err(fault!("COMPARATOR_RETURNS_NULL", "the comparator gave NULL")),
            sign => Ok(sign.compare(&Value::Int(0)).is_lt()),
        });
        items.map(Value::Array)
    });
    Ok(function.call([array], [comparator], Type::array(element)))
}

type IsLess<'f, 'a> = dyn FnMut(Value<'a>, Value<'a>) -> Result<bool, Fault> + 'f;

/// A stable sort. The standard library's sort allocates, cannot stop at a fault, and may panic when
/// a comparator contradicts itself.
fn sorted<'a>(
    scratch: &'a Scratch,
    items: &[Value<'a>],
    is_less: &mut IsLess<'_, 'a>,
) -> Result<&'a [Value<'a>], Fault> {
    scratch.reserve::<Value>(items.len() + items.len() / 2)?;
    let spare = scratch.arena().alloc_slice_copy(&items[..items.len() / 2]);
    let items = scratch.arena().alloc_slice_copy(items);
    merge_sort(items, spare, is_less)?;
    Ok(items)
}

fn merge_sort<'a>(
    items: &mut [Value<'a>],
    spare: &mut [Value<'a>],
    is_less: &mut IsLess<'_, 'a>,
) -> Result<(), Fault> {
    if items.len() < 32 {
        return insertion_sort(items, is_less);
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, is_less)?;
    merge_sort(&mut items[middle..], spare, is_less)?;
    spare[..middle].copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let target = left + right - middle;
        if right < items.len() && is_less(items[right], spare[left])? {
            (items[target], right) = (items[right], right + 1);
        } else {
            (items[target], left) = (spare[left], left + 1);
        }
    }
    Ok(())
}

/// Makes the comparisons that Java makes for a short array, so that even a comparator which is no
/// true order gives Spark's result.
fn insertion_sort<'a>(items: &mut [Value<'a>], is_less: &mut IsLess<'_, 'a>) -> Result<(), Fault> {
    let [first, second, ..] = *items else { return Ok(()) };
    let (descends, mut run) = (is_less(second, first)?, 2);
    while run < items.len() && is_less(items[run], items[run - 1])? == descends {
        run += 1;
    }
    if descends {
        items[..run].reverse();
    }
    for next in run..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if is_less(items[next], items[middle])? { high = middle } else { low = middle + 1 }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(())
}
