//! The library's settings as flags, and flags in place of settings in messages.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::{Builder, CompileError, Setting, Takes};

/// The name and value of each [`Setting`] that the command line gives.
pub(super) struct SettingFlags(Vec<(&'static str, String)>);

impl SettingFlags {
    /// The files that settings of the form `NAME=FILE` read.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let names_file = |name| {
            Setting::all().iter().any(|it| it.name == name && it.takes == Takes::Many("NAME=FILE"))
        };
        let given = self.0.iter().filter(move |(name, _)| names_file(*name));
        given.filter_map(|(_, value)| Some(value.split_once('=')?.1.into()))
    }

    pub(super) fn apply(&self, builder: Builder) -> Result<Builder, CompileError> {
        self.0.iter().try_fold(builder, |builder, (name, value)| builder.set(name, value))
    }
}

fn long_name(setting: &str) -> String {
    setting.replace('_', "-")
}

fn flag(setting: &Setting) -> Arg {
    let flag = Arg::new(setting.name).long(long_name(setting.name)).help(setting.help);
    match setting.takes {
        // A switch that is left out stays unset, so that a pipeline file may decide it.
        Takes::Switch => flag.action(ArgAction::Set).num_args(0).default_missing_value("true"),
        Takes::One(placeholder) => flag.value_name(placeholder).allow_hyphen_values(true),
        Takes::Many(placeholder) => {
            flag.value_name(placeholder).allow_hyphen_values(true).action(ArgAction::Append)
        }
    }
}

impl Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        command.args(Setting::all().iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        SettingFlags::augment_args(command)
    }
}

impl FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<SettingFlags, clap::Error> {
        let given = Setting::all().iter().flat_map(|setting| {
            let values = matches.get_many::<String>(setting.name).into_iter().flatten();
            values.map(|value| (setting.name, value.clone()))
        });
        Ok(SettingFlags(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        SettingFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The message with a flag in place of each setting that it names.
pub(super) fn respell(message: &str) -> String {
    Setting::respell(message, spell)
}

/// A setting as a flag, with its value as a shell needs it.
fn spell(setting: &str, value: Option<&str>) -> String {
    let flag = format!("--{}", long_name(setting));
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-=.,:/".contains(c);
    match value {
        None => flag,
        Some(value) if !value.is_empty() && value.chars().all(is_bare) => format!("{flag} {value}"),
        Some("'") => format!("{flag} \"'\""),
        Some(value) => format!("{flag} '{}'", value.replace('\'', r"'\''")),
    }
}
