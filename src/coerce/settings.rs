//! The settings that change what a condition means.

use std::collections::BTreeMap;

use crate::syntax::Diagnostic;
use crate::time::Zone;
use crate::value::number::NumberNotation;
use crate::value::{Limits, Parameter};

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// Spark with ANSI mode off.
    pub(crate) legacy: bool,
    pub(crate) zone: Zone,
    pub(crate) parameters: BTreeMap<String, Parameter>,
    /// The Java pattern by which untyped text is read as a date or timestamp.
    pub(crate) date_format: Option<String>,
    /// Whether untyped text has a comma for its decimal point.
    pub(crate) decimal_comma: bool,
    /// The mark between groups of digits in untyped text.
    pub(crate) thousands: Option<char>,
    /// The texts that stand for NULL in an untyped field.
    pub(crate) nulls: Vec<String>,
    /// Whether the conditions come from a pipeline file, which Kettle or an early Hop may have saved.
    pub(crate) from_pipeline: bool,
    /// Whether untyped fields are CSV cells: always text, and NULL where they are empty.
    pub(crate) fields_are_cells: bool,
    /// Whether those cells come from a table, where no reader has made NULLs of the empty ones.
    pub(crate) cells_are_raw: bool,
    pub(crate) limits: Limits,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            legacy: false,
            zone: Zone::UTC,
            parameters: BTreeMap::new(),
            date_format: None,
            decimal_comma: false,
            thousands: None,
            nulls: Vec::new(),
            from_pipeline: false,
            fields_are_cells: false,
            cells_are_raw: false,
            limits: Limits::default(),
        }
    }
}

impl Settings {
    /// Adds what the conditions that were written for `other` need in order to compile.
    #[cfg(feature = "files")]
    pub(crate) fn admit(&mut self, other: &Settings) {
        self.legacy |= other.legacy;
        self.from_pipeline |= other.from_pipeline;
        for (name, value) in &other.parameters {
            self.parameters.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }

    /// How untyped text writes its numbers. Where points group digits, the decimal mark is a comma.
    pub(crate) fn notation(&self) -> Result<NumberNotation, Diagnostic> {
        let problem = match self.thousands {
            Some(',') if self.decimal_comma => {
                "the setting `thousands=,` and the setting `decimal_comma` both claim the comma"
            }
            Some(mark) if mark.is_alphanumeric() || "+-()".contains(mark) => {
                "the setting `thousands` cannot be a letter, a digit, a sign or a bracket"
            }
            thousands => {
                let has_comma = self.decimal_comma || thousands == Some('.');
                return Ok(NumberNotation {
                    point: if has_comma { b',' } else { b'.' },
                    thousands,
                });
            }
        };
        Err(Diagnostic::new(problem))
    }
}
