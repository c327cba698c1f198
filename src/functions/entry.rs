//! The entry that describes one built-in function.

use std::ops::RangeInclusive;

use super::Call;
use crate::coerce::Bound;

/// A built-in function or operator.
pub struct Function {
    /// The name and the arguments, with optional ones in brackets and `...` for any number more.
    pub signature: &'static str,
    /// The function's other names.
    pub aliases: &'static [&'static str],
    /// What the function does, in one line.
    pub about: &'static str,
    /// An expression that calls the function, and that expression's value as text.
    pub example: (&'static str, &'static str),
    pub(crate) bind: fn(&Call<'_>) -> Bound,
}

impl Function {
    /// The main name.
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    /// The main name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name()].into_iter().chain(self.aliases.iter().copied())
    }

    /// How many arguments the signature allows.
    pub(crate) fn arity(&self) -> RangeInclusive<usize> {
        let arguments = &self.signature[self.name().len()..];
        let count = |text: &str| {
            text.split(',').filter(|part| part.chars().any(char::is_alphabetic)).count()
        };
        let required = count(arguments.split('[').next().unwrap_or_default())
            + arguments.rsplit_once(']').map_or(0, |(_, after)| count(after));
        required..=if arguments.contains("...") { usize::MAX } else { count(arguments) }
    }
}
