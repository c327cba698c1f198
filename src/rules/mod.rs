//! Rule sets read from files: the Stream Selector's notation, Hop pipelines and StreamSets exports.

mod content;
mod notation;
mod pipeline;
mod steps;
mod streamsets;
mod switch;

use std::path::Path;

use self::content::Content;
use crate::hop::xml::is_xml;
use crate::router::Builder;
use crate::syntax::{CompileError, Diagnostic, Source, normalized, read_text};
use crate::value::Parameter;

/// The streams of a file, with the settings that it gives them.
///
/// The file may be a rules file, a Hop or Kettle pipeline, a transform copied to the clipboard,
/// a bare `<condition>`, or a StreamSets Transformer export. Its content tells which.
///
/// ```
/// use rowshunt::{Builder, Rules};
///
/// let text = "
/// california: State like 'CA'
/// big order: total > ${LIMIT}      -- before tax
///     AND accountId IS NOT NULL
/// ";
/// let rules = Rules::parse(text, "orders.rules", None)?;
/// let router = Builder::default().rules(&rules).parameter("LIMIT", "1000").build()?;
/// assert_eq!(router.streams(), ["california", "big order"]);
/// # Ok::<(), rowshunt::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    file: Source,
    content: Content,
}

impl Rules {
    /// Reads a file in UTF-8 or UTF-16. `step` names the filter or switch to take, if there are several.
    pub fn read(path: impl AsRef<Path>, step: Option<&str>) -> Result<Rules, CompileError> {
        let path = path.as_ref();
        Rules::parse(&read_text(path)?, &path.to_string_lossy(), step)
    }

    /// Reads a file's text. Messages call it `origin`.
    pub fn parse(text: &str, origin: &str, step: Option<&str>) -> Result<Rules, CompileError> {
        let rules = Rules::parse_leniently(text, origin, step)?;
        CompileError::of_all(rules.errors().collect()).map(|()| rules)
    }

    /// As [`Rules::parse`], but lines that are no rules are left for [`Builder::build`] to report,
    /// together with the errors in the conditions.
    pub(crate) fn parse_leniently(
        text: &str,
        origin: &str,
        step: Option<&str>,
    ) -> Result<Rules, CompileError> {
        let file = Source::new(origin, &normalized(text));
        let content = if is_xml(&file.text) {
            pipeline::read(&file, step)
        } else if file.text.trim_start().starts_with('{') {
            streamsets::read(&file, step)
        } else if step.is_some() {
            Err(Diagnostic::new(format!("{origin} is not a pipeline, so it has no steps")))
        } else {
            notation::read(&file)
        };
        let content = content.map_err(|error| CompileError::new(error, &file))?;
        Ok(Rules { file, content })
    }

    fn errors(&self) -> impl Iterator<Item = CompileError> {
        self.content.errors.iter().map(|error| CompileError::new(error.clone(), &self.file))
    }

    /// Each stream's name and condition, in order.
    pub fn streams(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.content.streams.iter().map(|(name, source)| (name.as_str(), &*source.text))
    }

    /// The whole text. With the origin and the same step, [`Rules::parse`] gives these rules again.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// What messages call the file.
    pub fn origin(&self) -> &str {
        &self.file.origin
    }

    /// Whether the file asks for Spark's legacy mode, if it names a mode.
    pub fn legacy(&self) -> Option<bool> {
        self.content.legacy
    }

    /// The time zone that the file asks for.
    pub fn zone(&self) -> Option<&str> {
        self.content.zone.as_deref()
    }
}

/// Whether a file's text is XML or JSON, and so not a list of rules or one SQL condition.
#[cfg(feature = "cli")]
pub(crate) fn is_pipeline(text: &str) -> bool {
    is_xml(text) || text.trim_start().starts_with('{')
}

#[cfg(feature = "cli")]
impl Builder {
    /// Adds the streams of several files. Their lines that are no rules are reported with the errors
    /// of the conditions. Files that need different settings are refused, unless the builder has those.
    pub(crate) fn rules_files(
        self,
        paths: &[impl AsRef<Path>],
        step: Option<&str>,
    ) -> Result<Builder, CompileError> {
        let mut files: Vec<Rules> = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let text = read_text(path)?;
            let step = step.filter(|_| paths.len() == 1 || is_pipeline(&text));
            let rules = Rules::parse_leniently(&text, &path.to_string_lossy(), step)?;
            for earlier in &files {
                let Some(setting) = self.disputed(&earlier.content, &rules.content) else {
                    continue;
                };
                let message =
                    format!("{} and {} need different settings", earlier.origin(), rules.origin());
                let help = format!("give the setting `{setting}` for both, or run each on its own");
                return Err(CompileError::unplaced(Diagnostic::new(message).help(help)));
            }
            files.push(rules);
        }
        Ok(files.iter().fold(self, Builder::rules))
    }

    /// A setting that this builder leaves open, and on which two files differ.
    fn disputed(&self, a: &Content, b: &Content) -> Option<String> {
        if !self.mode_is_chosen && a.legacy.unwrap_or(false) != b.legacy.unwrap_or(false) {
            return Some("legacy".to_owned());
        } else if self.zone.is_none() && a.zone != b.zone {
            return Some("zone".to_owned());
        }
        let is_disputed = |(name, value): &&(String, String)| {
            !self.settings.parameters.contains_key(name)
                && b.parameters.iter().any(|(same, other)| same == name && other != value)
        };
        a.parameters.iter().find(is_disputed).map(|(name, _)| format!("param={name}=VALUE"))
    }
}

impl Builder {
    /// Adds the streams of a file. Its parameter defaults, mode and zone apply where this builder
    /// is given none, earlier or later.
    pub fn rules(mut self, rules: &Rules) -> Builder {
        let Content { streams, parameters, legacy, zone, from_pipeline, .. } =
            rules.content.clone();
        self.malformed_rules.extend(rules.errors());
        self.settings.from_pipeline |= from_pipeline;
        self.streams.extend(streams);
        for (name, value) in parameters {
            self.settings.parameters.entry(name).or_insert(Parameter::Text(value));
        }
        self.zone = self.zone.or(zone);
        match legacy {
            Some(legacy) if !self.mode_is_chosen => self.legacy(legacy),
            _ => self,
        }
    }
}
