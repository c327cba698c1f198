//! Calls that need not run their kernel for each row.

use crate::ir::{Comparison, Domain, Hint, Kernel, Purity, Ranges};
use crate::value::Scratch;
use crate::vector::{BlockCall, Lanes, Rows, Vector};
use crate::vm::batch::columns::TextLayout;
use crate::vm::batch::operand::{Dictionary, Operand, Truths, blend};
use crate::vm::batch::select::Ordered;
use crate::vm::batch::text::{PackedText, Sought, TextBlock};

pub(crate) struct WholeCall<'a, 'run> {
    pub(crate) kernel: &'run Kernel,
    pub(crate) len: usize,
    pub(crate) active: &'run Rows,
    pub(crate) scratch: &'a Scratch,
}

impl<'a> WholeCall<'a, '_> {
    /// `None` if the call must be made row by row, as one that fails must.
    pub(crate) fn run(&self, arguments: &[Operand<'a>]) -> Option<Operand<'a>> {
        if self.kernel.purity() == Purity::Volatile {
            return None;
        }
        let mut varying = arguments.iter().enumerate().filter(|(_, it)| it.repeated().is_none());
        match (varying.next(), varying.next(), self.kernel.meaning(), arguments) {
            (None, ..) => {
                let values = self.scratch.collect(arguments.iter().filter_map(Operand::repeated));
                Some(Operand::Plain(Vector::repeated(self.kernel.run(values, self.scratch).ok()?)))
            }
            (Some((at, Operand::Dictionary(coded))), None, ..) if !self.kernel.accepts_null(at) => {
                self.on_dictionary(coded, arguments)
            }
            (.., Hint::Compare(comparison), [left, right]) => {
                Some(self.boolean(self.compare(left, comparison, right)?))
            }
            (.., Hint::Upper | Hint::Lower, [Operand::Text(block)]) => self.change_case(block),
            (.., Hint::Member(at), [Operand::Lazy(stored, _)]) => {
                Some(stored.member(at)?.wanting(self.active))
            }
            (.., Hint::Contains, [Operand::Lazy(stored, _), item]) if item.repeated().is_some() => {
                let equal = |items: &Operand<'a>, len| {
                    WholeCall { len, active: &Rows::first(len), ..*self }.compare(
                        items,
                        Comparison::Equal,
                        item,
                    )
                };
                let is_dense = 4 * self.active.count() > self.len;
                Some(self.boolean(is_dense.then(|| stored.any_item(equal))??))
            }
            (.., Hint::Size, [Operand::Lazy(stored, _)]) => stored.sizes().map(Operand::Plain),
            (.., Hint::Length, [Operand::Text(block)]) => {
                let (present, buffer) = self.buffer(block)?;
                Some(Operand::Plain(Vector {
                    present,
                    lanes: Lanes::Int(buffer.lengths(self.scratch)?),
                }))
            }
            _ => None,
        }
    }

    fn on_rows(&self, arguments: &[Vector<'a>], len: usize, active: &Rows) -> Option<Vector<'a>> {
        let mut faults = Vec::new();
        let mut block = BlockCall { len, active, scratch: self.scratch, faults: &mut faults };
        let values = self.kernel.run_block(arguments, &mut block);
        faults.is_empty().then_some(values)
    }

    /// Runs the kernel once for each value, even those that no active row has.
    fn on_dictionary(
        &self,
        coded: &Dictionary<'a>,
        arguments: &[Operand<'a>],
    ) -> Option<Operand<'a>> {
        let vectors =
            arguments.iter().map(|it| it.repeated().map_or(coded.values, Vector::repeated));
        let arena = self.scratch.arena();
        let arguments = arena.alloc_slice_fill_iter(vectors);
        let values = self.on_rows(arguments, coded.count, &Rows::first(coded.count))?;
        Some(Operand::Dictionary(arena.alloc(Dictionary { values, ..*coded })))
    }

    fn compare(
        &self,
        left: &Operand<'a>,
        comparison: Comparison,
        right: &Operand<'a>,
    ) -> Option<Truths> {
        if left.repeated().is_some() {
            return self.compare(right, comparison.mirrored(), left);
        }
        let ordered = |side: &Operand<'a>| match side {
            Operand::Plain(vector) => Ordered::of_vector(vector),
            _ => None,
        };
        let (present, scratch) = (left.present(&right.present(self.active)), self.scratch);
        let trues = match (ordered(left).filter(|_| left.is_stored_like(right)), right.repeated()) {
            (Some(values), Some(constant)) => {
                let at = Domain::Typed.ordinal(constant)?;
                values.in_ranges(&Ranges::comparing(Domain::Typed, comparison, at)?, &present)
            }
            (Some(values), None) => values.compare(comparison, ordered(right)?, &present, scratch),
            _ => {
                let left =
                    left.as_text(self.len, scratch).filter(|it| it.is_worth_a_pass(&present))?;
                left.compare(comparison, right.as_text(self.len, scratch)?, &present)
            }
        };
        Some(Truths { known: present, trues })
    }

    fn boolean(&self, Truths { known, trues }: Truths) -> Operand<'a> {
        Operand::Plain(Vector {
            present: known,
            lanes: Lanes::Bool(self.scratch.arena().alloc(trues)),
        })
    }

    /// The rows to compute, and the text end to end, if they are enough for a pass over that.
    fn buffer(&self, block: &TextBlock<'a>) -> Option<(Rows, PackedText<'a>)> {
        let rows = Some(block.present & *self.active).filter(|rows| block.is_worth_a_pass(rows))?;
        Some((rows, block.buffer(&rows)?))
    }

    /// Changes ASCII letters in the whole buffer, and runs the kernel on the rows that have others.
    fn change_case(&self, block: &TextBlock<'a>) -> Option<Operand<'a>> {
        let ((rows, buffer), arena) = (self.buffer(block)?, self.scratch.arena());
        let unusual = block.scan(&Sought::Characters(None), &rows)?;
        (2 * unusual.count() < rows.count()).then_some(())?;
        let text = arena.alloc_str(str::from_utf8(&buffer.bytes[buffer.whole_span()]).ok()?);
        match self.kernel.meaning() {
            Hint::Upper => text.make_ascii_uppercase(),
            _ => text.make_ascii_lowercase(),
        }
        let first = buffer.offsets[0];
        let offsets = arena.alloc_slice_fill_iter(buffer.offsets.iter().map(|at| at - first));
        let ascii = Operand::Text(TextBlock::new(
            TextLayout::Cells(offsets, text),
            0..self.len,
            rows,
            self.scratch,
        ));
        if unusual.is_empty() {
            return Some(ascii);
        }
        let others = self.on_rows(&[block.vector()], self.len, &unusual)?;
        let parts =
            [(rows - unusual, ascii.into_vector(self.len, self.scratch)), (unusual, others)];
        Some(Operand::Plain(blend(&parts, self.len, self.scratch)))
    }
}
