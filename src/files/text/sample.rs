//! Looks up one row of text by its number.

use super::TextInput;
use super::position::Position;
use super::reader::PieceReader;
use crate::Router;
use crate::files::Error;
use crate::files::input::{Sample, values_of};
use crate::files::route::listed;
use crate::json::Projection;

impl TextInput<'_> {
    /// The row, or else how many there are.
    pub(in crate::files) fn sample(
        mut self,
        router: &Router,
        wanted: u64,
    ) -> Result<Result<Sample, u64>, Error> {
        let (run, fields) = (self.run, listed(router.fields()));
        let read: Vec<_> = router.fields().collect();
        let whole = Projection::of_fields(read.iter().map(|field| (field.index(), &**field)));
        let mut reader = PieceReader::new(&self.head, &fields, whole.into(), run);
        let (mut position, mut bytes) = (Position::new(self.head.end()), Vec::new());
        let (mut seen, mut found) = (0, None);
        while let Some(chunk) = self.next_chunk(&mut bytes)? {
            position.enter(&chunk, &mut bytes);
            reader.read(&bytes, chunk.is_last, &mut |block| {
                for (record, fault) in block.rows() {
                    seen += 1;
                    if seen == wanted {
                        let values = || Ok(values_of(&block.columns.row(record), router));
                        found =
                            Some((block.first + record, fault.cloned().map_or_else(values, Err)));
                    }
                }
            });
            if let Some((record, values)) = found {
                let place = reader.places(&bytes, &position.place)(record);
                let text = Some(reader.show(&bytes, record));
                return Ok(Ok(Sample { place, text, values }));
            }
            position.leave(&chunk, &bytes, &reader, run.limits.record_bytes)?;
            run.report_progress();
        }
        Ok(Err(seen))
    }
}
