//! Prints an instant by a pattern of either dialect.

use std::fmt::{self, Write};

use super::field::Parts;
use super::{Element, Field, Length, OffsetStyle, Sign, zone_names};
use crate::time::print::write_padded;
use crate::time::{Timestamp, WallClock, Zone};

pub(super) fn write(
    elements: &[Element],
    out: &mut impl Write,
    at: Timestamp,
    extra_nanos: u32,
    zone: Zone,
) -> fmt::Result {
    let offset = zone.offset(at);
    let parts = Parts::of(WallClock::at_offset(at, offset));
    elements.iter().try_for_each(|element| match *element {
        Element::Literal(ref text) => match *text.as_bytes() {
            [only] => out.write_char((only & 0x7F).into()),
            _ => out.write_str(text),
        },
        Element::Number(number) => {
            let value = parts.get(number.field);
            if value < 0 {
                out.write_char('-')?;
            } else if number.sign == Sign::IfNegativeOrWide
                && value >= 10_i64.pow(number.least as u32)
            {
                out.write_char('+')?;
            }
            write_padded(out, value.unsigned_abs(), number.least)
        }
        Element::ShortYear(field) => write_padded(out, parts.get(field).unsigned_abs() % 100, 2),
        Element::Name(field, length) => {
            out.write_str(field.name(parts.get(field), length).unwrap_or_default())
        }
        Element::Fraction(digits) => {
            let nanos = parts.get(Field::Nano) as u64 + u64::from(extra_nanos);
            write_padded(out, nanos / 10_u64.pow(9 - digits as u32), digits)
        }
        Element::Offset(style) => write_offset(out, offset, style, 2),
        Element::GmtOffset(length) => write_gmt_offset(out, offset, length),
        Element::ZoneId => write!(out, "{zone}"),
        Element::ZoneName(length) => zone_names::write(out, zone, at, length, false),
        Element::GenericZoneName(length) => zone_names::write(out, zone, at, length, true),
        Element::Optional(ref section) => write(section, out, at, extra_nanos, zone),
    })
}

pub(super) fn write_gmt_offset(out: &mut impl Write, offset: i32, length: Length) -> fmt::Result {
    out.write_str("GMT")?;
    let least = if length == Length::Full { 2 } else { 1 };
    let style = OffsetStyle { zulu: false, colons: true, least, most: 3 };
    if offset == 0 { Ok(()) } else { write_offset(out, offset, style, least) }
}

fn write_offset(
    out: &mut impl Write,
    offset: i32,
    style: OffsetStyle,
    hour_digits: usize,
) -> fmt::Result {
    let seconds = u64::from(offset.unsigned_abs());
    let parts = &[seconds / 3600, seconds / 60 % 60, seconds % 60][..style.most];
    let needed = parts.iter().rposition(|&part| part != 0).map_or(0, |last| last + 1);
    if needed == 0 && style.zulu {
        return out.write_char('Z');
    }
    out.write_char(if offset < 0 && needed > 0 { '-' } else { '+' })?;
    write_padded(out, parts[0], hour_digits)?;
    parts[1..needed.max(style.least)].iter().try_for_each(|&part| {
        out.write_str(if style.colons { ":" } else { "" })?;
        write_padded(out, part, 2)
    })
}
