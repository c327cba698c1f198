//! The arguments that give conditions, and those that change what they mean.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueHint};

use super::flags::SettingFlags;
use crate::files::Error;
use crate::rules::is_pipeline;
use crate::syntax::{Source, read_text};
use crate::{Builder, Rules};

#[derive(Args)]
#[group(skip)]
#[command(group = ArgGroup::new("streams").args(["stream", "rules"]).required(true).multiple(true))]
pub(super) struct Streams {
    /// A stream and its condition: SQL, Hop XML, or @FILE. Give it once for each stream
    #[arg(long, value_name = "NAME=CONDITION", value_parser = stream)]
    stream: Vec<(String, String)>,

    /// A file of `name: condition` lines, a Hop or Kettle pipeline, or a StreamSets export; may be given more than once
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rules: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Conditions")]
pub(super) struct Settings {
    #[command(flatten)]
    flags: SettingFlags,

    /// The filter or switch to take from a pipeline file that has several
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
}

fn stream(argument: &str) -> Result<(String, String), &'static str> {
    match argument.split_once('=') {
        Some((name, condition)) if !name.ends_with(['<', '>', '!']) => {
            Ok((name.trim().to_owned(), condition.to_owned()))
        }
        _ => Err("the stream's name and `=` come first, as in 'big=total > 100'"),
    }
}

impl Streams {
    /// The files that the streams and their settings are read from.
    pub(super) fn files(&self, settings: &Settings) -> Vec<PathBuf> {
        let mut files = settings.files(self.stream.iter().map(|(_, condition)| condition));
        files.extend_from_slice(&self.rules);
        files
    }

    pub(super) fn builder(&self, settings: &Settings) -> Result<Builder, Error> {
        let builder = settings.add_rules(settings.builder()?, &self.rules)?;
        self.stream.iter().try_fold(builder, |builder, (name, condition)| {
            settings.add_stream(builder, name, condition)
        })
    }
}

impl Settings {
    /// The files that these settings and the CONDITION arguments are read from.
    pub(super) fn files<'c>(
        &self,
        conditions: impl IntoIterator<Item = &'c String>,
    ) -> Vec<PathBuf> {
        let named = conditions.into_iter().filter_map(|condition| condition.strip_prefix('@'));
        self.flags.files().chain(named.map(PathBuf::from)).collect()
    }

    pub(super) fn builder(&self) -> Result<Builder, Error> {
        Ok(self.flags.apply(Builder::default())?)
    }

    pub(super) fn add_rules(&self, builder: Builder, paths: &[PathBuf]) -> Result<Builder, Error> {
        Ok(builder.rules_files(paths, self.step.as_deref())?)
    }

    /// Adds a CONDITION argument. From a pipeline file, that is its filter's true stream.
    pub(super) fn add_stream(
        &self,
        mut builder: Builder,
        name: &str,
        condition: &str,
    ) -> Result<Builder, Error> {
        let Some(path) = condition.strip_prefix('@') else {
            return Ok(builder.stream(name, condition));
        };
        let (text, before) = (read_text(Path::new(path))?, builder.streams.len());
        if is_pipeline(&text) {
            builder = builder.rules(&Rules::parse(&text, path, self.step.as_deref())?);
            builder.streams.truncate(before + 1);
            builder.streams[before..].iter_mut().for_each(|stream| stream.0 = name.to_owned());
        } else {
            builder.streams.push((name.to_owned(), Source::new(path, &text)));
        }
        Ok(builder)
    }

    /// The text of a CONDITION argument, and a builder without streams that has its settings.
    pub(super) fn text_of(&self, condition: &str) -> Result<(String, Builder), Error> {
        let mut builder = self.add_stream(self.builder()?, "condition", condition)?;
        let text = builder.streams.pop().map(|(_, source)| source.text.to_string());
        Ok((text.unwrap_or_default(), builder))
    }
}
