//! Diagnostics as users see them: with the source line, and the place marked.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use hashbrown::HashMap;

use super::Diagnostic;

/// A text that diagnostics can point into.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// What the text is: a file's path, or the stream that it belongs to.
    pub(crate) origin: Arc<str>,
    pub(crate) text: Arc<str>,
    /// The number of the text's first line in its file.
    pub(crate) first_line: usize,
    /// What stands before the text on that line.
    pub(crate) lead: Arc<str>,
}

impl Source {
    pub(crate) fn new(origin: &str, text: &str) -> Source {
        Source { origin: origin.into(), text: text.into(), first_line: 1, lead: "".into() }
    }

    /// The part of a file at `range`, which starts on line number `first_line`.
    pub(crate) fn excerpt(&self, range: Range<usize>, first_line: usize) -> Source {
        let lead = self.text[..range.start].rsplit('\n').next().unwrap_or_default().into();
        Source { origin: self.origin.clone(), text: self.text[range].into(), first_line, lead }
    }
}

#[derive(Clone, Debug)]
struct Report {
    diagnostic: Diagnostic,
    source: Source,
    /// The errors that were found after this one.
    further: Vec<CompileError>,
}

impl Report {
    /// The line of the mark in its file.
    fn line(&self) -> usize {
        let before = &self.source.text[..self.range().map_or(0, |range| range.start)];
        self.source.first_line + before.matches('\n').count()
    }

    /// The marked bytes, which can always be sliced from the text.
    fn range(&self) -> Option<Range<usize>> {
        let (span, text) = (self.diagnostic.span?, &self.source.text);
        let start = text.floor_char_boundary(span.start as usize);
        Some(start..text.ceil_char_boundary(span.end as usize).max(start))
    }

    fn render(&self, level: Level<'_>, renderer: &Renderer) -> String {
        let Report { diagnostic, source, further } = self;
        let lead = source.lead.len();
        let snippet = self.range().map(|Range { start, end }| {
            Snippet::source(format!("{}{}", source.lead, source.text))
                .path(&*source.origin)
                .line_start(source.first_line)
                .annotation(AnnotationKind::Primary.span(lead + start..lead + end))
        });
        let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(help));
        let title = level.clone().primary_title(diagnostic.message.as_str());
        let own = renderer.render(&[title.elements(snippet).elements(help)]);
        further.iter().fold(own, |all, next| all + "\n\n" + &next.0.render(level.clone(), renderer))
    }
}

macro_rules! reports {
    ($($(#[$doc:meta])* $name:ident: $level:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(Box<Report>);

        impl $name {
            pub(crate) fn new(diagnostic: Diagnostic, source: &Source) -> $name {
                $name(Box::new(Report { diagnostic, source: source.clone(), further: Vec::new() }))
            }

            /// The cause alone, in a line.
            pub fn message(&self) -> &str {
                &self.0.diagnostic.message
            }

            /// The bytes of the source text that are marked.
            pub fn span(&self) -> Option<Range<usize>> {
                self.0.range()
            }

            /// What `Display` prints, with a terminal's colours.
            pub fn to_colored_string(&self) -> String {
                self.0.render($level, &Renderer::styled())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0.render($level, &Renderer::plain()))
            }
        }

        /// The same as `Display`, so that `unwrap` and `?` in `main` show the marked source.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

reports! {
    /// Why a condition, a schema or a setting is refused. `Display` marks the place in the source.
    CompileError: Level::ERROR;
    /// Something in a condition that compiles but is probably not meant.
    Warning: Level::WARNING;
}

impl Warning {
    /// Whether this warning is about a text that starts where `source` does.
    pub(crate) fn is_about(&self, source: &Source) -> bool {
        let own = &self.0.source;
        (&own.origin, own.first_line) == (&source.origin, source.first_line)
    }
}

impl CompileError {
    /// An error that belongs to no text.
    pub(crate) fn unplaced(diagnostic: Diagnostic) -> CompileError {
        let diagnostic = Diagnostic { span: None, ..diagnostic.for_any_schema() };
        CompileError::new(diagnostic, &Source::new("", ""))
    }

    /// One error that holds all of `errors`, each once and in the order of each file's lines.
    pub(crate) fn of_all(mut errors: Vec<CompileError>) -> Result<(), CompileError> {
        let mut files = HashMap::new();
        let mut place = |error: &CompileError| {
            let next = files.len();
            (*files.entry(Arc::clone(&error.0.source.origin)).or_insert(next), error.0.line())
        };
        errors.sort_by_cached_key(&mut place);
        // The two sides of a Hop filter come from one place.
        errors.dedup_by(|a, b| a.message() == b.message() && place(a) == place(b));
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        first.0.further.extend(errors);
        Err(first)
    }

    /// This error and then the others of the same rules, all of which `Display` prints.
    pub fn errors(&self) -> impl Iterator<Item = &CompileError> {
        [self].into_iter().chain(&self.0.further)
    }

    /// Whether no other schema could help, as with bad syntax or an unknown function.
    pub fn is_for_any_schema(&self) -> bool {
        self.errors().any(|error| error.0.diagnostic.for_any_schema)
    }
}

impl std::error::Error for CompileError {}
