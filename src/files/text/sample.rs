//! Looks up one row of text by its number.

use super::TextInput;
use super::lines::split_line_end;
use super::reader::{Position, Reader, Visitor};
use crate::files::Error;
use crate::files::input::Sample;
use crate::files::task::listed;
use crate::value::Constant;
use crate::{Fault, Router, Row, Scratch};

struct Finder<'f> {
    router: &'f Router,
    scratch: Scratch,
    wanted: u64,
    seen: u64,
    found: Option<(usize, Result<Vec<Constant>, Fault>)>,
}

impl TextInput<'_> {
    /// The row, or else how many there are.
    pub(in crate::files) fn sample(
        mut self,
        router: &Router,
        wanted: u64,
    ) -> Result<Result<Sample, u64>, Error> {
        let (run, fields) = (self.run, listed(router.fields()));
        let mut reader = Reader::new(&self.head.layout, &fields, run);
        let scratch = Scratch::new(run.limits, None);
        let mut finder = Finder { router, scratch, wanted, seen: 0, found: None };
        let (mut position, mut bytes) = (Position::new(self.head.end()), Vec::new());
        while let Some(chunk) = self.next_chunk(&mut bytes)? {
            position.enter(&chunk, &mut bytes);
            reader.read(&bytes, chunk.is_last, &mut finder);
            if let Some((record, values)) = finder.found {
                let place = reader.places(&bytes, &position.place)(record);
                let (text, _) = split_line_end(&bytes[reader.span(record..record + 1)]);
                let text = Some(String::from_utf8_lossy(text).into_owned());
                return Ok(Ok(Sample { place, text, values }));
            }
            position.leave(&chunk, &bytes, &reader, run.limits.record_bytes)?;
            run.report_progress();
        }
        Ok(Err(finder.seen))
    }
}

impl Visitor for Finder<'_> {
    fn row(&mut self, record: usize, _: &[u8], row: &impl Row) {
        self.seen += 1;
        if self.seen == self.wanted {
            let values = self.router.fields().map(|field| row.value(field, &self.scratch));
            self.found = Some((record, Ok(values.map(Constant::new).collect())));
        }
    }

    fn malformed(&mut self, record: usize, _: &[u8], fault: Fault) {
        self.seen += 1;
        if self.seen == self.wanted {
            self.found = Some((record, Err(fault)));
        }
    }
}
