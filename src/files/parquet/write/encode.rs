//! Encodes some rows of a [`LeafColumn`] as a column chunk.

use std::io;
use std::ops::Range;

use parquet::basic::{Encoding, Repetition, Type as Physical};
use smallvec::SmallVec;

use super::bounds::write_statistics;
use super::pages::Chunk;
use crate::files::parquet::column::{Categories, Leaf, LeafColumn, NULL, SHORT_BYTES, Values};
use crate::files::parquet::hybrid::{self, width_for};

/// The sizes at which other writers start a new page, and which readers are tuned for.
const PAGE_LEVELS: usize = 20_000;
const PAGE_BYTES: usize = 1 << 20;

/// Up to this many values take less room than the header of a dictionary's page would save.
const FEW_VALUES: usize = 16;

/// A longer list of unordered categories is hardly a list that somebody chose, and would swell
/// each output.
const MOST_KEPT_CATEGORIES: usize = 4096;

/// Buffers that every chunk reuses.
#[derive(Default)]
pub(super) struct Encoder {
    /// The slots of the chosen rows, and their levels if the column is nested.
    slots: Vec<u32>,
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    /// The slots that are not NULL.
    present: Vec<u32>,
    /// The dictionary's values that the chosen rows use, in the dictionary's order.
    used: Vec<u32>,
    /// For each of the dictionary's values, its new index. All zero between chunks.
    renumbered: Vec<u32>,
    levels: Vec<u32>,
    page: Vec<u8>,
    pub(super) statistics: Vec<u8>,
}

/// Neighbouring slots whose pages are all encoded in one way.
struct Stretch<'c> {
    slots: Range<usize>,
    first_present: usize,
    values: ValuesToEncode<'c>,
}

#[derive(Clone, Copy)]
enum ValuesToEncode<'c> {
    /// Indexes of this width into the output's dictionary.
    Indexes(usize),
    Plain(&'c Values),
}

impl Encoder {
    /// Adds the pages of these rows, which are in order, to a chunk of the leaf `target`. Gives the
    /// count of levels, and the bytes of the dictionary's page.
    pub(super) fn encode(
        &mut self,
        column: &LeafColumn,
        rows: &[u32],
        target: &Leaf,
        chunk: &mut Chunk<'_>,
    ) -> io::Result<(usize, usize)> {
        let indexed = self.take_rows(column, rows);
        let present_indexed = self.find_present(column, indexed);
        let (dictionary, start) = (&*column.dictionary, chunk.out.len());
        let keeps_all = dictionary.len() > 0
            && match column.leaf.categories {
                Categories::None => false,
                Categories::Unordered => dictionary.len() <= MOST_KEPT_CATEGORIES,
                Categories::Ordered => true,
            };
        let is_short = dictionary.width.is_some_and(|width| width <= SHORT_BYTES);
        let is_mostly_unique = is_short && dictionary.len() > column.indexed / 4 * 3;
        let has_dictionary = keeps_all || present_indexed > FEW_VALUES && !is_mostly_unique;
        if has_dictionary {
            self.find_used(dictionary.len(), present_indexed);
        }

        let (from_dictionary, from_plain) = self.present.split_at(present_indexed);
        let distinct = if has_dictionary { &self.used } else { from_dictionary };
        let parts = [(dictionary, distinct), (&column.plain, from_plain)];
        let nulls = self.slots.len() - self.present.len();
        self.statistics.clear();
        write_statistics(&target.descriptor, parts, nulls, &mut self.statistics);

        let values = match has_dictionary {
            false => ValuesToEncode::Plain(dictionary),
            true if keeps_all || self.used.len() == dictionary.len() => {
                chunk.add(dictionary.encoded(), dictionary.len(), None)?;
                ValuesToEncode::Indexes(width_for(dictionary.len() - 1).max(1))
            }
            true => {
                self.renumber(present_indexed);
                self.page.clear();
                dictionary.write(&self.used, &mut self.page);
                chunk.add(&self.page, self.used.len(), None)?;
                ValuesToEncode::Indexes(width_for(self.used.len() - 1).max(1))
            }
        };
        let dictionary_bytes = chunk.out.len() - start;
        let (len, plain) = (self.slots.len(), ValuesToEncode::Plain(&column.plain));
        for stretch in [
            Stretch { slots: 0..indexed, first_present: 0, values },
            Stretch { slots: indexed..len, first_present: present_indexed, values: plain },
        ] {
            self.write_pages(stretch, column, target, chunk)?;
        }
        Ok((len, dictionary_bytes))
    }

    /// Gathers the rows' slots, and gives how many of them point into the dictionary.
    fn take_rows(&mut self, column: &LeafColumn, rows: &[u32]) -> usize {
        self.slots.clear();
        self.definitions.clear();
        self.repetitions.clear();
        let Some(levels) = &column.levels else {
            let all = &column.slots[..];
            self.slots.extend(rows.iter().map(|&row| all[row as usize]));
            return rows.partition_point(|&row| (row as usize) < column.indexed);
        };
        let start_of = |row: usize| match levels.row_starts.get(row) {
            _ if levels.repetitions.is_empty() => row,
            start => start.map_or(column.slots.len(), |&start| start as usize),
        };
        let mut indexed = 0;
        for run in rows.chunk_by(|row, next| row + 1 == *next) {
            let range = start_of(run[0] as usize)..start_of(run[0] as usize + run.len());
            indexed += range.end.min(column.indexed).saturating_sub(range.start);
            self.slots.extend(&column.slots[range.clone()]);
            self.definitions.extend(&levels.definitions[range.clone()]);
            self.repetitions.extend(levels.repetitions.get(range).unwrap_or_default());
        }
        indexed
    }

    /// Lists the slots that are not NULL, and gives how many of the first `indexed` are among them.
    fn find_present(&mut self, column: &LeafColumn, indexed: usize) -> usize {
        self.present.clone_from(&self.slots);
        if !column.has_nulls {
            return indexed;
        }
        let (present, mut count) = (&mut self.present[..], 0);
        let counts = [&self.slots[..indexed], &self.slots[indexed..]].map(|slots| {
            for &slot in slots {
                present[count] = slot;
                count += usize::from(slot != NULL);
            }
            count
        });
        self.present.truncate(counts[1]);
        counts[0]
    }

    /// Lists the distinct ones among the first `count` present slots.
    fn find_used(&mut self, dictionary_len: usize, count: usize) {
        let Encoder { present, used, renumbered, .. } = self;
        if renumbered.len() < dictionary_len {
            *renumbered = vec![0; dictionary_len];
        }
        let (present, marks) = (&present[..count], &mut renumbered[..dictionary_len]);
        used.clear();
        // Sorting takes longer than a pass over the marks, unless these are many times as many.
        if dictionary_len > 16 * count {
            used.extend(present);
            used.sort_unstable();
            return used.dedup();
        }
        // A small dictionary is soon used in full, and then the other slots need no look.
        for piece in present.chunks((16 * dictionary_len).max(1)) {
            piece.iter().for_each(|&slot| marks[slot as usize] = 1);
            if !marks.contains(&0) {
                break;
            }
        }
        used.resize(dictionary_len, 0);
        let mut len = 0;
        for (position, mark) in marks.iter_mut().enumerate() {
            used[len] = position as u32;
            len += std::mem::take(mark) as usize;
        }
        used.truncate(len);
    }

    /// Turns the first `count` present slots into positions in `used`.
    fn renumber(&mut self, count: usize) {
        let new = &mut self.renumbered[..];
        (0..).zip(&self.used).for_each(|(index, &old)| new[old as usize] = index);
        self.present[..count].iter_mut().for_each(|slot| *slot = new[*slot as usize]);
        self.used.iter().for_each(|&old| new[old as usize] = 0);
    }

    fn write_pages(
        &mut self,
        stretch: Stretch<'_>,
        column: &LeafColumn,
        target: &Leaf,
        chunk: &mut Chunk<'_>,
    ) -> io::Result<()> {
        let page_levels = match stretch.values {
            ValuesToEncode::Indexes(_) => PAGE_LEVELS,
            ValuesToEncode::Plain(all) => {
                (PAGE_BYTES / (all.encoded().len() / all.len().max(1)).max(1)).clamp(1, PAGE_LEVELS)
            }
        };
        let (mut start, mut first_present) = (stretch.slots.start, stretch.first_present);
        while start < stretch.slots.end {
            let mut end = stretch.slots.end.min(start + page_levels);
            // Some readers need each row to lie within one page.
            while end < stretch.slots.end && self.repetitions.get(end).is_some_and(|&it| it > 0) {
                end += 1;
            }
            self.page.clear();
            let count = self.write_levels(start..end, column, target);
            let present = &self.present[first_present..][..count];
            let encoding = match stretch.values {
                ValuesToEncode::Indexes(width) => {
                    self.page.push(width as u8);
                    hybrid::encode(present, width, &mut self.page);
                    Encoding::RLE_DICTIONARY
                }
                ValuesToEncode::Plain(all)
                    if target.descriptor.physical_type() == Physical::BOOLEAN =>
                {
                    self.levels.clear();
                    self.levels.extend(present.iter().map(|&slot| u32::from(all.get(slot)[0])));
                    hybrid::pack(&self.levels, 1, &mut self.page);
                    Encoding::PLAIN
                }
                ValuesToEncode::Plain(all) => {
                    all.write(present, &mut self.page);
                    Encoding::PLAIN
                }
            };
            chunk.add(&self.page, end - start, Some(encoding))?;
            (start, first_present) = (end, first_present + count);
        }
        Ok(())
    }

    /// Starts a page with the levels of some slots, and gives how many of them are not NULL.
    fn write_levels(&mut self, range: Range<usize>, column: &LeafColumn, target: &Leaf) -> usize {
        let Encoder { levels, page, .. } = self;
        let slots = &self.slots[range.clone()];
        let nulls = match column.has_nulls {
            true => slots.iter().map(|&slot| u32::from(slot == NULL)).sum::<u32>() as usize,
            false => 0,
        };
        let width = width_for(target.greatest_repetition());
        if width > 0 {
            levels.clear();
            levels.extend(self.repetitions[range.clone()].iter().map(|&level| u32::from(level)));
            with_length(page, |page| hybrid::encode(levels, width, page));
        }
        let greatest = target.greatest_definition() as u32;
        let width = width_for(greatest as usize);
        if width > 0 && nulls == 0 {
            with_length(page, |page| hybrid::encode_repeated(greatest, slots.len(), width, page));
        } else if width > 0 {
            let widened = widened_definitions(&column.leaf, target);
            let (widened, null) = (&widened[..], widened[0]);
            levels.clear();
            match self.definitions.get(range) {
                Some(own) => levels.extend(own.iter().map(|&level| widened[usize::from(level)])),
                None => {
                    levels.extend(slots.iter().map(|&it| if it == NULL { null } else { greatest }))
                }
            }
            with_length(page, |page| hybrid::encode(levels, width, page));
        }
        slots.len() - nulls
    }
}

/// For each definition level of `source`, the level of `target`, where more fields may be optional.
fn widened_definitions(source: &Leaf, target: &Leaf) -> SmallVec<[u32; 8]> {
    let (mut levels, mut level) = (SmallVec::new(), 0);
    for (&old, &new) in source.path.iter().zip(&target.path) {
        levels.extend((old != Repetition::REQUIRED).then_some(level));
        level += u32::from(new != Repetition::REQUIRED);
    }
    levels.push(level);
    levels
}

/// Appends what `write` does, after its length.
fn with_length(page: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    page.extend([0; 4]);
    let start = page.len();
    write(page);
    let length = (page.len() - start) as u32;
    page[start - 4..start].copy_from_slice(&length.to_le_bytes());
}
