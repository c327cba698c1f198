//! Where rows are written. Files are made under other names, and moved when the run is complete.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::unfinished::Unfinished;
use crate::files::error::cannot;
use crate::files::read::open_regular;
use crate::files::{Error, Job};

/// Further files are opened for each write, which keeps a run within a limit of 256.
const MOST_OPEN_FILES: usize = 128;

const BUFFER_BYTES: usize = 128 << 10;
const ALL_BUFFERS_BYTES: usize = 16 << 20;

/// Files that are opened for each write need the room more.
const ALL_BUFFERS_BYTES_FOR_MANY: usize = 64 << 20;

/// One output. Its errors name it.
pub(crate) struct Sink<'w> {
    name: String,
    writer: BufWriter<Box<dyn Write + Send + 'w>>,
    is_live: bool,
}

impl<'w> Sink<'w> {
    /// An output that someone may be watching.
    pub(crate) fn live(name: &str, writer: impl Write + Send + 'w) -> Sink<'w> {
        let writer = BufWriter::with_capacity(BUFFER_BYTES, Box::new(writer) as _);
        Sink { name: name.to_owned(), writer, is_live: true }
    }

    /// Writes whole rows, which a live output passes on at once.
    pub(crate) fn write_rows(&mut self, rows: &[u8]) -> io::Result<()> {
        self.write_all(rows)?;
        if self.is_live { self.flush() } else { Ok(()) }
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| cannot("write", &self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| cannot("write", &self.name, error))
    }
}

struct Reopened(PathBuf);

impl Write for Reopened {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        File::options().append(true).open(&self.0)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Unfinished files. Dropping it removes them, and the folders that were made for them.
pub(crate) struct Staging<'j> {
    job: &'j Job,
    /// The most files that will be added.
    expected: usize,
    /// Each file's temporary and final path.
    files: Vec<(PathBuf, PathBuf)>,
    unfinished: Unfinished,
}

impl<'j> Staging<'j> {
    pub(crate) fn new(job: &'j Job, expected: usize) -> Staging<'j> {
        let unfinished = job.unfinished.clone().unwrap_or_default();
        Staging { job, expected, files: Vec::new(), unfinished }
    }

    pub(crate) fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let made = self.unfinished.make_folder(folder);
        made.map_err(|error| cannot("make the folder", folder.display(), error))
    }

    /// An output at a path that the user chose, which may be a link, a device or a pipe.
    pub(crate) fn add_chosen(&mut self, path: &Path) -> Result<Sink<'static>, Error> {
        let name = path.display().to_string();
        let unwritable = |error| cannot("write", &name, error);
        if path.exists() && !path.is_file() || path.starts_with("/dev/stderr") {
            let device = File::options().append(true).open(path).map_err(unwritable)?;
            return Ok(Sink::live(&name, device));
        }
        let real = path.canonicalize().or_else(|_| {
            let folder = folder_of(path).canonicalize().map_err(unwritable)?;
            io::Result::Ok(folder.join(path.file_name().unwrap_or_default()))
        })?;
        if self.files.iter().any(|(_, earlier)| *earlier == real) {
            return Err(Error::unusable(format!("{name} is named for two outputs")));
        }
        self.add(real)
    }

    pub(crate) fn add(&mut self, path: PathBuf) -> Result<Sink<'static>, Error> {
        self.check_replaceable(&path)?;
        let name = path.display().to_string();
        let unwritable = |error| cannot("write", &name, error);
        let number = self.files.len();
        let created = self.unfinished.create(folder_of(&path), &format!("{number}.partial"));
        let (file, temporary) = created.map_err(unwritable)?;
        let writer: Box<dyn Write + Send> = match number {
            ..MOST_OPEN_FILES => Box::new(file),
            _ => Box::new(Reopened(temporary.clone())),
        };
        let all = match self.expected {
            ..=MOST_OPEN_FILES => ALL_BUFFERS_BYTES,
            _ => ALL_BUFFERS_BYTES_FOR_MANY,
        };
        let writer = BufWriter::with_capacity(BUFFER_BYTES.min(all / self.expected), writer);
        self.files.push((temporary, path));
        Ok(Sink { name, writer, is_live: false })
    }

    /// Whatever could fail a rename is found here, before any file has been replaced.
    fn check_replaceable(&self, path: &Path) -> Result<(), Error> {
        let name = path.display();
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(cannot("write", name, error).into()),
            Ok(found) if found.is_dir() => Err(Error::unusable(format!("{name} is a folder"))),
            Ok(_) if self.is_input(path) => Err(Error::with_help(
                format!("{name} is an input, and would be overwritten"),
                "write the outputs somewhere else",
            )),
            Ok(_) if self.job.force => Ok(()),
            Ok(_) => Err(Error::with_help(format!("{name} exists"), "--force replaces it")),
        }
    }

    fn is_input(&self, path: &Path) -> bool {
        let handle = open_regular(path).and_then(|file| Handle::from_file(file).ok());
        handle.is_some_and(|handle| self.job.reads(&handle))
    }

    /// Moves the files into place. With `without_last`, the one that was added last is given up, and
    /// an earlier run's file of its name goes too.
    pub(crate) fn commit(mut self, without_last: bool) -> io::Result<()> {
        let stale = self.files.pop_if(|_| without_last).map(|(_, path)| path);
        self.unfinished.complete(|| {
            for (temporary, path) in &self.files {
                fs::rename(temporary, path)
                    .map_err(|error| cannot("write", path.display(), error))?;
            }
            match stale.map(|path| (fs::remove_file(&path), path)) {
                Some((Err(error), path)) if error.kind() != io::ErrorKind::NotFound => {
                    Err(cannot("remove", path.display(), error))
                }
                _ => Ok(()),
            }
        })
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.unfinished.abandon(|| ());
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A stream's name with `%XX` for each character that means something in a path on some system.
pub(crate) fn file_name(stream: &str, extension: &str) -> String {
    let mut name = String::new();
    for c in stream.chars() {
        if c.is_ascii_control() || r#"/\:*?"<>|%"#.contains(c) || c == '.' && name.is_empty() {
            _ = write!(name, "%{:02X}", c as u32);
        } else {
            name.push(c);
        }
    }
    name + "." + extension
}
