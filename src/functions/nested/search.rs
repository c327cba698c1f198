//! The size of a collection, and finding things in it.

use super::access::{item, map_value, untyped_index, untyped_member};
use super::{elements, is_equal};
use crate::coerce::{Bound, UntypedReader, Widening};
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Hint, Kernel, Map};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Pace, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "size(collection)",
        aliases: &["cardinality"],
        about: "The number of elements of an array or entries of a map. In legacy mode, -1 for NULL.",
        example: ("size(array('a', 'b'))", "2"),
        bind: |call| {
            let size = size(call, call.collection(0)?)?;
            Ok(size.coalesce(call.is_legacy().then(|| Expr::constant(-1, Type::Int))))
        },
    },
    Function {
        signature: "array_size(array)",
        aliases: &[],
        about: "The number of elements of an array.",
        example: ("array_size(array('a', 'b'))", "2"),
        bind: |call| size(call, call.array_or_null(0)?.0),
    },
    Function {
        signature: "element_at(collection, key)",
        aliases: &[],
        about: "A map's value, or an array's element counted from 1, or from the end if negative.",
        example: ("element_at(array('a', 'b', 'c'), -1)", "c"),
        bind: |call| element_at(call, call.is_legacy()),
    },
    Function {
        signature: "try_element_at(collection, key)",
        aliases: &[],
        about: "As `element_at`, but NULL for an index outside the array.",
        example: ("try_element_at(array('a'), 2) IS NULL", "true"),
        bind: |call| element_at(call, true),
    },
    Function {
        signature: "get(array, index)",
        aliases: &[],
        about: "The element counted from 0, or NULL for an index outside the array.",
        example: ("get(array('a', 'b'), 1)", "b"),
        bind: |call| {
            let (array, element) = call.array(0)?;
            let kernel = Kernel::new::<(Array, i64), Value>("get", |_, (items, index)| {
                item(items, index).unwrap_or_default()
            });
            Ok(kernel.pace(Pace::Constant).call([array, call.arg_as(1, &Type::Int)?], element))
        },
    },
    Function {
        signature: "array_contains(array, value)",
        aliases: &[],
        about: "Whether the array holds the value; NULL if only a NULL element leaves that open.",
        example: ("array_contains(array(1, 2), 2)", "true"),
        bind: array_contains,
    },
    Function {
        signature: "array_position(array, value)",
        aliases: &[],
        about: "Where the value first occurs, counted from 1, or 0 if it does not.",
        example: ("array_position(array('a', 'b'), 'b')", "2"),
        bind: |call| {
            let (array, value, element) = call.array_and_element(1, Widening::Tightest)?;
            if element == Type::Null {
                refuse_bare_null(call, 1)?;
            }
            let equality = Equality::new(call, &element)?;
            let kernel = Kernel::new::<(Array, Value), i64>(call.name, move |_, (items, value)| {
                equality.position(items, value).map_or(0, |at| at as i64 + 1)
            });
            Ok(kernel.call([array, value], Type::BigInt))
        },
    },
    Function {
        signature: "array_remove(array, value)",
        aliases: &[],
        about: "The array without the elements that equal the value.",
        example: ("array_remove(array(1, 2, 1), 1)", "[2]"),
        bind: |call| {
            let (array, value, element) = call.array_and_element(1, Widening::Tightest)?;
            let equality = Equality::new(call, &element)?;
            let kernel =
                Kernel::new::<(Array, Value), Array>(call.name, move |scratch, (items, value)| {
                    scratch.collect(items.iter().copied().filter(|&it| !equality.holds(it, value)))
                });
            Ok(kernel.call([array, value], Type::array(element)))
        },
    },
    Function {
        signature: "map_contains_key(map, key)",
        aliases: &[],
        about: "Whether the map has the key.",
        example: ("map_contains_key(map('a', 1), 'a')", "true"),
        bind: |call| {
            refuse_bare_null(call, 1)?;
            let (map, key, _) = map_and_key(call, Widening::Numbers)?;
            let kernel = Kernel::new::<(Map, Value), bool>(call.name, |_, (entries, key)| {
                entries.iter().any(|&(known, _)| is_equal(known, key))
            });
            Ok(kernel.call([map, key], Type::Boolean))
        },
    },
];

/// The equality of an array's elements. Untyped elements need the rules for reading untyped values.
struct Equality(Option<UntypedReader>);

impl Equality {
    fn new(call: &Call<'_>, element: &Type) -> Result<Equality, Diagnostic> {
        call.require_order(element)?;
        Ok(Equality(call.reader_for(element)?))
    }

    #[inline]
    fn holds(&self, a: Value<'_>, b: Value<'_>) -> bool {
        self.0.as_ref().map_or_else(|| is_equal(a, b), |reader| reader.equal(a, b))
    }

    #[inline]
    fn position(&self, items: &[Value<'_>], value: Value<'_>) -> Option<usize> {
        items.iter().position(|&item| self.holds(item, value))
    }
}

fn size(call: &Call<'_>, collection: Expr) -> Bound {
    let kernel = match collection.ty() {
        Type::Array(_) | Type::Null => {
            Kernel::new::<Array, i64>("size", |_, items| items.len() as i64)
        }
        Type::Map(..) => Kernel::new::<Map, i64>("size", |_, entries| entries.len() as i64),
        Type::Any => Kernel::fallible::<Value, i64>("size", |_, value| match value {
            Value::Array(items) => Ok(items.len() as i64),
            Value::Map(entries) => Ok(entries.len() as i64),
            _ => Err(fault!("CAST_INVALID_INPUT", "the value is neither an array nor an object")),
        }),
        _ => return Err(call.bad_argument(0, "an array or a map")),
    };
    Ok(kernel.hint(Hint::Size).null_on_fault(call.is_legacy()).call([collection], Type::Int))
}

fn element_at(call: &Call<'_>, null_outside: bool) -> Bound {
    let collection = call.collection(0)?;
    match collection.ty().clone() {
        Type::Array(element) => {
            let kernel =
                Kernel::fallible::<(Array, i64), Value>("element_at", move |_, (items, index)| {
                    counted_from_one(items, index, null_outside)
                });
            Ok(kernel
                .pace(Pace::Constant)
                .call([collection, call.small_integer(1)?], (*element).clone()))
        }
        Type::Map(..) => {
            let (map, key, value) = map_and_key(call, Widening::Tightest)?;
            Ok(map_value(map, key, &value))
        }
        Type::Any => {
            let legacy = call.is_legacy();
            let kernel =
                Kernel::fallible::<(Value, Value), Value>("element_at", move |_, (of, key)| {
                    let found = match elements(of).map(|items| (items, untyped_index(key))) {
                        Some((items, Ok(at))) => return counted_from_one(items, at, null_outside),
                        Some((_, Err(fault))) => Err(fault),
                        None => untyped_member(of, key),
                    };
                    if legacy { Ok(found.unwrap_or_default()) } else { found }
                });
            Ok(kernel.pace(Pace::Picking).call([collection, call.arg(1)?], Type::Any))
        }
        _ => Err(call.bad_argument(0, "an array or a map")),
    }
}

#[inline]
fn counted_from_one<'a>(
    items: &[Value<'a>],
    index: i64,
    null_outside: bool,
) -> Result<Value<'a>, Fault> {
    let from_zero = match index {
        0 => return Err(index_of_zero()),
        1.. => index - 1,
        _ => index + items.len() as i64,
    };
    item(items, from_zero).or(null_outside.then_some(Value::Null)).ok_or_else(|| {
        fault!(
            "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
            "the index is outside the array; `try_element_at` gives NULL instead"
        )
    })
}

pub(super) fn index_of_zero() -> Fault {
    fault!("INVALID_INDEX_OF_ZERO", "the index is 0, but the first element is number 1")
}

/// The two arguments with one type of key, and the type of the map's values.
fn map_and_key(call: &Call<'_>, how: Widening) -> Result<(Expr, Expr, Type), Diagnostic> {
    let (map, keys, values) = call.map(0)?;
    let key = match call.arg(0)?.ty() {
        Type::Any => call.arg_as(1, &Type::String)?,
        _ => call.arg(1)?,
    };
    let keys = call.meet(&keys, 1, key.ty(), how)?;
    call.require_order(&keys)?;
    let key = call.cast(key, &keys)?;
    Ok((call.cast(map, &Type::map(keys, values.clone()))?, key, values))
}

fn refuse_bare_null(call: &Call<'_>, index: usize) -> Result<(), Diagnostic> {
    match call.arg(index)?.ty() {
        Type::Null => Err(call.bad_argument(index, "something other than a bare NULL")),
        _ => Ok(()),
    }
}

fn array_contains(call: &Call<'_>) -> Bound {
    refuse_bare_null(call, 1)?;
    if let Some(list) = call.list(0) {
        return call.is_in_list(call.arg(1)?, list);
    }
    let (array, value, element) = call.array_and_element(1, Widening::Numbers)?;
    let equality = Equality::new(call, &element)?;
    if let Some(items @ [_, ..]) = array.value().and_then(elements)
        && element != Type::Any
    {
        // A constant array becomes an IN list, which is one look-up that other streams can share.
        let items = items.iter().map(|&item| Expr::constant(item, element.clone()));
        return Ok(value.in_list(items.collect()));
    }
    let hint = if equality.0.is_none() { Hint::Contains } else { Hint::None };
    let kernel =
        Kernel::new::<(Array, Value), Option<bool>>(call.name, move |_, (items, value)| {
            let is_found = equality.position(items, value).is_some();
            (is_found || !items.iter().any(Value::is_null)).then_some(is_found)
        });
    Ok(kernel.hint(hint).call([array, value], Type::Boolean))
}
