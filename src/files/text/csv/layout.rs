//! What the header and the first rows show about spaces and delimiters that are no part of a cell.

use super::dialect::Padding;
use super::line::Line;

/// Which spaces belong to the delimiters, given the `first` line and the `rows` below it.
pub(super) fn padding(first: &Line, rows: &[Line]) -> Padding {
    let is_shown_by = |shows: fn(&Line) -> bool| rows.is_empty() || rows.iter().any(shows);
    let follows = match is_spaced(first) {
        true => is_shown_by(|row| (1..row.width()).any(|at| row.cell(at).starts_with(b" "))),
        // One row's cells may start with a space by chance.
        false => rows.len() > 1 && rows.iter().all(is_spaced),
    };
    // The widest cell of an aligned column has no space behind it, and may be the header's.
    let is_aligned = |line: &Line| {
        (1..line.width())
            .any(|at| matches!(line.cell(at - 1), [.., b' ']) && !line.name(at - 1).is_empty())
    };
    let aligned_rows = rows.iter().filter(|row| is_aligned(row)).count();
    let precedes = match is_aligned(first) {
        true => rows.is_empty() || aligned_rows > 0,
        false => follows && 2 * aligned_rows > rows.len(),
    };
    match (follows, precedes) {
        _ if first.dialect.padding == Padding::None => Padding::None,
        (_, true) => Padding::AroundDelimiter,
        (true, false) => Padding::AfterDelimiter,
        (false, false) => Padding::None,
    }
}

/// Whether a space follows each delimiter, but for those before an empty or a quoted cell.
pub(super) fn is_spaced(line: &Line) -> bool {
    let starts = || (1..line.used).filter_map(|at| line.cell(at).first().copied());
    starts().any(|first| first == b' ')
        && starts().all(|first| first == b' ' || Some(first) == line.dialect.quote)
}

/// The header's width, unless no row has that and most differ from it only by empty last cells.
pub(super) fn row_width(header: &Line, rows: &[Line]) -> usize {
    let own = header.width();
    let mut widths: Vec<_> = rows.iter().map(Line::width).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or(own);
    let fitting = rows.iter().filter(|row| row.width() == usual && row.used <= own).count();
    let is_usual = !widths.contains(&own) && header.used <= usual && 2 * fitting >= rows.len();
    if is_usual { usual } else { own }
}
