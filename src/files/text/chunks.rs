//! Cuts an input into pieces for the threads.

use super::csv::{Header, likely_record_end};
use super::head::{Head, RowLayout};
use super::lines::{last_line_end, split_line_end};
use crate::files::Error;
use crate::files::read::InputBytes;
use crate::files::run::Run;

/// Fills `buffer` with the next piece. It ends at a line end, and probably at a record's end.
pub(super) fn read_chunk(
    source: &mut InputBytes,
    head: &Head,
    run: &Run,
    buffer: &mut Vec<u8>,
) -> Result<(), Error> {
    // Overwriting the last piece saves clearing the buffer.
    let mut filled = source.buffered.len();
    buffer.resize(buffer.len().max(filled), 0);
    buffer[..filled].copy_from_slice(&source.buffered);
    let has_rows_waiting = source.is_live && last_line_end(&source.buffered).is_some();
    source.buffered.clear();
    source.fill(buffer, filled, if has_rows_waiting { 0 } else { run.chunk_bytes })?;
    let mut searched = 0;
    while !source.has_ended {
        if let Some(end) = last_line_end(&buffer[searched..]) {
            let end = match &head.layout {
                RowLayout::Csv(Header { dialect, .. }) => {
                    likely_record_end(&buffer[..searched + end], *dialect)
                }
                _ => searched + end,
            };
            source.buffered.extend(buffer.drain(end..));
            break;
        }
        if buffer.len() > run.limits.record_bytes {
            // The record is refused in its turn, when its line number is known.
            break;
        }
        filled = buffer.len();
        searched = filled.saturating_sub(1);
        source.fill(buffer, filled, run.chunk_bytes)?;
    }
    Ok(())
}

/// Ends an input's last line, so that another input's rows can follow it.
pub(super) fn supply_line_end(text: &mut Vec<u8>, line_end: &[u8]) {
    if let ([_, ..], []) = split_line_end(text) {
        text.extend(line_end);
    }
}
