//! `rowshunt eval`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::conditions::Settings;
use super::console::{self, Console};
use super::flags;
use super::reading::{Reading, is_keyboard};
use super::status::Status;
use super::summary;
use crate::files::{Error, Notation};
use crate::{Expression, Value};

const EXAMPLES: &str = "\
Examples:
  rowshunt eval 'round(total * 1.19, 2)' orders.csv
  rowshunt eval \"date_add(DATE '2024-02-28', 2)\"";

/// Print an expression's value for each row
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Eval {
    /// SQL of any type, Hop XML, or @FILE. One that reads no field needs no input
    #[arg(allow_hyphen_values = true)]
    expression: String,

    /// A CSV, JSON Lines or Parquet file [default: standard input]
    #[arg(value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,

    /// Print each value as a JSON string, null, or {"error": "..."}
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Eval {
    pub(super) fn run(self) -> Result<Status, Error> {
        let (text, builder) = self.settings.text_of(&self.expression)?;
        let (inputs, notation) =
            (self.input.as_slice(), if self.json { Notation::Json } else { Notation::Plain });
        let without_fields = || {
            let expression = builder.build_expression(&text)?;
            Ok::<_, Error>(Some(expression).filter(|expression| expression.fields().len() == 0))
        };
        if is_keyboard(inputs)
            && let Some(expression) = without_fields()?
        {
            console::warnings(expression.warnings());
            return print_once(expression, notation);
        }
        let console = Console::new(true);
        let job = self.reading.job(inputs, &console)?;
        let summary = console.finish(job.evaluate(&builder, &text, notation, io::stdout()))?;
        if inputs.is_empty()
            && (console.bytes_read(), summary.rows) == (0, 0)
            && let Some(expression) = without_fields()?
        {
            return print_once(expression, notation);
        }
        Ok(summary::conclude(&summary, None))
    }
}

fn print_once(mut expression: Expression, notation: Notation) -> Result<Status, Error> {
    let (no_fields, mut line): ([Value; 0], _) = ([], Vec::new());
    let value = expression.text(&no_fields);
    let cause = value.as_ref().map_err(|failure| flags::respell(&failure.to_string()));
    notation.write_line(cause.as_ref().map(|text| **text).map_err(|cause| cause as _), &mut line);
    io::stdout().write_all(&line)?;
    Ok(if value.is_ok() { Status::Decided } else { Status::RowsFailed })
}
