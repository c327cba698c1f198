//! Records as columns. Only the cells that conditions read are cut out and unquoted.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::String as BumpString;

use super::cells::Cells;
use super::dialect::{Dialect, Padding};
use super::header::Header;
use super::scan::Structure;
use super::strays::{has_backslash_quote, quoted_rows, text_after_long_cell, unquoted_width};
use crate::files::Job;
use crate::files::route::Block;
use crate::files::text::lines::count_lines;
use crate::files::text::piece::{BLOCK_RECORDS, Piece, Records, Visitor};
use crate::value::{Fault, fault};
use crate::vm::batch::{Columns, TextColumn};

const MALFORMED: &str = "MALFORMED_CSV_RECORD";
const ESCAPE_HINT: &str = r#"; if the file writes a quote as \", use the setting `escape=\`"#;

pub(in crate::files::text) struct CsvReader<'r> {
    header: &'r Header,
    dialect: Dialect,
    /// The columns, and the cells of a row. The cells beyond the columns must be empty.
    named: usize,
    width: usize,
    fields: &'r [(usize, String)],
    job: &'r Job,
    nulls: &'r [String],
    structure: Structure,
    /// One for each of `fields`.
    columns: Vec<TextColumn>,
    /// For unescaped cells, on their way to a column.
    arena: Bump,
}

impl<'r> CsvReader<'r> {
    pub(in crate::files::text) fn new(
        header: &'r Header,
        fields: &'r [(usize, String)],
        job: &'r Job,
        nulls: &'r [String],
    ) -> CsvReader<'r> {
        CsvReader {
            header,
            dialect: header.dialect,
            named: header.columns.len(),
            width: header.row_width,
            fields,
            job,
            nulls,
            structure: Structure::default(),
            columns: fields.iter().map(|_| TextColumn::default()).collect(),
            arena: Bump::new(),
        }
    }

    pub(in crate::files::text) fn read(
        &mut self,
        piece: &Piece,
        found: &mut Records,
        visit: &mut Visitor,
    ) {
        let (bytes, dialect) = (piece.bytes, self.dialect);
        self.structure.scan(bytes, dialect, piece.is_last);
        let doubts_quotes = self.job.quote.is_none();
        found.halt = text_after_long_cell(&self.structure, bytes, dialect).or_else(|| {
            doubts_quotes.then(|| quoted_rows(&self.structure, bytes, dialect, self.width))?
        });
        let after_backslashes: Vec<_> = (self.structure.after_closing_quotes(bytes, dialect))
            .filter(|&after| dialect.escape.is_none() && bytes[..after - 1].ends_with(br"\"))
            .collect();
        let checks_all = !piece.is_valid()
            || dialect.comment.is_some()
            || self.width > self.named
            || !after_backslashes.is_empty();

        let (mut records, mut rows, mut skipped) =
            (self.structure.records(), Vec::new(), Vec::new());
        while records.len() > 0 {
            let (first, block) = (found.len(), records.by_ref().take(BLOCK_RECORDS));
            rows.clear();
            rows.extend(block.map(|separators| Cells::new(separators, bytes)));
            found.bounds.extend(rows.iter().map(|cells| cells.next_record(bytes) as u32));
            skipped.clear();
            for (record, cells) in rows.iter_mut().enumerate() {
                if cells.len() == self.width
                    && !checks_all
                    && !self.header.is_repeated_by(&bytes[cells.content()])
                {
                    continue;
                }
                let is_row = !cells.is_comment(bytes, dialect)
                    && (self.width == 1 || !cells.is_blank(bytes));
                if is_row && !self.has_usual_shape(*cells, bytes) {
                    found.misshapen.push((first + record, cells.len()));
                }
                match is_row.then(|| self.check(*cells, piece, &after_backslashes)) {
                    Some(Ok(())) => continue,
                    checked => skipped.push((record, checked.and_then(Result::err))),
                }
                *cells = Cells::NONE;
            }
            self.arena.reset();
            let escapes = &self.structure.escapes;
            let cutter = Cutter {
                text: &piece.string,
                dialect,
                nulls: self.nulls,
                escapes: &escapes[escapes.partition_point(|&at| at < found.bounds[first])..],
                arena: &self.arena,
            };
            let mut columns = Columns::empty();
            for (&(field, _), column) in self.fields.iter().zip(&mut self.columns) {
                cutter.fill(column, &rows, field);
                columns.add_texts(field, column);
            }
            visit(Block { first, len: rows.len(), columns, skipped: &skipped });
        }
        found.lines = self.structure.lines - count_lines(&bytes[found.span(0..found.len()).end..]);
    }

    fn has_usual_shape(&self, cells: Cells, bytes: &[u8]) -> bool {
        cells.len() == self.width && cells.is_blank_from(self.named, bytes)
    }

    /// `after_backslashes` are the positions at which a cell goes on behind a closing `\"`.
    fn check(&self, cells: Cells, piece: &Piece, after_backslashes: &[usize]) -> Result<(), Fault> {
        let fits = cells.len() == self.width || self.job.short_rows && cells.len() < self.width;
        if !fits || !cells.is_blank_from(self.named, piece.bytes) {
            return Err(self.wrong_width(cells, &piece.bytes[cells.content()]));
        }
        if self.header.is_repeated_by(&piece.bytes[cells.content()]) {
            return Err(fault!(
                MALFORMED,
                "the row repeats the header; give files as separate inputs, not joined"
            ));
        }
        for (column, name) in self.fields {
            let span = cells.span(*column);
            let next = after_backslashes.partition_point(|&after| after < span.start);
            if after_backslashes.get(next).is_some_and(|after| span.contains(after)) {
                return Err(fault!(MALFORMED, "`{name}` goes on behind its quotes{ESCAPE_HINT}"));
            }
            piece.check_field(name, span)?;
        }
        Ok(())
    }

    #[cold]
    fn wrong_width(&self, cells: Cells, record: &[u8]) -> Fault {
        let found = cells.len();
        let expected = if found == self.width { self.named } else { self.width };
        let hint = if has_backslash_quote(record, self.dialect) {
            ESCAPE_HINT
        } else if found > expected {
            ""
        } else if unquoted_width(record, self.dialect) == expected {
            "; if the file never quotes a cell, use the setting `quote=none`"
        } else if record.starts_with(b"#") {
            "; if it is a comment, use the setting `comment=#`"
        } else {
            "; if rows leave out their last cells when empty, use the setting `short_rows`"
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        fault!(MALFORMED, "the row has {found} {cells}, not {expected}{hint}")
    }
}

/// Cuts the text of cells out of one block.
struct Cutter<'c> {
    text: &'c str,
    dialect: Dialect,
    nulls: &'c [String],
    /// The piece's [`Structure::escapes`], from the block's start on.
    escapes: &'c [u32],
    arena: &'c Bump,
}

impl<'c> Cutter<'c> {
    #[inline(never)]
    fn fill(&self, column: &mut TextColumn, rows: &[Cells], field: usize) {
        let (bytes, mut escapes) = (self.text.as_bytes(), self.escapes);
        let is_verbatim = self.nulls.is_empty() && self.dialect.padding == Padding::None;
        // No UTF-8 has the byte 0xFF.
        let quote = self.dialect.quote.unwrap_or(0xFF);
        column.fill(rows.iter().map(|cells| {
            let cell = cells.span(field);
            let text = &bytes[cell.start..];
            if text.first() != Some(&quote) && is_verbatim {
                return (cell.end - cell.start, text);
            }
            self.decode(cell, quote, &mut escapes)
        }));
    }

    /// A quoted cell with no escape in it needs only its quotes taken off.
    #[inline(never)]
    fn decode(&self, cell: Range<usize>, quote: u8, escapes: &mut &[u32]) -> (usize, &'c [u8]) {
        let (bytes, cell) = (self.text.as_bytes(), self.without_padding(cell));
        while escapes.first().is_some_and(|&at| (at as usize) < cell.start) {
            *escapes = &escapes[1..];
        }
        let (length, text) = if escapes.first().is_some_and(|&at| (at as usize) < cell.end) {
            let mut text = BumpString::with_capacity_in(cell.len(), self.arena);
            self.dialect.unquote(&self.text[cell], |piece| text.push_str(piece));
            (text.len(), text.into_bump_str().as_bytes())
        } else {
            let quotes = usize::from(bytes[cell.clone()].starts_with(&[quote]));
            (cell.len() - 2 * quotes, &bytes[cell.start + quotes..])
        };
        let is_null = self.nulls.iter().any(|null| *null.as_bytes() == text[..length]);
        (if is_null { 0 } else { length }, text)
    }

    #[inline]
    fn without_padding(&self, mut cell: Range<usize>) -> Range<usize> {
        if self.dialect.padding != Padding::None {
            cell.start = cell.end - self.text[cell.clone()].trim_start_matches(' ').len();
        }
        if self.dialect.padding == Padding::AroundDelimiter {
            cell.end = cell.start + self.text[cell.clone()].trim_end_matches(' ').len();
        }
        cell
    }
}
