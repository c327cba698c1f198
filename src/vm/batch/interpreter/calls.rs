//! The block loop's calls, and the rows that they fail.

use super::whole_call::WholeCall;
use super::{BlockVm, OverBudget, Run};
use crate::bytecode::Address;
use crate::ir::Kernel;
use crate::value::{Fault, Value};
use crate::vector::{BlockCall, Lanes, Rows, Vector};
use crate::vm::batch::operand::Operand;
use crate::vm::{KeptValues, Machine, Stop};

impl<'a> BlockVm<'a> {
    fn pop_vectors(&mut self, count: u32) -> &'a [Vector<'a>] {
        let (len, scratch) = (self.len, self.scratch);
        let operands = self.stack.drain(self.stack.len() - count as usize..);
        scratch
            .arena()
            .alloc_slice_fill_iter(operands.map(|operand| operand.into_vector(len, scratch)))
    }

    pub(crate) fn call(
        &mut self,
        kernel: &Kernel,
        count: u32,
        address: Address,
        active: &mut Rows,
    ) -> Run<Operand<'a>> {
        let base = self.stack.len() - count as usize;
        self.pay_for_call(kernel, &self.stack[base..], active)?;
        let whole = WholeCall { kernel, len: self.len, active, scratch: self.scratch };
        if let Some(result) = whole.run(&self.stack[base..]) {
            self.stack.truncate(base);
            return Ok(result);
        }
        let (arguments, mut faults) = (self.pop_vectors(count), Vec::new());
        let mut block =
            BlockCall { len: self.len, active, scratch: self.scratch, faults: &mut faults };
        let result = kernel.run_block(arguments, &mut block);
        for (row, fault) in faults {
            self.stop(
                row,
                fault,
                address,
                self.scratch.collect(arguments.iter().map(|vector| vector.get(row))),
            )?;
            active.remove(row);
        }
        Ok(Operand::Plain(result))
    }

    /// Lambdas run a row at a time.
    pub(crate) fn apply(
        &mut self,
        application: u32,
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
        let mut machine = Machine::new(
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
            match machine.apply(&program.applications[application as usize], values, address) {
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

    fn stop(
        &mut self,
        row: usize,
        fault: Fault,
        address: Address,
        values: &'a [Value<'a>],
    ) -> Run<()> {
        if fault.is_limit() {
            return Err(OverBudget);
        }
        self.stops.push((row, Stop { fault, address, values }));
        Ok(())
    }
}
