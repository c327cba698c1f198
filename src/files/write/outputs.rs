//! All the outputs of a run, from the checks before it to the commit at its end.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Folder;
use super::names::{check_extension, compressed_name, escaped};
use super::sink::Sink;
use super::staging::{Staging, is_device, open_live};
use crate::files::destinations::{Destinations, Target};
use crate::files::inputs::LOG_NAME;
use crate::files::run::Run;
use crate::files::table::Shape;
use crate::files::turns::Queue;
use crate::files::{Compression, Error, Format};
use crate::syntax::Diagnostic;
use crate::value::is_same_name;

/// So many files in the folder are kept open, which leaves a run within the 256 that macOS allows.
const MOST_OPEN_FILES: usize = 128;

/// The path of a summary that goes to standard output.
const STANDARD_STREAM: &str = "-";

/// What the outputs look like.
pub(crate) struct OutputLayout<'l> {
    /// The name of each output, by its number.
    pub(crate) names: &'l [String],
    /// Whether each stream is a folder of files, rather than one file.
    pub(crate) is_dataset: bool,
    pub(crate) format: Format,
    pub(crate) extension: &'l str,
    /// The shape of the outputs that all inputs share.
    pub(crate) shape: Arc<dyn Shape>,
}

/// An output that stays open. Each has a queue of its own, so that threads can write to several at once.
pub(crate) struct OpenOutput<'w> {
    pub(crate) sink: Queue<Sink<'w>>,
    pub(crate) compression: Option<Compression>,
    /// The output's name in the output folder, if it is there.
    name: Option<PathBuf>,
}

pub(crate) struct Outputs<'r, 'w> {
    /// By the outputs' numbers. The one after `failed` is for all rows.
    pub(crate) open: Vec<Option<OpenOutput<'w>>>,
    pub(crate) log: Option<Sink<'static>>,
    pub(crate) summary: Option<Sink<'static>>,
    shape: Arc<dyn Shape>,
    force: bool,
    /// The staged files are dropped before the folder, whose lock then still keeps other runs away.
    staging: Staging<'r>,
    pub(crate) folder: Option<Folder>,
}

impl<'r, 'w> Outputs<'r, 'w> {
    pub(crate) fn open(
        run: &'r Run<'r>,
        to: Destinations<'w>,
        layout: OutputLayout,
    ) -> Result<Outputs<'r, 'w>, Error> {
        let chosen = numbered(to.chosen, layout.names)?;
        let mut outputs = Outputs {
            open: (0..=layout.names.len()).map(|_| None).collect(),
            log: None,
            summary: None,
            shape: Arc::clone(&layout.shape),
            force: run.job.force,
            staging: Staging::new(run),
            folder: None,
        };
        outputs.staging.guard.check_standard_output()?;
        if let Some(path) = &to.folder {
            check_extension(path, layout.format, layout.extension)?;
            let keys = to.by.iter().map(|(key, _)| key.clone()).collect();
            let mut folder = Folder::claim(path, keys, &outputs.staging, run)?;
            let is_chosen = |output| chosen.iter().any(|(own, _)| *own == output);
            for output in 0..layout.names.len() {
                match is_chosen(output) {
                    true => folder.roots.push(None),
                    false => {
                        outputs.add_root(&mut folder, output, &layout, !to.by.is_empty(), run)?
                    }
                }
            }
            let log = folder.add_file(LOG_NAME.into(), false, &mut outputs.staging)?;
            (outputs.log, outputs.folder) = (Some(folder.open(&log, None)), Some(folder));
        }
        if let Some(path) = &run.job.summary_file {
            outputs.summary = Some(match path == STANDARD_STREAM {
                true => Sink::new("the summary".to_owned(), io::stdout(), None),
                false => outputs.staging.open(path, None)?,
            });
        }
        outputs.add_chosen(chosen, &layout, run)?;
        Ok(outputs)
    }

    fn add_root(
        &mut self,
        folder: &mut Folder,
        output: usize,
        layout: &OutputLayout,
        has_keys: bool,
        run: &Run,
    ) -> Result<(), Error> {
        let (stream, is_failed) = (&layout.names[output], output + 1 == layout.names.len());
        if layout.is_dataset {
            // Without streams, all rows are in `default`, and its partitions need no folder of their own.
            let is_whole = has_keys && layout.names.len() == 2 && !is_failed;
            let name = if is_whole { String::new() } else { escaped(stream, true) };
            folder.roots.push(Some(folder.add_dataset(
                name.into(),
                &mut self.staging,
                self.force,
            )?));
            return Ok(());
        }
        let mut name = format!("{}.{}", escaped(stream, false), layout.extension);
        if name.eq_ignore_ascii_case(LOG_NAME) {
            name = format!("{stream}.{}", layout.format.extension_for(Path::new("")));
        }
        let compression = run.compression_around(layout.format);
        let root = folder.add_file(
            compressed_name(name.as_ref(), compression),
            !is_failed,
            &mut self.staging,
        )?;
        if is_failed || output >= MOST_OPEN_FILES {
            folder.roots.push(Some(root));
            return Ok(());
        }
        folder.roots.push(None);
        self.start(output, folder.open(&root, compression), Some(root.name))
    }

    fn add_chosen(
        &mut self,
        chosen: Vec<(usize, Target<'w>)>,
        layout: &OutputLayout,
        run: &Run,
    ) -> Result<(), Error> {
        let compression = run.compression_around(layout.format);
        let reads_pipe = run.inputs.files.iter().any(|input| input.size.is_none());
        let (mut sinks, mut live) = (Vec::new(), Vec::new());
        for (output, target) in chosen {
            if let Target::Staged(path) | Target::Live(path) = &target {
                check_extension(path, layout.format, layout.extension)?;
            }
            match target {
                Target::Writer(out) => {
                    sinks.push((output, Sink::new("the output".into(), out, compression).live()))
                }
                Target::Staged(path) => {
                    sinks.push((output, self.staging.open(&path, compression)?))
                }
                // Only the rows of a pipe arrive over time. Otherwise a file can wait, and be complete or absent.
                Target::Live(path) if !reads_pipe && !is_device(&path) => {
                    sinks.push((output, self.staging.open(&path, compression)?))
                }
                Target::Live(path) => {
                    self.staging.check_live(&path)?;
                    live.push((output, path));
                }
            }
        }
        for (output, path) in live {
            sinks.push((output, open_live(&path, compression)?));
        }
        sinks.into_iter().try_for_each(|(output, sink)| self.start(output, sink, None))
    }

    fn start(
        &mut self,
        output: usize,
        mut sink: Sink<'w>,
        name: Option<PathBuf>,
    ) -> Result<(), Error> {
        sink.write_all(self.shape.head())?;
        self.open[output] =
            Some(OpenOutput { compression: sink.compression, sink: Queue::new(sink), name });
        Ok(())
    }

    /// Completes the open outputs, and moves all files into place. The depots must have finished.
    pub(crate) fn commit(self) -> Result<(), Error> {
        let Outputs { folder, staging, open, log, summary, shape, force } = self;
        let finish = |sink: Sink, shape: &dyn Shape, name: Option<PathBuf>| {
            let size = sink.finish(shape)?;
            folder.iter().zip(name).for_each(|(folder, name)| folder.record(&name, size));
            Ok::<_, Error>(())
        };
        for OpenOutput { sink, name, .. } in open.into_iter().flatten() {
            finish(sink.into_inner(), &*shape, name)?;
        }
        log.into_iter().try_for_each(|log| finish(log, &(), Some(LOG_NAME.into())))?;
        summary.into_iter().try_for_each(|summary| finish(summary, &(), None))?;
        let cleanup = folder.as_ref().map(|folder| folder.cleanup(&staging, force)).transpose()?;
        staging.commit(cleanup)
    }
}

/// The outputs that the user has chosen, by their numbers.
fn numbered<'w>(
    chosen: Vec<(Option<String>, Target<'w>)>,
    names: &[String],
) -> Result<Vec<(usize, Target<'w>)>, Error> {
    let mut numbered: Vec<(usize, Target)> = Vec::new();
    for (stream, target) in chosen {
        let output = match &stream {
            None => names.len(),
            Some(stream) => {
                names.iter().position(|name| is_same_name(name, stream)).ok_or_else(|| {
                    let unknown = Diagnostic::new(format!("there is no stream `{stream}`"));
                    let Diagnostic { message, help, .. } =
                        unknown.suggest(stream, names.iter().map(String::as_str));
                    Error::Unusable { message, help }
                })?
            }
        };
        if numbered.iter().any(|(earlier, _)| *earlier == output) {
            let stream =
                stream.map_or("every row".to_owned(), |name| format!("the stream `{name}`"));
            return Err(Error::unusable(format!("{stream} is given two destinations")));
        }
        numbered.push((output, target));
    }
    Ok(numbered)
}
