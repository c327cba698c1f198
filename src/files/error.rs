//! Why a job is refused or stops.

use std::any::Any;
use std::{fmt, io};

use crate::CompileError;

/// Why a job was refused or stopped. No output file has then been created or replaced, apart from
/// those that are written as rows arrive.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The conditions do not compile for the input's fields.
    Compile {
        /// The cause, with its place.
        error: CompileError,
        /// What was taken for the input's header if it lacks a field, or which input is meant.
        note: Option<String>,
    },
    /// A file or a setting cannot be used.
    Unusable {
        /// The cause, with the file's name.
        message: String,
        /// What to do about it.
        help: Option<String>,
    },
    /// Reading or writing failed. The message names the file.
    Io(io::Error),
    /// [`Job::stop`](super::Job::stop) was set.
    Stopped,
}

impl Error {
    pub(crate) fn unusable(message: impl Into<String>) -> Error {
        Error::Unusable { message: message.into(), help: None }
    }

    pub(crate) fn with_help(message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::Unusable { message: message.into(), help: Some(help.into()) }
    }

    /// `message`, followed by the words of a panic that was caught.
    pub(crate) fn of_panic(message: &str, cause: &(dyn Any + Send)) -> Error {
        let words =
            cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
        Error::unusable(format!("{message}: {}", words.unwrap_or("no cause is known")))
    }

    /// Whether the reader of an output has gone, as `head` does when it has seen enough.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Error::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// The same error as "cannot `verb` `name`: cause".
pub(super) fn cannot(verb: &str, name: impl fmt::Display, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot {verb} {name}: {cause}"))
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Error {
        Error::Compile { error, note: None }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Io(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Compile { error, note: None } => error.fmt(f),
            Error::Compile { error, note: Some(note) } => write!(f, "{error}\nnote: {note}"),
            Error::Unusable { message, help: None } => message.fmt(f),
            Error::Unusable { message, help: Some(help) } => write!(f, "{message}\nhelp: {help}"),
            Error::Io(error) => error.fmt(f),
            Error::Stopped => f.write_str("the run was interrupted"),
        }
    }
}

impl std::error::Error for Error {}
