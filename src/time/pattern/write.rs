//! Prints an instant by a pattern of either dialect.

use std::fmt::{self, Write};

use super::element::{Element, SignStyle};
use super::field::{ClockFields, TimeField};
use super::offset::{write_gmt_offset, write_offset};
use super::zone_names;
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
    let parts = ClockFields::of(WallClock::at_offset(at, offset));
    elements.iter().try_for_each(|element| match *element {
        Element::Literal(ref text) => match *text.as_bytes() {
            [only] => out.write_char((only & 0x7F).into()),
            _ => out.write_str(text),
        },
        Element::Number(number) => {
            let value = parts.get(number.field);
            if value < 0 {
                out.write_char('-')?;
            } else if number.sign == SignStyle::IfNegativeOrWide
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
            let nanos = parts.get(TimeField::Nano) as u64 + u64::from(extra_nanos);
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
