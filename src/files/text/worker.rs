//! Does a task for each row of a piece of text.

use super::reader::{Reader, Visitor};
use super::tag::Tagger;
use crate::files::sheet::Sheet;
use crate::files::task::{Engine, Task};
use crate::{Fault, Row};

pub(super) struct Worker<'t> {
    engine: Engine,
    tagger: Option<&'t Tagger<'t>>,
    pub(super) sheet: Sheet,
}

impl<'t> Worker<'t> {
    pub(super) fn new(task: &Task, tagger: Option<&'t Tagger>) -> Worker<'t> {
        Worker { engine: task.engine(), tagger, sheet: Sheet::new(task.streams().len()) }
    }

    pub(super) fn fill_sheet(&mut self, reader: &mut Reader, bytes: &[u8], is_last: bool) {
        self.sheet.clear();
        reader.read(bytes, is_last, self);
        self.sheet.selection.close_block();
    }
}

impl Visitor for Worker<'_> {
    #[inline(always)]
    fn row(&mut self, record: usize, text: &[u8], row: &impl Row) {
        let sheet = &mut self.sheet;
        match &mut self.engine {
            Engine::Route(vm) => {
                let outcome = vm.route(row);
                sheet.add(record, outcome);
                if let Some(tagger) = self.tagger {
                    tagger.write_routed(text, outcome, &mut sheet.printed);
                }
            }
            Engine::Print(expression, notation) => {
                let value = expression.text(row);
                sheet.add_value(record, value.as_ref().copied(), *notation);
            }
        }
    }

    fn malformed(&mut self, record: usize, text: &[u8], fault: Fault) {
        self.sheet.add_malformed(record, &fault);
        let out = &mut self.sheet.printed;
        match (&self.engine, self.tagger) {
            (Engine::Route(_), None) => {}
            (Engine::Route(_), Some(tagger)) => tagger.write_malformed(text, out),
            (Engine::Print(_, notation), _) => notation.write_line(Err(&fault), out),
        }
    }
}
