//! The `rowshunt` command: arguments and reports. The work is done by [`crate::files`].

mod check;
mod conditions;
mod console;
mod convert;
mod diff;
mod eval;
mod filter;
mod flags;
mod functions;
mod gate;
mod reading;
mod route;
mod signals;
mod status;
mod summary;
mod test;
mod why;
mod writing;

use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::status::Status;
use crate::files::Error;

const EXAMPLES: &str = "\
Examples:
  rowshunt route orders.csv --stream \"west=State IN ('CA', 'OR')\" --stream 'big=total > 1000' --out split
  rowshunt route events.jsonl.gz --rules alerts.rules --count
  rowshunt filter \"upper(message) LIKE '%ERROR%'\" app.csv > errors.csv
  rowshunt why orders.csv --rules orders.rules --row 3

Exit status:
  0  every row was decided
  1  the outputs are complete, but some rows failed; or test, diff or check --strict found something
  2  the run was refused or stopped, and no output file was created or replaced
  3  the outputs are complete, and the condition of --fail-if holds";

/// Sends each row of CSV, JSON Lines or Parquet to every stream whose condition it matches.
/// Conditions are Spark SQL predicates or Apache Hop's Filter Rows XML.
#[derive(Parser)]
#[command(name = "rowshunt", version, after_help = EXAMPLES, max_term_width = 110)]
enum Command {
    Route(route::Route),
    Filter(filter::Filter),
    Eval(eval::Eval),
    Why(why::Why),
    Check(check::Check),
    Test(test::Test),
    Diff(diff::Diff),
    Convert(convert::Convert),
    Functions(functions::Functions),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(rowshunt completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    // A damaged file can make a decoder panic, which the run reports as an error of its own.
    panic::set_hook(Box::new(|_| ()));
    let result = panic::catch_unwind(|| Command::parse().run());
    let status =
        match result.unwrap_or_else(|cause| Err(Error::of_panic("internal error", &*cause))) {
            Ok(status) => status,
            Err(error) => {
                signals::die_if_signalled();
                if error.is_closed_pipe() {
                    Status::Decided
                } else {
                    console::error(&error);
                    Status::Refused
                }
            }
        };
    ExitCode::from(status as u8)
}

impl Command {
    fn run(self) -> Result<Status, Error> {
        match self {
            Command::Route(route) => route.run(),
            Command::Filter(filter) => filter.run(),
            Command::Eval(eval) => eval.run(),
            Command::Why(why) => why.run(),
            Command::Check(check) => check.run(),
            Command::Test(test) => test.run(),
            Command::Diff(diff) => diff.run(),
            Command::Convert(convert) => convert.run(),
            Command::Functions(functions) => functions.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Command::command(), "rowshunt", &mut script);
                io::stdout().write_all(&script)?;
                Ok(Status::Decided)
            }
        }
    }
}
