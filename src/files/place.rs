//! Where a row is in its input.

use std::fmt;
use std::sync::Arc;

/// Where a row is: its first line in a text file, or its number in a file without lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    input: Arc<str>,
    unit: &'static str,
    number: u64,
}

impl Place {
    pub(super) fn line(input: &Arc<str>, number: u64) -> Place {
        Place { input: Arc::clone(input), unit: "line", number }
    }

    pub(super) fn row(input: &Arc<str>, number: u64) -> Place {
        Place { input: Arc::clone(input), unit: "row", number }
    }

    pub(super) fn advance(&mut self, count: u64) {
        self.number += count;
    }

    /// The input's path, or `standard input`.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// What the number counts: `line` or `row`.
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// The line or row, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.input, self.unit, self.number)
    }
}
