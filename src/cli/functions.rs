//! `rowshunt functions`

use std::fmt::Write;

use clap::Args;

use super::console::{self, BOLD, DIM, paint};
use super::status::Status;
use crate::files::Error;
use crate::syntax::Diagnostic;
use crate::value::folded_name;
use crate::{Function, functions};

/// Longer signatures push their description to the right.
const SIGNATURE_WIDTH: usize = 40;

/// List the SQL functions, or describe one
#[derive(Args)]
#[command(
    after_help = "Examples:\n  rowshunt functions date_add\n  rowshunt functions | grep -i json"
)]
pub(super) struct Functions {
    /// A function's name, or one of its other names
    name: Option<String>,
}

impl Functions {
    pub(super) fn run(self) -> Result<Status, Error> {
        console::print(match &self.name {
            Some(name) => describe(find(name)?),
            None => list(),
        })?;
        Ok(Status::Decided)
    }
}

fn find(name: &str) -> Result<&'static Function, Error> {
    crate::functions::find(&folded_name(name)).ok_or_else(|| {
        let known = functions().flat_map(|(_, function)| function.names());
        let unknown =
            Diagnostic::new(format!("there is no function `{name}`")).suggest(name, known);
        let help = unknown.help.unwrap_or_else(|| "`rowshunt functions` lists them all".to_owned());
        Error::with_help(unknown.message, help)
    })
}

fn describe(Function { signature, aliases, about, example, .. }: &Function) -> String {
    let mut text = format!("{}\n  {about}\n", paint(BOLD, signature));
    if !aliases.is_empty() {
        _ = writeln!(text, "  Other names: {}", aliases.join(", "));
    }
    text + &format!("  Example: {} gives {}\n", example.0, example.1)
}

fn list() -> String {
    let (mut text, mut heading) = (String::new(), "");
    for (family, Function { signature, aliases, about, .. }) in functions() {
        if std::mem::replace(&mut heading, family) != family {
            let gap = if text.is_empty() { "" } else { "\n" };
            _ = writeln!(text, "{gap}{}", paint(BOLD, family));
        }
        _ = write!(text, "  {signature:SIGNATURE_WIDTH$}  {about}");
        if !aliases.is_empty() {
            _ = write!(text, " {}", paint(DIM, format!("(also {})", aliases.join(", "))));
        }
        text.push('\n');
    }
    text
}
