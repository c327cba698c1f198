//! From the package's `Recipe` to a builder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rowshunt::{Builder, Rules, Setting};

use crate::errors::compile_error;
use crate::functions::Function;

/// A file's text, its name, and the step to take from it.
type RulesFile = (String, String, Option<String>);

/// `rowshunt._recipe.Recipe`.
#[derive(FromPyObject)]
pub(crate) struct Recipe {
    streams: Vec<(String, String)>,
    file: Option<RulesFile>,
    params: BTreeMap<String, String>,
    lists: BTreeMap<String, Vec<PyBackedStr>>,
    nulls: Vec<String>,
    functions: BTreeMap<String, Function>,
    limits: BTreeMap<String, String>,
    settings: BTreeMap<String, String>,
    pub(crate) untyped: bool,
    pub(crate) threads: Option<usize>,
}

impl Recipe {
    pub(crate) fn has_functions(&self) -> bool {
        !self.functions.is_empty()
    }

    pub(crate) fn into_builder(self) -> PyResult<Builder> {
        let mut builder = Builder::default().streams(self.streams);
        if let Some((text, origin, step)) = &self.file {
            let rules = Rules::parse(text, origin, step.as_deref()).map_err(compile_error)?;
            builder = builder.rules(&rules);
        }
        for (name, value) in self.settings {
            builder = builder.set(&name, &value).map_err(compile_error)?;
        }
        for (name, count) in self.limits {
            builder = builder.set("limit", &format!("{name}={count}")).map_err(compile_error)?;
        }
        for (name, value) in self.params {
            builder = builder.parameter(name, value);
        }
        for (name, items) in self.lists {
            builder = builder.list(name, items);
        }
        builder = self.nulls.into_iter().fold(builder, Builder::null);
        for (name, function) in self.functions {
            builder = builder.function(&name, function.into_host_function()?);
        }
        Ok(builder)
    }
}

/// The names of the settings that take one value.
#[pyfunction]
pub(crate) fn setting_names() -> Vec<&'static str> {
    let takes_one = |setting: &&Setting| !matches!(setting.takes, rowshunt::Takes::Many(_));
    Setting::all().iter().filter(takes_one).map(|setting| setting.name).collect()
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
