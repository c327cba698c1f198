//! The settings that change what a condition means.

use std::collections::BTreeMap;

use crate::time::Zone;
use crate::value::Limits;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// Spark with ANSI mode off.
    pub(crate) legacy: bool,
    pub(crate) zone: Zone,
    pub(crate) parameters: BTreeMap<String, String>,
    /// The Java pattern by which untyped text is read as a date or timestamp.
    pub(crate) date_format: Option<String>,
    /// Whether untyped text has a comma for its decimal point.
    pub(crate) decimal_comma: bool,
    /// Whether untyped fields are CSV cells: always text, and NULL where they are empty.
    pub(crate) empty_is_null: bool,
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
            empty_is_null: false,
            limits: Limits::default(),
        }
    }
}
