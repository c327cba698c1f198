//! One Parquet input: its footer, its fields and its bytes.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::sync::Arc;

use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::Length;

use super::calendar::Calendar;
use super::fields::{self, StoredField};
use super::footer::Footer;
use super::range_index::RangeIndex;
use super::shared_file::SharedFile;
use crate::files::Error;
use crate::files::error::cannot;
use crate::files::parquet::column::Leaf;
use crate::files::read::InputBytes;
use crate::value::is_same_name;
use crate::{Field, Schema};

pub(in crate::files) struct ParquetFile {
    pub(in crate::files) name: Arc<str>,
    pub(in crate::files::parquet) footer: Footer,
    pub(in crate::files::parquet) fields: Vec<StoredField>,
    pub(in crate::files::parquet) leaves: Vec<Arc<Leaf>>,
    pub(in crate::files::parquet) calendar: Calendar,
    pub(in crate::files::parquet) range_index: Option<RangeIndex>,
    /// Whether the input was a pipe or compressed, and has been copied to a temporary file.
    is_spooled: bool,
    pub(super) bytes: SharedFile,
}

impl ParquetFile {
    pub(in crate::files) fn open(source: InputBytes) -> Result<ParquetFile, Error> {
        let name = Arc::clone(&source.name);
        let is_spooled = !source.is_plain_file;
        let unreadable = |error| cannot("read", &name, error);
        let file = match is_spooled {
            true => source.spool()?,
            false => File::open(&source.path).map_err(unreadable)?,
        };
        let bytes = SharedFile::new(file).map_err(unreadable)?;
        let damaged = |error| {
            let cause = cause_of(error);
            Error::unusable(format!("{name} is truncated, damaged or not Parquet: {cause}"))
        };
        let footer = Footer::read(&bytes).map_err(damaged)?.ok_or_else(|| {
            let help = "decrypt it first, with a program that has its keys";
            Error::with_help(format!("{name} is encrypted Parquet"), help)
        })?;
        let (fields, leaves) = fields::of(&footer).map_err(|error| {
            Error::unusable(format!("cannot read the schema of {name}: {}", cause_of(error)))
        })?;
        Ok(ParquetFile {
            calendar: Calendar::of(footer.metadata.file_metadata()),
            range_index: RangeIndex::of(&footer),
            leaves: leaves.into_iter().map(Arc::new).collect(),
            name,
            footer,
            fields,
            is_spooled,
            bytes,
        })
    }

    /// The bytes of the input that have not been counted as read yet. A spooled input has none.
    pub(in crate::files) fn size(&self) -> u64 {
        if self.is_spooled { 0 } else { self.bytes.len() }
    }

    pub(in crate::files) fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.arrow.name().as_str())
    }

    /// The fields as conditions see them. Any `declared` field must be one of these.
    pub(in crate::files) fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        let arrow = self.fields.iter().map(|field| field.with_types(|_, it| it.converted_type()));
        let schema = Schema::from_arrow(&arrow_schema::Schema::new(arrow.collect::<Vec<_>>()));
        let exact = schema.fields().iter().zip(&self.fields).map(|(field, stored)| {
            let ty = stored.exact_type(field.ty());
            if ty == *field.ty() { field.clone() } else { Field::new(field.name(), ty) }
        });
        let schema = Schema::new(exact);
        let is_stored = |field: &&Field| {
            let mut stored = schema.fields().iter();
            stored.any(|it| is_same_name(it.name(), field.name()) && it.ty() == field.ty())
        };
        match declared.iter().find(|field| !is_stored(field)) {
            None => Ok(schema),
            Some(field) => Err(Error::with_help(
                format!("{} has no field `{}` of type {}", self.name, field.name(), field.ty()),
                "Parquet has types of its own: leave the setting `schema` out, and use CAST",
            )),
        }
    }

    pub(in crate::files::parquet) fn groups(&self) -> &[RowGroupMetaData] {
        self.footer.metadata.row_groups()
    }

    pub(in crate::files) fn unreadable(&self, cause: impl Display) -> Error {
        let cause = io::Error::new(io::ErrorKind::InvalidData, cause.to_string());
        cannot("read", &self.name, cause).into()
    }

    /// The error of a field's column chunks in one row group.
    pub(super) fn damaged(&self, field: usize, group: usize, error: ParquetError) -> Error {
        let (name, cause) = (self.fields[field].arrow.name(), cause_of(error));
        self.unreadable(format_args!("column `{name}` of row group {}: {cause}", group + 1))
    }
}

/// The library's message, without the names of the layers that it passed through.
fn cause_of(error: ParquetError) -> String {
    let layers = ["External: ", "Parquet argument error: ", "Parquet error: ", "Arrow: ", "EOF: "];
    layers.iter().fold(error.to_string(), |message, layer| message.replace(layer, ""))
}
