//! Rows that wait for files which are not kept open.
//!
//! Each piece of input delivers a parcel: one buffer, with a segment for each file. When the parcels
//! pass a budget, each file is opened once and gets all its segments. So memory does not depend on the
//! number of files, and nor does the number that are open.

use std::io::Write;
use std::mem;
use std::ops::Range;
use std::sync::Mutex;

use hashbrown::HashMap;

use super::folder::{FileKey, Folder, PathEnd};
use super::sink::{Contents, Part};
use crate::files::Error;
use crate::files::run::Run;
use crate::files::table::FooterEntry;
use crate::files::turns::{Queue, Ticket, lock};

/// One load of this size is written while the next is collected, which leaves a run of text within
/// 128 MiB. A larger load would open each file less often.
const LOAD_BYTES: usize = 24 << 20;

/// A load is not made smaller than a few pieces, however many threads there are.
const LEAST_LOAD_BYTES: usize = 1 << 20;

pub(crate) struct Depot<'d> {
    run: &'d Run<'d>,
    pub(crate) folder: &'d Folder,
    pub(crate) path_ends: Vec<PathEnd>,
    load_bytes: usize,
    /// Whether all threads help to write a load.
    is_shared: bool,
    load: Queue<Load>,
    files: Mutex<HashMap<FileKey, Contents>>,
}

#[derive(Default)]
struct Load {
    parcels: Vec<Parcel>,
    bytes: usize,
}

#[derive(Default)]
struct Parcel {
    bytes: Vec<u8>,
    segments: Vec<Segment>,
    /// The bytes of the segments and of their footer entries.
    overhead: usize,
}

struct Segment {
    file: FileKey,
    /// The parcel's position in its load, once it is in one.
    parcel: u32,
    bytes: Range<usize>,
    plain_length: Option<usize>,
    entry: FooterEntry,
}

/// One piece's turn at a depot, and the parcel that it is making.
pub(crate) struct Delivery<'t> {
    pub(crate) depot: &'t Depot<'t>,
    ticket: Ticket<'t, Load>,
    parcel: Parcel,
}

impl<'d> Depot<'d> {
    /// A depot for the rows of all inputs.
    pub(crate) fn shared(
        run: &'d Run<'d>,
        folder: &'d Folder,
        path_ends: Vec<PathEnd>,
    ) -> Depot<'d> {
        let files = folder.certain_files().map(|file| (file, Contents::default())).collect();
        let (load, files) = (Queue::new(Load::default()), Mutex::new(files));
        Depot { run, folder, path_ends, load_bytes: LOAD_BYTES, is_shared: true, load, files }
    }

    /// A depot for one input. Each thread may be at another.
    pub(crate) fn of_input(run: &'d Run<'d>, folder: &'d Folder, path_end: PathEnd) -> Depot<'d> {
        let load_bytes = (LOAD_BYTES / 2 / run.threads).max(LEAST_LOAD_BYTES);
        let (load, files) = (Queue::new(Load::default()), Mutex::default());
        Depot { run, folder, path_ends: vec![path_end], load_bytes, is_shared: false, load, files }
    }

    /// Deliveries are stored in the order in which they begin.
    pub(crate) fn delivery(&self) -> Delivery<'_> {
        Delivery { depot: self, ticket: self.load.ticket(), parcel: Parcel::default() }
    }

    /// Writes what is left, and completes every file.
    pub(crate) fn finish(&self) -> Result<(), Error> {
        let load = self.load.ticket().serve(|load| Ok(mem::take(load)))?;
        self.write(load, &mut lock(&self.files), true)
    }

    fn write(
        &self,
        mut load: Load,
        files: &mut HashMap<FileKey, Contents>,
        is_last: bool,
    ) -> Result<(), Error> {
        let count = load.parcels.iter().map(|parcel| parcel.segments.len()).sum();
        let mut segments = Vec::with_capacity(count);
        for (parcel, own) in (0..).zip(&mut load.parcels) {
            let own = mem::take(&mut own.segments).into_iter();
            segments.extend(own.map(|segment| Segment { parcel, ..segment }));
        }
        segments.sort_unstable_by_key(|segment| (segment.file, segment.parcel));
        let mut work: Vec<_> = (segments.chunk_by_mut(|a, b| a.file == b.file))
            .map(|own| (own[0].file, files.remove(&own[0].file).unwrap_or_default(), own))
            .collect();
        if is_last {
            work.extend(files.drain().map(|(file, contents)| (file, contents, Default::default())));
        }
        let write = |(file, contents, own): &mut (FileKey, Contents, &mut [Segment])| {
            self.run.control.check()?;
            let path_end = &self.path_ends[file.path_end as usize];
            let (mut sink, path) = self.folder.resume(*file, path_end, mem::take(contents))?;
            for Segment { parcel, bytes, plain_length, entry, .. } in own.iter_mut() {
                let bytes = load.parcels[*parcel as usize].bytes[bytes.clone()].into();
                sink.append(Part { bytes, plain_length: *plain_length, entry: mem::take(entry) })?;
            }
            if is_last {
                self.folder.record(&path, sink.finish(&*path_end.shape)?);
            } else {
                sink.flush()?;
                *contents = sink.contents;
            }
            Ok(())
        };
        match self.is_shared {
            true => self.run.for_each(work.iter_mut(), write)?,
            false => work.iter_mut().try_for_each(write)?,
        }
        files.extend(
            work.into_iter().filter(|_| !is_last).map(|(file, contents, _)| (file, contents)),
        );
        Ok(())
    }
}

impl Delivery<'_> {
    /// A delivery has one part for a file at most.
    pub(crate) fn add(&mut self, file: FileKey, part: Part<'_>) -> Result<(), Error> {
        let Parcel { bytes, segments, overhead } = &mut self.parcel;
        let start = bytes.len();
        bytes.extend_from_slice(&part.bytes);
        *overhead += 2 * size_of::<Segment>() + part.entry.len();
        let Part { plain_length, entry, .. } = part;
        segments.push(Segment { file, parcel: 0, bytes: start..bytes.len(), plain_length, entry });
        // A row is copied for each stream that it matches, so a full parcel is handed in before its
        // piece ends, which bounds memory.
        if bytes.len() + *overhead > self.depot.load_bytes {
            let parcel = mem::take(&mut self.parcel);
            self.ticket.visit(|load| match load.add(parcel, self.depot.load_bytes) {
                Some(full) => self.depot.write(full, &mut lock(&self.depot.files), false),
                None => Ok(()),
            })?;
        }
        Ok(())
    }

    /// Hands the parcel in. If that fills the load, this thread writes it while the others go on.
    pub(crate) fn close(self) -> Result<(), Error> {
        let Delivery { depot, ticket, mut parcel } = self;
        parcel.bytes.shrink_to_fit();
        parcel.segments.shrink_to_fit();
        // Taking the lock within the turn keeps the loads in order, and no more than two in memory.
        let full = ticket.serve(|load| {
            Ok(load.add(parcel, depot.load_bytes).map(|full| (full, lock(&depot.files))))
        })?;
        full.map_or(Ok(()), |(full, mut files)| depot.write(full, &mut files, false))
    }
}

impl Load {
    /// Gives all parcels once they take more than `most_bytes`.
    fn add(&mut self, parcel: Parcel, most_bytes: usize) -> Option<Load> {
        self.bytes += parcel.bytes.len() + parcel.overhead;
        self.parcels.push(parcel);
        (self.bytes > most_bytes).then(|| mem::take(self))
    }
}
