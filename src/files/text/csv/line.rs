//! The first records of an input as one delimiter splits them, and what each looks like.

use hashbrown::HashSet;

use super::cells::Cells;
use super::dialect::Dialect;
use super::scan::Structure;
use crate::files::text::names::root_name;
use crate::value::number::parse_untyped;

/// A record that may turn out to be a title, the header or a row.
pub(super) struct Line<'t> {
    text: &'t [u8],
    pub(super) dialect: Dialect,
    pub(super) cells: Cells<'t>,
    /// The number of cells that hold anything.
    pub(super) filled: usize,
    /// The number of cells up to the last that holds anything.
    pub(super) used: usize,
}

/// The first `most` records of `structure` that are neither blank nor comments.
pub(super) fn first_lines<'t>(
    structure: &'t Structure,
    text: &'t [u8],
    dialect: Dialect,
    most: usize,
) -> Vec<Line<'t>> {
    let records = structure.records().map(|separators| Cells::new(separators, text));
    let records = records.filter(|cells| !cells.is_blank(text) && !cells.is_comment(text, dialect));
    let line = |cells: Cells<'t>| {
        let is_filled = |&at: &usize| !matches!(text[cells.span(at)].trim_ascii(), b"" | b"\"\"");
        let filled = (0..cells.len()).filter(is_filled).count();
        let used = (0..cells.len()).rfind(is_filled).map_or(0, |last| last + 1);
        Line { text, dialect, cells, filled, used }
    };
    records.take(most).map(line).collect()
}

impl Line<'_> {
    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn start(&self) -> usize {
        self.cells.content().start
    }

    /// The position behind the line end.
    pub(super) fn end(&self) -> usize {
        self.cells.next_record(self.text)
    }

    /// A cell as a column's name. Spaces inside its quotes or outside them are not part of that.
    pub(super) fn name(&self, column: usize) -> String {
        let (cell, mut name) = (String::from_utf8_lossy(self.cell(column)), String::new());
        self.dialect.unquote(cell.trim(), |piece| name.push_str(piece));
        name.trim().to_owned()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        (0..self.width()).map(|column| self.name(column))
    }

    /// Whether a cell answers to each of the `wanted` names, which are root names.
    pub(super) fn holds(&self, wanted: &[String]) -> bool {
        self.filled >= wanted.len() && {
            let names: HashSet<_> = self.names().map(|name| root_name(&name)).collect();
            wanted.iter().all(|name| names.contains(name))
        }
    }

    pub(super) fn has_number(&self) -> bool {
        let is_number =
            |cell: &str| b".,".iter().any(|&point| parse_untyped(cell, point).is_some());
        self.names().any(|cell| cell.contains(|c: char| c.is_ascii_digit()) && is_number(&cell))
    }

    /// Whether it is a comment by the common convention. `#` alone may well name a column.
    pub(super) fn is_remark(&self) -> bool {
        match *self.content() {
            [b'#'] | [b'#', b'#', ..] => true,
            [b'#', space @ (b' ' | b'\t'), ..] => space != self.dialect.delimiter,
            _ => false,
        }
    }

    /// The line without its line end.
    pub(super) fn content(&self) -> &[u8] {
        &self.text[self.cells.content()]
    }

    pub(super) fn cell(&self, column: usize) -> &[u8] {
        &self.text[self.cells.span(column)]
    }
}
