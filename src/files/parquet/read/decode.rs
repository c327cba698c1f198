//! From the pages of a column chunk to [`LeafColumn`]s, a given number of rows at a time.

use std::mem;
use std::sync::Arc;

use parquet::basic::Type as Physical;
use parquet::column::page::{Page, PageReader};
use parquet::errors::{ParquetError, Result};

use super::data_page::OpenPage;
use super::pages::Pages;
use crate::files::parquet::column::{Leaf, LeafColumn, NULL, Values};

/// Levels are decoded in pieces that stay in the processor's first cache.
const PIECE_LEVELS: usize = 2048;

pub(super) struct ColumnDecoder {
    pages: Pages,
    page: Option<OpenPage>,
    column: LeafColumn,
    definitions: Vec<u32>,
    positions: Vec<u32>,
}

fn damage(what: &str) -> ParquetError {
    ParquetError::General(what.to_owned())
}

fn malformed() -> ParquetError {
    damage("a page does not hold the values that its header announces")
}

impl ColumnDecoder {
    pub(super) fn new(leaf: Arc<Leaf>, pages: Pages) -> Result<ColumnDecoder> {
        if leaf.greatest_definition() > u8::MAX.into() {
            return Err(damage("it is nested more than 255 deep"));
        }
        let dictionary = Arc::new(Values::new(&leaf.descriptor));
        let column = LeafColumn::new(leaf, dictionary);
        Ok(ColumnDecoder { pages, page: None, column, definitions: vec![], positions: vec![] })
    }

    /// The memory of the rows that have been read and not taken.
    pub(super) fn bytes(&self) -> usize {
        self.column.bytes()
    }

    /// Takes the rows that have been read.
    pub(super) fn take(&mut self) -> LeafColumn {
        let next =
            LeafColumn::new(Arc::clone(&self.column.leaf), Arc::clone(&self.column.dictionary));
        mem::replace(&mut self.column, next)
    }

    /// Fails if the chunk has further rows, which would otherwise be lost.
    pub(super) fn expect_end(&mut self) -> Result<()> {
        match self.next_page()? {
            None => Ok(()),
            Some(_) => Err(damage("it has more rows than its row group")),
        }
    }

    pub(super) fn read(&mut self, mut rows: usize) -> Result<()> {
        let is_repeated = self.column.leaf.greatest_repetition() > 0;
        self.column.slots.reserve(rows);
        // The last row of a list column goes on until a level starts another.
        while rows > 0 || is_repeated {
            let Some(mut page) = self.next_page()? else { break };
            let levels = match is_repeated {
                true => self.add_repetitions(&mut page, &mut rows)?,
                false => rows.min(page.levels_left).min(PIECE_LEVELS),
            };
            rows -= if is_repeated { 0 } else { levels };
            self.add_slots(&mut page, levels)?;
            page.levels_left -= levels;
            self.page = Some(page);
            if levels == 0 {
                break;
            }
        }
        if rows > 0 { Err(damage("it has fewer rows than its row group")) } else { Ok(()) }
    }

    /// The current page if it has levels left, or else the next data page.
    fn next_page(&mut self) -> Result<Option<OpenPage>> {
        if let Some(page) = self.page.take().filter(|page| page.levels_left > 0) {
            return Ok(Some(page));
        }
        let column = &mut self.column;
        while let Some(page) = self.pages.get_next_page()? {
            let Page::DictionaryPage { buf, num_values, .. } = page else {
                return OpenPage::new(page, &column.leaf).map(Some).ok_or_else(malformed);
            };
            let descriptor = &column.leaf.descriptor;
            if column.dictionary.len() > 0 || descriptor.physical_type() == Physical::BOOLEAN {
                return Err(damage("it has a dictionary where none can be"));
            }
            let mut dictionary = Values::new(descriptor);
            dictionary.append(&buf, num_values as usize).ok_or_else(malformed)?;
            column.dictionary = Arc::new(dictionary);
        }
        Ok(None)
    }

    /// Adds a piece of repetition levels that starts at most `rows` rows, and gives its length.
    fn add_repetitions(&mut self, page: &mut OpenPage, rows: &mut usize) -> Result<usize> {
        let LeafColumn { leaf, levels: Some(levels), .. } = &mut self.column else { return Ok(0) };
        if page.ahead.is_empty() {
            let count = page.levels_left.min(PIECE_LEVELS);
            page.repetitions.read(count, &mut page.ahead).ok_or_else(malformed)?;
            check_depth(&page.ahead, leaf.greatest_repetition())?;
        }
        let (base, mut count) = (levels.repetitions.len(), page.ahead.len());
        if base == 0 && page.ahead[0] != 0 {
            return Err(damage("it starts in the middle of a row"));
        }
        for (at, _) in page.ahead.iter().enumerate().filter(|&(_, &level)| level == 0) {
            if *rows == 0 {
                count = at;
                break;
            }
            *rows -= 1;
            levels.row_starts.push(u32::try_from(base + at)?);
        }
        levels.repetitions.extend(page.ahead.drain(..count).map(|level| level as u8));
        Ok(count)
    }

    fn add_slots(&mut self, page: &mut OpenPage, count: usize) -> Result<()> {
        let ColumnDecoder { column, definitions, positions, .. } = self;
        let greatest = column.leaf.greatest_definition() as u32;
        let mut present = count;
        definitions.clear();
        if greatest > 0 && !page.definitions.skip_repeats(greatest, count) {
            page.definitions.read(count, definitions).ok_or_else(malformed)?;
            check_depth(definitions, greatest as usize)?;
            present = definitions.iter().map(|&it| u32::from(it == greatest)).sum::<u32>() as usize;
        }
        if let Some(levels) = &mut column.levels {
            levels.definitions.extend(definitions.iter().map(|&level| level as u8));
            levels.definitions.resize(column.slots.len() + count, greatest as u8);
        }
        let is_indexed = page.values.read(present, column, positions).ok_or_else(malformed)?;
        if present == count {
            column.slots.extend_from_slice(positions);
        } else {
            column.has_nulls = true;
            positions.push(NULL);
            let mut taken = 0;
            column.slots.extend(definitions.iter().map(|&level| {
                let slot = positions[taken] | if level == greatest { 0 } else { NULL };
                taken += usize::from(level == greatest);
                slot
            }));
        }
        column.indexed += if is_indexed { count } else { 0 };
        Ok(())
    }
}

fn check_depth(levels: &[u32], greatest: usize) -> Result<()> {
    match levels.iter().fold(0, |deepest, &level| level.max(deepest)) as usize > greatest {
        true => Err(damage("a value lies deeper than its column's type")),
        false => Ok(()),
    }
}
