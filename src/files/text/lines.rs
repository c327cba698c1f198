//! Line ends: LF, CRLF and CR.

use memchr::{memchr_iter, memchr2, memrchr2};

/// The position behind the last line end. A CR at the very end may be half of a CRLF, so it does
/// not count.
pub(super) fn last_line_end(text: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map(|at| at + 1)
}

/// Where the line that holds `from` ends, and where the next begins.
#[inline]
pub(super) fn next_line_end(text: &[u8], from: usize) -> Option<(usize, usize)> {
    let end = from + memchr2(b'\n', b'\r', &text[from..])?;
    Some((end, end + 1 + usize::from(text[end..].starts_with(b"\r\n"))))
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// A record's content, and its line end if it has one.
pub(super) fn split_line_end(record: &[u8]) -> (&[u8], &[u8]) {
    let length = match record {
        [.., b'\r', b'\n'] => 2,
        [.., b'\r' | b'\n'] => 1,
        _ => 0,
    };
    record.split_at(record.len() - length)
}

/// The position behind the first `count` lines, if `text` has so many line ends.
pub(super) fn skip_lines(text: &[u8], count: u64) -> Option<usize> {
    (0..count).try_fold(0, |at, _| Some(next_line_end(text, at)?.1))
}

/// Moves each of the ascending `bounds` from a line's start in `from` to the same line's in `to`.
pub(super) fn move_bounds(bounds: &mut [u32], from: &[u8], to: &[u8]) {
    let next = |text: &[u8], at| next_line_end(text, at).map_or(text.len(), |(_, next)| next);
    let (mut old, mut new) = (0, 0);
    for bound in bounds {
        while old < *bound as usize {
            (old, new) = (next(from, old), next(to, new));
        }
        *bound = new as u32;
    }
}

/// The length at which text that was too short at `length` is read again. Waiting for a long one to
/// double keeps the time linear.
pub(super) fn reread_at(length: usize) -> usize {
    const EAGER_BYTES: usize = 256 << 10;
    if length < EAGER_BYTES { length + 1 } else { 2 * length }
}
