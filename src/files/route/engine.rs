//! Does a task for a block of rows.

use super::keys::Keys;
use super::notation::Notation;
use super::plan::{Plan, Task};
use super::sheet::Sheet;
use crate::value::fault;
use crate::vm::batch::Columns;
use crate::{Expression, Fault, Value, Vm};

/// A block has a bitmap for each stream. With more streams, the index serves rows faster one by one.
const MOST_STREAMS_FOR_BLOCKS: usize = 20_000;

/// Some neighbouring rows of a piece, with the fields that are read laid out as columns.
pub(crate) struct Block<'b> {
    /// The number of its first row in the piece, which is a multiple of 64. Blank lines count.
    pub(crate) first: usize,
    pub(crate) len: usize,
    pub(crate) columns: Columns<'b>,
    /// The rows that must not be routed, in order.
    pub(crate) skipped: &'b [Skipped],
}

/// A row's number in its block, and why it is malformed. Without a fault, it is no row at all.
pub(crate) type Skipped = (usize, Option<Fault>);

impl Block<'_> {
    /// The rows that are not blank, each with its fault if it is malformed.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, Option<&Fault>)> {
        let mut skipped = self.skipped.iter().peekable();
        (0..self.len).filter_map(move |row| match skipped.next_if(|(at, _)| *at == row) {
            Some((_, fault)) => Some((row, Some(fault.as_ref()?))),
            None => Some((row, None)),
        })
    }

    /// Calls `work` with a column added for each of the fields that are the same in all rows.
    pub(crate) fn with_constants(
        self,
        constants: &[(usize, Option<String>)],
        work: impl FnOnce(Block<'_>),
    ) {
        let values: Vec<_> = constants
            .iter()
            .map(|(_, text)| vec![text.as_deref().map_or(Value::Null, Value::Text); self.len])
            .collect();
        let mut block: Block<'_> = self;
        for ((field, _), values) in constants.iter().zip(&values) {
            block.columns.add_values(*field, values);
        }
        work(block);
    }
}

/// One thread's means of running a plan.
pub(crate) struct Engine<'t> {
    task: Task<'t>,
    vm: Vm,
    expressions: Vec<Expression>,
}

impl<'t> Engine<'t> {
    pub(crate) fn new(plan: &Plan, task: Task<'t>) -> Engine<'t> {
        Engine { task, vm: plan.router.vm(), expressions: plan.expressions() }
    }

    pub(crate) fn add_block(&mut self, block: Block<'_>, sheet: &mut Sheet, keys: &mut Keys) {
        debug_assert!(block.first.is_multiple_of(64));
        match self.task {
            Task::Print(_, notation) => self.print(&block, notation, sheet),
            Task::Route { by: [] } => self.route(&block, sheet),
            Task::Route { by } => {
                let skipped = self.add_keys(&block, by, keys);
                self.route(&Block { skipped: &skipped, ..block }, sheet);
            }
        }
    }

    fn route(&mut self, block: &Block<'_>, sheet: &mut Sheet) {
        if self.vm.router().streams().len() <= MOST_STREAMS_FOR_BLOCKS {
            return sheet.add_batch(block.first, block.skipped, |on_failure| {
                self.vm.route_columns(&block.columns, block.len, on_failure)
            });
        }
        for (row, fault) in block.rows() {
            match fault {
                None => sheet.add(block.first + row, self.vm.route(&block.columns.row(row))),
                Some(fault) => sheet.add_malformed(block.first + row, fault),
            }
        }
    }

    /// Gives the rows that must not be routed. A row without a key has no place in any stream.
    fn add_keys(
        &mut self,
        block: &Block,
        by: &[(String, String)],
        keys: &mut Keys,
    ) -> Vec<Skipped> {
        let mut skipped = block.skipped.to_vec();
        keys.extend_to(block.first + block.len);
        for (expression, (name, _)) in self.expressions.iter_mut().zip(by) {
            expression.for_each_text(&block.columns, block.len, |row, value| match value {
                Ok(text) => keys.add(block.first + row, text),
                Err(failure) => {
                    let (code, message) = (failure.fault().code(), failure.fault().message());
                    let part = failure.part();
                    let fault = fault!(code, "`{part}` fails for the folder `{name}`: {message}");
                    skipped.push((row, Some(fault)));
                }
            });
        }
        skipped.sort_by_key(|(row, _)| *row);
        skipped.dedup_by_key(|(row, _)| *row);
        skipped
    }

    fn print(&mut self, block: &Block<'_>, notation: Notation, sheet: &mut Sheet) {
        let mut skipped = block.skipped.iter().peekable();
        self.expressions[0].for_each_text(&block.columns, block.len, |row, value| {
            match skipped.next_if(|(at, _)| *at == row) {
                None => sheet.print_value(block.first + row, value, notation),
                Some((_, Some(fault))) => sheet.print_malformed(block.first + row, fault, notation),
                Some((_, None)) => {}
            }
        });
    }
}
