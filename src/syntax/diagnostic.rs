//! Compile errors and warnings, and the places in the source that they point at.

use crate::value::folded_name;
use std::ops::Range;

/// A range of bytes in one condition's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

/// An error or warning that does not know its source text yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub(crate) message: String,
    pub(crate) span: Option<Span>,
    pub(crate) help: Option<String>,
    pub(crate) for_any_schema: bool,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: None, help: None, for_any_schema: false }
    }

    /// Says that `what` should stand where `found` does. At the end of the text, `found` is empty.
    pub(super) fn expected(what: &str, found: &str) -> Diagnostic {
        const LONGEST_QUOTE: usize = 40;
        let quote = &found[..found.floor_char_boundary(LONGEST_QUOTE)];
        Diagnostic::new(match found.len() {
            0 => format!("expected {what}, but the text ends"),
            1..=LONGEST_QUOTE => format!("expected {what}, but found `{quote}`"),
            _ => format!("expected {what}, but found `{quote}...`"),
        })
    }

    pub(crate) fn too_deep(limit: usize) -> Diagnostic {
        Diagnostic::new(format!(
            "this is nested too deeply: the limit nesting ({limit}) is exceeded"
        ))
    }

    pub(crate) fn too_long(limit: usize) -> Diagnostic {
        Diagnostic::new(format!(
            "this is too long: the limit condition_bytes ({limit}) is exceeded"
        ))
    }

    /// Points at `span`, unless a narrower place is known already.
    pub(crate) fn at(mut self, span: impl Into<Option<Span>>) -> Diagnostic {
        self.span = self.span.or(span.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Marks an error that no other fields or types would avoid, such as bad syntax.
    pub(crate) fn for_any_schema(self) -> Diagnostic {
        Diagnostic { for_any_schema: true, ..self }
    }

    /// Suggests the one of `known` that `name` is probably a slip for.
    pub(crate) fn suggest<'a>(
        self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        match nearest(name, known) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

/// The one of `known` that is closest to `name`, if any is close.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 256;
    let name = folded_name(name);
    let allowed = name.len().div_ceil(3).max(2);
    known
        .into_iter()
        .filter(|known| known.len().max(name.len()) <= LONGEST_NAME)
        .map(|known| (strsim::osa_distance(&name, &folded_name(known)), known))
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| known)
}
