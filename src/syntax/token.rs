//! What the grammar reads, whether it came from SQL or from Hop XML.

use std::borrow::Cow;

use super::ast::{HopOperator, Literal, Quantifier};
use crate::value::Type;

/// A terminal of the grammar. The `&'static str` of an operator or keyword is the name of its function.
#[derive(Clone, Debug)]
pub(crate) enum Token<'s> {
    Name(Cow<'s, str>),
    /// A name that follows a struct's member without AS.
    Alias(Cow<'s, str>),
    Text(Cow<'s, str>),
    Literal(Literal<'s>),
    Type(Type),

    /// An opening bracket, or the start of a Hop group.
    Open,
    Close,
    OpenIndex,
    CloseIndex,
    Comma,
    Dot,
    DoubleColon,
    Arrow,
    FatArrow,

    Comparison(&'static str),
    BitOr(&'static str),
    BitXor(&'static str),
    BitAnd(&'static str),
    Shift(&'static str),
    Division(&'static str),
    Plus,
    Minus,
    Star,
    Tilde,
    Concat,

    And,
    As,
    Between,
    Boolean(bool),
    Case,
    /// CAST, or with `true` TRY_CAST.
    Cast(bool),
    Distinct,
    Else,
    End,
    Escape,
    For,
    From,
    In,
    Is,
    Like(&'static str),
    /// NOT, or the negation of a Hop condition.
    Not,
    Null,
    Or,
    Placing,
    /// The IN of `POSITION(a IN b)`.
    PositionIn,
    Quantifier(Quantifier),
    RLike,
    Then,
    TrimSide(&'static str),
    Unknown,
    When,

    /// A comparison in Hop XML, by its position among the leaves that flattening set aside.
    HopLeaf(usize),
    HopOperator(HopOperator),
}

impl Token<'_> {
    pub(super) fn symbol(text: &str) -> Option<Token<'static>> {
        Some(match text {
            "(" => Token::Open,
            ")" => Token::Close,
            "[" => Token::OpenIndex,
            "]" => Token::CloseIndex,
            "," => Token::Comma,
            "." => Token::Dot,
            "::" => Token::DoubleColon,
            "->" => Token::Arrow,
            "=>" => Token::FatArrow,
            "=" | "==" => Token::Comparison("="),
            "<=>" => Token::Comparison("<=>"),
            "<>" | "!=" => Token::Comparison("!="),
            "<" => Token::Comparison("<"),
            "<=" | "!>" => Token::Comparison("<="),
            ">" => Token::Comparison(">"),
            ">=" | "!<" => Token::Comparison(">="),
            "|" => Token::BitOr("|"),
            "^" => Token::BitXor("^"),
            "&" => Token::BitAnd("&"),
            "<<" => Token::Shift("<<"),
            ">>" => Token::Shift(">>"),
            ">>>" => Token::Shift(">>>"),
            "/" => Token::Division("/"),
            "%" => Token::Division("%"),
            "+" => Token::Plus,
            "-" => Token::Minus,
            "*" => Token::Star,
            "~" => Token::Tilde,
            "||" => Token::Concat,
            _ => return None,
        })
    }

    /// The keyword that a lower-case word is when it follows an operand.
    pub(super) fn infix_keyword(word: &str) -> Option<Token<'static>> {
        Some(match word {
            "and" => Token::And,
            "as" => Token::As,
            "between" => Token::Between,
            "distinct" => Token::Distinct,
            "div" => Token::Division("div"),
            "else" => Token::Else,
            "end" => Token::End,
            "escape" => Token::Escape,
            "false" => Token::Boolean(false),
            "for" => Token::For,
            "from" => Token::From,
            "ilike" => Token::Like("ilike"),
            "in" => Token::In,
            "is" => Token::Is,
            "like" => Token::Like("like"),
            "not" => Token::Not,
            "null" => Token::Null,
            "or" => Token::Or,
            "regexp" | "rlike" => Token::RLike,
            "then" => Token::Then,
            "true" => Token::Boolean(true),
            "unknown" => Token::Unknown,
            "when" => Token::When,
            _ => return None,
        })
    }
}
