//! Which existing files a run may replace.

use std::hash::BuildHasher;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashSet};
use same_file::Handle;

use crate::files::Error;
use crate::files::error::cannot;
use crate::files::inputs::open_regular;
use crate::files::run::Run;

pub(crate) struct Guard<'r> {
    run: &'r Run<'r>,
    /// A hash of each input's identity. The handles themselves would keep all the files open.
    inputs: OnceLock<HashSet<u64>>,
    hasher: DefaultHashBuilder,
}

impl<'r> Guard<'r> {
    pub(crate) fn new(run: &'r Run<'r>) -> Guard<'r> {
        Guard { run, inputs: OnceLock::new(), hasher: DefaultHashBuilder::default() }
    }

    /// Refuses a file that is in the way of an output at `path`.
    pub(super) fn check_replaceable(&self, path: &Path) -> Result<(), Error> {
        let name = path.display();
        let refuse = |problem, help| Err(Error::with_help(format!("{name} {problem}"), help));
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(cannot("write", &name, error).into()),
            Ok(_) if path.is_dir() => Err(Error::unusable(format!("{name} is a folder"))),
            Ok(_) if path.exists() && !path.is_file() => refuse(
                "is a named pipe or a device, and would be replaced by a file",
                "the setting `to` writes a stream to it",
            ),
            Ok(_) if self.is_input(path) => {
                refuse("is an input, and would be overwritten", "write the outputs somewhere else")
            }
            Ok(_) if is_standard_output(path) => refuse(
                "is standard output too, and is named for two outputs",
                "give each its own file",
            ),
            Ok(_) if self.run.job.force => Ok(()),
            Ok(_) => refuse("exists", "the setting `force` replaces it"),
        }
    }

    /// Refuses standard output if it goes to an input, which would grow as it is read.
    pub(super) fn check_standard_output(&self) -> Result<(), Error> {
        let is_file =
            |output: &Handle| output.as_file().metadata().is_ok_and(|file| file.is_file());
        if Handle::stdout().is_ok_and(|output| is_file(&output) && self.reads(&output)) {
            let message = "standard output goes to an input file";
            return Err(Error::with_help(message, "send it to another file"));
        }
        Ok(())
    }

    /// Refuses a folder for outputs whose files the next run would read.
    pub(super) fn check_outside_inputs(&self, folder: &Path) -> Result<(), Error> {
        let Some(real) = folder.canonicalize().ok() else { return Ok(()) };
        let holds_it =
            |input: &&_| Path::canonicalize(input).is_ok_and(|input| real.starts_with(input));
        match self.run.inputs.folders.iter().map(|input| input.as_path()).find(holds_it) {
            None => Ok(()),
            Some(input) => Err(Error::with_help(
                format!(
                    "the output folder {} is inside the input {}",
                    folder.display(),
                    input.display()
                ),
                "write the outputs somewhere else",
            )),
        }
    }

    pub(super) fn is_input(&self, path: &Path) -> bool {
        handle(path).is_some_and(|file| self.reads(&file))
    }

    fn reads(&self, file: &Handle) -> bool {
        let inputs = self.inputs.get_or_init(|| {
            let files = self.run.inputs.files.iter().filter(|input| input.size.is_some());
            let paths = files.map(|input| &input.path).chain(&self.run.job.protected);
            paths.filter_map(|path| Some(self.hasher.hash_one(handle(path)?))).collect()
        });
        inputs.contains(&self.hasher.hash_one(file))
    }
}

fn handle(path: &Path) -> Option<Handle> {
    Handle::from_file(open_regular(path)?).ok()
}

fn is_standard_output(path: &Path) -> bool {
    handle(path).is_some_and(|file| Handle::stdout().is_ok_and(|output| output == file))
}
