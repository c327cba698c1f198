//! Routing Arrow batches.

pub(super) mod decoding;
mod expression;
mod matches;
mod outcome;
mod tally;

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;

pub use self::matches::BatchMatches;
use self::matches::MatchLists;
pub use self::outcome::BatchOutcome;
use self::outcome::Bitmaps;
use self::tally::Tally;
use super::compile::Compiled;
use super::{Failure, Vm};
use crate::index::{Entry, Matches, Shortlist};
use crate::value::{Scratch, Timestamp};
use crate::vector::{BLOCK_ROWS, Rows};
use crate::vm::batch::{BlockVm, Columns, OverBudget};

/// Once a block's vectors take this much, they are dropped before the next stream runs.
const KEPT_BYTES: usize = 4 << 20;

fn blocks(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(BLOCK_ROWS).map(move |start| start..len.min(start + BLOCK_ROWS))
}

impl Vm {
    /// Routes every row of `batch`, with the outcomes that [`Vm::route`] would give.
    ///
    /// Columns are found by name, and only those that the conditions read need be there. It is an
    /// error if one is missing, or has a type that SQL has no counterpart for.
    ///
    /// ```
    /// use arrow_array::record_batch;
    /// use rowshunt::{Router, Schema};
    ///
    /// let batch = record_batch!(("total", Int32, [5, 50, 500]))?;
    /// let schema = Schema::from_arrow(&batch.schema());
    /// let router = Router::builder(&schema).stream("large", "total > 10").build()?;
    ///
    /// let outcome = router.vm().route_batch(&batch)?;
    /// assert_eq!(outcome.stream(0), vec![false, true, true].into());
    /// assert_eq!(outcome.default().true_count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn route_batch(&mut self, batch: &RecordBatch) -> Result<BatchOutcome, ArrowError> {
        let mut failures = Vec::new();
        let keep = |row, failure: &Failure| failures.push((row, failure.clone()));
        let mut outcome = self.route_batch_with(batch, keep)?;
        outcome.failures = failures;
        Ok(outcome)
    }

    /// As [`Vm::route_batch`], but each failure goes to `on_failure` with its row, in the same order,
    /// and is not kept. So memory stays flat even where every stream fails on every row.
    pub fn route_batch_with(
        &mut self,
        batch: &RecordBatch,
        mut on_failure: impl FnMut(usize, &Failure),
    ) -> Result<BatchOutcome, ArrowError> {
        let columns = Columns::new(batch, self.router.fields())?;
        Ok(self.route_columns(&columns, batch.num_rows(), &mut on_failure))
    }

    /// As [`Vm::route_batch`], but gives each row's streams as a list. With many streams, that takes
    /// far less memory than a bitmap for each.
    ///
    /// ```
    /// use arrow_array::record_batch;
    /// use rowshunt::{Router, Schema};
    ///
    /// let batch = record_batch!(("total", Int32, [5, 50, 500]))?;
    /// let streams = [("large", "total > 10"), ("huge", "total > 100")];
    /// let router = Router::builder(&Schema::from_arrow(&batch.schema())).streams(streams).build()?;
    ///
    /// let matches = router.vm().match_batch(&batch)?;
    /// assert!(matches.row(0).is_empty());
    /// assert_eq!(matches.row(2), [0, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn match_batch(&mut self, batch: &RecordBatch) -> Result<BatchMatches, ArrowError> {
        let mut failures = Vec::new();
        let keep = |row, failure: &Failure| failures.push((row, failure.clone()));
        let mut matches = self.match_batch_with(batch, keep)?;
        matches.failures = failures;
        Ok(matches)
    }

    /// As [`Vm::match_batch`], but each failure goes to `on_failure` with its row, and is not kept.
    pub fn match_batch_with(
        &mut self,
        batch: &RecordBatch,
        mut on_failure: impl FnMut(usize, &Failure),
    ) -> Result<BatchMatches, ArrowError> {
        let (columns, len) = (Columns::new(batch, self.router.fields())?, batch.num_rows());
        let mut lists = MatchLists::new(len);
        let mut add = |block, tally: &Tally| lists.add_block(block, tally);
        self.route_blocks(&columns, len, &mut on_failure, &mut add);
        lists.finish()
    }

    pub(crate) fn route_columns(
        &mut self,
        columns: &Columns<'_>,
        len: usize,
        on_failure: &mut dyn FnMut(usize, &Failure),
    ) -> BatchOutcome {
        let mut bitmaps = Bitmaps::new(self.router.streams().len(), len);
        let mut add = |block, tally: &Tally| bitmaps.add_block(block, tally);
        self.route_blocks(columns, len, on_failure, &mut add);
        bitmaps.finish()
    }

    fn route_blocks(
        &mut self,
        columns: &Columns<'_>,
        len: usize,
        on_failure: &mut dyn FnMut(usize, &Failure),
        on_block: &mut dyn FnMut(Range<usize>, &Tally),
    ) {
        let mut tally = Tally::new(self.router.streams().len());
        let indexed = self.router.0.block_index.is_some();
        let mut shortlist = indexed.then(|| Shortlist::new(self.router.streams().len()));
        self.with_clock_stopped(|vm| {
            for rows in blocks(len) {
                tally.clear();
                let routed = vm.route_block(columns, rows.clone(), shortlist.as_mut(), &mut tally);
                let routed = routed.unwrap_or_else(|OverBudget| {
                    tally.clear();
                    Rows::NONE
                });
                let mut failures = tally.take_failures().into_iter().peekable();
                let mut report_until = |end, on_failure: &mut dyn FnMut(usize, &Failure)| {
                    while let Some((row, failure)) = failures.next_if(|(row, _)| *row < end) {
                        on_failure(rows.start + row, &failure);
                    }
                };
                (Rows::first(rows.len()) - routed).for_each(|row| {
                    report_until(row, on_failure);
                    let outcome = vm.route(&columns.row(rows.start + row));
                    tally.record(row, outcome);
                    outcome
                        .failures()
                        .iter()
                        .for_each(|failure| on_failure(rows.start + row, failure));
                });
                report_until(rows.len(), on_failure);
                on_block(rows, &tally);
            }
        });
    }

    /// Routes one row of `batch`. For many rows, [`Vm::route_batch`] is much faster.
    ///
    /// # Panics
    /// If the batch has no such row.
    pub fn route_batch_row(
        &mut self,
        batch: &RecordBatch,
        row: usize,
    ) -> Result<super::Outcome<'_>, ArrowError> {
        let columns = Columns::new(batch, self.router.fields())?;
        Ok(self.route(&columns.row(row)))
    }

    fn with_clock_stopped<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let fixed = self.scratch.fix_now(None);
        self.scratch.fix_now(Some(fixed.unwrap_or_else(Timestamp::now)));
        let result = work(self);
        self.scratch.fix_now(fixed);
        result
    }

    /// Routes a block on the batch VM, and gives the rows that are done. The others need the row VM.
    fn route_block(
        &mut self,
        columns: &Columns<'_>,
        rows: Range<usize>,
        shortlist: Option<&mut Shortlist>,
        tally: &mut Tally,
    ) -> Result<Rows, OverBudget> {
        if !columns.suit_a_block(rows.clone(), &self.router.0.decoded_fields) {
            return Ok(Rows::NONE);
        }
        let (compiled, scratch, all) =
            (&*self.router.0, &mut self.scratch, Rows::first(rows.len()));
        let (Some(shortlist), Some((index, keys))) = (shortlist, &compiled.block_index) else {
            let entry = Entry { matches: Rows::NONE, candidates: all };
            let streams = (0..compiled.starts.len()).map(|stream| (stream, &entry));
            return run_streams(compiled, columns, rows, streams, scratch, tally).map(|()| all);
        };
        scratch.reset();
        let mut machine = BlockVm::new(&compiled.program, columns, rows.clone(), scratch);
        let matches = (!compiled.first_match).then_some(&mut *tally);
        let (keys, routed) = machine.key_columns(index, keys)?;
        shortlist.look_up(index, &keys, (routed, rows.len()), scratch, matches);
        drop(machine);
        run_streams(compiled, columns, rows, shortlist.iter(), scratch, tally).map(|()| routed)
    }
}

/// Runs some streams' conditions in order, each for some rows of a block.
fn run_streams<'r>(
    compiled: &Compiled,
    columns: &Columns<'_>,
    rows: Range<usize>,
    streams: impl Iterator<Item = (usize, &'r Entry)>,
    scratch: &mut Scratch,
    tally: &mut Tally,
) -> Result<(), OverBudget> {
    let mut streams = streams.peekable();
    scratch.reset();
    while streams.peek().is_some() {
        scratch.release().map_err(|_| OverBudget)?;
        let mut machine = BlockVm::new(&compiled.program, columns, rows.clone(), scratch);
        for (stream, entry) in streams.by_ref() {
            let mut active = entry.candidates;
            if compiled.first_match {
                tally.add_rows(stream, &(entry.matches - *tally.decided()));
                active = active - *tally.decided();
            }
            if active.is_empty() {
                continue;
            }
            tally.add_rows(stream, &machine.holds(compiled.starts[stream], active)?);
            for (row, stop) in machine.stops.drain(..) {
                tally.add_failure(row, Failure::new(compiled, stream, stop))?;
            }
            if scratch.used() > KEPT_BYTES {
                break;
            }
        }
    }
    Ok(())
}
