//! Rows that are routed like any other, but that whoever saved the file hardly meant as data.
//!
//! Dropping or mending them would be a guess, so they get a warning that says where they are.

use memchr::{memchr2_iter, memmem};

use super::csv::Header;
use super::head::Layout;
use super::lines::split_line_end;
use super::reader::Reader;
use crate::files::Place;

/// What spreadsheets and reports put in front of their sums, in lower case.
const TOTALS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "totale", "totaal", "summe", "gesamt", "合計"];

/// What one piece has, by the numbers of its records.
#[derive(Default)]
pub(super) struct Found {
    empty_rows: u64,
    first_empty: Option<usize>,
    first_decomposed: Option<usize>,
    /// The last row that holds anything, and whether it looks like totals.
    last_row: Option<(usize, bool)>,
}

/// What the pieces so far have.
#[derive(Default)]
pub(super) struct Oddities {
    empty_rows: u64,
    first_empty: Option<Place>,
    first_decomposed: Option<Place>,
    totals: Option<Place>,
    /// It counts only if its input has no further row.
    possible_totals: Option<Place>,
}

impl Found {
    /// Accents matter only if the conditions have any.
    pub(super) fn in_piece(bytes: &[u8], reader: &Reader, layout: &Layout, accents: bool) -> Found {
        let accent = accents.then(|| separate_accent(bytes, layout)).flatten();
        let first_decomposed = accent.and_then(|position| reader.record_at(position));
        let mut found = Found { first_decomposed, ..Found::default() };
        if let Layout::Csv(Header { dialect, columns, .. }) = layout
            && columns.len() > 1
        {
            let content = |record| split_line_end(&bytes[reader.span(record..record + 1)]).0;
            let is_bare = |record| content(record).iter().all(|&byte| byte == dialect.delimiter);
            let mut empty = reader
                .records_shorter_than(columns.len() + "\r\n".len())
                .filter(|&record| content(record).len() + 1 == columns.len() && is_bare(record));
            found.first_empty = empty.next();
            found.empty_rows = u64::from(found.first_empty.is_some()) + empty.count() as u64;
            let last = (0..reader.records()).rfind(|&record| !is_bare(record));
            found.last_row = last.map(|last| (last, is_totals(content(last), dialect.delimiter)));
        }
        found
    }
}

impl Oddities {
    pub(super) fn add(&mut self, found: &Found, is_last: bool, place: impl Fn(usize) -> Place) {
        self.empty_rows += found.empty_rows;
        for (known, record) in [
            (&mut self.first_empty, found.first_empty),
            (&mut self.first_decomposed, found.first_decomposed),
        ] {
            *known = known.take().or_else(|| record.map(&place));
        }
        if let Some((record, is_totals)) = found.last_row {
            self.possible_totals = is_totals.then(|| place(record));
        }
        if is_last {
            self.totals = self.totals.take().or(self.possible_totals.take());
        }
    }

    pub(super) fn warnings(self) -> impl Iterator<Item = String> {
        let empty = self.first_empty.map(|place| match self.empty_rows {
            1 => format!("{place} has only empty cells; it counts as a row of NULLs"),
            count => format!(
                "{count} rows have only empty cells, the first at {place}; they count as rows of NULLs"
            ),
        });
        let totals = self.totals.map(|place| {
            format!("{place} looks like a row of totals; it counts like any other row")
        });
        let decomposed = self.first_decomposed.map(|place| {
            format!(
                "{place} has an accent as a character of its own (Unicode NFD), which does not \
                equal an accented letter in a condition; `uconv -x nfc` converts the file"
            )
        });
        [empty, totals, decomposed].into_iter().flatten()
    }
}

fn is_totals(record: &[u8], delimiter: u8) -> bool {
    let label = record.split(|&byte| byte == delimiter).find(|cell| !cell.is_empty());
    let label = label.and_then(|label| str::from_utf8(label).ok()).unwrap_or_default();
    let label = label.trim_matches(['"', ' ', ':']);
    TOTALS.iter().any(|known| known.eq_ignore_ascii_case(label))
}

/// The position of a combining accent: U+0300 to U+036F, or in JSON the commonest as an escape.
fn separate_accent(bytes: &[u8], layout: &Layout) -> Option<usize> {
    let is_accent =
        |&at: &usize| matches!(bytes[at..], [0xCC, 0x80..=0xBF, ..] | [0xCD, 0x80..=0xAF, ..]);
    let escaped = || matches!(layout, Layout::Json).then(|| memmem::find(bytes, br"\u030"))?;
    memchr2_iter(0xCC, 0xCD, bytes).find(is_accent).or_else(escaped)
}
