//! Calls that need not run their kernel for each row.

use super::compare::compare_blocks;
use super::truths;
use crate::ir::{Comparison, Hint, Kernel, Purity};
use crate::value::Scratch;
use crate::vector::{BlockCall, Lanes, Rows, Vector};
use crate::vm::batch::columns::TextLayout;
use crate::vm::batch::operand::{Dictionary, Operand, Truths, blend};
use crate::vm::batch::text::TextBlock;

pub(crate) struct WholeCall<'a, 'run> {
    pub(crate) kernel: &'run Kernel,
    pub(crate) len: usize,
    pub(crate) active: &'run Rows,
    pub(crate) scratch: &'a Scratch,
}

impl<'a> WholeCall<'a, '_> {
    /// The call's result; `None` if the kernel has to run for each row, as it does where one fails.
    pub(crate) fn run(&self, arguments: &[Operand<'a>]) -> Option<Operand<'a>> {
        if self.kernel.purity() == Purity::Volatile {
            return None;
        }
        if let Some(read) =
            self.kernel.plain_reading().and_then(|it| self.read_plain(it, arguments))
        {
            return Some(read);
        }
        let boolean = |truths| Operand::boolean(truths, self.scratch);
        let mut varying = arguments.iter().enumerate().filter(|(_, it)| it.repeated().is_none());
        match (varying.next(), varying.next(), self.kernel.meaning(), arguments) {
            (None, ..) => {
                let values = self.scratch.collect(arguments.iter().filter_map(Operand::repeated));
                Some(Operand::Plain(Vector::repeated(self.kernel.run(values, self.scratch).ok()?)))
            }
            (.., Hint::Not, [operand]) => Some(boolean(truths(operand, self.active).negated())),
            (.., Hint::Junction(decisive), [left, right]) => {
                Some(boolean(self.join(decisive, [left, right])))
            }
            (Some((at, operand)), None, ..)
                if !self.kernel.accepts_null(at)
                    && let Some(dictionary) = operand.as_dictionary() =>
            {
                self.on_dictionary(dictionary, arguments)
            }
            (.., Hint::Compare(comparison), [left, right]) => {
                compare_blocks((left, comparison, right), self.len, self.active, self.scratch)
                    .map(boolean)
            }
            (.., Hint::Upper | Hint::Lower, [Operand::Text(block, _)]) => self.change_case(block),
            (.., Hint::Member(at), [Operand::Lazy(structs, _)]) => {
                Some(structs.member(at)?.wanting(self.active, self.scratch))
            }
            (.., Hint::Contains, [Operand::Lazy(lists, _), item])
                if item.repeated().is_some_and(|it| !it.is_null()) =>
            {
                let equal = |items: &Operand<'a>, len| {
                    compare_blocks(
                        (items, Comparison::Equal, item),
                        len,
                        &Rows::first(len),
                        self.scratch,
                    )
                };
                // Building one row's list costs about as much as comparing the items of 16 rows.
                lists
                    .items(self.active, 16)?
                    .any(&(lists.present & *self.active), equal)
                    .map(boolean)
            }
            (.., Hint::Size, [Operand::Lazy(collections, _)]) => {
                collections.sizes().map(Operand::Plain)
            }
            (.., Hint::Length, [Operand::Text(block, _)]) => {
                let present = block.present & *self.active;
                Some(Operand::Plain(Vector {
                    present,
                    lanes: Lanes::NarrowInt(block.character_counts(&present)?),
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

    /// Runs the kernel once for each value, even for a value that no active row has.
    fn on_dictionary(
        &self,
        dictionary: &Dictionary<'a>,
        arguments: &[Operand<'a>],
    ) -> Option<Operand<'a>> {
        let vectors =
            arguments.iter().map(|it| it.repeated().map_or(dictionary.values, Vector::repeated));
        let arena = self.scratch.arena();
        let arguments = arena.alloc_slice_fill_iter(vectors);
        let values = self.on_rows(arguments, dictionary.count, &Rows::first(dictionary.count))?;
        Some(Operand::Dictionary(arena.alloc(Dictionary { values, ..*dictionary })))
    }

    /// AND or OR, which an operand that is `decisive` decides.
    fn join(&self, decisive: bool, operands: [&Operand<'a>; 2]) -> Truths {
        let as_or = |truths: Truths| if decisive { truths } else { truths.negated() };
        let [left, right] = operands.map(|operand| as_or(truths(operand, self.active)));
        let (mut known, mut trues) = (left.known & right.known, left.trues);
        trues |= right.trues;
        known |= trues;
        as_or(Truths { known, trues })
    }

    /// Changes ASCII letters in the whole buffer, and runs the kernel on the rows that have others.
    fn change_case(&self, block: &TextBlock<'a>) -> Option<Operand<'a>> {
        let (rows, arena) = (block.present & *self.active, self.scratch.arena());
        // The kernel costs about as much for one row as this does for eight.
        let packed = block.packed(&rows, 8)?;
        let unusual = block.rows_beyond_ascii(None, &rows);
        (2 * unusual.count() < rows.count()).then_some(())?;
        let text =
            arena.alloc_str(simdutf8::basic::from_utf8(&packed.bytes[packed.whole_span()]).ok()?);
        match self.kernel.meaning() {
            Hint::Upper => text.make_ascii_uppercase(),
            _ => text.make_ascii_lowercase(),
        }
        let first = packed.offsets[0];
        let offsets = arena.alloc_slice_fill_iter(packed.offsets.iter().map(|at| at - first));
        let ascii =
            TextBlock::new(TextLayout::Cells(offsets, text), 0..self.len, rows, self.scratch);
        if unusual.is_empty() {
            return Some(Operand::Text(ascii, &ascii.present));
        }
        let others = self.on_rows(&[block.vector_of(&unusual)], self.len, &unusual)?;
        let parts = [(rows - unusual, ascii.vector()), (unusual, others)];
        Some(Operand::Plain(blend(&parts, self.len, self.scratch)))
    }
}
