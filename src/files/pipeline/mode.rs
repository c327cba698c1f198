//! What follows from a run's inputs and destinations for the way in which it runs.

use crate::files::Error;
use crate::files::destinations::{Destinations, Target};
use crate::files::inputs::Input;
use crate::files::run::Run;
use crate::value::is_same_name;

/// How the output folder is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    /// A file for each stream.
    Flat,
    /// A folder for each stream, with the rows of all inputs in a folder for each value.
    Partitioned,
    /// A folder for each stream, with a file for each input.
    Mirrored,
}

#[derive(Clone, Copy)]
pub(super) struct Mode {
    /// This is `None` without an output folder.
    pub(super) arrangement: Option<Arrangement>,
    /// Whether there are folders for values, as there may be in a mirror too.
    pub(super) has_keys: bool,
    /// Whether the user has chosen outputs outside the folder, which all inputs share.
    pub(super) has_chosen: bool,
    /// Whether each input must wait for the one before it.
    pub(super) is_ordered: bool,
    /// Whether the rows that go to `default` need only be counted.
    pub(super) may_prune: bool,
    /// Whether they need not even be counted, so that a file can stay unopened.
    pub(super) may_skip: bool,
    /// Whether failed rows go to the watcher.
    pub(super) reports_failed: bool,
}

impl Mode {
    pub(super) fn new(run: &Run<'_>, to: &Destinations<'_>) -> Result<Mode, Error> {
        let (has_keys, reads_folder) = (!to.by.is_empty(), !run.inputs.folders.is_empty());
        let arrangement = match to.folder {
            None if has_keys || to.keeps_files => {
                let message = "the setting `by` and the setting `keep_files` need an output folder";
                return Err(Error::unusable(message));
            }
            None => None,
            Some(_) if to.keeps_files || reads_folder && !has_keys => Some(Arrangement::Mirrored),
            Some(_) if has_keys => Some(Arrangement::Partitioned),
            Some(_) => Some(Arrangement::Flat),
        };
        let target_of = |stream: &str| {
            let takes_it =
                |own: &Option<String>| own.as_deref().is_none_or(|own| is_same_name(own, stream));
            to.chosen.iter().find(|(own, _)| takes_it(own)).map(|(_, target)| target)
        };
        let is_staged = |target: &Target| matches!(target, Target::Staged(_));
        let has_live_stream =
            to.chosen.iter().any(|(stream, target)| stream.is_some() && !is_staged(target));
        let may_prune = arrangement.is_none() && target_of("default").is_none();
        let needs_counts =
            !to.may_skip_files || !run.job.skips_files || run.job.summary_file.is_some();
        Ok(Mode {
            arrangement,
            has_keys,
            has_chosen: !to.chosen.is_empty(),
            // Partitions are numbered in the order of their first rows, and one program may feed several pipes.
            is_ordered: has_keys
                || !to.chosen.is_empty()
                || arrangement == Some(Arrangement::Flat)
                || !run.inputs.files.iter().all(Input::can_reopen),
            may_prune,
            may_skip: may_prune && !needs_counts && target_of("failed").is_none(),
            reports_failed: has_live_stream && !target_of("failed").is_some_and(is_staged),
        })
    }

    /// Whether the files in the output folder take the rows of all inputs.
    pub(super) fn shares_folder(self) -> bool {
        matches!(self.arrangement, Some(Arrangement::Flat | Arrangement::Partitioned))
    }
}
