//! SQL's LIKE, and `contains`, `startswith` and `endswith` as its special cases.
//!
//! A pattern is the segments between its `%`s. Taking the earliest match of each in turn is always
//! right, so nothing backtracks.

use regex_syntax::hir::{Dot, Hir, Look, Repetition};

use super::Needle;
use super::automaton::{Pattern, literal};
#[cfg(feature = "arrow")]
use super::steps::Steps;
use crate::value::{Fault, QUICK_BYTES, fault};

#[derive(Clone, Debug)]
pub(crate) struct Like {
    first: Segment,
    /// The segments between two `%`s.
    middle: Vec<Segment>,
    /// `None` if the pattern has no `%`.
    last: Option<Segment>,
    shape: Shape,
    /// Built when a block of rows first needs them.
    #[cfg(feature = "arrow")]
    steps: std::sync::OnceLock<Option<Box<Steps>>>,
}

/// The patterns that are one literal with a `%` at one end or both, and the rest.
#[derive(Clone, Debug)]
enum Shape {
    Substring(Needle),
    Prefix(Needle),
    Suffix(Needle),
    Other,
}

/// Literals, each after a number of `_`s.
#[derive(Clone, Debug, Default)]
struct Segment(Vec<(usize, Needle)>);

impl Like {
    fn new(first: Segment, middle: Vec<Segment>, last: Option<Segment>) -> Like {
        let shape = match (&first.0[..], &middle[..], last.as_ref().map(|last| &last.0[..])) {
            ([], [Segment(only)], Some([])) if let [(0, needle)] = &only[..] => {
                Shape::Substring(needle.clone())
            }
            ([(0, needle)], [], Some([])) => Shape::Prefix(needle.clone()),
            ([], [], Some([(0, needle)])) => Shape::Suffix(needle.clone()),
            _ => Shape::Other,
        };
        Like {
            first,
            middle,
            last,
            shape,
            #[cfg(feature = "arrow")]
            steps: Default::default(),
        }
    }

    pub(crate) fn parse(pattern: &str, escape: char) -> Result<Like, Fault> {
        let mut segments = Vec::new();
        let mut segment = Segment::default();
        let (mut skipped, mut literal) = (0, String::new());
        let mut chars = pattern.chars();
        while let Some(char) = chars.next() {
            if char == escape {
                literal.push(escaped(chars.next(), escape)?);
            } else if char == '%' {
                segment.push(&mut skipped, &mut literal);
                segments.push(std::mem::take(&mut segment));
            } else if char == '_' {
                if !literal.is_empty() {
                    segment.push(&mut skipped, &mut literal);
                }
                skipped += 1;
            } else {
                literal.push(char);
            }
        }
        segment.push(&mut skipped, &mut literal);
        let mut segments = segments.into_iter();
        Ok(match segments.next() {
            Some(first) => {
                let middle = segments.filter(|segment| !segment.0.is_empty()).collect();
                Like::new(first, middle, Some(segment))
            }
            None => Like::new(segment, Vec::new(), None),
        })
    }

    pub(crate) fn containing(text: &str) -> Like {
        let middle = (!text.is_empty()).then(|| Segment::literal(text)).into_iter().collect();
        Like::new(Segment::default(), middle, Some(Segment::default()))
    }

    pub(crate) fn starting_with(text: &str) -> Like {
        Like::new(Segment::literal(text), Vec::new(), Some(Segment::default()))
    }

    pub(crate) fn ending_with(text: &str) -> Like {
        Like::new(Segment::default(), Vec::new(), Some(Segment::literal(text)))
    }

    #[inline]
    pub(crate) fn matches(&self, text: &str) -> bool {
        match &self.shape {
            Shape::Substring(needle) => needle.find(text.as_bytes()).is_some(),
            Shape::Prefix(needle) => needle.is_at(text.as_bytes(), 0),
            Shape::Suffix(needle) => needle.ends(text.as_bytes()),
            Shape::Other => self.match_segments(text).is_some(),
        }
    }

    fn match_segments(&self, text: &str) -> Option<()> {
        let mut from = self.first.end_if_at(text, 0)?;
        let Some(last) = &self.last else {
            return (from == text.len()).then_some(());
        };
        let text = match last.0[..] {
            [] => text,
            _ => &text[..last.start_if_at_end(text).filter(|&start| start >= from)?],
        };
        for segment in &self.middle {
            from = segment.end_of_first(text, from)?;
        }
        Some(())
    }

    /// The most work that matching `text` can take.
    pub(crate) fn work_on(&self, text: &str) -> usize {
        let at_ends = [&self.first].into_iter().chain(&self.last).map(Segment::work).sum::<usize>();
        // Each place where a segment's first literal stands is an attempt at the rest of it.
        let attempts = self.middle.iter().filter(|segment| segment.0.len() > 1);
        let searching = match attempts.map(Segment::work).max() {
            Some(attempt) => text.len().saturating_mul(attempt),
            None if self.searches() => text.len() / QUICK_BYTES,
            None => 0,
        };
        searching.saturating_add(at_ends + self.middle.len())
    }

    /// The text, if the pattern has no wildcard.
    pub(crate) fn as_exact(&self) -> Option<&str> {
        self.first.as_literal().filter(|_| self.last.is_none())
    }

    /// The needle, if the pattern is `%needle%`.
    #[inline]
    pub(crate) fn as_substring(&self) -> Option<&Needle> {
        if let Shape::Substring(needle) = &self.shape { Some(needle) } else { None }
    }

    /// Whether the pattern is `prefix%`.
    pub(crate) fn is_prefix(&self) -> bool {
        matches!(self.shape, Shape::Prefix(_))
    }

    /// What every match starts with, in that very letter case.
    pub(crate) fn prefix(&self) -> Option<&Needle> {
        self.start().filter(|needle| !needle.is_blind())
    }

    /// The needle that stands at the start of every match.
    pub(crate) fn start(&self) -> Option<&Needle> {
        self.first.0.first().filter(|(skipped, _)| *skipped == 0).map(|(_, needle)| needle)
    }

    /// What every match ends with, if the pattern has a `%`, and whether ending so is enough.
    #[cfg(feature = "arrow")]
    pub(crate) fn suffix(&self) -> Option<(&Needle, bool)> {
        let (_, needle) = self.last.as_ref()?.0.last()?;
        Some((needle, matches!(self.shape, Shape::Suffix(_))))
    }

    /// Whether the pattern has a `_`, so that the number of characters matters.
    pub(crate) fn counts_characters(&self) -> bool {
        self.segments().flat_map(|segment| &segment.0).any(|(skipped, _)| *skipped > 0)
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        [&self.first].into_iter().chain(&self.middle).chain(&self.last)
    }

    /// Whether matching has to search the text, rather than look at its ends.
    pub(crate) fn searches(&self) -> bool {
        !self.middle.is_empty()
    }

    /// The literals, all of which a match contains.
    pub(crate) fn literals(&self) -> impl Iterator<Item = &Needle> {
        self.segments().flat_map(|segment| &segment.0).map(|(_, needle)| needle)
    }

    pub(crate) fn is_blind(&self) -> bool {
        self.literals().any(Needle::is_blind)
    }

    /// The same pattern, for a search of a block of rows.
    #[cfg(feature = "arrow")]
    pub(crate) fn steps(&self) -> Option<&Steps> {
        self.steps.get_or_init(|| Steps::new(&self.to_pattern().hir)).as_deref()
    }

    /// The same pattern, for an automaton.
    pub(crate) fn to_pattern(&self) -> Pattern {
        let repeated = |dot, min, max| {
            Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(Hir::dot(dot)) })
        };
        let mut parts = Vec::new();
        for (at, segment) in self.segments().filter(|segment| !segment.0.is_empty()).enumerate() {
            parts.extend((at > 0).then(|| repeated(Dot::AnyByte, 0, None)));
            for (skipped, needle) in &segment.0 {
                parts.push(repeated(Dot::AnyChar, *skipped as u32, Some(*skipped as u32)));
                parts.push(literal(needle.as_str(), needle.is_blind()));
            }
        }
        // A `%` at either end is the absence of an anchor.
        if !self.first.0.is_empty() || self.last.is_none() {
            parts.insert(0, Hir::look(Look::Start));
        }
        if self.last.as_ref().is_none_or(|last| !last.0.is_empty()) {
            parts.push(Hir::look(Look::End));
        }
        Pattern::new(Hir::concat(parts))
    }

    /// The same pattern, ignoring ASCII letter case, unless a literal is too long for that.
    pub(crate) fn blind(&self) -> Option<Like> {
        let mut like = self.clone();
        let segments = [&mut like.first].into_iter().chain(&mut like.middle).chain(&mut like.last);
        for (_, needle) in segments.flat_map(|segment| &mut segment.0) {
            *needle = needle.blind()?;
        }
        Some(Like::new(like.first, like.middle, like.last))
    }
}

fn escaped(char: Option<char>, escape: char) -> Result<char, Fault> {
    match char {
        Some(char) if char == '%' || char == '_' || char == escape => Ok(char),
        Some(_) => Err(fault!(
            "INVALID_FORMAT",
            "in a LIKE pattern the escape character may stand only before %, _ or itself"
        )),
        None => {
            Err(fault!("INVALID_FORMAT", "a LIKE pattern may not end with the escape character"))
        }
    }
}

impl std::fmt::Display for Like {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (at, segment) in self.segments().enumerate() {
            f.write_str(if at > 0 { "%" } else { "" })?;
            for (skipped, needle) in &segment.0 {
                let text = needle.as_str().replace('\\', r"\\").replace('%', r"\%");
                write!(f, "{}{}", "_".repeat(*skipped), text.replace('_', r"\_"))?;
            }
        }
        Ok(())
    }
}

impl Segment {
    fn literal(text: &str) -> Segment {
        let mut segment = Segment::default();
        segment.push(&mut 0, &mut text.to_owned());
        segment
    }

    fn push(&mut self, skipped: &mut usize, literal: &mut String) {
        if *skipped > 0 || !literal.is_empty() {
            self.0.push((std::mem::take(skipped), Needle::new(&std::mem::take(literal))));
        }
    }

    /// The work of comparing the segment with the text at one place.
    fn work(&self) -> usize {
        self.0.iter().map(|(skipped, needle)| (*skipped).max(1) + needle.len() / QUICK_BYTES).sum()
    }

    fn as_literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [(0, needle)] => Some(needle.as_str()),
            _ => None,
        }
    }

    #[inline]
    fn end_if_at(&self, text: &str, start: usize) -> Option<usize> {
        end_of_parts(&self.0, text, start)
    }

    #[inline]
    fn start_if_at_end(&self, text: &str) -> Option<usize> {
        self.0.iter().rev().try_fold(text.len(), |end, (skipped, needle)| {
            let start =
                end.checked_sub(needle.len()).filter(|&at| needle.is_at(text.as_bytes(), at))?;
            match skipped.checked_sub(1) {
                Some(further) => text[..start].char_indices().nth_back(further).map(|(at, _)| at),
                None => Some(start),
            }
        })
    }

    /// Where the first match at or after `from` ends.
    #[inline]
    fn end_of_first(&self, text: &str, from: usize) -> Option<usize> {
        let ((skipped, needle), rest) = self.0.split_first()?;
        let mut from = skip_chars(text, from, *skipped)?;
        loop {
            let start = from + needle.find(text.as_bytes().get(from..)?)?;
            match end_of_parts(rest, text, start + needle.len()) {
                Some(end) => return Some(end),
                None => from = start + 1,
            }
        }
    }
}

#[inline]
fn end_of_parts(parts: &[(usize, Needle)], text: &str, start: usize) -> Option<usize> {
    parts.iter().try_fold(start, |at, (skipped, needle)| {
        let at = skip_chars(text, at, *skipped)?;
        needle.is_at(text.as_bytes(), at).then_some(at + needle.len())
    })
}

#[inline]
fn skip_chars(text: &str, from: usize, count: usize) -> Option<usize> {
    let Some(further) = count.checked_sub(1) else { return Some(from) };
    let (at, last) = text[from..].char_indices().nth(further)?;
    Some(from + at + last.len_utf8())
}
