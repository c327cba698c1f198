//! The settings that are given as text. Each is declared here alone: the command makes its flags
//! from this table, and the bindings hand their settings to [`Builder::set`].

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::Builder;
use crate::syntax::{CompileError, Diagnostic, list_items, read_text};
use crate::time::{Zone, parse_iso};
use crate::value::{Limits, Parameter, Schema};

/// A setting of [`Builder::set`].
///
/// ```
/// let zone = rowshunt::Setting::all().iter().find(|setting| setting.name == "zone").unwrap();
/// assert_eq!(zone.takes, rowshunt::Takes::One("ZONE"));
/// ```
#[derive(Debug)]
pub struct Setting {
    /// The name, in `snake_case`.
    pub name: &'static str,
    /// The form of the value.
    pub takes: Takes,
    /// What the setting does, in a line.
    pub help: &'static str,
    apply: fn(Builder, Given<'_>) -> Result<Builder, CompileError>,
}

/// The form of a setting's value. A placeholder stands for the value in help texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// `true` or `false`.
    Switch,
    /// A value that replaces an earlier one.
    One(&'static str),
    /// A value that adds to earlier ones.
    Many(&'static str),
}

const SETTINGS: &[Setting] = &[
    Setting {
        name: "first_match",
        takes: Takes::Switch,
        help: "Send each row only to the first stream that it matches",
        apply: |builder, given| Ok(builder.first_match(given.switch()?)),
    },
    Setting {
        name: "param",
        takes: Takes::Many("NAME=VALUE"),
        help: "The value of ${NAME}; it is never read as SQL or XML",
        apply: |builder, given| {
            let (name, value) = given.pair()?;
            match builder.settings.parameters.get(name) {
                Some(Parameter::List(_)) => Err(both_value_and_list(name)),
                _ => Ok(builder.parameter(name, value)),
            }
        },
    },
    Setting {
        name: "list",
        takes: Takes::Many("NAME=FILE"),
        help: "Make ${NAME} a list of the file's lines, as in IN (${NAME})",
        apply: |builder, given| {
            let (name, path) =
                given.value.split_once('=').ok_or_else(|| given.is_not("NAME=FILE"))?;
            builder.list_from_file(name, path)
        },
    },
    Setting {
        name: "schema",
        takes: Takes::One("FIELDS"),
        help: "Types for some fields, as in 'zip string, total decimal(12,2)'; \
               a field's use decides otherwise",
        apply: |builder, given| Ok(builder.schema(&Schema::parse(given.value)?.open())),
    },
    Setting {
        name: "date_format",
        takes: Takes::One("PATTERN"),
        help: "The Java pattern of dates that are not ISO, as in dd/MM/yyyy",
        apply: |builder, given| Ok(builder.date_format(given.value)),
    },
    Setting {
        name: "decimal_comma",
        takes: Takes::Switch,
        help: "Numbers in the input have a comma for their decimal point",
        apply: |builder, given| Ok(builder.decimal_comma(given.switch()?)),
    },
    Setting {
        name: "thousands",
        takes: Takes::One("C"),
        help: "The mark between groups of digits in the input, as in 65,535",
        apply: |builder, given| {
            Ok(builder.thousands(given.value.parse().map_err(|_| given.is_not("one character"))?))
        },
    },
    Setting {
        name: "null",
        takes: Takes::Many("TEXT"),
        help: "A further spelling of NULL, such as NA; may be given more than once",
        apply: |builder, given| Ok(builder.null(given.value)),
    },
    Setting {
        name: "zone",
        takes: Takes::One("ZONE"),
        help: "The time zone, as in Europe/Berlin or +05:30 [default: UTC]",
        apply: |builder, given| Ok(builder.zone(given.value)),
    },
    Setting {
        name: "now",
        takes: Takes::One("TIME"),
        help: "A fixed time for now() and its kin, as in 2024-03-01T12:00:00Z",
        apply: |builder, given| {
            let reading = parse_iso(given.value).filter(|reading| reading.zone.is_some());
            let now = reading.and_then(|reading| reading.instant(Zone::UTC));
            Ok(builder.now(now.ok_or_else(|| given.is_not("an ISO time with its offset"))?))
        },
    },
    Setting {
        name: "legacy",
        takes: Takes::Switch,
        help: "Follow Spark with ANSI mode off, where most errors give NULL",
        apply: |builder, given| Ok(builder.legacy(given.switch()?)),
    },
    Setting {
        name: "limit",
        takes: Takes::Many("NAME=VALUE"),
        help: "Replace the default of a limit, as in nesting=32",
        apply: |builder, given| given.pair().and_then(|(name, count)| builder.limit(name, count)),
    },
];

/// How a message of this crate names a setting: this, the name, perhaps `=VALUE`, and a backtick.
const MENTION: &str = "the setting `";

impl Setting {
    /// Every setting.
    pub fn all() -> &'static [Setting] {
        SETTINGS
    }

    /// Rewrites the settings that a message names, so that an interface can show them as its users
    /// type them. `spell` gets each name, and the value if the message proposes one.
    ///
    /// ```
    /// let flag = |name: &str, _: Option<&str>| format!("--{}", name.replace('_', "-"));
    /// let message = rowshunt::Setting::respell("use the setting `date_format`", flag);
    /// assert_eq!(message, "use --date-format");
    /// ```
    pub fn respell(message: &str, spell: impl Fn(&str, Option<&str>) -> String) -> String {
        let mut pieces = message.split(MENTION);
        let mut respelt = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some((mention, rest)) = piece.split_once('`') else {
                respelt.extend([MENTION, piece]);
                continue;
            };
            respelt += &match mention.split_once('=') {
                Some((name, value)) => spell(name, Some(value)),
                None => spell(mention, None),
            };
            respelt += rest;
        }
        respelt
    }
}

fn both_value_and_list(name: &str) -> CompileError {
    let message = format!("both the setting `param` and the setting `list` define `{name}`");
    CompileError::unplaced(Diagnostic::new(message))
}

/// A setting's name and the text that it is given.
#[derive(Clone, Copy)]
struct Given<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Given<'a> {
    fn is_not(self, expected: &str) -> CompileError {
        let Given { name, value } = self;
        let message = format!("the setting `{name}` takes {expected}, not `{value}`");
        CompileError::unplaced(Diagnostic::new(message))
    }

    fn switch(self) -> Result<bool, CompileError> {
        self.value.to_ascii_lowercase().parse().map_err(|_| self.is_not("`true` or `false`"))
    }

    fn pair(self) -> Result<(&'a str, &'a str), CompileError> {
        self.value.split_once('=').ok_or_else(|| self.is_not("NAME=VALUE"))
    }
}

impl Builder {
    /// Changes one of the [settings](Setting::all), or a [limit](Limits), by its name.
    ///
    /// ```
    /// let builder = rowshunt::Builder::default().set("legacy", "true")?.set("nesting", "32")?;
    /// assert!(builder.set("legacy", "perhaps").is_err());
    /// # Ok::<(), rowshunt::CompileError>(())
    /// ```
    pub fn set(self, name: &str, value: &str) -> Result<Builder, CompileError> {
        match SETTINGS.iter().find(|setting| setting.name == name) {
            Some(setting) => (setting.apply)(self, Given { name, value }),
            None if Limits::NAMES.contains(&name) => self.limit(name, value),
            None => {
                let unknown = Diagnostic::new(format!("there is no setting `{name}`"));
                let known = SETTINGS.iter().map(|setting| setting.name);
                Err(CompileError::unplaced(unknown.suggest(name, known)))
            }
        }
    }

    /// A further file for the same name adds to its list.
    fn list_from_file(self, name: &str, path: &str) -> Result<Builder, CompileError> {
        let earlier = match self.settings.parameters.get(name) {
            Some(Parameter::Text(_)) => return Err(both_value_and_list(name)),
            Some(Parameter::List(list)) => Some(Arc::clone(list)),
            None => None,
        };
        let text = read_text(Path::new(path))?;
        let items = list_items(&text, path).map_err(CompileError::unplaced)?;
        let earlier = earlier.iter().flat_map(|list| list.iter()).map(Cow::from);
        Ok(self.list(name, earlier.chain(items)))
    }

    fn limit(mut self, name: &str, count: &str) -> Result<Builder, CompileError> {
        let Some(limit) = self.settings.limits.named(name) else {
            let unknown = Diagnostic::new(format!("there is no limit `{name}`"));
            let known = format!("the limits are {}", Limits::NAMES.join(", "));
            return Err(CompileError::unplaced(unknown.help(known)));
        };
        *limit = count.trim().parse().map_err(|_| {
            let message = format!("the limit {name} takes a whole number, not `{count}`");
            CompileError::unplaced(Diagnostic::new(message))
        })?;
        Ok(self)
    }
}
