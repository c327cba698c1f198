//! Cuts a file into slices: the pieces that one thread routes and writes.

use std::mem;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;

use super::file::ParquetFile;
use super::group::{GroupReader, Plan, Reading, SLICE_ROWS};
use super::statistics::rules_out;
use crate::files::Error;
use crate::files::parquet::column::LeafColumn;

/// The slices of a file, in order.
///
/// A row group that fits in one slice is decoded by whoever takes the slice. A larger one is decoded
/// here, since each of its slices starts where the one before has left its pages.
pub(in crate::files) struct Slices {
    file: Arc<ParquetFile>,
    reading: Arc<Reading>,
    next_group: usize,
    /// The rows of the file that earlier slices hold, and all its rows.
    before: u64,
    file_rows: u64,
    /// What is left of the current row group, if that is cut or else ruled out.
    cut: Option<GroupReader>,
    ruled_out: usize,
}

/// Some neighbouring rows of one row group.
pub(in crate::files) struct Slice {
    pub(in crate::files) file: Arc<ParquetFile>,
    pub(in crate::files) rows: usize,
    /// The rows of the file that come before the slice.
    pub(in crate::files) before: u64,
    /// The slice's share of [`ParquetFile::size`].
    pub(in crate::files) stored_bytes: u64,
    content: Content,
}

enum Content {
    RuledOut,
    Unread {
        group: usize,
        plan: Plan,
        reading: Arc<Reading>,
    },
    /// The batches have been read, and the columns not yet.
    Routed(GroupReader),
    Decoded(Vec<RecordBatch>, Vec<LeafColumn>),
}

impl Slices {
    pub(in crate::files) fn new(file: Arc<ParquetFile>, reading: Reading) -> Result<Slices, Error> {
        for field in reading.fields.iter().filter_map(|&at| file.fields.get(at)) {
            if let Some(collation) = &field.collation {
                let (file, name) = (&file.name, field.arrow.name());
                return Err(Error::with_help(
                    format!(
                        "column `{name}` of {file} has the collation {collation}, and conditions can only compare text by its bytes"
                    ),
                    "have Spark write a copy of the column with the collation UTF8_BINARY, and test that",
                ));
            }
        }
        let each = file.groups().iter().map(|group| group.num_rows() as u64);
        let (file_rows, reading) = (each.fold(0, u64::saturating_add), Arc::new(reading));
        Ok(Slices { file, reading, next_group: 0, before: 0, file_rows, cut: None, ruled_out: 0 })
    }

    /// Passes over the first row groups, as long as they have at most `rows` rows in all.
    pub(in crate::files) fn skip_groups(&mut self, rows: u64) -> u64 {
        while let Some(group) = self.file.groups().get(self.next_group)
            && group.num_rows() as u64 <= rows - self.before
        {
            self.before += group.num_rows() as u64;
            self.next_group += 1;
        }
        self.before
    }

    /// Whether the slices so far hold every row.
    pub(in crate::files) fn have_ended(&self) -> bool {
        self.before >= self.file_rows
    }

    fn next_content(&mut self) -> Result<Option<(usize, Content)>, Error> {
        loop {
            if self.ruled_out > 0 {
                let rows = self.ruled_out.min(SLICE_ROWS);
                self.ruled_out -= rows;
                return Ok(Some((rows, Content::RuledOut)));
            }
            if let Some(mut reader) = self.cut.take() {
                let (batches, columns) = reader.next_slice(self.reading.threads)?;
                let rows = batches.iter().map(RecordBatch::num_rows).sum();
                self.cut = Some(reader).filter(|reader| reader.rows_left > 0);
                return Ok(Some((rows, Content::Decoded(batches, columns))));
            }
            let (file, reading, group) = (&self.file, &self.reading, self.next_group);
            if group >= file.groups().len() {
                return Ok(None);
            }
            self.next_group += 1;
            let plan = Plan::new(file, group, reading)?;
            if plan.rows == 0 || rules_out(file, group, reading) {
                self.ruled_out = plan.rows;
            } else if plan.is_one_slice {
                let reading = Arc::clone(reading);
                return Ok(Some((plan.rows, Content::Unread { group, plan, reading })));
            } else {
                self.cut = Some(GroupReader::open(file, group, plan, reading)?);
            }
        }
    }
}

impl Iterator for Slices {
    type Item = Result<Slice, Error>;

    fn next(&mut self) -> Option<Result<Slice, Error>> {
        // After an error or a panic, another thread must not go on with the next row group.
        let mut attempt = Slices {
            file: Arc::clone(&self.file),
            reading: Arc::clone(&self.reading),
            next_group: mem::replace(&mut self.next_group, usize::MAX),
            cut: self.cut.take(),
            ..*self
        };
        let (rows, content) = match attempt.next_content() {
            Ok(found) => found?,
            Err(error) => return Some(Err(error)),
        };
        let (file, before) = (Arc::clone(&self.file), self.before);
        *self = Slices { before: before + rows as u64, ..attempt };
        let stored_bytes = (file.size() as f64 * rows as f64 / self.file_rows as f64) as u64;
        Some(Ok(Slice { file, rows, before, stored_bytes, content }))
    }
}

impl Slice {
    /// Whether every row goes to `default`. Such a slice has neither batches nor columns.
    pub(in crate::files) fn is_ruled_out(&self) -> bool {
        matches!(self.content, Content::RuledOut)
    }

    /// Gives the rows to `visit`, once. Each batch but the last has a multiple of 64 rows.
    pub(in crate::files) fn for_each_batch(
        &mut self,
        mut visit: impl FnMut(RecordBatch) -> Result<(), ArrowError>,
    ) -> Result<(), Error> {
        let mut visit = |batch| visit(batch).map_err(|error| self.file.unreadable(error));
        match &mut self.content {
            Content::Unread { group, plan, reading } => {
                let mut reader = GroupReader::open(&self.file, *group, *plan, reading)?;
                while let Some(batch) = reader.next_batch()? {
                    visit(batch)?;
                }
                self.content = Content::Routed(reader);
                Ok(())
            }
            Content::Decoded(batches, _) => batches.drain(..).try_for_each(visit),
            Content::RuledOut | Content::Routed(_) => Ok(()),
        }
    }

    /// Takes the column of each leaf, and then that of the file's range index if it has one.
    pub(in crate::files::parquet) fn take_columns(&mut self) -> Result<Vec<LeafColumn>, Error> {
        let mut columns = match mem::replace(&mut self.content, Content::Decoded(vec![], vec![])) {
            Content::Unread { group, plan, .. } => {
                let reading = Reading { copies: true, ..Reading::default() };
                GroupReader::open(&self.file, group, plan, &reading)?.all_columns()?
            }
            Content::Routed(mut reader) => reader.all_columns()?,
            Content::Decoded(_, columns) => columns,
            Content::RuledOut => Vec::new(),
        };
        assert_eq!(columns.len(), self.file.leaves.len(), "the slice was read without its columns");
        if let Some(index) = &self.file.range_index {
            columns
                .push(index.column(self.before, self.rows).map_err(|e| self.file.unreadable(e))?);
        }
        Ok(columns)
    }
}
