//! Does a task for each row of a piece of text.

use std::convert::Infallible;

use super::block::Block;
use super::reader::PieceReader;
use super::tag::Tagger;
use crate::Fault;
use crate::files::route::{Engine, Sheet, Task};

/// A block has a bitmap for each stream. With more, the index serves rows faster one by one.
const MOST_STREAMS_FOR_BLOCKS: usize = 20_000;

pub(super) struct Worker<'t> {
    engine: Engine,
    tagger: Option<&'t Tagger>,
    pub(super) sheet: Sheet,
}

impl<'t> Worker<'t> {
    pub(super) fn new(task: &Task, tagger: Option<&'t Tagger>) -> Worker<'t> {
        Worker { engine: task.engine(), tagger, sheet: Sheet::new(task.streams().len()) }
    }

    pub(super) fn fill_sheet(&mut self, reader: &mut PieceReader, bytes: &[u8], is_last: bool) {
        self.sheet.clear();
        reader.read(bytes, is_last, &mut |block| self.add_block(block));
        self.sheet.selection.close_block();
        if let Some(tagger) = self.tagger {
            let mut outputs = vec![Vec::new(); reader.records.len()];
            for output in self.sheet.selection.outputs() {
                self.sheet.selection.rows(output).for_each(|row| outputs[row].push(output as u32));
            }
            for (record, outputs) in outputs.iter_mut().enumerate().filter(|(_, it)| !it.is_empty())
            {
                outputs.sort_unstable();
                tagger.write(reader, bytes, record, outputs, &mut self.sheet.printed);
            }
        }
    }

    fn add_block(&mut self, block: &Block) {
        if let Engine::Route(vm) = &mut self.engine
            && vm.router().streams().len() <= MOST_STREAMS_FOR_BLOCKS
        {
            let Ok(()) =
                self.sheet.add_batch::<Infallible>(block.first, block.skipped, |on_failure| {
                    Ok(vm.route_columns(&block.columns, block.len, on_failure))
                });
            return;
        }
        for (record, fault) in block.rows() {
            match fault {
                None => self.add_row(block, record),
                Some(fault) => self.add_malformed(block, record, fault),
            }
        }
    }

    fn add_row(&mut self, block: &Block, record: usize) {
        let (sheet, row) = (&mut self.sheet, block.columns.row(record));
        match &mut self.engine {
            Engine::Route(vm) => {
                let outcome = vm.route(&row);
                sheet.add(block.first + record, outcome);
            }
            Engine::Print(expression, notation) => {
                let value = expression.text(&row);
                sheet.add_value(block.first + record, value.as_ref().copied(), *notation);
            }
        }
    }

    fn add_malformed(&mut self, block: &Block, record: usize, fault: &Fault) {
        self.sheet.add_malformed(block.first + record, fault);
        if let Engine::Print(_, notation) = &self.engine {
            notation.write_line(Err(fault), &mut self.sheet.printed);
        }
    }
}
