//! The base of `rowshunt.Router`.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyList;
use rowshunt::{Builder, CompileError, Field, Schema, Timestamp, Type};

use crate::capsules::Batches;
use crate::dicts::Dicts;
use crate::errors::{arrow_error, compile_error, in_keywords, typed_text_error, warn};
use crate::export::to_pyarrow;
use crate::functions::settle;
use crate::schemas::TableRouters;
use crate::settings::Recipe;
use crate::tables::{Call, Product, TableRouter};

/// Finding the number reads files of the system's, which takes longer than routing a small table.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

#[pyclass(frozen, subclass, module = "rowshunt._native")]
pub(crate) struct Router {
    builder: Builder,
    has_functions: bool,
    untyped: bool,
    threads: usize,
    dicts: OnceLock<Dicts>,
    tables: TableRouters,
    warnings: Mutex<Vec<String>>,
}

#[pymethods]
impl Router {
    #[new]
    fn new(recipe: Recipe) -> PyResult<Router> {
        let (dicts, tables, warnings) = Default::default();
        let (has_functions, untyped) = (recipe.has_functions(), recipe.untyped);
        // Python functions take turns at the GIL, and report their exceptions to their own thread.
        let threads = if has_functions { 1 } else { recipe.threads.unwrap_or_else(|| *CORES) };
        Ok(Router {
            builder: recipe.into_builder()?,
            has_functions,
            untyped,
            threads,
            dicts,
            tables,
            warnings,
        })
    }

    /// The names of the streams that `row` matches, in order; `[]` stands for `default`.
    ///
    /// `row` is a dict or another mapping, a named tuple or a dataclass. If a condition cannot be
    /// evaluated for it, `RowError` is raised.
    #[pyo3(signature = (row, /))]
    fn route<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        self.settle(row.py(), self.dicts(row.py())?.route(row))
    }

    /// As `route`, for the text of a JSON object: `bytes`, `bytearray`, `memoryview` or `str`.
    ///
    /// Only what the conditions read is decoded. Invalid JSON raises `RowError`.
    #[pyo3(signature = (message, /))]
    fn route_json<'py>(&self, message: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        self.settle(message.py(), self.dicts(message.py())?.route_json(message))
    }

    /// The warnings of every compilation so far, each with its place marked.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The names of the fields that the conditions read from a dict.
    #[getter]
    fn fields(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok(self.dicts(py)?.router().fields().map(|field| field.name().to_owned()).collect())
    }

    /// Compiles for dicts, so that a mistake shows before any row does. What is wrong only for
    /// untyped fields, such as `day + 1 > current_date`, may still be right for a table.
    fn _check(&self, py: Python<'_>) -> PyResult<()> {
        match self.compile_for_dicts(py)? {
            Err(error) if error.is_for_any_schema() => Err(compile_error(error)),
            _ => Ok(()),
        }
    }

    /// Which of the columns with these names are read, unless that depends on their types.
    fn _reads(&self, py: Python<'_>, names: Vec<String>) -> PyResult<Option<Vec<usize>>> {
        let field = |name| Field::new(name, Type::Any);
        let builder = self.for_table(&Schema::new(names.into_iter().map(field)));
        let router = self.build(py, builder)?;
        Ok(router.ok().map(|router| router.fields().map(|field| field.index()).collect()))
    }

    /// Which of the columns of the table in `capsules` are read.
    fn _reads_of(&self, capsules: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
        Ok(self.open(capsules)?.0.positions.clone())
    }

    /// Routes the table in `capsules`, and gives pyarrow batches of `schema`.
    fn _route_table<'py>(
        &self,
        product: &str,
        capsules: &Bound<'py, PyAny>,
        import: &Bound<'py, PyAny>,
        schema: &Bound<'py, PyAny>,
        now: Option<i64>,
    ) -> PyResult<Vec<Option<Bound<'py, PyAny>>>> {
        let product = match product {
            "masks" => Product::Masks,
            "tags" => Product::Tags,
            _ => Product::Parts,
        };
        let (py, (table, source)) = (capsules.py(), self.open(capsules)?);
        let call = Call { product, threads: self.threads, now: now.map(Timestamp) };
        let batches = py.detach(|| table.route(source, call));
        to_pyarrow(self.settle(py, batches.map_err(arrow_error))?, import, schema)
    }
}

/// A refusal, inside the `PyResult` that carries an interrupt or a warning raised as an error.
type Compiled<T> = PyResult<Result<T, CompileError>>;

impl Router {
    #[inline]
    fn dicts(&self, py: Python<'_>) -> PyResult<&Dicts> {
        self.dicts.get().map_or_else(|| self.compile_for_dicts(py)?.map_err(compile_error), Ok)
    }

    #[cold]
    fn compile_for_dicts(&self, py: Python<'_>) -> Compiled<&Dicts> {
        let router = self.compile(py, self.builder.for_input(&Schema::untyped()))?;
        let dicts = router.map(|router| Dicts::new(py, router));
        Ok(dicts.map(|dicts| self.dicts.get_or_init(|| dicts)))
    }

    fn open(&self, capsules: &Bound<'_, PyAny>) -> PyResult<(Arc<TableRouter>, Batches)> {
        let (columns, source) = Batches::open(capsules)?;
        let compile = |schema| self.compile_for_table(capsules.py(), &schema);
        Ok((self.tables.get(&columns, compile)?, source))
    }

    fn for_table(&self, schema: &Schema) -> Builder {
        if self.untyped {
            self.builder.for_untyped_input(schema)
        } else {
            self.builder.for_input(schema)
        }
    }

    fn compile_for_table(&self, py: Python<'_>, schema: &Schema) -> PyResult<rowshunt::Router> {
        self.compile(py, self.for_table(schema))?.or_else(|error| {
            let needs_untyped =
                !self.untyped && self.build(py, self.builder.for_untyped_input(schema))?.is_ok();
            Err(if needs_untyped { typed_text_error(&error) } else { compile_error(error) })
        })
    }

    /// A pure function may be called at compile time.
    fn build(&self, py: Python<'_>, builder: Builder) -> Compiled<rowshunt::Router> {
        self.settle(py, Ok(py.detach(|| builder.build())))
    }

    /// Builds, and gives the warnings that are new.
    fn compile(&self, py: Python<'_>, builder: Builder) -> Compiled<rowshunt::Router> {
        let router = self.build(py, builder)?;
        for warning in router.iter().flat_map(rowshunt::Router::warnings).map(in_keywords) {
            let mut known = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
            if !known.contains(&warning) {
                known.push(warning.clone());
                drop(known);
                warn(py, &warning)?;
            }
        }
        Ok(router)
    }

    #[inline]
    fn settle<T>(&self, py: Python<'_>, result: PyResult<T>) -> PyResult<T> {
        if self.has_functions { settle(py, result) } else { result }
    }
}
