//! The block loop's calls, and the rows that they fail.

use super::whole_call::WholeCall;
use super::{BlockVm, OverBudget, Run};
use crate::bytecode::Address;
use crate::ir::Kernel;
use crate::value::{Fault, Value};
use crate::vector::{BlockCall, Rows, Vector};
use crate::vm::Stop;
use crate::vm::batch::operand::Operand;

impl<'a> BlockVm<'a> {
    pub(super) fn pop_vectors(&mut self, count: u32) -> &'a [Vector<'a>] {
        let scratch = self.scratch;
        let operands = self.stack.drain(self.stack.len() - count as usize..);
        scratch.arena().alloc_slice_fill_iter(operands.map(|operand| operand.into_vector(scratch)))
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

    pub(super) fn stop(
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
