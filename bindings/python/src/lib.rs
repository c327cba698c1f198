//! The native part of the Python package. What is not on a hot path is in `python/rowshunt`.

mod capsules;
mod dicts;
mod errors;
mod export;
mod from_python;
mod functions;
mod keys;
mod router;
mod schemas;
mod settings;
mod spare;
mod tables;
mod tags;
mod to_python;
mod workers;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::router::Router;
    #[pymodule_export]
    use crate::settings::{read_rules, setting_names};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
