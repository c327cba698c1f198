//! Records as columns. Only the cells that conditions read are cut out and unquoted.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::String as BumpString;

use super::dialect::{Dialect, QUOTE};
use super::header::Header;
use super::scan::{BEFORE_START, Structure};
use crate::files::text::block::{BLOCK_RECORDS, Block};
use crate::files::text::lines::count_lines;
use crate::files::text::reader::{Text, Visitor};
use crate::value::{Fault, fault};
use crate::vm::batch::{Columns, TextColumn};

pub(in crate::files::text) struct CsvReader<'r> {
    dialect: Dialect,
    /// The cells of a record.
    width: usize,
    fields: &'r [(usize, String)],
    nulls: &'r [String],
    structure: Structure,
    /// One for each of `fields`.
    columns: Vec<TextColumn>,
    /// For unescaped cells, on their way to a column.
    arena: Bump,
    /// Makes every cell of a skipped record empty.
    no_separators: Vec<u32>,
}

/// Where one record's cells are.
#[derive(Clone, Copy)]
pub(super) struct Cells<'t> {
    /// The one before the record, and the one behind each cell.
    separators: &'t [u32],
    /// Where the last cell ends, which in CRLF is before its separator.
    end: usize,
}

impl<'r> CsvReader<'r> {
    pub(in crate::files::text) fn new(
        header: &Header,
        fields: &'r [(usize, String)],
        nulls: &'r [String],
    ) -> CsvReader<'r> {
        CsvReader {
            dialect: header.dialect,
            width: header.columns.len(),
            fields,
            nulls,
            structure: Structure::default(),
            columns: fields.iter().map(|_| TextColumn::default()).collect(),
            arena: Bump::new(),
            no_separators: vec![BEFORE_START; header.columns.len() + 1],
        }
    }

    /// Adds each record's end to `bounds`, and gives the number of lines in those records.
    pub(in crate::files::text) fn read(
        &mut self,
        text: &Text,
        is_last: bool,
        bounds: &mut Vec<u32>,
        visit: &mut Visitor,
    ) -> u64 {
        let (bytes, is_valid) = (text.bytes, text.is_valid());
        self.structure.scan(bytes, self.dialect, is_last);
        let (mut records, mut rows, mut skipped) =
            (self.structure.records(), Vec::new(), Vec::new());
        while records.len() > 0 {
            let first = bounds.len() - 1;
            rows.clear();
            rows.extend(
                records
                    .by_ref()
                    .take(BLOCK_RECORDS)
                    .map(|separators| Cells::new(separators, bytes)),
            );
            bounds.extend(rows.iter().map(|cells| cells.next_record(bytes) as u32));
            skipped.clear();
            for (record, cells) in rows.iter_mut().enumerate() {
                if cells.len() != self.width || !is_valid {
                    match self.check(*cells, text) {
                        Ok(()) => continue,
                        Err(_) if cells.is_blank(bytes) => skipped.push((record, None)),
                        Err(fault) => skipped.push((record, Some(fault))),
                    }
                    *cells = Cells { separators: &self.no_separators, end: 0 };
                }
            }
            self.arena.reset();
            let escapes = &self.structure.escapes;
            let cutter = Cutter {
                text: &text.string,
                dialect: self.dialect,
                nulls: self.nulls,
                escapes: &escapes[escapes.partition_point(|&at| at < bounds[first])..],
                arena: &self.arena,
            };
            let mut columns = Columns::empty();
            for (&(field, _), column) in self.fields.iter().zip(&mut self.columns) {
                cutter.fill(column, &rows, field);
                columns.add_texts(field, column);
            }
            visit(&Block { first, bounds: &bounds[first..], bytes, columns, skipped: &skipped });
        }
        self.structure.lines - count_lines(&bytes[bounds[bounds.len() - 1] as usize..])
    }

    fn check(&self, cells: Cells, text: &Text) -> Result<(), Fault> {
        let (found, expected) = (cells.len(), self.width);
        if found != expected {
            let cells = if found == 1 { "cell" } else { "cells" };
            return Err(fault!(
                "MALFORMED_CSV_RECORD",
                "the row has {found} {cells}, not {expected}"
            ));
        }
        self.fields
            .iter()
            .try_for_each(|(column, name)| text.check_field(name, cells.span(*column)))
    }
}

impl<'t> Cells<'t> {
    #[inline]
    pub(super) fn new(separators: &'t [u32], bytes: &[u8]) -> Cells<'t> {
        let last = separators[separators.len() - 1] as usize;
        let is_crlf = bytes.get(last.wrapping_sub(1)..=last) == Some(b"\r\n");
        Cells { separators, end: last - usize::from(is_crlf) }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.separators.len() - 1
    }

    pub(super) fn is_blank(self, bytes: &[u8]) -> bool {
        self.len() == 1 && bytes[self.span(0)].iter().all(|byte| matches!(byte, b' ' | b'\t'))
    }

    #[inline]
    pub(super) fn span(self, column: usize) -> Range<usize> {
        let end = self.end.min(self.separators[column + 1] as usize);
        self.separators[column].wrapping_add(1) as usize..end
    }

    #[inline]
    pub(super) fn next_record(self, bytes: &[u8]) -> usize {
        bytes.len().min(self.separators[self.len()] as usize + 1)
    }
}

struct Cutter<'c> {
    text: &'c str,
    dialect: Dialect,
    nulls: &'c [String],
    /// Those from the block's start on.
    escapes: &'c [u32],
    arena: &'c Bump,
}

impl<'c> Cutter<'c> {
    #[inline(never)]
    fn fill(&self, column: &mut TextColumn, rows: &[Cells], field: usize) {
        let (bytes, mut escapes) = (self.text.as_bytes(), self.escapes);
        column.fill(rows.iter().map(|cells| {
            let cell = cells.span(field);
            let text = &bytes[cell.start..];
            if text.first() != Some(&QUOTE) && self.nulls.is_empty() {
                return (cell.end - cell.start, text);
            }
            self.decode(cell, &mut escapes)
        }));
    }

    /// A quoted cell with no escape in it needs only its quotes taken off.
    #[inline(never)]
    fn decode(&self, cell: Range<usize>, escapes: &mut &[u32]) -> (usize, &'c [u8]) {
        while escapes.first().is_some_and(|&at| (at as usize) < cell.start) {
            *escapes = &escapes[1..];
        }
        let (length, text) = if escapes.first().is_some_and(|&at| (at as usize) < cell.end) {
            let mut text = BumpString::with_capacity_in(cell.len(), self.arena);
            self.dialect.unquote(&self.text[cell], |piece| text.push_str(piece));
            (text.len(), text.into_bump_str().as_bytes())
        } else {
            let quotes = usize::from(self.text[cell.clone()].starts_with('"'));
            (cell.len() - 2 * quotes, &self.text.as_bytes()[cell.start + quotes..])
        };
        let is_null = self.nulls.iter().any(|null| *null.as_bytes() == text[..length]);
        (if is_null { 0 } else { length }, text)
    }
}
