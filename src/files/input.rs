//! Opens a job's inputs, and compiles the conditions for the fields that they turn out to have.

use super::parquet::ParquetInput;
use super::read::Source;
use super::route::{Task, listed};
use super::run::{Run, without_panic};
use super::text::TextInput;
use super::write::Sink;
use super::{Error, Format, Place, Summary};
use crate::value::{Constant, Fault, is_same_name};
use crate::{
    Builder, CompileError, Expression, Field, Limits, Router, Row, Schema, Scratch, Timestamp,
};

pub(super) struct Input<'r> {
    run: &'r Run<'r>,
    rows: Rows<'r>,
    /// The conditions and settings, with the input's schema.
    pub(super) builder: Builder,
}

enum Rows<'r> {
    Text(Box<TextInput<'r>>),
    Parquet(ParquetInput<'r>),
}

/// One row that was looked up by its number.
pub(super) struct Sample {
    pub(super) place: Place,
    pub(super) text: Option<String>,
    /// The values of a router's fields, in their order.
    pub(super) values: Result<Vec<Constant>, Fault>,
}

pub(super) fn values_of(row: &impl Row, router: &Router) -> Vec<Constant> {
    let scratch = Scratch::new(Limits::default(), None);
    router.fields().map(|field| Constant::new(row.value(field, &scratch))).collect()
}

impl<'r> Input<'r> {
    pub(super) fn with_router(
        run: &'r Run<'r>,
        rules: &Builder,
    ) -> Result<(Input<'r>, Router), Error> {
        let input = Input::open(run, rules, |untyped| Ok(listed(untyped.build()?.fields())))?;
        let router = input.builder.build().map_err(|error| input.refusal(error))?;
        run.job.watcher.compiled(router.warnings());
        Ok((input, router))
    }

    pub(super) fn with_expression(
        run: &'r Run<'r>,
        settings: &Builder,
        text: &str,
    ) -> Result<(Input<'r>, Expression), Error> {
        let named = |untyped: Builder| Ok(listed(untyped.build_expression(text)?.fields()));
        let input = Input::open(run, settings, named)?;
        let expression = input.builder.build_expression(text).map_err(|e| input.refusal(e))?;
        run.job.watcher.compiled(expression.warnings());
        Ok((input, expression))
    }

    /// `fields_named` compiles for any field at all, to learn which ones a header must hold.
    fn open(
        run: &'r Run<'r>,
        rules: &Builder,
        fields_named: impl Fn(Builder) -> Result<Vec<(usize, String)>, CompileError>,
    ) -> Result<Input<'r>, Error> {
        let declared = rules.schema.fields().iter();
        let declared: Vec<_> =
            declared.map(|f| Field::declared(f.name(), f.ty().clone())).collect();
        let mut builder = rules.clone().now(rules.now.unwrap_or_else(Timestamp::now));
        let first = Source::open(&run.job.inputs[0], run)?;
        let (rows, schema) = if first.format == Format::Parquet {
            let input = without_panic(|| ParquetInput::open(run, first))?;
            let schema = input.schema(&declared)?;
            (Rows::Parquet(input), schema)
        } else {
            let open = Schema::new(declared.clone()).open();
            // What does not compile here is refused when it is compiled for the real fields.
            let wanted = || {
                let named = fields_named(rules.clone().schema(&open).optimize(false));
                named.into_iter().flatten().map(|(_, name)| name).collect()
            };
            let input = TextInput::open(run, first, wanted)?;
            builder.settings.empty_is_null = input.has_cells();
            let schema = input.schema(&declared)?;
            (Rows::Text(Box::new(input)), schema)
        };
        Ok(Input { run, rows, builder: builder.schema(&schema) })
    }

    fn refusal(&self, error: CompileError) -> Error {
        let note = match &self.rows {
            Rows::Text(input) if error.message().contains("no field") => input.describe_header(),
            _ => None,
        };
        Error::Compile { error, note }
    }

    pub(super) fn format(&self) -> Format {
        match &self.rows {
            Rows::Text(input) => input.format(),
            Rows::Parquet(_) => Format::Parquet,
        }
    }

    pub(super) fn check_new_field(&self, name: &str) -> Result<(), Error> {
        let is_taken = |field: &Field| is_same_name(field.name(), name);
        if self.builder.schema.fields().iter().any(is_taken) {
            let message = format!("the input has a field `{name}` already");
            return Err(Error::with_help(message, "give --tag another name"));
        }
        Ok(())
    }

    /// `sinks` are the outputs by number; the rows of one that is missing are only counted.
    pub(super) fn run(self, task: &Task, sinks: Vec<Option<Sink<'_>>>) -> Result<Summary, Error> {
        let summary = match self.rows {
            Rows::Text(input) => input.run(task, sinks),
            Rows::Parquet(input) => input.run(task, sinks),
        }?;
        // Ctrl-C also ends the program that feeds a pipe, which then looks complete.
        self.run.control.check()?;
        Ok(summary)
    }

    pub(super) fn sample(self, router: &Router, row: u64) -> Result<Sample, Error> {
        let found = match self.rows {
            Rows::Text(input) => input.sample(router, row),
            Rows::Parquet(input) => without_panic(|| input.sample(router, row)),
        };
        found?
            .map_err(|rows| Error::unusable(format!("there is no row {row}: the input has {rows}")))
    }
}
