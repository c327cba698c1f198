//! `rowshunt convert`

use std::io::{self, Write};

use clap::{Args, ValueEnum};

use super::conditions::Settings;
use super::console;
use super::status::Status;
use crate::Dialect;
use crate::files::Error;

const EXAMPLES: &str = "\
Examples:
  rowshunt convert @orders.hpl --step 'Big orders' --to sql
  rowshunt convert \"state = 'FL' AND floor <> 1\" --to hop --schema 'state string, floor int'";

/// Rewrite a condition as Spark SQL or as Hop XML
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Convert {
    /// SQL, Hop XML, or @FILE, which may be a pipeline
    #[arg(allow_hyphen_values = true)]
    condition: String,

    /// The dialect to print
    #[arg(long, value_name = "DIALECT", ignore_case = true)]
    to: Target,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// A predicate for WHERE
    Sql,
    /// The condition of a Filter Rows transform
    Hop,
}

impl Convert {
    pub(super) fn run(self) -> Result<Status, Error> {
        let to = match self.to {
            Target::Sql => Dialect::Sql,
            Target::Hop => Dialect::Hop,
        };
        let builder =
            self.settings.add_stream(self.settings.builder()?, "condition", &self.condition)?;
        for (_, source) in &builder.streams {
            let converted = builder.convert_source(source, to)?;
            console::warnings(converted.warnings());
            writeln!(io::stdout(), "{}", converted.text())?;
        }
        Ok(Status::Decided)
    }
}
