//! Reading from something that may keep us waiting.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use crate::files::run::Control;

/// What a Linux pipe holds.
const PIECE_BYTES: usize = 64 << 10;
const PIECES_AHEAD: usize = 16;
const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A read gives all that has arrived, and waits only if nothing has. The blocking happens on a
/// thread of its own, so a run can stop while its input is silent.
pub(crate) struct Pipe {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    control: Arc<Control>,
}

impl Pipe {
    pub(crate) fn new(
        mut input: impl Read + Send + 'static,
        control: Arc<Control>,
    ) -> io::Result<Pipe> {
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; PIECE_BYTES];
            loop {
                let piece = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                if sender.send(piece).is_err() {
                    return;
                }
            }
        })?;
        Ok(Pipe { pieces, current: Cursor::default(), control })
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.current.read(buffer)?;
        while filled < buffer.len() {
            let patience = if filled == 0 { STOP_CHECK_INTERVAL } else { Duration::ZERO };
            match self.pieces.recv_timeout(patience) {
                Ok(piece) => self.current = Cursor::new(piece?),
                Err(RecvTimeoutError::Timeout) if filled == 0 => {
                    self.control.check().map_err(io::Error::other)?;
                }
                Err(_) => break,
            }
            filled += self.current.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
