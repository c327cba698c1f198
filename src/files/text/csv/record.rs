//! A record as a row. A cell is cut out, and unquoted, only when a condition reads it.

use std::ops::Range;

use super::dialect::{Dialect, QUOTE};
use super::header::Header;
use super::scan::Structure;
use crate::files::text::lines::count_lines;
use crate::files::text::reader::{Text, Visitor};
use crate::value::{Fault, fault};
use crate::{FieldRef, Row, Scratch, Value};

pub(in crate::files::text) struct CsvReader<'r> {
    dialect: Dialect,
    columns: usize,
    fields: &'r [(usize, String)],
    nulls: &'r [String],
    structure: Structure,
}

/// Where one record's cells are.
#[derive(Clone, Copy)]
pub(super) struct Cells<'t> {
    /// The one before the record, and the one behind each cell.
    separators: &'t [u32],
    /// Where the last cell ends, which in CRLF is before its separator.
    end: usize,
}

struct Record<'t> {
    text: &'t str,
    cells: Cells<'t>,
    nulls: &'t [String],
    /// The dialect, if a quoted cell may need more than its quotes taken off.
    escaped: Option<Dialect>,
}

impl<'r> CsvReader<'r> {
    pub(in crate::files::text) fn new(
        header: &Header,
        fields: &'r [(usize, String)],
        nulls: &'r [String],
    ) -> CsvReader<'r> {
        let (dialect, columns) = (header.dialect, header.columns.len());
        CsvReader { dialect, columns, fields, nulls, structure: Structure::default() }
    }

    /// Adds each record's end to `bounds`, and gives the number of lines in those records.
    pub(in crate::files::text) fn read(
        &mut self,
        text: &Text,
        is_last: bool,
        bounds: &mut Vec<u32>,
        visitor: &mut impl Visitor,
    ) -> u64 {
        let (bytes, string, is_valid) = (text.bytes, &*text.string, text.is_valid());
        self.structure.scan(bytes, self.dialect, is_last);
        let (mut escapes, mut next) = (self.structure.escapes.as_slice(), 0);
        for (number, separators) in self.structure.records().enumerate() {
            let cells = Cells::new(separators, bytes);
            let start = std::mem::replace(&mut next, cells.next_record(bytes));
            bounds.push(next as u32);
            let own_escapes = escapes.iter().take_while(|&&at| (at as usize) < next).count();
            escapes = &escapes[own_escapes..];
            if cells.len() != self.columns || !is_valid {
                std::hint::cold_path();
                if cells.is_blank(bytes) && self.columns > 1 {
                    continue;
                }
                if let Err(fault) = self.check(cells, text) {
                    visitor.malformed(number, &bytes[start..next], fault);
                    continue;
                }
            }
            let escaped = (own_escapes > 0).then_some(self.dialect);
            let record = Record { text: string, cells, nulls: self.nulls, escaped };
            visitor.row(number, &bytes[start..next], &record);
        }
        self.structure.lines - count_lines(&bytes[next..])
    }

    fn check(&self, cells: Cells, text: &Text) -> Result<(), Fault> {
        let (found, expected) = (cells.len(), self.columns);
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

impl Row for Record<'_> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        let mut cell = &self.text[self.cells.span(field.index())];
        if cell.as_bytes().first() == Some(&QUOTE) {
            cell = match self.escaped {
                None => &cell[1..cell.len() - 1],
                Some(dialect) => unquoted(cell, dialect, scratch),
            };
        }
        if cell.is_empty() || self.nulls.iter().any(|null| null == cell) {
            return Value::Null;
        }
        Value::Text(cell)
    }
}

#[inline(never)]
fn unquoted<'a>(cell: &str, dialect: Dialect, scratch: &'a Scratch) -> &'a str {
    let mut text = scratch.string(cell.len());
    dialect.unquote(cell, |piece| text.push_str(piece));
    text.into_bump_str()
}
