//! The arguments that give conditions, and those that change what they mean.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueHint};

use crate::files::Error;
use crate::hop::xml::is_xml;
use crate::rules::read_text;
use crate::syntax::Source;
use crate::{Builder, Rules, Schema};

#[derive(Args)]
#[group(skip)]
#[command(group = ArgGroup::new("streams").args(["stream", "rules"]).required(true))]
pub(super) struct Streams {
    /// A stream and its condition: SQL, Hop XML, or @FILE. Give it once for each stream
    #[arg(long, value_name = "NAME=CONDITION", value_parser = stream)]
    stream: Vec<(String, String)>,

    /// A file of `name: condition` lines, a Hop or Kettle pipeline, or a StreamSets export
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rules: Option<PathBuf>,

    /// Send each row only to the first stream that it matches
    #[arg(long)]
    first_match: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Conditions")]
pub(super) struct Settings {
    /// The value of ${NAME}; it is never read as SQL or XML
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, String)>,

    /// Types for some fields, as in 'zip string, total decimal(12,2)'; a field's use decides otherwise
    #[arg(long, value_name = "FIELDS")]
    schema: Option<String>,

    /// The Java pattern of dates that are not ISO, as in dd/MM/yyyy
    #[arg(long, value_name = "PATTERN")]
    date_format: Option<String>,

    /// Numbers in the input have a comma for their decimal point
    #[arg(long)]
    decimal_comma: bool,

    /// The time zone, as in Europe/Berlin or +05:30 [default: UTC]
    #[arg(long, allow_hyphen_values = true)]
    zone: Option<String>,

    /// Follow Spark with ANSI mode off, where most errors give NULL
    #[arg(long)]
    legacy: bool,

    /// The filter to take from a pipeline file that has several
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
}

fn stream(argument: &str) -> Result<(String, String), &'static str> {
    match argument.split_once('=') {
        Some((name, condition)) if !name.ends_with(['<', '>', '!']) => {
            Ok((name.trim().to_owned(), condition.to_owned()))
        }
        _ => Err("the stream's name and `=` come first, as in 'big=total > 100'"),
    }
}

fn parameter(argument: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        argument.split_once('=').ok_or("the name and `=` come first, as in LIMIT=100")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Streams {
    pub(super) fn builder(&self, settings: &Settings) -> Result<Builder, Error> {
        let builder = settings.builder()?.first_match(self.first_match);
        match &self.rules {
            Some(path) => Ok(builder.rules(&Rules::read(path, settings.step.as_deref())?)),
            None => self.stream.iter().try_fold(builder, |builder, (name, condition)| {
                settings.add_stream(builder, name, condition)
            }),
        }
    }
}

impl Settings {
    pub(super) fn builder(&self) -> Result<Builder, Error> {
        let mut builder = Builder::default().decimal_comma(self.decimal_comma);
        if let Some(fields) = &self.schema {
            builder = builder.schema(&Schema::parse(fields)?.open());
        }
        if let Some(pattern) = &self.date_format {
            builder = builder.date_format(pattern);
        }
        if let Some(zone) = &self.zone {
            builder = builder.zone(zone);
        }
        // Without the flag, a pipeline file may choose the mode.
        if self.legacy {
            builder = builder.legacy(true);
        }
        Ok(self
            .parameters
            .iter()
            .fold(builder, |builder, (name, value)| builder.parameter(name, value)))
    }

    /// Adds a CONDITION argument. From a pipeline file, that is its filter's true stream.
    pub(super) fn add_stream(
        &self,
        mut builder: Builder,
        name: &str,
        condition: &str,
    ) -> Result<Builder, Error> {
        let Some(path) = condition.strip_prefix('@') else {
            return Ok(builder.stream(name, condition));
        };
        let (text, before) = (read_text(Path::new(path))?, builder.streams.len());
        if is_xml(&text) || text.trim_start().starts_with('{') {
            builder = builder.rules(&Rules::parse(&text, path, self.step.as_deref())?);
            builder.streams.truncate(before + 1);
            builder.streams[before..].iter_mut().for_each(|stream| stream.0 = name.to_owned());
        } else {
            builder.streams.push((name.to_owned(), Source::new(path, &text)));
        }
        Ok(builder)
    }

    /// The text of a CONDITION argument, and a builder without streams that has its settings.
    pub(super) fn text_of(&self, condition: &str) -> Result<(String, Builder), Error> {
        let mut builder = self.add_stream(self.builder()?, "condition", condition)?;
        let text = builder.streams.pop().map(|(_, source)| source.text.to_string());
        Ok((text.unwrap_or_default(), builder))
    }
}
