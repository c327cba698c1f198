//! A block of untyped numbers in integer lanes.
//!
//! Each untyped number has its own scale, and that shows in its text and in quotients. So a block
//! keeps the numbers as they were written, and a copy at one scale for tests and comparisons.

use std::ops::Range;

use bumpalo::Bump;

use super::rows::Rows;
use crate::value::number::parse_short;
use crate::value::{Decimal, Value};

/// The powers of ten that fit in 64 bits.
const POWERS: [i64; 19] = {
    let (mut powers, mut at) = ([1; 19], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

#[derive(Clone, Copy)]
pub(crate) struct Numbers<'a> {
    digits: &'a [i64],
    /// The digits behind each number's point. An integer has no point.
    places: &'a [Option<u8>],
    /// The same numbers in units of `scale`, which is at most 18.
    pub(crate) units: &'a [i64],
    pub(crate) scale: u8,
}

impl<'a> Numbers<'a> {
    /// Reads `rows` out of `len`, each from the `span` that it has in `text`. `None` unless all are
    /// short numbers that fit in 64 bits at one scale.
    #[inline]
    pub(crate) fn parse(
        (text, span): (&[u8], impl Fn(usize) -> Range<usize>),
        point: u8,
        (rows, len): (&Rows, usize),
        arena: &'a Bump,
    ) -> Option<&'a Numbers<'a>> {
        let digits = arena.alloc_slice_fill_copy(len, 0);
        let places = arena.alloc_slice_fill_copy(len, None);
        let (mut least, mut scale) = (u8::MAX, 0);
        rows.try_for_each(|row| {
            let span = span(row);
            let (number, own) = parse_short(text.get(span.start..)?, span.len(), point)?;
            (digits[row], places[row]) = (number, own);
            (least, scale) = (least.min(own.unwrap_or(0)), scale.max(own.unwrap_or(0)));
            Some(())
        })?;
        let (digits, places, mut overflows) = (&*digits, &*places, false);
        let rescaled = digits.iter().zip(places).map(|(number, own)| {
            let (units, overflow) =
                number.overflowing_mul(POWERS[usize::from(scale - own.unwrap_or(0))]);
            overflows |= overflow;
            units
        });
        let units = if least >= scale { digits } else { arena.alloc_slice_fill_iter(rescaled) };
        (!overflows).then(|| &*arena.alloc(Numbers { digits, places, units, scale }))
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> Value<'static> {
        match self.places[row] {
            None => Value::Int(self.digits[row]),
            Some(scale) => Value::Decimal(Decimal::of_type(self.digits[row].into(), scale)),
        }
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Numbers<'a> {
        let (digits, places) = (&self.digits[rows.clone()], &self.places[rows.clone()]);
        Numbers { digits, places, units: &self.units[rows], scale: self.scale }
    }

    /// The factor that turns its units into those of a larger `scale`.
    pub(crate) fn factor_to(&self, scale: u8) -> i64 {
        POWERS[usize::from(scale - self.scale)]
    }
}
