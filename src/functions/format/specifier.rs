//! The syntax of `java.util.Formatter`: text with specifiers such as `%2$-8.3f` in it.

use super::time::TimePart;
use crate::value::{Fault, fault};

pub(super) enum FormatPart {
    Text(Box<str>),
    Specifier(Specifier),
}

pub(super) struct Specifier {
    /// The index of the argument to write, or `None` for `%%` and `%n`.
    pub(super) argument: Option<usize>,
    flags: Box<str>,
    pub(super) width: usize,
    pub(super) precision: Option<usize>,
    /// The conversion letter, in lower case.
    pub(super) conversion: char,
    pub(super) upper: bool,
    /// The part of a time that `%t` writes.
    pub(super) time: Option<TimePart>,
}

pub(super) fn parse(format: &str) -> Result<Vec<FormatPart>, Fault> {
    let (mut pieces, mut rest) = (Vec::new(), format);
    let (mut unnumbered, mut previous) = (0.., None);
    while let Some((text, after)) = rest.split_once('%') {
        rest = after;
        let mut specifier =
            Specifier::parse(&mut rest).filter(Specifier::is_valid).ok_or_else(|| {
                let written = &after[..after.len() - rest.len()];
                fault!("INVALID_FORMAT", "`%{written:.40}` is not a supported specifier")
            })?;
        if !matches!(specifier.conversion, '%' | 'n') {
            previous = match specifier.has('<') {
                true => previous.or(Some(usize::MAX)),
                false => specifier.argument.or_else(|| unnumbered.next()),
            };
            specifier.argument = previous;
        } else {
            specifier.argument = None;
        }
        pieces.extend([FormatPart::Text(text.into()), FormatPart::Specifier(specifier)]);
    }
    pieces.push(FormatPart::Text(rest.into()));
    Ok(pieces)
}

impl Specifier {
    pub(super) fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Reads what follows a `%`.
    fn parse(rest: &mut &str) -> Option<Specifier> {
        let number = |digits: &str| digits.parse::<i32>().ok().map(|number| number as usize);
        let mut argument = None;
        let mut after_index = *rest;
        let index = take(&mut after_index, "0123456789");
        if let Some(after) = after_index.strip_prefix('$') {
            (argument, *rest) = (Some(number(index)?.checked_sub(1)?), after);
        }
        let flags = take(rest, "-#+ 0,(<").into();
        let width = Some(take(rest, "0123456789"))
            .filter(|digits| !digits.is_empty())
            .map_or(Some(0), number)?;
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(number(take(rest, "0123456789"))?);
        }
        let mut next = || rest.chars().next().inspect(|letter| *rest = &rest[letter.len_utf8()..]);
        let letter = next()?;
        let upper = "BCEGSTX".contains(letter);
        let conversion = if upper { letter.to_ascii_lowercase() } else { letter };
        let time = if conversion == 't' { Some(TimePart::of(next()?)?) } else { None };
        Some(Specifier { argument, flags, width, precision, conversion, upper, time })
    }

    fn is_valid(&self) -> bool {
        let (allowed, takes_precision) = match self.conversion {
            'b' | 's' => ("<-", true),
            'c' | 't' => ("<-", false),
            'd' => ("<-+ 0,(", false),
            'o' | 'x' => ("<-#+ 0(", false),
            'e' => ("<-#+ 0(", true),
            'f' => ("<-#+ 0,(", true),
            'g' => ("<-+ 0,(", true),
            '%' => ("-", false),
            'n' if self.width == 0 => ("", false),
            _ => return false,
        };
        let both = |a, b| self.has(a) && self.has(b);
        self.flags
            .char_indices()
            .all(|(at, flag)| allowed.contains(flag) && !self.flags[..at].contains(flag))
            && (takes_precision || self.precision.is_none())
            && (self.width > 0 || !(self.has('-') || self.has('0')))
            && !(both('+', ' ') || both('-', '0'))
    }
}

fn take<'t>(rest: &mut &'t str, characters: &str) -> &'t str {
    let taken;
    (taken, *rest) =
        rest.split_at(rest.find(|char| !characters.contains(char)).unwrap_or(rest.len()));
    taken
}
