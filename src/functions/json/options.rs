//! The options that `from_json` and `to_json` take as a constant map.

use crate::functions::Call;
use crate::syntax::Diagnostic;
use crate::time::{DatePattern, Zone};
use crate::value::{Fault, Value};

/// Unsupported options that would change the result, each with the only value that is accepted. As
/// in Spark, any other unknown option is ignored.
const ONLY_AS_DEFAULT: [(&str, &str); 11] = [
    ("allowBackslashEscapingAnyCharacter", "false"),
    ("allowComments", "false"),
    ("allowNonNumericNumbers", "true"),
    ("allowNumericLeadingZeros", "false"),
    ("allowSingleQuotes", "true"),
    ("allowUnquotedControlChars", "false"),
    ("allowUnquotedFieldNames", "false"),
    ("enableDateTimeParsingFallback", ""),
    ("locale", "en-US"),
    ("singleVariantColumn", ""),
    ("writeNonAsciiCharacterAsCodePoint", "false"),
];

pub(super) struct JsonOptions {
    pub(super) zone: Zone,
    pub(super) date: Option<DatePattern>,
    pub(super) timestamp: Option<DatePattern>,
    pub(super) timestamp_ntz: Option<DatePattern>,
    /// Whether JSON that does not fit the schema fails the row.
    pub(super) fail_fast: bool,
    /// The member that receives JSON that does not fit the schema.
    pub(super) corrupt_member: String,
    pub(super) null_members: bool,
    pub(super) pretty: bool,
    pub(super) sort_keys: bool,
}

impl JsonOptions {
    /// Reads the argument at `index`, if there is one.
    pub(super) fn new(
        call: &Call<'_>,
        index: usize,
        compile: fn(&str) -> Result<DatePattern, Fault>,
    ) -> Result<JsonOptions, Diagnostic> {
        let mut options = JsonOptions {
            zone: call.settings.zone,
            date: None,
            timestamp: None,
            timestamp_ntz: None,
            fail_fast: false,
            corrupt_member: "_corrupt_record".into(),
            null_members: false,
            pretty: false,
            sort_keys: false,
        };
        if index >= call.len() {
            return Ok(options);
        }
        let argument = call.arg(index)?;
        let not_a_map = || call.bad_argument(index, "a constant map of strings");
        let Some(Value::Map(entries)) = argument.value() else { return Err(not_a_map()) };
        for entry in entries {
            let &(Value::Text(name), Value::Text(value)) = entry else { return Err(not_a_map()) };
            options.set(name, value, compile).ok_or_else(|| {
                let message = format!(
                    "`{}` does not support the option {} = {}",
                    call.name, entry.0, entry.1
                );
                Diagnostic::new(message).at(argument.span()).help(
                    "the options are dateFormat, timestampFormat, timestampNTZFormat, timeZone, \
                     mode, columnNameOfCorruptRecord, ignoreNullFields, pretty and sortKeys",
                )
            })?;
        }
        Ok(options)
    }

    fn set(
        &mut self,
        name: &str,
        value: &str,
        compile: fn(&str) -> Result<DatePattern, Fault>,
    ) -> Option<()> {
        let word = value.to_lowercase();
        match name.to_lowercase().as_str() {
            "dateformat" => self.date = Some(compile(value).ok()?),
            "timestampformat" => self.timestamp = Some(compile(value).ok()?),
            "timestampntzformat" => self.timestamp_ntz = Some(compile(value).ok()?),
            "timezone" => self.zone = Zone::parse(value)?,
            "mode" if word == "dropmalformed" => return None,
            "mode" => self.fail_fast = word == "failfast",
            "columnnameofcorruptrecord" => self.corrupt_member = value.into(),
            "ignorenullfields" => self.null_members = !word.parse::<bool>().ok()?,
            "pretty" => self.pretty = word.parse().ok()?,
            "sortkeys" => self.sort_keys = word.parse().ok()?,
            _ => {
                let fixed = ONLY_AS_DEFAULT.iter().find(|it| it.0.eq_ignore_ascii_case(name));
                fixed.is_none_or(|(_, only)| only.eq_ignore_ascii_case(value)).then_some(())?;
            }
        }
        Some(())
    }
}
