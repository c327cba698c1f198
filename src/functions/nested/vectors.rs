//! Arrays of floats as vectors. A NULL element makes any result NULL.

use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "vector_inner_product(first, second)",
        aliases: &[],
        about: "The sum of the products of the elements.",
        example: ("vector_inner_product(array(1F, 2F), array(3F, 4F))", "11.0"),
        bind: |call| of_two(call, |a, b| Some(product(a, b))),
    },
    Function {
        signature: "vector_cosine_similarity(first, second)",
        aliases: &[],
        about: "The cosine of the angle between two vectors, or NULL if one has no length.",
        example: ("vector_cosine_similarity(array(1F, 0F), array(3F, 4F))", "0.6"),
        bind: |call| {
            of_two(call, |a, b| {
                let lengths = (product(a, a) * product(b, b)).sqrt();
                (lengths != 0.0).then(|| product(a, b) / lengths)
            })
        },
    },
    Function {
        signature: "vector_l2_distance(first, second)",
        aliases: &[],
        about: "The Euclidean distance between two vectors.",
        example: ("vector_l2_distance(array(0F, 0F), array(3F, 4F))", "5.0"),
        bind: |call| of_two(call, |a, b| Some(sum(a, b, |a, b| (a - b) * (a - b)).sqrt())),
    },
    Function {
        signature: "vector_norm(vector[, degree])",
        aliases: &[],
        about: "The vector's length, by the norm of degree 1F, 2F (the default) or infinity.",
        example: ("vector_norm(array(3F, 4F))", "5.0"),
        bind: |call| {
            let kernel =
                Kernel::fallible::<(Array, f64), Option<f64>>(call.name, |_, (vector, degree)| {
                    Ok(norm(vector, degree)?.map(to_float))
                });
            Ok(kernel.call(vector_and_degree(call)?, Type::Float))
        },
    },
    Function {
        signature: "vector_normalize(vector[, degree])",
        aliases: &[],
        about: "The vector divided by its `vector_norm`, or NULL if that is 0.",
        example: ("vector_normalize(array(3F, 4F))", "[0.6, 0.8]"),
        bind: |call| {
            let kernel = Kernel::fallible::<(Array, f64), Option<Array>>(
                call.name,
                |scratch, (vector, degree)| {
                    let norm = norm(vector, degree)?.filter(|&it| it != 0.0 || vector.is_empty());
                    let scaled = |norm| vector.iter().map(move |it| to_float(number(it) / norm));
                    Ok(norm.map(|norm: f64| scratch.collect(scaled(norm).map(Value::Float))))
                },
            );
            Ok(kernel.call(vector_and_degree(call)?, Type::array(Type::Float)))
        },
    },
];

/// An argument that must have exactly the type `ty` or be untyped, because Spark casts none for
/// these functions.
fn exactly(call: &Call<'_>, index: usize, ty: &Type) -> Bound {
    match call.arg(index)?.ty() {
        Type::Any | Type::Number => call.arg_as(index, ty),
        Type::Array(element) if matches!(**element, Type::Any | Type::Number) => {
            call.arg_as(index, ty)
        }
        found if found == ty => call.arg(index),
        _ => Err(call.bad_argument(index, &format!("of type {ty}"))),
    }
}

fn vector_and_degree(call: &Call<'_>) -> Result<[Expr; 2], Diagnostic> {
    let degree = match call.len() {
        1 => Expr::constant(2.0, Type::Float),
        _ => exactly(call, 1, &Type::Float)?,
    };
    Ok([exactly(call, 0, &Type::array(Type::Float))?, degree])
}

fn of_two(call: &Call<'_>, measure: fn(&[Value<'_>], &[Value<'_>]) -> Option<f64>) -> Bound {
    let kernel = Kernel::fallible::<(Array, Array), Option<f64>>(call.name, move |_, (a, b)| {
        if a.len() != b.len() {
            return Err(fault!("VECTOR_DIMENSION_MISMATCH", "the vectors differ in length"));
        }
        Ok(if a.iter().chain(b).any(Value::is_null) { None } else { measure(a, b).map(to_float) })
    });
    let ty = Type::array(Type::Float);
    Ok(kernel.call([exactly(call, 0, &ty)?, exactly(call, 1, &ty)?], Type::Float))
}

fn norm(vector: &[Value<'_>], degree: f64) -> Result<Option<f64>, Fault> {
    let norm = match degree {
        1.0 => sum(vector, vector, |a, _| a.abs()),
        2.0 => product(vector, vector).sqrt(),
        f64::INFINITY => {
            vector.iter().map(|it| number(it).abs()).max_by(f64::total_cmp).unwrap_or(0.0)
        }
        _ => {
            return Err(fault!("INVALID_VECTOR_NORM_DEGREE", "the degree is not 1, 2 or infinity"));
        }
    };
    Ok((!vector.iter().any(Value::is_null)).then_some(norm))
}

fn product(a: &[Value<'_>], b: &[Value<'_>]) -> f64 {
    sum(a, b, |a, b| a * b)
}

/// Adds the terms as Spark does, in eights and then singly, since the order decides the rounding.
fn sum(a: &[Value<'_>], b: &[Value<'_>], term: impl Fn(f64, f64) -> f64) -> f64 {
    let add = |start: f64, a: &[Value<'_>], b: &[Value<'_>]| {
        a.iter().zip(b).fold(start, |sum, (a, b)| sum + term(number(a), number(b)))
    };
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let eights = a_eights.iter().zip(b_eights).fold(0.0, |sum, (a, b)| sum + add(0.0, a, b));
    add(eights, a_rest, b_rest)
}

fn number(element: &Value<'_>) -> f64 {
    element.as_float().unwrap_or_default()
}

fn to_float(double: f64) -> f64 {
    f64::from(double as f32)
}
