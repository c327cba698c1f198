//! The inputs, and the settings for reading and writing.

use std::fmt;
use std::io::Read;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::inputs::STANDARD_INPUT;
use super::turns::lock;
use super::unfinished::Unfinished;
use super::{Compression, Error, Format, Quote, Watcher};

type Reader = Box<dyn Read + Send>;

/// Input files, and the settings for reading them.
///
/// Each method takes the conditions as a [`Builder`](crate::Builder), and compiles them for the input's fields.
/// The fields of the builder's own schema declare types for CSV columns and JSON keys.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("in.csv");
/// # std::fs::write(&path, "id;total\n1;NA\n2;7\n")?;
/// let mut job = rowshunt::files::Job::new([path]);
/// job.nulls.push("NA".to_owned());
///
/// let summary = job.count(&rowshunt::Builder::default().stream("unknown", "total IS NULL"))?;
/// assert_eq!((summary.streams[0].1, summary.default), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Job {
    pub(super) inputs: Vec<PathBuf>,
    /// The input, if it is no file. The first run takes it.
    pub(super) reader: Option<Arc<Mutex<Option<Reader>>>>,
    /// Without one, an input's first bytes and its extension decide.
    pub format: Option<Format>,
    /// The ASCII character between cells. Without one, the header decides.
    pub delimiter: Option<u8>,
    /// The ASCII character that makes the next one plain text, inside a quoted cell.
    pub escape: Option<u8>,
    /// Without one, cells may be in `"`, but a quoted cell whose lines look like whole rows stops
    /// the run.
    pub quote: Option<Quote>,
    /// The ASCII character that starts a line which is no row.
    pub comment: Option<u8>,
    /// The header's line, counted from 1. Without one, the conditions' fields decide.
    pub header_line: Option<NonZero<u64>>,
    /// Whether a CSV row may leave out its last cells, which are then NULL.
    pub short_rows: bool,
    /// The array that holds the rows of a JSON document, as in `Records` or `data.items`.
    pub rows: Option<String>,
    /// Without a header, columns take the builder's field names in order, or are `_c0`, `_c1`...
    pub has_header: bool,
    /// A label such as `windows-1252`, for text that is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// Further spellings of NULL in a CSV cell or a JSON string.
    pub nulls: Vec<String>,
    /// The default is one for each core.
    pub threads: Option<NonZero<usize>>,
    /// How much input a thread takes at a time. It changes only speed and memory.
    pub buffer_bytes: Option<NonZero<usize>>,
    /// Whether outputs may replace existing files, though never an input. The other files that earlier
    /// runs wrote in the output folder are then removed.
    pub force: bool,
    /// How outputs are compressed, unless the extension of a path decides. Parquet is compressed inside.
    pub compression: Option<Compression>,
    /// A file for the [`Summary`](super::Summary) as JSON, with the counts of each input. `-` is
    /// standard output.
    pub summary_file: Option<PathBuf>,
    /// Whether [`Job::filter`] may leave out the files that their `key=value` folders rule out. Their
    /// rows are then in no count.
    pub skips_files: bool,
    /// Further files that no output may replace, such as those that the conditions come from.
    pub protected: Vec<PathBuf>,
    /// Setting this, from any thread, ends the run with [`Error::Stopped`] at its next piece of input.
    pub stop: Arc<AtomicBool>,
    /// Who is told what happens during the run.
    pub watcher: Arc<dyn Watcher>,
    /// Where the run keeps its unfinished files, if another thread may have to remove them.
    pub(crate) unfinished: Option<Unfinished>,
}

impl Job {
    /// A job on these files and folders, in this order. `-`, or no file at all, is standard input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Job {
        let mut inputs: Vec<_> = inputs.into_iter().map(Into::into).collect();
        if inputs.is_empty() {
            inputs.push(STANDARD_INPUT.into());
        }
        Job {
            inputs,
            reader: None,
            format: None,
            delimiter: None,
            escape: None,
            quote: None,
            comment: None,
            header_line: None,
            short_rows: false,
            rows: None,
            has_header: true,
            encoding: None,
            nulls: Vec::new(),
            threads: None,
            buffer_bytes: None,
            force: false,
            compression: None,
            summary_file: None,
            skips_files: true,
            protected: Vec::new(),
            stop: Arc::default(),
            watcher: Arc::new(()),
            unfinished: None,
        }
    }

    /// A job on the bytes of `reader`, which can run once. `name` is what messages call the input, and
    /// its extension helps to tell the format.
    ///
    /// ```
    /// let job = rowshunt::files::Job::from_reader("upload", &b"{\"total\": 250}\n"[..]);
    /// let summary = job.count(&rowshunt::Builder::default().stream("big", "total > 100"))?;
    /// assert_eq!(summary.streams[0].1, 1);
    /// # Ok::<(), rowshunt::files::Error>(())
    /// ```
    pub fn from_reader(name: impl Into<PathBuf>, reader: impl Read + Send + 'static) -> Job {
        let reader: Reader = Box::new(reader);
        Job { reader: Some(Arc::new(Mutex::new(Some(reader)))), ..Job::new([name]) }
    }

    pub(super) fn take_reader(&self) -> Result<Option<Reader>, Error> {
        let spent = || Error::unusable("the job's reader has been read by an earlier run");
        self.reader.as_ref().map(|reader| lock(reader).take().ok_or_else(spent)).transpose()
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
