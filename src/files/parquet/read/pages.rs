//! The pages of a column chunk, each read and decompressed once even if two readers want it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;
use parquet::file::serialized_reader::SerializedPageReader;

use super::file::ParquetFile;
use super::footer::located;
use super::shared_file::SharedFile;
use crate::files::turns::lock;

/// One reader's position among the pages.
pub(super) struct Pages {
    shared: Arc<Mutex<Shared>>,
    reader: usize,
}

struct Shared {
    source: Option<SerializedPageReader<SharedFile>>,
    levels_left: i64,
    /// For each reader, the pages that have been read and that it has not taken yet.
    waiting: Vec<VecDeque<Page>>,
}

impl Pages {
    pub(super) fn open(file: &ParquetFile, group: usize, leaf: usize) -> Result<Pages> {
        let (bytes, group) = (Arc::new(file.bytes.clone()), &file.groups()[group]);
        let chunk = located(group.column(leaf))?;
        let source = SerializedPageReader::new(bytes, &chunk, group.num_rows() as usize, None)?;
        let waiting = vec![VecDeque::new()];
        let shared = Shared { source: Some(source), levels_left: chunk.num_values(), waiting };
        Ok(Pages { shared: Arc::new(Mutex::new(shared)), reader: 0 })
    }

    pub(super) fn only(page: Page) -> Pages {
        let shared = Shared { source: None, levels_left: 0, waiting: vec![[page].into()] };
        Pages { shared: Arc::new(Mutex::new(shared)), reader: 0 }
    }

    /// A further reader at the same position. Pages are kept until all readers have taken them.
    pub(super) fn fork(&self) -> Pages {
        let mut shared = lock(&self.shared);
        let waiting = shared.waiting[self.reader].clone();
        shared.waiting.push(waiting);
        Pages { shared: Arc::clone(&self.shared), reader: shared.waiting.len() - 1 }
    }

    pub(super) fn peek(&self) -> Result<Option<Page>> {
        let mut shared = lock(&self.shared);
        while shared.waiting[self.reader].is_empty() && shared.levels_left > 0 {
            let Some(page) = shared.source.as_mut().and_then(Iterator::next).transpose()? else {
                break;
            };
            let levels = if page.is_data_page() { page.num_values() } else { 0 };
            shared.levels_left -= i64::from(levels);
            // pyarrow can write an empty page, which the library takes for the column's end.
            if levels > 0 || page.is_dictionary_page() {
                shared.waiting.iter_mut().for_each(|waiting| waiting.push_back(page.clone()));
            }
        }
        Ok(shared.waiting[self.reader].front().cloned())
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.peek()?;
        Ok(lock(&self.shared).waiting[self.reader].pop_front())
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let is_dict = self.peek()?.map(|page| page.is_dictionary_page());
        Ok(is_dict.map(|is_dict| PageMetadata { num_rows: None, num_levels: None, is_dict }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

/// The encoded values of the first dictionary that a leaf has in any row group.
pub(in crate::files::parquet) fn first_dictionary(
    file: &ParquetFile,
    leaf: usize,
) -> Option<Bytes> {
    (0..file.groups().len()).find_map(|group| match Pages::open(file, group, leaf).ok()?.peek() {
        Ok(Some(Page::DictionaryPage { buf, num_values: 1.., .. })) => Some(buf),
        _ => None,
    })
}
