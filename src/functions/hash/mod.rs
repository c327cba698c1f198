//! Spark's hashes of values, bit for bit, so that a row falls into the bucket that it does there.

#[cfg(feature = "hashes")]
pub(super) mod digest;

use twox_hash::XxHash64;

use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::{Expr, Kernel};
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "hash(value[, ...])",
        aliases: &[],
        about: "Spark's 32-bit Murmur3 hash of the values.",
        example: ("hash('a')", "1485273170"),
        bind: |call| bind::<Murmur3>(call, Type::Int),
    },
    Function {
        signature: "xxhash64(value[, ...])",
        aliases: &[],
        about: "Spark's 64-bit xxHash of the values.",
        example: ("xxhash64('a')", "-8582455328737087284"),
        bind: |call| bind::<XxHash>(call, Type::BigInt),
    },
];

const SEED: i64 = 42;

/// A seeded hash function. The hash of one value is the seed for the next.
trait SeededHash: 'static {
    fn bytes(bytes: &[u8], seed: i64) -> i64;

    #[inline]
    fn int(number: i32, seed: i64) -> i64 {
        Self::bytes(&number.to_le_bytes(), seed)
    }

    #[inline]
    fn long(number: i64, seed: i64) -> i64 {
        Self::bytes(&number.to_le_bytes(), seed)
    }
}

struct XxHash;

impl SeededHash for XxHash {
    #[inline]
    fn bytes(bytes: &[u8], seed: i64) -> i64 {
        XxHash64::oneshot(seed as u64, bytes) as i64
    }
}

/// Spark's variant of Murmur3, which mixes in each byte after the last whole word as a signed word.
struct Murmur3;

impl SeededHash for Murmur3 {
    #[inline]
    fn bytes(bytes: &[u8], seed: i64) -> i64 {
        let (words, tail) = bytes.as_chunks();
        let words = words.iter().copied().map(u32::from_le_bytes);
        let mixed = words.chain(tail.iter().map(|&byte| byte as i8 as u32)).fold(
            seed as u32,
            |hash, word| {
                let word = word.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593);
                (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xE654_6B64)
            },
        );
        let hash = mixed ^ bytes.len() as u32;
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
        ((hash ^ hash >> 16) as i32).into()
    }
}

fn bind<H: SeededHash>(call: &Call<'_>, result: Type) -> Bound {
    let arguments = call.args()?;
    let types: Vec<Type> = arguments.iter().map(Expr::ty).cloned().collect();
    let is_map = |ty: &Type| matches!(ty, Type::Map(..));
    if let Some(index) = types.iter().position(|ty| ty.contains(is_map)) {
        return Err(call.bad_argument(index, "free of maps"));
    }
    let kernel = match types.as_slice() {
        [Type::Int] => Kernel::new::<Option<i64>, i64>(call.name, |_, number| {
            number.map_or(SEED, |number| H::int(number as i32, SEED))
        }),
        [Type::BigInt] => Kernel::new::<Option<i64>, i64>(call.name, |_, number| {
            number.map_or(SEED, |number| H::long(number, SEED))
        }),
        [Type::String] => Kernel::new::<Option<&str>, i64>(call.name, |_, text| {
            text.map_or(SEED, |text| H::bytes(text.as_bytes(), SEED))
        }),
        _ => Kernel::variadic::<i64>(call.name, move |_, values| {
            Ok(values
                .iter()
                .zip(&types)
                .fold(SEED, |seed, (&value, ty)| hash::<H>(value, ty, seed)))
        })
        .accepting_nulls(0)
        .failing_only_on_limits(),
    };
    Ok(kernel.call(arguments, result))
}

/// An untyped value hashes as the widest type of its kind, and an object as its keys and values.
fn hash<H: SeededHash>(value: Value<'_>, ty: &Type, seed: i64) -> i64 {
    match (value, ty) {
        (Value::Null, _) => seed,
        (Value::Bool(value), _) => H::int(value.into(), seed),
        (Value::Int(number), Type::TinyInt | Type::SmallInt | Type::Int | Type::YearMonth(..)) => {
            H::int(number as i32, seed)
        }
        (Value::Int(number), _) => H::long(number, seed),
        (Value::Float(number), _) => {
            // Adding zero makes -0.0 positive.
            let number = if number.is_nan() { f64::NAN } else { number + 0.0 };
            match ty {
                Type::Float => H::int((number as f32).to_bits() as i32, seed),
                _ => H::long(number.to_bits() as i64, seed),
            }
        }
        (Value::Decimal(number), _) => match i64::try_from(number.units()) {
            Ok(units) if !matches!(ty, Type::Decimal(19.., _)) => H::long(units, seed),
            _ => {
                let units = number.units();
                let spare_bits = (units ^ units >> 127).leading_zeros() - 1;
                H::bytes(&units.to_be_bytes()[spare_bits as usize / 8..], seed)
            }
        },
        (Value::Text(text), _) => H::bytes(text.as_bytes(), seed),
        (Value::Binary(bytes), _) => H::bytes(bytes, seed),
        (Value::Date(date), _) => H::int(date.0, seed),
        (Value::Timestamp(time) | Value::LocalTimestamp(time), _) => H::long(time.0, seed),
        (Value::Interval(interval), _) => {
            H::int(interval.months, H::int(interval.days, H::long(interval.micros, seed)))
        }
        (Value::Struct(values), Type::Struct(members)) => values
            .iter()
            .zip(&**members)
            .fold(seed, |seed, (&value, (_, ty))| hash::<H>(value, ty, seed)),
        (Value::Array(items) | Value::Struct(items), _) => {
            let ty = if let Type::Array(element) = ty { element } else { ty };
            items.iter().fold(seed, |seed, &item| hash::<H>(item, ty, seed))
        }
        (Value::Map(entries), _) => entries
            .iter()
            .fold(seed, |seed, &(key, value)| hash::<H>(value, ty, hash::<H>(key, ty, seed))),
    }
}
