//! What one thread has found out about one piece of input.

use std::fmt;

use super::log::FailureNotes;
use super::notation::Notation;
use super::selection::Selection;
use crate::files::watcher::Watcher;
use crate::value::{Fault, fault};
use crate::{BatchOutcome, Failure, Outcome};

/// Further causes are counted as one, so that memory is flat however many rows fail.
const MOST_CAUSES: usize = 32;

pub(crate) struct Sheet<'s> {
    pub(crate) rows: u64,
    pub(crate) selection: Selection,
    /// The lines of a task that prints values.
    pub(crate) printed: Vec<u8>,
    /// In the order of their first rows.
    pub(crate) causes: Vec<Noted>,
    /// Each failed row, and the first of its causes.
    failed_rows: Vec<(u32, u32)>,
    /// Each single failure, if the run keeps a log.
    pub(crate) notes: Option<FailureNotes<'s>>,
    watcher: &'s dyn Watcher,
    streams: usize,
}

/// What the rows that fail in one way have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reason {
    fault: Fault,
    /// The part of a condition; none if the record itself is at fault.
    part: String,
}

pub(crate) struct Noted {
    pub(crate) reason: Reason,
    /// The first row's whole message.
    pub(crate) example: String,
    pub(crate) rows: u64,
    pub(crate) first_row: usize,
    last_row: usize,
}

impl<'s> Sheet<'s> {
    pub(crate) fn new(
        streams: &'s [String],
        keeps_log: bool,
        watcher: &'s dyn Watcher,
    ) -> Sheet<'s> {
        Sheet {
            rows: 0,
            selection: Selection::new(streams.len() + 2),
            printed: Vec::new(),
            causes: Vec::new(),
            failed_rows: Vec::new(),
            notes: keeps_log.then(|| FailureNotes::new(streams)),
            watcher,
            streams: streams.len(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.rows = 0;
        self.selection.clear();
        self.printed.clear();
        self.causes.clear();
        self.failed_rows.clear();
        self.notes.iter_mut().for_each(FailureNotes::clear);
    }

    pub(crate) fn failed_output(&self) -> usize {
        self.streams + 1
    }

    pub(crate) fn failed_rows(&self) -> impl Iterator<Item = (usize, &Reason)> {
        self.failed_rows.iter().map(|&(row, at)| (row as usize, &self.causes[at as usize].reason))
    }

    #[inline]
    pub(crate) fn add(&mut self, row: usize, outcome: Outcome<'_>) {
        self.rows += 1;
        self.selection.add(row, outcome.matched());
        if !outcome.failures().is_empty() {
            self.add_failed(row, outcome.failures());
        } else if outcome.is_default() {
            self.selection.add(row, [self.streams].into_iter());
        }
    }

    #[cold]
    fn add_failed(&mut self, row: usize, failures: &[Failure]) {
        self.selection.add(row, [self.failed_output()].into_iter());
        failures.iter().for_each(|failure| self.note_failure(row, failure));
    }

    /// Adds the rows from `first` on, which must be a multiple of 64. `route` routes them, and tells
    /// of each failure. The outcomes of `skipped` ones do not count: those fail if they have a
    /// fault, and otherwise are no rows.
    pub(crate) fn add_batch(
        &mut self,
        first: usize,
        skipped: &[(usize, Option<Fault>)],
        route: impl FnOnce(&mut dyn FnMut(usize, &Failure)) -> BatchOutcome,
    ) {
        let mut unnoted = skipped;
        let outcome = route(&mut |row, failure| {
            let earlier;
            (earlier, unnoted) = unnoted.split_at(unnoted.partition_point(|(at, _)| *at < row));
            self.note_skipped(first, earlier);
            if unnoted.first().is_none_or(|(at, _)| *at != row) {
                self.note_failure(first + row, failure);
            }
        });
        self.note_skipped(first, unnoted);

        let len = outcome.default().len();
        let (mut ignored, mut malformed) = (vec![0; len.div_ceil(64)], vec![0; len.div_ceil(64)]);
        for (row, fault) in skipped {
            ignored[row / 64] |= 1 << (row % 64);
            malformed[row / 64] |= u64::from(fault.is_some()) << (row % 64);
        }
        self.rows += (len - skipped.iter().filter(|(_, fault)| fault.is_none()).count()) as u64;
        for (output, words) in outcome.bitmap_words().enumerate() {
            let is_failed = output == self.failed_output();
            // Of many streams, most have no row in a block.
            if !is_failed && words.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            for (at, &bits) in words.iter().enumerate() {
                let bits =
                    u64::from_le(bits) & !ignored[at] | if is_failed { malformed[at] } else { 0 };
                self.selection.add_block(output, first / 64 + at, bits);
            }
        }
    }

    fn note_skipped(&mut self, first: usize, skipped: &[(usize, Option<Fault>)]) {
        for (row, fault) in skipped {
            fault.iter().for_each(|fault| self.note(first + row, None, fault, "", fault));
        }
    }

    pub(crate) fn add_all_default(&mut self, rows: usize) {
        self.rows = rows as u64;
        for block in 0..rows.div_ceil(64) {
            let bits = u64::MAX >> (64 * (block + 1)).saturating_sub(rows);
            self.selection.add_block(self.streams, block, bits);
        }
    }

    pub(super) fn print_value(
        &mut self,
        row: usize,
        value: Result<Option<&str>, &Failure>,
        notation: Notation,
    ) {
        self.rows += 1;
        match value {
            Ok(text) => notation.write_line(Ok(text), &mut self.printed),
            Err(failure) => {
                self.print_cause(failure, notation);
                self.add_failed(row, std::slice::from_ref(failure));
            }
        }
    }

    pub(super) fn print_malformed(&mut self, row: usize, fault: &Fault, notation: Notation) {
        self.print_cause(fault, notation);
        self.add_malformed(row, fault);
    }

    fn print_cause(&mut self, cause: &dyn fmt::Display, notation: Notation) {
        notation.write_line(Err(&self.watcher.respell(cause.to_string())), &mut self.printed);
    }

    /// Adds a record that cannot be split into fields.
    pub(crate) fn add_malformed(&mut self, row: usize, fault: &Fault) {
        self.rows += 1;
        self.selection.add(row, [self.failed_output()].into_iter());
        self.note(row, None, fault, "", fault);
    }

    fn note_failure(&mut self, row: usize, failure: &Failure) {
        self.note(row, Some(failure.stream()), failure.fault(), failure.part(), failure);
    }

    fn note(
        &mut self,
        row: usize,
        stream: Option<usize>,
        fault: &Fault,
        part: &str,
        example: &dyn fmt::Display,
    ) {
        if let Some(notes) = &mut self.notes {
            notes.add(row, stream, fault, &self.watcher.respell(example.to_string()));
        }
        let is_same = |cause: &Noted| cause.reason.part == part && cause.reason.fault == *fault;
        let at = self.causes.iter().position(is_same).unwrap_or(self.causes.len().min(MOST_CAUSES));
        match self.causes.get_mut(at) {
            Some(cause) => {
                cause.rows += u64::from(cause.last_row != row);
                cause.last_row = row;
            }
            None => {
                let reason = Reason { fault: fault.clone(), part: part.to_owned() }.at(at);
                let example = example.to_string();
                self.causes.push(Noted { reason, example, rows: 1, first_row: row, last_row: row });
            }
        }
        if self.failed_rows.last().is_none_or(|&(last, _)| last as usize != row) {
            self.failed_rows.push((row as u32, at as u32));
        }
    }
}

impl Reason {
    /// This reason as number `position` in a list, where the last place stands for all the rest.
    pub(crate) fn at(self, position: usize) -> Reason {
        if position < MOST_CAUSES { self } else { Reason::various() }
    }

    pub(crate) fn various() -> Reason {
        Reason { fault: fault!("VARIOUS", "one of many causes"), part: String::new() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part.as_str() {
            "" => self.fault.fmt(f),
            part => write!(f, "`{part}` fails: {}", self.fault),
        }
    }
}
