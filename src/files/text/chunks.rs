//! Cuts the inputs, one after the other, into pieces for the threads.

use std::path::{Path, PathBuf};

use super::csv::{Header, likely_record_end};
use super::head::{Head, Layout};
use super::lines::{last_line_end, split_line_end};
use crate::files::read::{Source, can_reopen};
use crate::files::run::Run;
use crate::files::{Error, Format, Place};
use crate::{Field, Schema};

pub(in crate::files) struct TextInput<'r> {
    pub(super) run: &'r Run<'r>,
    /// That of the first input that is not empty.
    pub(super) head: Head,
    wanted: Vec<String>,
    /// `None` between inputs.
    current: Option<Source>,
    /// Where the current input's rows begin, until its first piece has been taken.
    start: Option<Place>,
    later: &'r [PathBuf],
    /// About the heads of the inputs so far.
    pub(super) warnings: Vec<String>,
}

/// What is known about a piece besides its bytes.
pub(super) struct Chunk {
    /// Its place, if it is an input's first.
    pub(super) start: Option<Place>,
    /// Whether it is an input's last.
    pub(super) is_last: bool,
}

impl<'r> TextInput<'r> {
    pub(in crate::files) fn open(
        run: &'r Run<'r>,
        mut source: Source,
        fields_named: impl FnOnce() -> Vec<String>,
    ) -> Result<TextInput<'r>, Error> {
        let wanted = fields_named();
        let mut later = &run.job.inputs[1..];
        let mut head = Head::read(&mut source, &wanted, run)?;
        while let (Layout::Empty, [next, rest @ ..]) = (&head.layout, later) {
            (source, later) = (Source::open(next, run)?, rest);
            head = Head::read(&mut source, &wanted, run)?;
        }
        let start = Some(head.end());
        if run.job.has_header && !later.is_empty() && matches!(head.layout, Layout::Csv(_)) {
            supply_line_end(&mut head.text, &head.line_end);
        }
        let warnings = head.warning().into_iter().collect();
        let input = TextInput { run, head, wanted, current: Some(source), start, later, warnings };
        // A stray input is refused before any row is written.
        let mut checkable = later.iter().filter(|path| can_reopen(path));
        run.without_progress(|| checkable.try_for_each(|path| input.open_later(path).map(drop)))?;
        Ok(input)
    }

    fn open_later(&self, path: &Path) -> Result<(Source, Head), Error> {
        let mut source = Source::open(path, self.run)?;
        let head = Head::read(&mut source, &self.wanted, self.run)?;
        self.head.check_same(&head)?;
        Ok((source, head))
    }

    pub(in crate::files) fn format(&self) -> Format {
        match &self.head.layout {
            Layout::Json => Format::JsonLines,
            Layout::Csv(header) if header.dialect.delimiter == b'\t' => Format::Tsv,
            Layout::Csv(_) | Layout::Empty => Format::Csv,
        }
    }

    pub(in crate::files) fn has_cells(&self) -> bool {
        matches!(self.head.layout, Layout::Csv(_))
    }

    pub(in crate::files) fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        self.head.schema(declared, self.run.job.has_header)
    }

    pub(in crate::files) fn describe_header(&self) -> Option<String> {
        self.head.describe(self.run.job.has_header)
    }

    /// Fills `buffer` with the next piece. It ends at a line end, and probably at a record's end.
    pub(super) fn next_chunk(&mut self, buffer: &mut Vec<u8>) -> Result<Option<Chunk>, Error> {
        self.run.control.check()?;
        let mut source = match (self.current.take(), self.later) {
            (Some(source), _) => source,
            (None, []) => return Ok(None),
            (None, [next, rest @ ..]) => {
                // Should this input fail, no other thread may go on to the next.
                self.later = &[];
                let (source, head) = self.open_later(next)?;
                (self.start, self.later) = (Some(head.end()), rest);
                self.warnings.extend(head.warning());
                source
            }
        };
        let later = std::mem::take(&mut self.later);
        self.read_lines(&mut source, buffer)?;
        self.later = later;
        let is_last = source.has_ended;
        if !is_last {
            self.current = Some(source);
        } else if !later.is_empty() {
            supply_line_end(buffer, &self.head.line_end);
        }
        Ok(Some(Chunk { start: self.start.take(), is_last }))
    }

    fn read_lines(&self, source: &mut Source, buffer: &mut Vec<u8>) -> Result<(), Error> {
        // Overwriting the last piece saves clearing the buffer.
        let mut filled = source.buffered.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&source.buffered);
        let has_rows_waiting = source.is_live && last_line_end(&source.buffered).is_some();
        source.buffered.clear();
        source.fill(buffer, filled, if has_rows_waiting { 0 } else { self.run.chunk_bytes })?;
        let mut searched = 0;
        while !source.has_ended {
            if let Some(end) = last_line_end(&buffer[searched..]) {
                let end = match &self.head.layout {
                    Layout::Csv(Header { dialect, .. }) => {
                        likely_record_end(&buffer[..searched + end], *dialect)
                    }
                    _ => searched + end,
                };
                source.buffered.extend(buffer.drain(end..));
                break;
            }
            if buffer.len() > self.run.limits.record_bytes {
                // It is refused in its turn, when its line number is known.
                break;
            }
            filled = buffer.len();
            searched = filled.saturating_sub(1);
            source.fill(buffer, filled, self.run.chunk_bytes)?;
        }
        Ok(())
    }
}

fn supply_line_end(text: &mut Vec<u8>, line_end: &[u8]) {
    if let ([_, ..], []) = split_line_end(text) {
        text.extend(line_end);
    }
}
