//! The lines of `failed.log`: a JSON object for each failure.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::notation::write_json_string;
use crate::Fault;
use crate::files::Place;

/// Every stream may fail on every row, so lines past this much wait in a temporary file.
const SPOOLED_BYTES: usize = 256 << 10;

pub(crate) type Spool = BufWriter<SpooledTempFile>;

pub(crate) fn spool() -> Spool {
    BufWriter::new(SpooledTempFile::new(SPOOLED_BYTES))
}

/// The failures of one piece. A row's line number is known only in the piece's turn, so each note is
/// the row's number in the piece, and the end of its JSON object.
pub(crate) struct FailureNotes<'n> {
    streams: &'n [String],
    notes: io::Result<Option<Spool>>,
}

impl<'n> FailureNotes<'n> {
    pub(crate) fn new(streams: &'n [String]) -> FailureNotes<'n> {
        FailureNotes { streams, notes: Ok(None) }
    }

    pub(super) fn clear(&mut self) {
        self.notes = Ok(None);
    }

    /// A row that is itself at fault has no `stream`.
    pub(super) fn add(&mut self, row: usize, stream: Option<usize>, fault: &Fault, message: &str) {
        let Ok(notes) = &mut self.notes else { return };
        let mut note = format!("{row} \"stream\":").into_bytes();
        match stream {
            Some(stream) => write_json_string(&self.streams[stream], &mut note),
            None => note.extend(b"null"),
        }
        note.extend(b",\"code\":");
        write_json_string(fault.code(), &mut note);
        note.extend(b",\"message\":");
        write_json_string(message, &mut note);
        note.extend(b"}\n");
        if let Err(error) = notes.get_or_insert_with(spool).write_all(&note) {
            self.notes = Err(error);
        }
    }

    /// Completes each line with its row's place, and moves it to `log`.
    pub(crate) fn drain(
        &mut self,
        mut place_of: impl FnMut(usize) -> Place,
        log: &mut Option<Spool>,
    ) -> io::Result<()> {
        let Some(notes) = std::mem::replace(&mut self.notes, Ok(None))? else { return Ok(()) };
        let (mut notes, log) = (notes.into_inner()?, log.get_or_insert_with(spool));
        notes.rewind()?;
        for note in BufReader::new(notes).lines() {
            let note = note?;
            let (row, rest) = note.split_once(' ').unwrap_or_default();
            let place = place_of(row.parse().map_err(io::Error::other)?);
            log.write_all(b"{\"input\":")?;
            serde_json::to_writer(&mut *log, place.input())?;
            writeln!(log, ",\"{}\":{},{rest}", place.unit(), place.number())?;
        }
        Ok(())
    }
}
