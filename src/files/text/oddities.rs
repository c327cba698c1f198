//! Rows that are routed like any other, but that whoever saved the file hardly meant as data.
//!
//! Dropping or mending them would be a guess, so they get a warning that says where they are.

use memchr::{memchr2_iter, memmem};

use super::csv::Header;
use super::lines::split_line_end;
use super::piece::Records;
use crate::files::Place;

/// What spreadsheets and reports put in front of their sums, in lower case.
const TOTALS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "totale", "totaal", "summe", "gesamt", "合計"];

/// The odd rows of one piece, by their record numbers.
#[derive(Default)]
pub(super) struct Found {
    empty_rows: u64,
    first_empty: Option<usize>,
    first_decomposed: Option<usize>,
    /// The last row that holds anything, and whether it looks like totals.
    last_row: Option<(usize, bool)>,
}

/// The odd rows of all pieces so far.
#[derive(Default)]
pub(super) struct Oddities {
    empty_rows: u64,
    first_empty: Option<Place>,
    first_decomposed: Option<Place>,
    totals: Option<Place>,
    /// A row like totals, which counts only if its input has no further row.
    possible_totals: Option<Place>,
}

impl Found {
    /// Looks for empty rows and totals among the `records` below `header`.
    pub(super) fn find_odd_cells(&mut self, bytes: &[u8], records: &Records, header: &Header) {
        let (delimiter, width) = (header.dialect.delimiter, header.row_width);
        if width == 1 {
            return;
        }
        let content = |record| split_line_end(&bytes[records.span(record..record + 1)]).0;
        let is_bare = |record| content(record).iter().all(|&byte| byte == delimiter);
        let lengths = records.bounds.array_windows().map(|[start, end]| (end - start) as usize);
        let mut empty = (lengths.enumerate().filter(|&(_, length)| length < width + "\r\n".len()))
            .map(|(record, _)| record)
            .filter(|&record| content(record).len() + 1 == width && is_bare(record));
        self.first_empty = empty.next();
        self.empty_rows = u64::from(self.first_empty.is_some()) + empty.count() as u64;
        let last = (0..records.len()).rfind(|&record| !is_bare(record));
        self.last_row = last.map(|last| (last, is_totals(content(last), delimiter)));
    }

    /// Looks for a combining accent: U+0300 to U+036F, or in JSON the commonest as an escape.
    pub(super) fn find_accent(&mut self, bytes: &[u8], records: &Records, is_json: bool) {
        let is_accent =
            |&at: &usize| matches!(bytes[at..], [0xCC, 0x80..=0xBF, ..] | [0xCD, 0x80..=0xAF, ..]);
        let escaped = || is_json.then(|| memmem::find(bytes, br"\u030"))?;
        let accent = memchr2_iter(0xCC, 0xCD, bytes).find(is_accent).or_else(escaped);
        let record =
            accent.map(|at| records.bounds[1..].partition_point(|&end| end as usize <= at));
        self.first_decomposed = record.filter(|&record| record < records.len());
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
