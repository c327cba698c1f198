//! The outputs of each row, for the field that names them.

use super::selection::Selection;

pub(crate) struct Tags {
    /// Where each row's outputs start in `outputs`, and where those of the last row end.
    starts: Vec<usize>,
    outputs: Vec<u32>,
}

impl Tags {
    pub(crate) fn new(selection: &Selection) -> Tags {
        let mut used: Vec<_> = selection.outputs().collect();
        used.sort_unstable();
        // A counting sort: each start is first its row's end, and moves back as the row is filled.
        let mut starts = vec![0; selection.end() + 1];
        used.iter().flat_map(|&output| selection.rows(output)).for_each(|row| starts[row] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut outputs = vec![0; total];
        for &output in used.iter().rev() {
            selection.rows(output).for_each(|row| {
                starts[row] -= 1;
                outputs[starts[row]] = output as u32;
            });
        }
        Tags { starts, outputs }
    }

    /// The numbers of a row's outputs, in order.
    pub(crate) fn of(&self, row: usize) -> &[u32] {
        &self.outputs[self.starts[row]..self.starts[row + 1]]
    }
}
