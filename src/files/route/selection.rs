//! Which rows of one piece of input go to which output.

use std::ops::Range;

/// A sparse bitmap of rows for each output. Its cost follows the matches, however many streams
/// there are, and adding a row takes no branch that depends on the data.
pub(crate) struct Selection {
    /// For each output, its words that are not zero.
    words: Vec<Vec<Word>>,
    /// The outputs that have any word.
    used: Vec<u32>,
    /// The 64 rows that are being added, each output's bits for them, and the outputs that have any.
    block: usize,
    open: Vec<u64>,
    opened: Vec<u32>,
    opened_count: usize,
}

#[derive(Clone, Copy)]
struct Word {
    block: u32,
    bits: u64,
}

impl Selection {
    pub(crate) fn new(outputs: usize) -> Selection {
        Selection {
            words: vec![Vec::new(); outputs],
            used: Vec::new(),
            block: 0,
            open: vec![0; outputs],
            opened: vec![0; outputs + 1],
            opened_count: 0,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.close_block();
        self.used.drain(..).for_each(|output| self.words[output as usize].clear());
    }

    /// Rows must come in order, and [`Selection::close_block`] must follow the last.
    #[inline]
    pub(crate) fn add(&mut self, row: usize, outputs: impl Iterator<Item = usize>) {
        if row / 64 != self.block {
            self.close_block();
            self.block = row / 64;
        }
        let (open, opened, mut count) = (&mut *self.open, &mut *self.opened, self.opened_count);
        for output in outputs {
            opened[count] = output as u32;
            count += usize::from(open[output] == 0);
            open[output] |= 1 << (row % 64);
        }
        self.opened_count = count;
    }

    pub(crate) fn close_block(&mut self) {
        for at in 0..std::mem::take(&mut self.opened_count) {
            let output = self.opened[at] as usize;
            let bits = std::mem::take(&mut self.open[output]);
            self.add_block(output, self.block, bits);
        }
    }

    /// Adds the rows from `64 * block` on whose bits are set.
    #[inline]
    pub(crate) fn add_block(&mut self, output: usize, block: usize, bits: u64) {
        if bits != 0 {
            if self.words[output].is_empty() {
                self.used.push(output as u32);
            }
            self.words[output].push(Word { block: block as u32, bits });
        }
    }

    /// The outputs that have rows, in no particular order.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|&output| output as usize)
    }

    /// A bound on the rows' numbers.
    pub(super) fn end(&self) -> usize {
        let lasts = self.outputs().filter_map(|output| self.words[output].last());
        lasts.map(|word| 64 * (word.block as usize + 1)).max().unwrap_or(0)
    }

    /// The rows that any of `outputs` has, as the rows of output 0.
    pub(crate) fn union(&self, outputs: impl Iterator<Item = usize>) -> Selection {
        let mut blocks = vec![0; self.end() / 64];
        let words = outputs.flat_map(|output| &self.words[output]);
        words.for_each(|word| blocks[word.block as usize] |= word.bits);
        let mut union = Selection::new(1);
        blocks.into_iter().enumerate().for_each(|(block, bits)| union.add_block(0, block, bits));
        union
    }

    pub(crate) fn count(&self, output: usize) -> u64 {
        self.words[output].iter().map(|word| u64::from(word.bits.count_ones())).sum()
    }

    pub(crate) fn rows(&self, output: usize) -> impl Iterator<Item = usize> {
        self.words[output].iter().flat_map(|word| word.positions(word.bits))
    }

    /// Fills `runs` with an output's rows, as runs of neighbours.
    pub(crate) fn list_runs(&self, output: usize, runs: &mut Vec<Range<u32>>) {
        runs.clear();
        for word in &self.words[output] {
            let firsts = word.positions(word.bits & !(word.bits << 1));
            let lasts = word.positions(word.bits & !(word.bits >> 1));
            runs.extend(firsts.zip(lasts).map(|(first, last)| first as u32..last as u32 + 1));
        }
    }
}

impl Word {
    #[inline]
    fn positions(self, bits: u64) -> impl Iterator<Item = usize> {
        crate::value::set_bits(bits).map(move |bit| self.block as usize * 64 + bit)
    }
}
