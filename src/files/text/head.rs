//! What stands above an input's rows, and what that says about them.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::csv::Header;
use super::json::{DocumentRows, is_document};
use super::lines::{count_lines, next_line_end};
use crate::files::read::{InputBytes, mark_length};
use crate::files::run::Run;
use crate::files::{Error, Format, Place};
use crate::syntax::Diagnostic;
use crate::value::is_same_name;
use crate::{Field, Schema, Type};

/// The most column names that a message lists.
const SHOWN_COLUMNS: usize = 20;

#[derive(Clone)]
pub(super) struct Head {
    pub(super) input: Arc<str>,
    /// The byte-order mark, title lines and header, which every output starts with.
    pub(super) text: Vec<u8>,
    pub(super) layout: RowLayout,
    pub(super) encoding: &'static Encoding,
    /// The line end of the first line.
    pub(super) line_end: Vec<u8>,
    /// Whether the rows come from JSON documents, so that the input's lines do not tell them apart.
    pub(super) is_document: bool,
}

#[derive(Clone)]
pub(super) enum RowLayout {
    Csv(Header),
    Json,
    /// CSV without a single record, which goes with any other input.
    Empty,
}

impl Head {
    /// Takes the head off `source`. The conditions' `wanted` fields tell a header from a title,
    /// and a JSON row from a wrapper.
    pub(super) fn read(
        source: &mut InputBytes,
        wanted: &[String],
        run: &Run,
    ) -> Result<Head, Error> {
        let (layout, length) = match source.format {
            Format::JsonLines => (RowLayout::Json, mark_length(&source.buffered)),
            _ if run.job.rows.is_some() => {
                let message = format!("the setting `rows` is for JSON, but {} is CSV", source.name);
                return Err(Error::unusable(message));
            }
            _ => match Header::find(source, wanted, run)? {
                Some((header, length)) => (RowLayout::Csv(header), length),
                None => (RowLayout::Empty, source.buffered.len()),
            },
        };
        let line_end = next_line_end(&source.buffered, 0);
        let line_end =
            line_end.map_or(&b"\n"[..], |(end, next)| &source.buffered[end..next]).into();
        let text = source.buffered.drain(..length).collect();
        let is_document = matches!(layout, RowLayout::Json) && is_document(source, wanted, run)?;
        if is_document {
            split_into_rows(source, run)?;
        }
        let (input, encoding) = (Arc::clone(&source.name), source.encoding);
        Ok(Head { input, text, layout, encoding, line_end, is_document })
    }

    /// Where the rows begin.
    pub(super) fn end(&self) -> Place {
        match self.is_document {
            true => Place::row(&self.input, 1),
            false => Place::line(&self.input, count_lines(&self.text) + 1),
        }
    }

    /// Says which lines were taken as titles, if any were.
    pub(super) fn warning(&self) -> Option<String> {
        let RowLayout::Csv(header) = &self.layout else { return None };
        header.titles.clone()
    }

    /// Says why the rows of a further input do not belong below this head, if they do not.
    pub(super) fn difference(&self, other: &Head) -> Option<String> {
        let difference = match (&self.layout, &other.layout) {
            (RowLayout::Csv(first), RowLayout::Csv(second))
                if let Some(difference) = first.difference(second) =>
            {
                format!("headers: {difference}")
            }
            (RowLayout::Csv(_), RowLayout::Json) | (RowLayout::Json, RowLayout::Csv(_)) => {
                "formats".to_owned()
            }
            _ if self.encoding != other.encoding => {
                format!("encodings: {} and {}", self.encoding.name(), other.encoding.name())
            }
            _ => return None,
        };
        Some(format!("{} and {} have different {difference}", self.input, other.input))
    }

    pub(super) fn schema(&self, declared: &[Field], has_header: bool) -> Result<Schema, Error> {
        let RowLayout::Csv(Header { columns, .. }) = &self.layout else {
            return Ok(Schema::new(declared.to_vec()).open());
        };
        let mut fields: Vec<_> = columns.iter().map(|name| Field::new(name, Type::Any)).collect();
        for (position, field) in declared.iter().enumerate() {
            match columns.iter().position(|column| is_same_name(column, field.name())) {
                Some(at) => fields[at] = Field::declared(&columns[at], field.ty().clone()),
                None if !has_header && position < fields.len() => fields[position] = field.clone(),
                None => {
                    let (name, known) = (field.name(), columns.iter().map(String::as_str));
                    let message =
                        format!("the setting `schema` names `{name}`, which {} lacks", self.input);
                    let Diagnostic { message, help, .. } =
                        Diagnostic::new(message).suggest(name, known);
                    return Err(Error::Unusable { message, help });
                }
            }
        }
        Ok(Schema::new(fields))
    }

    /// Lists the columns, for someone whose field was not found.
    pub(super) fn describe(&self, has_header: bool) -> Option<String> {
        let RowLayout::Csv(Header { columns, .. }) = &self.layout else { return None };
        let shown =
            columns.iter().take(SHOWN_COLUMNS).map(|name| crate::Value::Text(name).to_string());
        let more = (columns.len() > SHOWN_COLUMNS).then(|| "...".to_owned());
        let list = shown.chain(more).collect::<Vec<_>>().join(", ");
        let settings = match has_header {
            _ if list.contains('\u{fffd}') => "they are not UTF-8, so use the setting `encoding`",
            true if columns.iter().all(|name| name.starts_with('\'')) => {
                "if cells are in single quotes, use the setting `quote='`"
            }
            true => {
                "if they are not, see the setting `header_line`, the setting `delimiter`, the \
                 setting `no_header` and the setting `format`"
            }
            false => "the setting `schema` names them, and the setting `delimiter` splits them",
        };
        Some(format!("the fields of {} were taken to be {list}; {settings}", self.input))
    }
}

/// Makes `source` give the rows of its JSON documents as lines.
fn split_into_rows(source: &mut InputBytes, run: &Run) -> Result<(), Error> {
    let encoding = source.encoding;
    // The second byte of a character in Shift_JIS or GBK may look like a bracket or a backslash.
    if encoding.output_encoding() != UTF_8 && !encoding.is_single_byte() {
        let (name, encoding) = (&source.name, encoding.name());
        let message = format!("{name} is a JSON document, which cannot be read in {encoding}");
        return Err(Error::with_help(message, "convert it to UTF-8, as with `iconv`"));
    }
    let (path, limit) = (run.job.rows.clone(), run.limits.record_bytes);
    source.wrap(|document| Ok(Box::new(DocumentRows::new(document, path, limit))))
}
