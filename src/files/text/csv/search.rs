//! Picks the header among an input's first lines, and with it the delimiter.
//!
//! The header is the first line that holds the conditions' fields. The lines above it are copied to
//! every output, so a line that could be a row must never be among them.

use std::cmp::Reverse;

use super::line::Line;
use crate::syntax::nearest;

/// The lines that may stand above the header. Instruments write preambles of a few hundred.
pub(super) const MOST_TITLES: usize = 1000;

/// The lines below a header that show whether it is one, and how the rows are laid out.
pub(super) const SAMPLED_ROWS: usize = 20;

/// A line taken as the header, among the lines that the same delimiter splits.
#[derive(Clone, Copy)]
pub(super) struct Choice<'t> {
    lines: &'t [Line<'t>],
    at: usize,
}

/// `tables` has the lines for each delimiter, the likeliest first.
pub(super) struct Search<'t> {
    pub(super) tables: &'t [Vec<Line<'t>>],
    /// The root names of the conditions' fields.
    pub(super) wanted: &'t [String],
    pub(super) short_rows: bool,
}

impl<'t> Choice<'t> {
    pub(super) fn line(self) -> &'t Line<'t> {
        &self.lines[self.at]
    }

    pub(super) fn titles(self) -> &'t [Line<'t>] {
        &self.lines[..self.at]
    }

    pub(super) fn rows(self) -> &'t [Line<'t>] {
        let below = &self.lines[self.at + 1..];
        &below[..below.len().min(SAMPLED_ROWS)]
    }

    /// The earlier line comes first, and of two ways to split it the one with more cells.
    fn order(&self) -> impl Ord + use<> {
        (self.line().end(), Reverse(self.line().width()))
    }

    /// Whether an empty line is right above it.
    fn follows_gap(self) -> bool {
        self.titles()
            .last()
            .is_some_and(|above| above.filled == 0 || above.end() < self.line().start())
    }

    fn is_as_wide_as_next(self) -> Option<bool> {
        self.rows().first().map(|next| next.width() == self.line().width())
    }
}

impl<'t> Search<'t> {
    /// For each delimiter, the lines that may be the header.
    fn choices(
        &self,
    ) -> impl Iterator<Item = impl Iterator<Item = Choice<'t>> + use<'t>> + use<'t> {
        self.tables
            .iter()
            .map(|lines| (0..lines.len().min(MOST_TITLES + 1)).map(move |at| Choice { lines, at }))
    }

    /// The very first line, split by the delimiter that suits it best.
    pub(super) fn first(&self) -> Option<Choice<'t>> {
        let firsts = self.choices().filter_map(|mut choices| choices.next());
        firsts.min_by_key(|choice| (!choice.line().holds(self.wanted), choice.order()))
    }

    /// The first line that holds the fields, unless it is a title that happens to name them.
    pub(super) fn holder(&self) -> Option<Choice<'t>> {
        let mut found: Option<Choice> = None;
        for choices in self.choices() {
            let end = found.map_or(usize::MAX, |found| found.line().end());
            let own =
                choices.take_while(|choice| choice.line().end() <= end).find(|c| self.fits(c));
            found = found.into_iter().chain(own).min_by_key(Choice::order);
        }
        std::iter::successors(found, |title| self.fuller_holder(title.line())).last()
    }

    fn fits(&self, choice: &Choice) -> bool {
        !choice.line().is_remark() && choice.line().holds(self.wanted)
    }

    /// A line soon after `title` that holds the fields too, has no number, and either has more
    /// names or starts another table.
    fn fuller_holder(&self, title: &Line) -> Option<Choice<'t>> {
        // A title is padded at its end. An empty first name is that of a data frame's index.
        if title.name(0).is_empty() {
            return None;
        }
        let below = self.choices().flat_map(|choices| {
            choices.filter(|choice| choice.line().end() > title.end()).take(SAMPLED_ROWS - 1)
        });
        let is_header = |choice: &Choice| {
            (choice.line().filled > title.filled
                || choice.follows_gap() && choice.line().content() != title.content())
                && choice.is_as_wide_as_next() != Some(false)
                && self.fits(choice)
                && !choice.line().has_number()
        };
        below.filter(is_header).min_by_key(Choice::order)
    }

    /// The likeliest header if no line holds the fields. It has no row above it.
    pub(super) fn closest(&self) -> Option<Choice<'t>> {
        let possible = self.choices().flatten().filter(|&choice| self.row_above(choice).is_none());
        let possible = possible.filter(|c| !c.line().is_remark() || self.is_commented_header(c));
        possible.min_by_key(|c| (Reverse((self.near_names(c.line()), starts_table(c))), c.order()))
    }

    /// NumPy writes its header as `# x,y`, right above the numbers.
    fn is_commented_header(&self, choice: &Choice) -> bool {
        let is_row = |next: &Line| !next.is_remark() && next.has_number();
        choice.is_as_wide_as_next() == Some(true) && is_row(&choice.rows()[0])
    }

    /// How many of the fields are in `line`, perhaps misspelt.
    fn near_names(&self, line: &Line) -> usize {
        /// Comparing each field with each name takes too long for more.
        const MOST_COMPARED: usize = 100;
        let names: Vec<_> = line.names().take(100 * MOST_COMPARED).collect();
        let is_near = |name: &&String| nearest(name, names.iter().map(String::as_str)).is_some();
        self.wanted.iter().take(MOST_COMPARED).filter(is_near).count()
    }

    /// The first line above the header that could be one of its rows.
    pub(super) fn row_above(&self, header: Choice<'t>) -> Option<&'t Line<'t>> {
        header.titles().iter().find(|line| self.could_be_row(line, header))
    }

    fn could_be_row(&self, line: &Line, header: Choice) -> bool {
        let (width, used) = (header.line().width(), header.line().used);
        let has_width = line.used <= width && (line.width() >= used || self.short_rows);
        if line.filled == 0 || line.is_remark() {
            return false;
        }
        // A row with a cell too many or too few still has numbers where the others do.
        if !has_width && width > 1 {
            let starts_with_digit =
                |line: &Line| line.name(0).starts_with(|c: char| c.is_ascii_digit());
            let has_key =
                starts_with_digit(line) && header.rows().first().is_none_or(starts_with_digit);
            return line.filled > 1 && (has_key || line.used > width && line.has_number());
        }
        if line.filled > 1 || width == 1 {
            return true;
        }
        // A spreadsheet pads a title with empty cells. The same shape may be a row of NULLs.
        let is_word = !line.name(line.used - 1).contains(' ');
        line.has_number()
            || is_word && (width == 2 || line.width() < used)
            || header.rows().iter().any(|row| (row.filled, row.used) == (1, line.used))
    }
}

/// Whether a line is the first with several cells, and looks like the header of the next.
fn starts_table(choice: &Choice) -> bool {
    let is_title = |line: &Line| line.filled <= 1 || line.is_remark();
    choice.line().filled > 1
        && choice.titles().iter().all(is_title)
        && (choice.at == 0
            || choice.is_as_wide_as_next() == Some(true) && !choice.line().has_number())
}
