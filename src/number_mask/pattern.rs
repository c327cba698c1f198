//! Compiles a `DecimalFormat` pattern.

use std::iter::Peekable;
use std::str::Chars;

use crate::value::{Fault, fault};

/// A compiled pattern, such as `#,##0.00;(#)`.
#[derive(Clone, Debug, Default)]
pub(crate) struct NumberMask {
    pub(super) positive: Affixes,
    pub(super) negative: Affixes,
    /// The power of ten that `%` or `‰` multiplies by.
    pub(super) shift: u8,
    /// Digits between two commas; 0 for no commas.
    pub(super) grouping: usize,
    pub(super) min_whole: usize,
    pub(super) min_fraction: usize,
    pub(super) max_fraction: usize,
    pub(super) always_shows_point: bool,
    pub(super) exponent: Option<Exponent>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Affixes {
    pub(super) prefix: String,
    pub(super) suffix: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Exponent {
    pub(super) min_digits: usize,
    /// The most digits before the point. If this is above the minimum, the exponent is a multiple
    /// of it, as in engineering notation.
    pub(super) max_whole: usize,
}

/// The positive or the negative subpattern, which `;` separates.
#[derive(Default)]
struct Subpattern {
    affixes: Affixes,
    shift: u8,
    /// The counts of digit symbols: `#`s before the first `0`, `0`s, and `#`s after them.
    leading: usize,
    zeros: usize,
    trailing: usize,
    /// The number of digit symbols before the point.
    point: Option<usize>,
    /// The number of digit symbols between the last comma and the point.
    grouping: Option<usize>,
    exponent_digits: Option<usize>,
}

type Cause = &'static str;

impl NumberMask {
    pub(crate) fn new(pattern: &str) -> Result<NumberMask, Fault> {
        compile(pattern).map_err(|cause| fault!("INVALID_FORMAT", "the number pattern {cause}"))
    }
}

fn compile(pattern: &str) -> Result<NumberMask, Cause> {
    let mut rest = pattern.chars().peekable();
    let mut mask = Subpattern::read(&mut rest, false)?.into_mask()?;
    if pattern.is_empty() {
        (mask.max_fraction, mask.grouping) = (usize::MAX, 3);
    }
    let has_negative = rest.peek().is_some();
    let negative = has_negative.then(|| Subpattern::read(&mut rest, true)).transpose()?;
    mask.negative = match negative {
        Some(negative) if negative.affixes != mask.positive => negative.affixes,
        _ => Affixes { prefix: format!("-{}", mask.positive.prefix), ..mask.positive.clone() },
    };
    Ok(mask)
}

impl Subpattern {
    /// Reads one subpattern. In the negative one, only the prefix and the suffix count.
    fn read(rest: &mut Peekable<Chars<'_>>, is_negative: bool) -> Result<Subpattern, Cause> {
        let mut part = Subpattern::default();
        let (mut has_digits, mut in_digits, mut quoted) = (false, false, false);
        while let Some(character) = rest.next() {
            let follows_digits = std::mem::take(&mut in_digits);
            let affixes = &mut part.affixes;
            let affix = if has_digits { &mut affixes.suffix } else { &mut affixes.prefix };
            match character {
                '\'' if rest.next_if_eq(&'\'').is_some() => affix.push('\''),
                '\'' => quoted = !quoted,
                _ if quoted => affix.push(character),
                '#' | '0' | ',' | '.' => {
                    (has_digits, in_digits) = (true, true);
                    if !is_negative {
                        part.add(character)?;
                    }
                }
                'E' if follows_digits && is_negative => in_digits = true,
                'E' if follows_digits => {
                    let digits = std::iter::from_fn(|| rest.next_if_eq(&'0')).count();
                    let is_repeated = part.exponent_digits.replace(digits).is_some();
                    if is_repeated || digits == 0 || part.leading + part.zeros == 0 {
                        return Err("has a malformed exponent");
                    }
                }
                ';' if has_digits && !is_negative => break,
                ';' => return Err("has a misplaced `;`"),
                '%' | '‰' if part.shift > 0 => return Err("has more than one `%` or `‰`"),
                '%' | '‰' => {
                    affix.push(character);
                    part.shift = if character == '%' { 2 } else { 3 };
                }
                '¤' => affix.push_str(if rest.next_if_eq(&'¤').is_some() { "USD" } else { "$" }),
                _ => affix.push(character),
            }
        }
        if quoted { Err("has a quote that is not closed") } else { Ok(part) }
    }

    fn add(&mut self, symbol: char) -> Result<(), Cause> {
        match symbol {
            ',' => self.grouping = Some(0),
            '.' if self.point.is_some() => return Err("has more than one point"),
            '.' => self.point = Some(self.leading + self.zeros + self.trailing),
            '0' if self.trailing > 0 => return Err("has a `#` between two zeros"),
            '0' => self.zeros += 1,
            _ if self.zeros > 0 => self.trailing += 1,
            _ => self.leading += 1,
        }
        if let (Some(grouping), None, '#' | '0') = (&mut self.grouping, self.point, symbol) {
            *grouping += 1;
        }
        Ok(())
    }

    fn into_mask(self) -> Result<NumberMask, Cause> {
        let Subpattern { mut leading, mut zeros, mut trailing, .. } = self;
        // Without a `0`, the `#` next to the point counts as one.
        if let (0, 1.., Some(point)) = (zeros, leading, self.point) {
            let position = point.max(1);
            (leading, zeros, trailing) = (position - 1, 1, leading - position);
        }
        let all = leading + zeros + trailing;
        let point = self.point.unwrap_or(all);
        if !(leading..=leading + zeros).contains(&point) {
            return Err("has a `#` nearer to the point than a `0`");
        } else if self.grouping == Some(0) {
            return Err("has a comma with no digit after it");
        }
        Ok(NumberMask {
            positive: self.affixes,
            negative: Affixes::default(),
            shift: self.shift,
            grouping: self.grouping.unwrap_or(0),
            min_whole: point - leading,
            min_fraction: leading + zeros - point,
            max_fraction: all - point,
            always_shows_point: self.point.is_some() && (point == 0 || point == all),
            exponent: self
                .exponent_digits
                .map(|min_digits| Exponent { min_digits, max_whole: point }),
        })
    }
}
