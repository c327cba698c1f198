//! How the type `any` meets other types.

use crate::syntax::Diagnostic;
use crate::value::Type;

/// Whether `ty` is `any`, or that of a row value such as `(a, b)` with an untyped member.
pub(in crate::coerce) fn is_untyped(ty: &Type) -> bool {
    match ty {
        Type::Struct(members) => members.iter().any(|(_, member)| *member == Type::Any),
        _ => *ty == Type::Any,
    }
}

/// Says that two types do not go together, with advice where `day + 1` was probably meant as a date.
pub(in crate::coerce) fn mismatch(message: String, types: [&Type; 2]) -> Diagnostic {
    let is_time = |ty: &&Type| ty.is_datetime() || ty.is_ansi_interval();
    let error = Diagnostic::new(message);
    if types.contains(&&Type::Number) && types.iter().any(is_time) {
        return error.help("arithmetic reads an untyped field as a number; write `date(field)`");
    }
    error
}

/// The type as which an untyped value is read when it meets one of type `other`.
pub(in crate::coerce) fn reading_for(other: &Type) -> Type {
    match other {
        Type::Null => Type::Any,
        Type::Float => Type::Double,
        Type::Array(element) => Type::array(reading_for(element)),
        Type::Map(key, value) => Type::map(reading_for(key), reading_for(value)),
        Type::Struct(members) => {
            Type::Struct(members.iter().map(|(name, ty)| (name.clone(), reading_for(ty))).collect())
        }
        _ if other.as_decimal().is_some() => Type::Number,
        _ => other.clone(),
    }
}
