//! Types and schemas, as Spark's DDL writes them.

use std::str::FromStr;

use super::lexer::{Lexeme, Lexemes, SpeltLexeme};
use super::{CompileError, Diagnostic, Source, Span};
use crate::value::decimal::MAX_PRECISION;
use crate::value::{DayTimeUnit, Field, Limits, Schema, Type, YearMonthUnit, recurse};

const SIMPLE_TYPES: [(&str, Type); 22] = [
    ("any", Type::Any),
    ("bigint", Type::BigInt),
    ("binary", Type::Binary),
    ("boolean", Type::Boolean),
    ("byte", Type::TinyInt),
    ("date", Type::Date),
    ("dec", Type::Decimal(10, 0)),
    ("decimal", Type::Decimal(10, 0)),
    ("double", Type::Double),
    ("float", Type::Float),
    ("int", Type::Int),
    ("integer", Type::Int),
    ("long", Type::BigInt),
    ("numeric", Type::Decimal(10, 0)),
    ("real", Type::Float),
    ("short", Type::SmallInt),
    ("smallint", Type::SmallInt),
    ("string", Type::String),
    ("timestamp_ltz", Type::Timestamp),
    ("timestamp_ntz", Type::TimestampNtz),
    ("tinyint", Type::TinyInt),
    ("void", Type::Null),
];

impl Schema {
    /// Reads names and types in Spark's DDL. The type `any` makes a field untyped.
    ///
    /// ```
    /// use rowshunt::{Schema, Type};
    ///
    /// let schema = Schema::parse("State string, `unit price` decimal(10,2), note any")?;
    /// assert_eq!(schema.fields()[1].name(), "unit price");
    /// assert_eq!(schema.fields()[1].ty(), &Type::Decimal(10, 2));
    /// # Ok::<(), rowshunt::CompileError>(())
    /// ```
    pub fn parse(ddl: &str) -> Result<Schema, CompileError> {
        let columns = parse_columns(ddl)
            .map_err(|error| CompileError::new(error, &Source::new("schema", ddl)))?;
        Ok(Schema::new(columns.into_iter().map(|(name, ty)| Field::new(name, ty))))
    }
}

/// Reads a type in Spark's DDL.
///
/// ```
/// use rowshunt::Type;
///
/// assert_eq!("ARRAY<long>".parse::<Type>()?, Type::array(Type::BigInt));
/// # Ok::<(), rowshunt::CompileError>(())
/// ```
impl FromStr for Type {
    type Err = CompileError;

    fn from_str(ddl: &str) -> Result<Type, CompileError> {
        parse_type(ddl).map_err(|error| CompileError::new(error, &Source::new("type", ddl)))
    }
}

/// Parses a whole text as one type.
pub(crate) fn parse_type(text: &str) -> Result<Type, Diagnostic> {
    whole(text, "the end of the type", ty)
}

/// Parses a whole text as names with their types: `id bigint, note string`.
pub(crate) fn parse_columns(text: &str) -> Result<Vec<(String, Type)>, Diagnostic> {
    whole(text, "`,`", |cursor, levels| match cursor.peek(0).lexeme {
        Lexeme::End => Ok(Vec::new()),
        _ => members(cursor, levels),
    })
}

fn whole<T>(
    text: &str,
    continuation: &str,
    parse: fn(&mut Lexemes<'_>, usize) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let limits = Limits::default();
    super::check_length(text, &limits)?;
    let mut cursor = Lexemes::new(text)?;
    let parsed = parse(&mut cursor, limits.nesting)?;
    match cursor.peek(0) {
        SpeltLexeme { lexeme: Lexeme::End, .. } => Ok(parsed),
        more => Err(more.expected(continuation)),
    }
}

/// Reads a type of at most `levels` levels.
pub(super) fn ty(cursor: &mut Lexemes<'_>, levels: usize) -> Result<Type, Diagnostic> {
    let word = cursor.take();
    if word.lexeme != Lexeme::Word {
        return Err(word.expected("a type"));
    }
    let name = word.text.to_ascii_lowercase();
    if name.starts_with("timestamp") && cursor.accept("(") {
        cursor.expect("6").map_err(|error| error.help("timestamps hold microseconds"))?;
        cursor.expect(")")?;
    }
    match name.as_str() {
        "array" | "map" | "struct" => {
            let too_deep = || Diagnostic::new("this type exceeds the limit nesting").at(word.span);
            let levels = levels.checked_sub(1).ok_or_else(too_deep)?;
            recurse(|| nested(cursor, &name, levels))
        }
        "dec" | "decimal" | "numeric" if cursor.accept("(") => decimal(cursor, word.span),
        "char" | "character" | "varchar" => {
            cursor.expect("(").map_err(|error| error.help("give a length, or write `string`"))?;
            integer(cursor)?;
            cursor.expect(")").map(|()| Type::String)
        }
        "timestamp" if cursor.accept("without") => {
            cursor.expect("time")?;
            cursor.expect("zone").map(|()| Type::TimestampNtz)
        }
        "timestamp" if cursor.accept("with") => {
            ["local", "time", "zone"].into_iter().try_for_each(|word| cursor.expect(word))?;
            Ok(Type::Timestamp)
        }
        "timestamp" => Ok(Type::Timestamp),
        "interval" => interval(cursor),
        _ => match SIMPLE_TYPES.into_iter().find(|(known, _)| *known == name) {
            Some((_, ty)) => Ok(ty),
            None => {
                let known = SIMPLE_TYPES.map(|(known, _)| known).into_iter().chain(["timestamp"]);
                let error = Diagnostic::new(format!("there is no type `{}`", word.text));
                Err(error.at(word.span).suggest(&name, known))
            }
        },
    }
}

fn nested(cursor: &mut Lexemes<'_>, name: &str, levels: usize) -> Result<Type, Diagnostic> {
    if name == "struct" && cursor.accept("<>") {
        return Ok(Type::Struct([].into()));
    }
    cursor.expect("<")?;
    let nested = match name {
        "array" => Type::array(ty(cursor, levels)?),
        "map" => {
            let key = ty(cursor, levels)?;
            cursor.expect(",")?;
            Type::map(key, ty(cursor, levels)?)
        }
        _ if cursor.peek(0).text.starts_with('>') => Type::Struct([].into()),
        _ => Type::Struct(members(cursor, levels)?.into()),
    };
    if !cursor.peek(0).text.starts_with('>') {
        return Err(cursor.peek(0).expected("`>`"));
    }
    cursor.take_first_character(Lexeme::Symbol);
    Ok(nested)
}

fn members(cursor: &mut Lexemes<'_>, levels: usize) -> Result<Vec<(String, Type)>, Diagnostic> {
    let mut members = Vec::new();
    loop {
        let word = cursor.take();
        let name = word.name().ok_or_else(|| word.expected("a name"))?;
        cursor.accept(":");
        members.push((name.into_owned(), ty(cursor, levels)?));
        if cursor.accept("not") {
            cursor.expect("null")?;
        }
        if cursor.peek(1).lexeme == Lexeme::String && cursor.accept("comment") {
            cursor.take();
        }
        if !cursor.accept(",") {
            return Ok(members);
        }
    }
}

fn decimal(cursor: &mut Lexemes<'_>, name: Span) -> Result<Type, Diagnostic> {
    let precision = integer(cursor)?;
    let scale = if cursor.accept(",") { integer(cursor)? } else { 0 };
    cursor.expect(")")?;
    let problem = match (u8::try_from(precision), u8::try_from(scale)) {
        (Ok(precision @ ..=MAX_PRECISION), Ok(scale)) if scale <= precision => {
            return Ok(Type::Decimal(precision, scale));
        }
        (Ok(..=MAX_PRECISION), _) => "a decimal's scale cannot exceed its precision",
        _ => "a decimal has at most 38 digits",
    };
    Err(Diagnostic::new(problem).at(Span { start: name.start, end: cursor.end() }))
}

fn integer(cursor: &mut Lexemes<'_>) -> Result<u32, Diagnostic> {
    let number = cursor.take();
    number.text.parse().map_err(|_| number.expected("a whole number"))
}

fn interval(cursor: &mut Lexemes<'_>) -> Result<Type, Diagnostic> {
    use DayTimeUnit::{Day, Hour, Minute, Second};
    let year_month = [("year", YearMonthUnit::Year), ("month", YearMonthUnit::Month)];
    if let Some((first, last)) = unit_range(cursor, &year_month)? {
        return Ok(Type::YearMonth(first, last));
    }
    let day_time = [("day", Day), ("hour", Hour), ("minute", Minute), ("second", Second)];
    let range = unit_range(cursor, &day_time)?;
    Ok(range.map_or(Type::Interval, |(first, last)| Type::DayTime(first, last)))
}

/// Reads `UNIT [TO LATER_UNIT]`, if one of `units` is next.
fn unit_range<Unit: Copy>(
    cursor: &mut Lexemes<'_>,
    units: &[(&str, Unit)],
) -> Result<Option<(Unit, Unit)>, Diagnostic> {
    let Some(at) = units.iter().position(|(name, _)| cursor.accept(name)) else { return Ok(None) };
    let first = units[at].1;
    if !cursor.accept("to") {
        return Ok(Some((first, first)));
    }
    match units[at + 1..].iter().find(|(name, _)| cursor.accept(name)) {
        Some(&(_, last)) => Ok(Some((first, last))),
        None => Err(cursor.peek(0).expected("a smaller unit of the same kind")),
    }
}
