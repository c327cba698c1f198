//! Counting a block's work, so that no row gets more by coming in a batch.
//!
//! An instruction is charged for its costliest row. A block that runs out goes to the row VM, which
//! finds out whether any one row does.

use super::{BlockVm, OverBudget, Run};
use crate::ir::{Kernel, Test};
use crate::value::Value;
use crate::vector::{Lanes, Rows};
use crate::vm::batch::operand::Operand;

/// A program with no more calls or tests than this is not charged for the linear ones, as their
/// work cannot add up to much.
const FEW: usize = 32;

impl<'a> BlockVm<'a> {
    #[inline]
    pub(crate) fn pay_for_call(
        &self,
        kernel: &Kernel,
        arguments: &[Operand<'a>],
        active: &Rows,
    ) -> Run<()> {
        if self.program.kernels.len() <= FEW || kernel.ignores_sizes() {
            return Ok(());
        }
        let work = |value| kernel.work_on(value, self.scratch);
        arguments.iter().try_for_each(|argument| self.pay(argument, active, work))
    }

    #[inline]
    pub(crate) fn pay_for_test(
        &self,
        subject: &Operand<'a>,
        test: &Test,
        active: &Rows,
    ) -> Run<()> {
        if !self.counts(test) {
            return Ok(());
        }
        self.pay(subject, active, |value| match value {
            Value::Text(text) => test.work_on(text, self.scratch.work_left()),
            _ => 0,
        })
    }

    fn counts(&self, test: &Test) -> bool {
        match test {
            Test::Null | Test::Ranges(_) | Test::Texts(_) => false,
            Test::Like(like) if like.counts_characters() => like.searches(),
            Test::Like(like) => like.searches() && self.program.tests.len() > FEW,
            Test::Regex(_) => true,
            Test::Cased(cased) => self.program.tests.len() > FEW || self.counts(&cased.on_mapped),
        }
    }

    fn pay(
        &self,
        operand: &Operand<'a>,
        active: &Rows,
        work: impl Fn(Value<'a>) -> usize,
    ) -> Run<()> {
        let scratch = self.scratch;
        let (vector, rows) = match operand {
            Operand::Plain(vector) => (*vector, *active),
            Operand::Text(block, _) if scratch.is_long(block.longest()) => {
                (block.vector_of(active), *active)
            }
            Operand::Text(..) => return Ok(()),
            Operand::Lazy(lazy, _) if lazy.has_only_short_texts() => return Ok(()),
            // A bound from the offsets spares building the lists, which the call may not need.
            Operand::Lazy(lazy, _)
                if let Some(work) = lazy.items(active, 16).and_then(|it| it.most_work(scratch)) =>
            {
                return scratch.spend(work).map_err(|_| OverBudget);
            }
            Operand::Lazy(lazy, _) => (lazy.vector(active), *active),
            Operand::Dictionary(dictionary) => (dictionary.values, Rows::first(dictionary.count)),
        };
        let rows = match vector.lanes {
            Lanes::Repeated(_) => Rows::first(1),
            Lanes::Text(texts) if texts.iter().any(|text| scratch.is_long(text.len())) => rows,
            Lanes::Values(_) => rows,
            _ => return Ok(()),
        };
        let mut most = 0;
        rows.for_each(|row| {
            let value = vector.get(row);
            if scratch.is_large(&value) && most <= scratch.work_left() {
                most = most.max(work(value));
            }
        });
        scratch.spend(most).and_then(|()| scratch.reserve::<u8>(0)).map_err(|_| OverBudget)
    }
}
