//! The functions, operators and types of Hop's XML, by their spellings.

use std::fmt;

use crate::ir::Comparison;
use crate::syntax::HopOperator;
use crate::value::{Field, Type};

/// A closed set of words.
pub(super) trait Word: Copy + PartialEq + 'static {
    const ALL: &[(&str, Self)];

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, word)| word)
    }

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|&&(_, word)| word == self).map_or("", |(name, _)| name)
    }

    fn listed() -> String {
        Self::ALL.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Compare(Comparison),
    IsNull,
    IsNotNull,
    Text(TextFunction),
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TextFunction {
    Regexp,
    InList,
    Contains,
    StartsWith,
    EndsWith,
    Like,
}

impl Word for Function {
    const ALL: &[(&str, Function)] = &[
        ("=", Function::Compare(Comparison::Equal)),
        ("<>", Function::Compare(Comparison::NotEqual)),
        ("<", Function::Compare(Comparison::Less)),
        ("<=", Function::Compare(Comparison::LessOrEqual)),
        (">", Function::Compare(Comparison::Greater)),
        (">=", Function::Compare(Comparison::GreaterOrEqual)),
        ("REGEXP", Function::Text(TextFunction::Regexp)),
        ("IS NULL", Function::IsNull),
        ("IS NOT NULL", Function::IsNotNull),
        ("IN LIST", Function::Text(TextFunction::InList)),
        ("CONTAINS", Function::Text(TextFunction::Contains)),
        ("STARTS WITH", Function::Text(TextFunction::StartsWith)),
        ("ENDS WITH", Function::Text(TextFunction::EndsWith)),
        ("LIKE", Function::Text(TextFunction::Like)),
        ("TRUE", Function::True),
    ];
}

impl Word for HopOperator {
    const ALL: &[(&str, HopOperator)] = &[
        ("AND", HopOperator::And),
        ("OR", HopOperator::Or),
        ("AND NOT", HopOperator::AndNot),
        ("OR NOT", HopOperator::OrNot),
        ("XOR", HopOperator::Xor),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HopType {
    String,
    Integer,
    Number,
    BigNumber,
    /// An instant, to the millisecond.
    Date,
    Timestamp,
    Boolean,
    Binary,
}

impl Word for HopType {
    const ALL: &[(&str, HopType)] = &[
        ("String", HopType::String),
        ("Integer", HopType::Integer),
        ("Number", HopType::Number),
        ("BigNumber", HopType::BigNumber),
        ("Date", HopType::Date),
        ("Timestamp", HopType::Timestamp),
        ("Boolean", HopType::Boolean),
        ("Binary", HopType::Binary),
    ];
}

impl HopType {
    /// The Hop type of a field, or `None` for an untyped field and for a type that Hop lacks.
    pub(super) fn of(field: &Field) -> Option<HopType> {
        Some(match field.ty() {
            Type::String | Type::Null => HopType::String,
            ty if ty.is_integer() => HopType::Integer,
            Type::Float | Type::Double => HopType::Number,
            Type::Decimal(..) | Type::Number => HopType::BigNumber,
            Type::Date => HopType::Date,
            Type::Timestamp | Type::TimestampNtz if field.is_in_milliseconds() => HopType::Date,
            Type::Timestamp | Type::TimestampNtz => HopType::Timestamp,
            Type::Boolean => HopType::Boolean,
            Type::Binary => HopType::Binary,
            _ => return None,
        })
    }

    /// The SQL type that holds all the values of this type.
    pub(super) fn sql_type(self) -> Type {
        match self {
            HopType::String => Type::String,
            HopType::Integer => Type::BigInt,
            HopType::Number => Type::Double,
            HopType::BigNumber => Type::Number,
            HopType::Date | HopType::Timestamp => Type::Timestamp,
            HopType::Boolean => Type::Boolean,
            HopType::Binary => Type::Binary,
        }
    }

    pub(super) fn is_numeric(self) -> bool {
        matches!(self, HopType::Integer | HopType::Number | HopType::BigNumber)
    }

    /// How a value of this type is read and written when it has no mask.
    pub(super) fn default_mask(self) -> &'static str {
        match self {
            HopType::Integer => "####0;-####0",
            HopType::Number => "####0.0#########;-####0.0#########",
            HopType::BigNumber => "######0.0###################;-######0.0###################",
            HopType::Date => "yyyy/MM/dd HH:mm:ss.SSS",
            HopType::Timestamp => "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
            HopType::String | HopType::Boolean | HopType::Binary => "",
        }
    }
}

impl fmt::Display for HopType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
