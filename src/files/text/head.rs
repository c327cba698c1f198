//! What stands above an input's rows, and what that says about them.

use std::sync::Arc;

use encoding_rs::Encoding;

use super::csv::Header;
use super::lines::{count_lines, next_line_end};
use crate::files::read::{Source, mark_length};
use crate::files::run::Run;
use crate::files::{Error, Format, Place};
use crate::syntax::Diagnostic;
use crate::value::is_same_name;
use crate::{Field, Schema, Type};

/// So many column names are listed in a message.
const SHOWN_COLUMNS: usize = 20;

pub(super) struct Head {
    pub(super) input: Arc<str>,
    /// The byte-order mark, title lines and header, which every output starts with.
    pub(super) text: Vec<u8>,
    pub(super) layout: Layout,
    pub(super) encoding: &'static Encoding,
    /// That of the first line.
    pub(super) line_end: Vec<u8>,
}

#[derive(Clone)]
pub(super) enum Layout {
    Csv(Header),
    Json,
    /// CSV without a single record, which goes with any other input.
    Empty,
}

impl Head {
    /// Takes the head off `source`. A header has to hold the `wanted` fields.
    pub(super) fn read(source: &mut Source, wanted: &[String], run: &Run) -> Result<Head, Error> {
        let (layout, length) = match source.format {
            Format::JsonLines => {
                check_is_json_lines(source)?;
                (Layout::Json, mark_length(&source.buffered))
            }
            Format::Csv | Format::Tsv => match Header::find(source, wanted, run)? {
                Some((header, length)) => (Layout::Csv(header), length),
                None => (Layout::Empty, source.buffered.len()),
            },
            Format::Parquet => {
                let message = format!("{} is Parquet, but the first input is not", source.name);
                return Err(Error::unusable(message));
            }
        };
        let line_end = next_line_end(&source.buffered, 0);
        Ok(Head {
            input: Arc::clone(&source.name),
            line_end: line_end.map_or(&b"\n"[..], |(end, next)| &source.buffered[end..next]).into(),
            text: source.buffered.drain(..length).collect(),
            layout,
            encoding: source.encoding,
        })
    }

    /// Where the rows begin.
    pub(super) fn end(&self) -> Place {
        Place::line(&self.input, count_lines(&self.text) + 1)
    }

    /// Refuses a further input whose rows do not belong below this head.
    pub(super) fn check_same(&self, other: &Head) -> Result<(), Error> {
        let difference = match (&self.layout, &other.layout) {
            (_, Layout::Empty) => return Ok(()),
            (Layout::Csv(first), Layout::Csv(second)) if !first.is_same(second) => "headers",
            (Layout::Csv(_), Layout::Json) | (Layout::Json, Layout::Csv(_)) => "formats",
            _ if self.encoding != other.encoding => "encodings",
            _ => return Ok(()),
        };
        let message = format!("{} and {} have different {difference}", self.input, other.input);
        Err(Error::with_help(message, "route them in separate runs"))
    }

    pub(super) fn schema(&self, declared: &[Field], has_header: bool) -> Result<Schema, Error> {
        let Layout::Csv(Header { columns, .. }) = &self.layout else {
            return Ok(Schema::new(declared.to_vec()).open());
        };
        let mut fields: Vec<_> = columns.iter().map(|name| Field::new(name, Type::Any)).collect();
        for (position, field) in declared.iter().enumerate() {
            match columns.iter().position(|column| is_same_name(column, field.name())) {
                Some(at) => fields[at] = Field::declared(&columns[at], field.ty().clone()),
                None if !has_header && position < fields.len() => fields[position] = field.clone(),
                None => {
                    let (name, known) = (field.name(), columns.iter().map(String::as_str));
                    let message = format!("--schema names `{name}`, which {} lacks", self.input);
                    let Diagnostic { message, help, .. } =
                        Diagnostic::new(message).suggest(name, known);
                    return Err(Error::Unusable { message, help });
                }
            }
        }
        Ok(Schema::new(fields))
    }

    /// For someone whose field was not found.
    pub(super) fn describe(&self, has_header: bool) -> Option<String> {
        let Layout::Csv(Header { columns, .. }) = &self.layout else { return None };
        let shown =
            columns.iter().take(SHOWN_COLUMNS).map(|name| crate::Value::Text(name).to_string());
        let more = (columns.len() > SHOWN_COLUMNS).then(|| "...".to_owned());
        let list = shown.chain(more).collect::<Vec<_>>().join(", ");
        let settings = match has_header {
            _ if list.contains('\u{fffd}') => "they are not UTF-8, so give --encoding",
            true => "if they are not, see --delimiter, --no-header and --format",
            false => "--schema names them, and --delimiter splits them",
        };
        Some(format!("the fields of {} were taken to be {list}; {settings}", self.input))
    }
}

fn check_is_json_lines(source: &mut Source) -> Result<(), Error> {
    let (kind, filter) = match source.first_line()?.trim_ascii_end() {
        [b'[', ..] => ("a JSON array", ".[]"),
        b"{" => ("JSON that is spread over several lines", "."),
        _ => return Ok(()),
    };
    let message = format!("{} is {kind}, not JSON Lines (an object on each line)", source.name);
    Err(Error::with_help(message, format!("convert it: jq -c '{filter}' FILE | rowshunt ...")))
}
