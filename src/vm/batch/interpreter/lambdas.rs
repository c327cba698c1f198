//! Calls of functions that take lambdas.

use super::{BlockVm, OverBudget, Run, truths};
use crate::bytecode::{Address, Application};
use crate::value::Value;
use crate::vector::{Lanes, Rows, Vector};
use crate::vm::batch::operand::{Operand, Truths};
use crate::vm::{KeptValues, RowVm, Stop};

impl<'a> BlockVm<'a> {
    pub(super) fn apply(
        &mut self,
        application: u32,
        count: u32,
        address: Address,
        active: &mut Rows,
    ) -> Run<Operand<'a>> {
        let application = &self.program.applications[application as usize];
        if let Some(truths) = self.quantify(application, active)? {
            self.pop();
            return Ok(Operand::boolean(truths, self.scratch));
        }
        self.apply_by_row(application, count, address, active).map(Operand::Plain)
    }

    /// Runs the predicate of `exists` or `forall` on the items of all the rows' lists, as if they
    /// were rows. `None` if an item fails: whether its row gets as far as that item is for the row
    /// VM to find out.
    fn quantify(&self, application: &Application, active: &Rows) -> Run<Option<Truths>> {
        let (Some(decisive), Some(Operand::Lazy(lists, _))) =
            (application.function.decisive, self.stack.last())
        else {
            return Ok(None);
        };
        // A lambda call on the row VM costs as much as a cheap predicate on some 30 rows' items.
        let Some(items) = lists.items(active, 30) else { return Ok(None) };
        let charge = |_| self.scratch.count_lambda_call(application.work);
        (0..items.longest_list()).try_for_each(charge).map_err(|_| OverBudget)?;
        let deciding = |items: &'a Operand<'a>, len| {
            let mut vm = BlockVm::new(self.program, self.fields.columns, 0..len, self.scratch);
            vm.parameter = Some(items);
            let (rows, answers) = vm.operand(application.lambdas[0].1, Rows::first(len)).ok()?;
            let answers = truths(&answers, &rows);
            vm.stops.is_empty().then(|| if decisive { answers } else { answers.negated() })
        };
        let any = items.any(&(lists.present & *active), deciding);
        Ok(any.map(|any| if decisive { any } else { any.negated() }))
    }

    fn apply_by_row(
        &mut self,
        application: &'a Application,
        count: u32,
        address: Address,
        active: &mut Rows,
    ) -> Run<Vector<'a>> {
        let (program, scratch, arguments) = (self.program, self.scratch, self.pop_vectors(count));
        let results = scratch.arena().alloc_slice_fill_copy(self.len, Value::Null);
        let values = scratch.arena().alloc_slice_fill_copy(arguments.len(), Value::Null);
        let mut stopped = Vec::new();
        let positions = scratch.arena().alloc_slice_fill_copy(program.shared.len(), 0);
        let mut kept = KeptValues::new(positions);
        let mut machine = RowVm::new(
            program,
            &*scratch.arena().alloc(self.fields.columns.row(0)),
            scratch,
            &mut kept,
        );
        let present = active.filter(|row| {
            if stopped.last().is_some_and(|(_, stop): &(_, Box<Stop<'_>>)| stop.fault.is_limit()) {
                return false;
            }
            machine.move_to(
                scratch.arena().alloc(self.fields.columns.row(self.fields.rows.start + row)),
            );
            values.iter_mut().zip(arguments).for_each(|(value, vector)| vector.get(row).put(value));
            match machine.apply(application, values, address) {
                Ok(value) => results[row] = value,
                Err(stop) => stopped.push((row, stop)),
            }
            !results[row].is_null()
        });
        for (row, stop) in stopped {
            self.stop(row, stop.fault, stop.address, stop.values)?;
            active.remove(row);
        }
        Ok(Vector { present, lanes: Lanes::Values(results) })
    }
}
