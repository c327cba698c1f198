//! From the package's `Recipe` to a builder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use rowshunt::{Builder, Field, Limits, Rules, Schema, Timestamp, Value};

use crate::errors::compile_error;
use crate::from_python::scalar;
use crate::functions::Function;

/// A file's text, its name, and the step to take from it.
type RulesFile = (String, String, Option<String>);

/// `rowshunt._recipe.Recipe`.
#[derive(FromPyObject)]
pub(crate) struct Recipe<'py> {
    streams: Vec<(String, String)>,
    file: Option<RulesFile>,
    schema: Option<String>,
    params: BTreeMap<String, String>,
    functions: BTreeMap<String, Function>,
    first_match: bool,
    legacy: Option<bool>,
    zone: Option<String>,
    date_format: Option<String>,
    decimal_comma: bool,
    now: Option<Bound<'py, PyAny>>,
    limits: BTreeMap<String, usize>,
}

/// All that a router needs to compile for one more schema.
pub(crate) struct Settings {
    pub(crate) builder: Builder,
    pub(crate) declared: Vec<Field>,
    pub(crate) limits: Limits,
    pub(crate) now: Option<Timestamp>,
    pub(crate) has_functions: bool,
}

impl Recipe<'_> {
    pub(crate) fn into_settings(self) -> PyResult<Settings> {
        let mut limits = Limits::default();
        for (name, value) in &self.limits {
            let unknown = || PyValueError::new_err(format!("there is no limit `{name}`"));
            *limits.named(name).ok_or_else(unknown)? = *value;
        }
        let mut builder = Builder::default()
            .streams(self.streams)
            .first_match(self.first_match)
            .decimal_comma(self.decimal_comma)
            .limits(limits);
        if let Some((text, origin, step)) = &self.file {
            let rules = Rules::parse(text, origin, step.as_deref()).map_err(compile_error)?;
            builder = builder.rules(&rules);
        }
        let now = self.now.as_ref().map(instant).transpose()?;
        builder = now.into_iter().fold(builder, Builder::now);
        builder = self.legacy.into_iter().fold(builder, Builder::legacy);
        builder = self.zone.into_iter().fold(builder, Builder::zone);
        builder = self.date_format.into_iter().fold(builder, Builder::date_format);
        for (name, value) in self.params {
            builder = builder.parameter(name, value);
        }
        let has_functions = !self.functions.is_empty();
        for (name, function) in self.functions {
            builder = builder.function(&name, function.into_host_function(limits)?);
        }
        let schema =
            self.schema.as_deref().map(Schema::parse).transpose().map_err(compile_error)?;
        let declare = |field: &Field| Field::declared(field.name(), field.ty().clone());
        let declared = schema.iter().flat_map(Schema::fields).map(declare).collect();
        Ok(Settings { builder, declared, limits, now, has_functions })
    }
}

fn instant(now: &Bound<'_, PyAny>) -> PyResult<Timestamp> {
    match scalar(now)? {
        Some(Value::Timestamp(now)) => Ok(now),
        _ => Err(PyTypeError::new_err("`now` must be a datetime with a time zone")),
    }
}

/// A file's text, its streams' names, and the mode and zone that it asks for.
type ReadRules = (RulesFile, Vec<String>, Option<bool>, Option<String>);

#[pyfunction]
pub(crate) fn read_rules(path: PathBuf, step: Option<String>) -> PyResult<ReadRules> {
    let rules = Rules::read(path, step.as_deref()).map_err(compile_error)?;
    let file = (rules.text().to_owned(), rules.origin().to_owned(), step);
    let names = rules.streams().map(|(name, _)| name.to_owned()).collect();
    Ok((file, names, rules.legacy(), rules.zone().map(str::to_owned)))
}
