//! Comparing two operands of one type.

use super::BlockVm;
use crate::ir::{Comparison, Domain, Ranges};
use crate::value::{Scratch, Value};
use crate::vector::Rows;
use crate::vm::batch::operand::{Operand, Truths};
use crate::vm::batch::select::Ordered;

impl<'a> BlockVm<'a> {
    pub(super) fn compare(
        &self,
        left: &Operand<'a>,
        comparison: Comparison,
        right: &Operand<'a>,
        active: &Rows,
    ) -> Truths {
        compare_blocks((left, comparison, right), self.len, active, self.scratch).unwrap_or_else(
            || {
                let known = left.present(&right.present(active));
                let [left, right] = [left, right]
                    .map(|side| side.wanting(&known, self.scratch).into_vector(self.scratch));
                Truths {
                    trues: known
                        .filter(|row| comparison.accepts(left.get(row).compare(&right.get(row)))),
                    known,
                }
            },
        )
    }
}

/// Compares whole blocks in vector instructions; `None` if the operands are not stored for that.
pub(super) fn compare_blocks<'a>(
    (left, comparison, right): (&Operand<'a>, Comparison, &Operand<'a>),
    len: usize,
    active: &Rows,
    scratch: &'a Scratch,
) -> Option<Truths> {
    if left.repeated().is_some() && right.repeated().is_none() {
        return compare_blocks((right, comparison.mirrored(), left), len, active, scratch);
    }
    let ordered = |side: &Operand<'a>| match side {
        Operand::Plain(vector) => Ordered::of_vector(vector),
        _ => None,
    };
    let known = left.present(&right.present(active));
    let trues = match (ordered(left).filter(|_| left.is_stored_like(right)), right.repeated()) {
        (Some(values), Some(constant)) => {
            let at = Domain::Typed.ordinal(constant)?;
            values.in_ranges(&Ranges::comparing(Domain::Typed, comparison, at)?, &known)
        }
        (Some(values), None) => values.compare(comparison, ordered(right)?, &known, scratch),
        (None, constant) => {
            // The kernel costs about as much for one row as comparing the first bytes of eight.
            let left = left.as_text(len, scratch).filter(|_| 8 * known.count() >= len)?;
            match (comparison, constant) {
                (Comparison::Equal, Some(Value::Text(text))) => left.equal_to(text, false, &known),
                _ => left.compare(comparison, right.as_text(len, scratch)?, &known),
            }
        }
    };
    Some(Truths { known, trues })
}
