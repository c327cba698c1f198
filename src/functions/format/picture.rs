//! The number formats of `to_number` and `to_char`, such as `S$9,999.00`.

use bumpalo::collections::String as BumpString;

use crate::functions::text::characters::digit_value;
use crate::value::decimal::{MAX_PRECISION, power_of_ten};
use crate::value::{Decimal, Scratch, Type};

pub(super) struct Picture {
    leading: Option<SignSymbol>,
    dollar: bool,
    /// The digits before the point, between their separators.
    groups: Vec<Group>,
    point: bool,
    scale: usize,
    trailing: Option<SignSymbol>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SignSymbol {
    /// `S`.
    PlusOrMinus,
    /// `MI`.
    Minus,
    /// `PR`: a negative number stands in angle brackets.
    Brackets,
}

#[derive(Clone, Copy)]
struct Group {
    digits: usize,
    /// Whether the group starts with `0`, which makes all its digits mandatory.
    is_full: bool,
}

impl Picture {
    pub(super) fn new(format: &str) -> Option<Picture> {
        const SIGNS: [(&str, SignSymbol); 3] = [
            ("S", SignSymbol::PlusOrMinus),
            ("MI", SignSymbol::Minus),
            ("PR", SignSymbol::Brackets),
        ];
        let format = format.to_uppercase();
        let leading = SIGNS[..2]
            .iter()
            .find_map(|&(name, sign)| Some((format.strip_prefix(name)?, Some(sign))));
        let (rest, leading) = leading.unwrap_or((&format, None));
        let trailing =
            SIGNS.iter().find_map(|&(name, sign)| Some((rest.strip_suffix(name)?, Some(sign))));
        let (rest, trailing) = trailing.unwrap_or((rest, None));
        let digits = rest.strip_prefix('$').unwrap_or(rest);
        let (whole, fraction) = digits.split_once(['.', 'D']).unwrap_or((digits, ""));
        let is_digits = |text: &str| text.bytes().all(|byte| byte == b'0' || byte == b'9');
        let groups = whole.split([',', 'G']).filter(|_| !whole.is_empty()).map(|group| {
            (is_digits(group) && !group.is_empty())
                .then(|| Group { digits: group.len(), is_full: group.starts_with('0') })
        });
        let picture = Picture {
            leading,
            dollar: digits.len() < rest.len(),
            groups: groups.collect::<Option<_>>()?,
            point: whole.len() < digits.len(),
            scale: fraction.len(),
            trailing,
        };
        let has_digits = picture.whole_digits() + picture.scale > 0;
        (has_digits && is_digits(fraction) && (leading.is_none() || leading != trailing))
            .then_some(picture)
    }

    fn whole_digits(&self) -> usize {
        self.groups.iter().map(|group| group.digits).sum()
    }

    /// The type of the numbers that this format reads, unless it has too many digits for a decimal.
    pub(super) fn decimal_type(&self) -> Option<Type> {
        let precision = self.whole_digits() + self.scale;
        (precision <= MAX_PRECISION.into())
            .then_some(Type::Decimal(precision as u8, self.scale as u8))
    }

    /// Parses `text` into the units of `decimal_type`, which must exist.
    pub(super) fn read(&self, text: &str) -> Option<i128> {
        let mut rest = text;
        let opened = self.trailing == Some(SignSymbol::Brackets) && eat(&mut rest, '<');
        let mut negative = eat_sign(&mut rest, self.leading);
        if self.dollar && !eat(&mut rest, '$') {
            return None;
        }
        let whole = if self.groups.is_empty() { "" } else { take_digits(&mut rest) };
        let fraction = if self.point && eat(&mut rest, '.') && self.scale > 0 {
            take_digits(&mut rest)
        } else {
            ""
        };
        negative ^= eat_sign(&mut rest, self.trailing) ^ opened;
        if opened && !eat(&mut rest, '>') || !rest.is_empty() || fraction.contains(',') {
            return None;
        }

        let count = |text: &str| text.chars().filter_map(digit_value).count();
        let mut given = whole.rsplit(',').filter(|_| !self.groups.is_empty()).map(count);
        let fits = self.groups.iter().rev().all(|group| {
            let digits = given.next().unwrap_or(0);
            digits == group.digits || digits < group.digits && !group.is_full
        });
        let missing =
            self.scale.checked_sub(count(fraction)).filter(|_| fits && given.next().is_none())?;
        let digits = whole.chars().chain(fraction.chars()).filter_map(digit_value).map(i128::from);
        let units = digits.reduce(|units, digit| units * 10 + digit)? * power_of_ten(missing as u8);
        Some(if negative { -units } else { units })
    }

    /// Writes a number without rounding. One with too many digits on either side prints as `#`s.
    pub(super) fn write<'a>(&self, scratch: &'a Scratch, number: Decimal) -> &'a str {
        let number = number.normalized();
        let (negative, places) = (number.units() < 0, usize::from(number.scale()));
        let mut buffer = itoa::Buffer::new();
        let digits =
            buffer.format(number.units().unsigned_abs()).trim_start_matches('0').as_bytes();
        let fits = digits.len() <= self.whole_digits() + places && places <= self.scale;
        // The digit that is worth 10 to the power of `exponent`, if the number has one there.
        let digit = |exponent: isize| {
            let from_end = usize::try_from(exponent + places as isize).ok();
            if fits {
                digits.iter().rev().nth(from_end?).map(|&digit| char::from(digit))
            } else {
                Some('#')
            }
        };

        let mut out = scratch.string(2 * self.whole_digits() + self.scale + 6);
        out.extend((negative && self.trailing == Some(SignSymbol::Brackets)).then_some('<'));
        write_sign(&mut out, self.leading, negative);
        out.extend(self.dollar.then_some('$'));
        let mut exponents = (0..self.whole_digits() as isize).rev();
        for (at, group) in self.groups.iter().enumerate() {
            if at > 0 {
                let separator = out.ends_with(|last: char| last.is_ascii_digit()).then_some(',');
                write_or_indent(&mut out, separator);
            }
            for exponent in exponents.by_ref().take(group.digits) {
                write_or_indent(&mut out, digit(exponent).or(group.is_full.then_some('0')));
            }
        }
        if self.point {
            if out.ends_with(' ') {
                out.pop();
                out.push('0');
            }
            out.push(if self.scale > 0 { '.' } else { ' ' });
            out.extend((1..=self.scale as isize).map(|place| digit(-place).unwrap_or('0')));
        }
        write_sign(&mut out, self.trailing, negative);
        out.into_bump_str()
    }
}

fn eat(rest: &mut &str, wanted: char) -> bool {
    rest.strip_prefix(wanted).map(|after| *rest = after).is_some()
}

/// Steps over a sign if the format allows one, and says whether it was a minus.
fn eat_sign(rest: &mut &str, sign: Option<SignSymbol>) -> bool {
    match sign {
        Some(SignSymbol::PlusOrMinus) => !eat(rest, '+') && eat(rest, '-'),
        Some(SignSymbol::Minus) => eat(rest, '-'),
        _ => false,
    }
}

/// Takes digits, with the separators and spaces among them.
fn take_digits<'t>(rest: &mut &'t str) -> &'t str {
    let is_part = |char: char| digit_value(char).is_some() || char == ',' || char.is_whitespace();
    let taken;
    (taken, *rest) = rest.split_at(rest.trim_start_matches(is_part).len().abs_diff(rest.len()));
    taken
}

/// Writes a sign next to the digits, before any spaces that follow them.
fn write_sign(out: &mut BumpString<'_>, sign: Option<SignSymbol>, negative: bool) {
    let mark = match (sign, negative) {
        (None, _) => return,
        (Some(SignSymbol::Minus), false) => return out.push(' '),
        (Some(SignSymbol::Brackets), false) => return out.push_str("  "),
        (Some(SignSymbol::PlusOrMinus), false) => '+',
        (Some(SignSymbol::Brackets), true) => '>',
        (Some(_), true) => '-',
    };
    out.insert(out.trim_end_matches(' ').len(), mark);
}

/// Writes a character, or if there is none inserts a space before the sign.
fn write_or_indent(out: &mut BumpString<'_>, char: Option<char>) {
    match char {
        Some(char) => out.push(char),
        None => out.insert(out.trim_end_matches(['+', '-', '<']).len(), ' '),
    }
}
