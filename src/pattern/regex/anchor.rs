//! Java's assertions about a place in the text.
//!
//! Java has six line ends, and lets an accent continue a word. No automaton's assertions say quite
//! that, but on nearly every text a simpler one gives the same answers.

use std::sync::LazyLock;

use regex_syntax::hir::Look;

use super::sets::CharSet;

pub(super) const LINE_ENDS: [&str; 6] = ["\r\n", "\n", "\r", "\u{85}", "\u{2028}", "\u{2029}"];

/// `unix` means that only a line feed ends a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Start,
    End,
    LineStart {
        unix: bool,
    },
    LineEnd {
        unix: bool,
    },
    /// The end, or the place before a line end that is the last thing in the text.
    LastLineEnd {
        unix: bool,
    },
    Boundary {
        unicode: bool,
        negated: bool,
    },
}

impl Anchor {
    /// An assertion that means the same on any text that [`Anchor::is_simple_on`] accepts.
    pub(super) fn simple(self) -> Look {
        match self {
            Anchor::Start => Look::Start,
            Anchor::End | Anchor::LastLineEnd { .. } => Look::End,
            Anchor::LineStart { unix: true } => Look::StartLF,
            Anchor::LineStart { unix: false } => Look::StartCRLF,
            Anchor::LineEnd { unix: true } => Look::EndLF,
            Anchor::LineEnd { unix: false } => Look::EndCRLF,
            Anchor::Boundary { unicode: false, negated: false } => Look::WordAscii,
            Anchor::Boundary { unicode: false, negated: true } => Look::WordAsciiNegate,
            Anchor::Boundary { unicode: true, negated: false } => Look::WordUnicode,
            Anchor::Boundary { unicode: true, negated: true } => Look::WordUnicodeNegate,
        }
    }

    pub(super) fn is_always_simple(self) -> bool {
        matches!(
            self,
            Anchor::Start
                | Anchor::End
                | Anchor::LineEnd { unix: true }
                | Anchor::Boundary { unicode: true, .. }
        )
    }

    #[inline]
    pub(super) fn is_simple_on(self, text: &str) -> bool {
        let has_wide_line_end =
            || !text.is_ascii() && text.contains(['\u{85}', '\u{2028}', '\u{2029}']);
        match self {
            Anchor::LastLineEnd { unix } => !ends_with_line_end(text, unix),
            Anchor::LineEnd { unix: false } => !has_wide_line_end(),
            Anchor::LineStart { unix } => {
                !(text.is_empty() || ends_with_line_end(text, unix) || has_wide_line_end())
            }
            Anchor::Boundary { unicode: false, negated } => {
                // The simple `\B` also holds between the bytes of one character.
                text.is_ascii() || !(negated || text.contains(is_accent))
            }
            _ => true,
        }
    }

    pub(super) fn holds(self, text: &str, at: usize) -> bool {
        let Some((before, after)) = text.split_at_checked(at) else { return false };
        let splits_line_end =
            |unix: bool| !unix && before.ends_with('\r') && after.starts_with('\n');
        match self {
            Anchor::Start => before.is_empty(),
            Anchor::End => after.is_empty(),
            Anchor::LineStart { unix } => {
                (before.is_empty() || ends_with_line_end(before, unix))
                    && !(after.is_empty() || splits_line_end(unix))
            }
            Anchor::LineEnd { unix } => {
                (after.is_empty() || after.starts_with(|char| is_line_end(char, unix)))
                    && !splits_line_end(unix)
            }
            Anchor::LastLineEnd { unix } => {
                let last = if unix { after == "\n" } else { LINE_ENDS.contains(&after) };
                (after.is_empty() || last) && !splits_line_end(unix)
            }
            Anchor::Boundary { unicode, negated } => {
                let with_next = &text[..text.ceil_char_boundary(at + 1)];
                let right = !after.is_empty() && ends_in_word(with_next, unicode);
                (ends_in_word(before, unicode) != right) != negated
            }
        }
    }
}

#[inline]
pub(super) fn is_line_end(char: char, unix: bool) -> bool {
    char == '\n' || !unix && matches!(char, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

#[inline]
fn ends_with_line_end(text: &str, unix: bool) -> bool {
    !text.as_bytes().last().is_some_and(u8::is_ascii_graphic)
        && text.ends_with(|char| is_line_end(char, unix))
}

fn is_accent(char: char) -> bool {
    static ACCENTS: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"\p{Mn}"));
    char >= '\u{300}' && ACCENTS.contains(char)
}

fn ends_in_word(text: &str, unicode: bool) -> bool {
    /// Unicode's own bound for text that is safe to stream. It keeps matching linear.
    const MOST_ACCENTS: usize = 30;
    static BASES: LazyLock<CharSet> = LazyLock::new(|| CharSet::of(r"[\pL\p{Nd}]"));

    let mut chars = text.chars().rev();
    match chars.next() {
        Some(last) if unicode => regex_syntax::is_word_character(last),
        Some(last) if is_accent(last) => {
            let base = chars.take(MOST_ACCENTS).find(|&char| !is_accent(char));
            base.is_some_and(|base| BASES.contains(base))
        }
        last => last.is_some_and(|last| last.is_ascii_alphanumeric() || last == '_'),
    }
}
