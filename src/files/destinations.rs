//! Where the user wants the rows of a run to go.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

/// Where [`Job::route`](super::Job::route) writes rows. A stream that has no destination is only
/// counted. `default` and `failed` are named like streams.
///
/// ```
/// use rowshunt::files::{Destinations, Job};
///
/// let folder = tempfile::tempdir()?;
/// let job = Job::from_reader("orders.csv", &b"state,total\nCA,250\nOR,8\nOR,x\n"[..]);
/// let rules = rowshunt::Builder::default().stream("big", "total > 100");
///
/// let mut failed = Vec::new();
/// let to = Destinations::folder(folder.path()).by_field("state").writer("failed", &mut failed);
/// job.route(&rules, to)?;
///
/// assert!(folder.path().join("big/state=CA/part.csv").exists());
/// assert_eq!(failed, b"state,total\nOR,x\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Destinations<'w> {
    pub(super) folder: Option<PathBuf>,
    pub(super) keeps_files: bool,
    /// The name and the expression of each level of folders.
    pub(super) by: Vec<(String, String)>,
    pub(super) tag: Option<String>,
    /// The outputs outside the folder, each with its stream's name. One without a name gets all rows.
    pub(super) chosen: Vec<(Option<String>, Target<'w>)>,
    /// Whether the caller can do without the number of rows in `default`.
    pub(super) may_skip_files: bool,
}

pub(super) enum Target<'w> {
    Writer(Box<dyn Write + Send + 'w>),
    /// Written as rows arrive.
    Live(PathBuf),
    /// A file here appears only when the run is complete.
    Staged(PathBuf),
}

impl<'w> Destinations<'w> {
    /// Writes each stream in this folder, as [`Job::split`](super::Job::split) does.
    pub fn folder(folder: impl Into<PathBuf>) -> Destinations<'w> {
        Destinations { folder: Some(folder.into()), ..Destinations::default() }
    }

    /// Gives each input file its own outputs in the folder, as the files of an input folder have.
    pub fn keep_files(self, keeps_files: bool) -> Destinations<'w> {
        Destinations { keeps_files, ..self }
    }

    /// Adds a level of `name=VALUE` folders, one for each value of `expression`.
    pub fn by(
        mut self,
        name: impl Into<String>,
        expression: impl Into<String>,
    ) -> Destinations<'w> {
        self.by.push((name.into(), expression.into()));
        self
    }

    /// Adds a level of `field=VALUE` folders. Dots lead to a nested value.
    pub fn by_field(self, field: &str) -> Destinations<'w> {
        self.by(field, field_expression(field))
    }

    /// Adds a last field to each row that is written, with the names of the row's streams.
    pub fn tag(self, field: impl Into<String>) -> Destinations<'w> {
        Destinations { tag: Some(field.into()), ..self }
    }

    /// Writes a stream to a file or a named pipe, as its rows arrive. If no input is a pipe, a file
    /// appears only when the run is complete.
    pub fn path(self, stream: &str, path: impl Into<PathBuf>) -> Destinations<'w> {
        self.with(Some(stream), Target::Live(path.into()))
    }

    /// Writes a stream to `out`, as its rows arrive.
    pub fn writer(self, stream: &str, out: impl Write + Send + 'w) -> Destinations<'w> {
        self.with(Some(stream), Target::Writer(Box::new(out)))
    }

    /// Writes every row once to `out`, whatever its streams.
    pub fn all_rows(self, out: impl Write + Send + 'w) -> Destinations<'w> {
        self.with(None, Target::Writer(Box::new(out)))
    }

    pub(super) fn with(mut self, stream: Option<&str>, target: Target<'w>) -> Destinations<'w> {
        self.chosen.push((stream.map(str::to_owned), target));
        self
    }
}

/// SQL that reads a field, whatever its name holds.
pub(super) fn field_expression(field: &str) -> String {
    let quoted = |name: &str| format!("`{}`", name.replace('`', "``"));
    match field.split('.').any(|part| part.is_empty() || part.contains(' ')) {
        true => quoted(field),
        false => field.split('.').map(quoted).collect::<Vec<_>>().join("."),
    }
}

impl fmt::Debug for Destinations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Destinations").field("folder", &self.folder).finish_non_exhaustive()
    }
}
