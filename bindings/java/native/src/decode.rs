//! Reads the values that the Java class `RowWriter` packs. `Slot.java` describes the layout.

use rowshunt::{Date, Decimal, Interval, Scratch, Timestamp, Value};

use crate::stack::recurse;

pub(crate) const SLOT_BYTES: usize = 16;

/// The kinds of slot, as `Slot.java` numbers them.
pub(crate) mod kind {
    pub const NULL: u32 = 0;
    pub const BOOLEAN: u32 = 1;
    pub const INTEGER: u32 = 2;
    pub const REAL: u32 = 3;
    pub const DECIMAL: u32 = 4;
    pub const TEXT: u32 = 5;
    pub const BINARY: u32 = 6;
    pub const DATE: u32 = 7;
    pub const TIMESTAMP: u32 = 8;
    pub const LOCAL_TIMESTAMP: u32 = 9;
    pub const INTERVAL: u32 = 10;
    pub const ARRAY: u32 = 11;
    pub const MAP: u32 = 12;
    pub const STRUCT: u32 = 13;
    pub const UNREADABLE: u32 = 14;
}

const MALFORMED: &str = "it was not written completely";

/// Slots, followed by their contents. No offset in them is trusted.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a>(pub &'a [u8]);

#[derive(Clone, Copy)]
struct Slot {
    kind: u32,
    length: usize,
    payload: i64,
}

impl<'a> Packed<'a> {
    /// The value of the slot at `offset`, unless it is unreadable or has parts.
    #[inline(always)]
    pub(crate) fn scalar(self, offset: usize) -> Option<Value<'a>> {
        let slot = self.slot(offset)?;
        let Slot { length, payload, .. } = slot;
        Some(match slot.kind {
            kind::NULL => Value::Null,
            kind::BOOLEAN => Value::Bool(payload != 0),
            kind::INTEGER => Value::Int(payload),
            kind::REAL => Value::Float(f64::from_bits(payload as u64)),
            kind::DECIMAL => {
                Decimal::new(self.wide(payload as usize)?, length.try_into().ok()?)?.into()
            }
            kind::TEXT => Value::Text(self.text(slot)?),
            kind::BINARY => Value::Binary(self.bytes(slot)?),
            kind::DATE => Value::Date(Date(payload as i32)),
            kind::TIMESTAMP => Value::Timestamp(Timestamp(payload)),
            kind::LOCAL_TIMESTAMP => Value::LocalTimestamp(Timestamp(payload)),
            kind::INTERVAL => {
                let parts = self.wide(payload as usize)?;
                let (months, days) = (parts as i32, (parts >> 32) as i32);
                Value::Interval(Interval { months, days, micros: (parts >> 64) as i64 })
            }
            _ => return None,
        })
    }

    /// The value of the slot at `offset`, or why it is unreadable.
    pub(crate) fn value(self, offset: usize, scratch: &'a Scratch) -> Result<Value<'a>, &'a str> {
        if let Some(scalar) = self.scalar(offset) {
            return Ok(scalar);
        }
        let slot = self.slot(offset).ok_or(MALFORMED)?;
        let parts = || recurse(|| self.parts(offset, slot, scratch));
        match slot.kind {
            kind::ARRAY => parts().map(Value::Array),
            kind::STRUCT => parts().map(Value::Struct),
            kind::MAP => {
                let entries = parts()?.as_chunks().0.iter();
                Ok(Value::Map(scratch.collect(entries.map(|&[key, value]| (key, value)))))
            }
            kind::TEXT => Err("it is not UTF-8"),
            kind::DECIMAL => Err("it has over 38 digits"),
            kind::UNREADABLE => Err(self.text(slot).unwrap_or(MALFORMED)),
            _ => Err(MALFORMED),
        }
    }

    fn parts(
        self,
        offset: usize,
        slot: Slot,
        scratch: &'a Scratch,
    ) -> Result<&'a [Value<'a>], &'a str> {
        // Parts lie after their own slot, so the recursion ends.
        let first = Some(slot.payload as usize).filter(|&first| first > offset).ok_or(MALFORMED)?;
        let mut problem = None;
        let parts = scratch.collect((0..slot.length).map_while(|at| {
            self.value(first + at * SLOT_BYTES, scratch).map_err(|cause| problem = Some(cause)).ok()
        }));
        problem.map_or(Ok(parts), Err)
    }

    #[inline(always)]
    fn slot(self, offset: usize) -> Option<Slot> {
        let bits = self.wide(offset)?;
        let length = (bits >> 32) as u32 as usize;
        Some(Slot { kind: bits as u32, length, payload: (bits >> 64) as i64 })
    }

    #[inline(always)]
    fn wide(self, offset: usize) -> Option<i128> {
        self.0.get(offset..)?.first_chunk().copied().map(i128::from_le_bytes)
    }

    #[inline(always)]
    fn bytes(self, slot: Slot) -> Option<&'a [u8]> {
        self.0.get(slot.payload as usize..)?.get(..slot.length)
    }

    #[inline(always)]
    fn text(self, slot: Slot) -> Option<&'a str> {
        match self.bytes(slot)? {
            // SAFETY: ASCII is UTF-8. On short text this check is several times the quicker one.
            bytes if bytes.is_ascii() => Some(unsafe { str::from_utf8_unchecked(bytes) }),
            bytes => str::from_utf8(bytes).ok(),
        }
    }
}
