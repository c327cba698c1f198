//! XML as Hop reads it: names ignore letter case, and the first of two like elements counts.

use roxmltree::{Document, Error, Node};

use crate::syntax::{Diagnostic, Span};

/// Whether a condition or a file is XML. No SQL starts with `<`.
pub(crate) fn is_xml(text: &str) -> bool {
    content(text).starts_with('<')
}

fn content(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Whether a character can stand in XML at all, even as a reference.
pub(super) fn can_hold(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// `text` as the content of an element.
pub(crate) fn escaped(text: &str) -> String {
    const ESCAPES: [(char, &str); 6] = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('\n', "&#xa;"),
        ('\r', "&#xd;"),
        ('\t', "&#x9;"),
    ];
    ESCAPES.iter().fold(text.to_owned(), |text, &(from, to)| text.replace(from, to))
}

/// A parsed document, which is built and dropped without recursion.
pub(crate) struct Xml<'s> {
    document: Document<'s>,
    /// The blank bytes before the document, which XML does not allow before a declaration.
    skipped: usize,
}

impl<'s> Xml<'s> {
    pub(crate) fn parse(text: &'s str) -> Result<Xml<'s>, Diagnostic> {
        check_attributes(text)?;
        let content = content(text);
        let skipped = text.len() - content.len();
        let document = Document::parse(content).map_err(|error| {
            let (diagnostic, at) = explain(&error, content);
            diagnostic.at(Span::from(skipped + at..skipped + at + 1))
        })?;
        Ok(Xml { document, skipped })
    }

    pub(crate) fn root(&self) -> Element<'_> {
        Element { node: self.document.root_element(), skipped: self.skipped }
    }
}

/// Limits the attributes, which Hop never reads, since the parser's time grows with their number
/// squared.
fn check_attributes(text: &str) -> Result<(), Diagnostic> {
    const MOST: usize = 256;
    let mut namespaces = 0;
    for start in memchr::memchr_iter(b'<', text.as_bytes()) {
        let is_element = !text[start + 1..].starts_with(['!', '?']);
        let (mut rest, mut attributes) = (&text[start + 1..], 0);
        while is_element && let Some(at) = rest.find(['<', '>', '"', '\'']) {
            let Some(quote @ ('"' | '\'')) = rest[at..].chars().next() else { break };
            attributes += 1;
            namespaces += usize::from(rest[..at].contains("xmlns:"));
            if attributes.max(namespaces) > MOST {
                let message = format!(
                    "XML can have at most {MOST} namespaces, and {MOST} attributes in an element"
                );
                return Err(Diagnostic::new(message).at(Span::from(start..start + 1)));
            }
            let value = &rest[at + 1..];
            rest = value
                .find([quote, '<'])
                .and_then(|end| value[end..].strip_prefix(quote))
                .unwrap_or_default();
        }
    }
    Ok(())
}

/// The message for a parser's error, and the byte that it is about.
fn explain(error: &Error, text: &str) -> (Diagnostic, usize) {
    let position = error.pos();
    let cause = error.to_string().replace(&format!(" at {position}"), "");
    let malformed = Diagnostic::new(format!("this is not well-formed XML: {cause}"));
    let lines = text.split_inclusive('\n').take(position.row as usize - 1);
    let line: usize = lines.map(str::len).sum();
    let column = text[line..].char_indices().nth(position.col as usize - 1);
    let at = column.map_or(text.len(), |(column, _)| line + column);
    match error {
        Error::DtdDetected => (
            Diagnostic::new("a DOCTYPE is not allowed, and so neither is entity expansion"),
            text.find("<!DOCTYPE").unwrap_or(0),
        ),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            (malformed, text.trim_end().len())
        }
        Error::InvalidName(_) | Error::MalformedEntityReference(_) => {
            (malformed.help("in text, write `<` as `&lt;` and `&` as `&amp;`"), at)
        }
        _ => (malformed, at),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'x> {
    node: Node<'x, 'x>,
    skipped: usize,
}

impl<'x> Element<'x> {
    pub(crate) fn name(self) -> &'x str {
        self.node.tag_name().name()
    }

    pub(crate) fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub(crate) fn span(self) -> Span {
        let range = self.node.range();
        Span::from(self.skipped + range.start..self.skipped + range.end)
    }

    /// The start tag alone, which is enough to mark in a message.
    pub(crate) fn opening(self) -> Span {
        let start = self.span().start as usize;
        Span::from(start..start + self.source().find('>').map_or(0, |end| end + 1))
    }

    fn source(self) -> &'x str {
        &self.node.document().input_text()[self.node.range()]
    }

    pub(crate) fn children(self, name: &'static str) -> impl Iterator<Item = Element<'x>> {
        let elements = self.node.children().map(move |node| Element { node, ..self });
        elements.filter(move |element| element.node.is_element() && element.is(name))
    }

    pub(crate) fn child(self, name: &'static str) -> Option<Element<'x>> {
        self.children(name).next()
    }

    /// The elements at the end of `path`, reached through the first match of each earlier name.
    pub(crate) fn all(self, path: &[&'static str]) -> impl Iterator<Item = Element<'x>> + use<'x> {
        let found = path.split_last().and_then(|(last, parents)| {
            let parent = parents.iter().try_fold(self, |parent, name| parent.child(name))?;
            Some(parent.children(last))
        });
        found.into_iter().flatten()
    }

    /// The text, untrimmed; `None` if the element is empty.
    pub(crate) fn text(self) -> Option<&'x str> {
        self.node.children().find(Node::is_text)?.text()
    }

    /// Whether Hop would read less than all of the text, or a comment in its place.
    pub(super) fn has_split_text(self) -> bool {
        let mut pieces = self.node.children().filter(|node| node.is_text() || node.is_comment());
        if pieces.next().is_some_and(|first| first.is_comment()) || pieces.any(|it| it.is_text()) {
            return true;
        }
        // The parser joins a CDATA section with the text beside it.
        let Some((before, section)) = self.source().split_once("<![CDATA[") else { return false };
        let after = section.split_once("]]>").map_or("", |(_, after)| after);
        before.len() > self.opening().range().len()
            || !(after.starts_with("</") || after.starts_with("<!--"))
    }

    pub(crate) fn text_of(self, child: &'static str) -> Option<&'x str> {
        self.child(child)?.text()
    }
}
