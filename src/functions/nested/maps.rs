//! Making maps and structs, and taking maps apart.

use bumpalo::collections::Vec as BumpVec;

use super::value_set::{ValueSet, without_negative_zero};
use super::{entries, within_limits};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel, Map};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "map([key, value, ...])",
        aliases: &[],
        about: "A map of the keys and values. A key cannot be NULL or occur twice.",
        example: ("map('a', 1, 'b', 2)", "{a -> 1, b -> 2}"),
        bind: map,
    },
    Function {
        signature: "map_from_arrays(keys, values)",
        aliases: &[],
        about: "A map that pairs the elements of two arrays of one length.",
        example: ("map_from_arrays(array('a', 'b'), array(1, 2))", "{a -> 1, b -> 2}"),
        bind: map_from_arrays,
    },
    Function {
        signature: "map_from_entries(entries)",
        aliases: &[],
        about: "A map from an array of structs, each of a key and a value.",
        example: ("map_from_entries(array(struct('a', 1)))", "{a -> 1}"),
        bind: map_from_entries,
    },
    Function {
        signature: "map_concat([map, ...])",
        aliases: &[],
        about: "The entries of all the maps, which cannot share a key.",
        example: ("map_concat(map('a', 1), map('b', 2))", "{a -> 1, b -> 2}"),
        bind: map_concat,
    },
    Function {
        signature: "map_keys(map)",
        aliases: &[],
        about: "The keys, as an array.",
        example: ("map_keys(map('a', 1, 'b', 2))", "[a, b]"),
        bind: |call| {
            let (map, key, _) = call.map_or_null(0)?;
            Ok(each_entry(call, |_, key, _| key).call([map], Type::array(key)))
        },
    },
    Function {
        signature: "map_values(map)",
        aliases: &[],
        about: "The values, as an array.",
        example: ("map_values(map('a', 1, 'b', 2))", "[1, 2]"),
        bind: |call| {
            let (map, _, value) = call.map_or_null(0)?;
            Ok(each_entry(call, |_, _, value| value).call([map], Type::array(value)))
        },
    },
    Function {
        signature: "map_entries(map)",
        aliases: &[],
        about: "The entries, as an array of structs with the members `key` and `value`.",
        example: ("map_entries(map('a', 1))", "[{a, 1}]"),
        bind: |call| {
            let (map, key, value) = call.map_or_null(0)?;
            let kernel =
                each_entry(call, |scratch, key, value| Value::Struct(scratch.slice(&[key, value])));
            Ok(kernel.call([map], Type::array(entry_type(key, value))))
        },
    },
    Function {
        signature: "named_struct([name, value, ...])",
        aliases: &[],
        about: "A struct of the values, under constant names.",
        example: ("named_struct('a', 1, 'b', 2).b", "2"),
        bind: |call| {
            let (names, values) = alternating(call, "names")?;
            let names = names.iter().enumerate().map(|(at, name)| {
                let text = name.text().map(str::to_owned);
                text.ok_or_else(|| call.bad_argument(2 * at, "a constant string"))
            });
            Ok(structure(names.collect::<Result<Vec<_>, _>>()?, values))
        },
    },
    Function {
        signature: "struct([value, ...])",
        aliases: &[],
        about: "A struct of the values. A member is named by AS, or as its field is, or else `col1` and so on.",
        example: ("struct(1 AS a, 2).col2", "2"),
        bind: |call| Ok(structure((1..).map(|number| format!("col{number}")), call.args()?)),
    },
];

/// Collects entries, and fails on a key that is NULL or occurs twice.
pub(in crate::functions) struct MapBuilder<'a> {
    scratch: &'a Scratch,
    keys: ValueSet<'a>,
    entries: BumpVec<'a, (Value<'a>, Value<'a>)>,
}

impl<'a> MapBuilder<'a> {
    /// An empty map that will have at most `capacity` entries.
    pub(in crate::functions) fn new(scratch: &'a Scratch, capacity: usize) -> Result<Self, Fault> {
        scratch.reserve::<[Value; 3]>(capacity)?;
        let keys = ValueSet::new(scratch, capacity);
        Ok(MapBuilder { scratch, keys, entries: scratch.vec(capacity) })
    }

    pub(in crate::functions) fn put(
        &mut self,
        key: Value<'a>,
        value: Value<'a>,
    ) -> Result<(), Fault> {
        if key.is_null() {
            return Err(fault!("NULL_MAP_KEY", "a map's key cannot be NULL"));
        }
        if !self.keys.insert(key) {
            return Err(fault!("DUPLICATED_MAP_KEY", "a key occurs twice in the map"));
        }
        self.entries.push((without_negative_zero(self.scratch, key), value));
        Ok(())
    }

    pub(in crate::functions) fn finish(self) -> Result<Value<'a>, Fault> {
        within_limits(self.scratch, Value::Map(self.entries.into_bump_slice()))
    }
}

fn build<'a>(
    scratch: &'a Scratch,
    capacity: usize,
    entries: impl IntoIterator<Item = (Value<'a>, Value<'a>)>,
) -> Result<Value<'a>, Fault> {
    let mut map = MapBuilder::new(scratch, capacity)?;
    entries.into_iter().try_for_each(|(key, value)| map.put(key, value))?;
    map.finish()
}

pub(super) fn map_type(key: Type, value: Type) -> Result<Type, Diagnostic> {
    if key.contains(|ty| matches!(ty, Type::Map(..))) {
        return Err(Diagnostic::new(format!("a map's key cannot hold a map, as {key} does")));
    }
    Ok(Type::map(key, value))
}

fn entry_type(key: Type, value: Type) -> Type {
    Type::Struct([("key".into(), key), ("value".into(), value)].into())
}

/// Splits the arguments into those in odd places and those in even places.
fn alternating(call: &Call<'_>, firsts: &str) -> Result<(Vec<Expr>, Vec<Expr>), Diagnostic> {
    match call.args()?.as_chunks() {
        (pairs, []) => Ok(pairs.iter().cloned().map(|[first, second]| (first, second)).unzip()),
        _ => Err(Diagnostic::new(format!("`{}` takes {firsts} and values in pairs", call.name))),
    }
}

fn map(call: &Call<'_>) -> Bound {
    let (keys, values) = alternating(call, "keys")?;
    let ((keys, key), (values, value)) = (call.unify(keys)?, call.unify(values)?);
    let pairs: Vec<_> = keys.into_iter().zip(values).flat_map(<[Expr; 2]>::from).collect();
    let kernel = Kernel::variadic::<Value>("map", |scratch, pairs| {
        let (pairs, _) = pairs.as_chunks();
        build(scratch, pairs.len(), pairs.iter().map(|&[key, value]| (key, value)))
    });
    Ok(kernel.accepting_nulls(0).call(pairs, map_type(key, value)?))
}

fn map_from_arrays(call: &Call<'_>) -> Bound {
    let ((keys, key), (values, value)) = (call.array_or_null(0)?, call.array_or_null(1)?);
    let kernel = Kernel::fallible::<(Array, Array), Map>(call.name, |scratch, (keys, values)| {
        if keys.len() != values.len() {
            return Err(fault!("MAP_KEY_VALUE_DIFF_SIZES", "the arrays differ in length"));
        }
        // Spark checks the keys, but then keeps them as they were, a negative zero included.
        let pairs = keys.iter().copied().zip(values.iter().copied());
        build(scratch, keys.len(), pairs.clone()).map(|_| scratch.collect(pairs))
    });
    Ok(kernel.call([keys, values], map_type(key, value)?))
}

fn map_from_entries(call: &Call<'_>) -> Bound {
    let (array, entry) = match call.array(0)? {
        (array, Type::Any) => (array, entry_type(Type::Any, Type::Any)),
        typed => typed,
    };
    let ty = match &entry {
        Type::Struct(members) if let [(_, key), (_, value)] = &**members => {
            map_type(key.clone(), value.clone())?
        }
        _ => return Err(call.bad_argument(0, "an array of structs with two members")),
    };
    let kernel = Kernel::fallible::<Array, Value>(call.name, |scratch, pairs| {
        if pairs.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        build(scratch, pairs.len(), pairs.iter().map(|&pair| (*pair.member(0), *pair.member(1))))
    });
    Ok(kernel.call([call.cast(array, &Type::array(entry))?], ty))
}

fn map_concat(call: &Call<'_>) -> Bound {
    let maps = (0..call.len()).map(|index| Ok(call.map(index)?.0));
    let (maps, ty) = call.unify(maps.collect::<Result<_, Diagnostic>>()?)?;
    let ty = if maps.is_empty() { Type::map(Type::String, Type::String) } else { ty };
    let kernel = Kernel::variadic::<Value>(call.name, |scratch, maps| {
        if maps.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        let lists = maps.iter().filter_map(|&map| entries(map));
        build(scratch, lists.clone().map(<[_]>::len).sum(), lists.flatten().copied())
    });
    Ok(kernel.accepting_nulls(0).call(maps, ty))
}

fn each_entry(
    call: &Call<'_>,
    element: impl for<'a> Fn(&'a Scratch, Value<'a>, Value<'a>) -> Value<'a> + Send + Sync + 'static,
) -> Kernel {
    Kernel::new::<Map, Array>(call.name, move |scratch, entries| {
        scratch.collect(entries.iter().map(|&(key, value)| element(scratch, key, value)))
    })
}

fn structure(names: impl IntoIterator<Item = String>, values: Vec<Expr>) -> Expr {
    let members = names.into_iter().zip(values.iter().map(|value| value.ty().clone()));
    let ty = Type::Struct(members.collect());
    let kernel = Kernel::variadic::<Value>("struct", |scratch, members| {
        within_limits(scratch, Value::Struct(scratch.slice(members)))
    });
    kernel.accepting_nulls(0).failing_only_on_limits().call(values, ty)
}
