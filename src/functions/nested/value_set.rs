//! A set of values in the row's scratch memory, which keeps set operations linear.

use std::hash::{BuildHasher, Hasher};

use bumpalo::collections::Vec as BumpVec;
use hashbrown::DefaultHashBuilder;

use super::is_equal;
use crate::value::{Scratch, Value};

/// Up to this size, looking at every member is quicker than hashing.
const SMALL: usize = 16;

pub(super) struct ValueSet<'a> {
    /// The members, in the order in which they were inserted.
    members: BumpVec<'a, Value<'a>>,
    /// An open-addressed table of positions in `members`. A small set has none.
    slots: &'a mut [Option<u32>],
    hasher: DefaultHashBuilder,
}

impl<'a> ValueSet<'a> {
    /// An empty set that will hold at most `capacity` values.
    pub(super) fn new(scratch: &'a Scratch, capacity: usize) -> ValueSet<'a> {
        let slots = if capacity <= SMALL { 0 } else { (2 * capacity).next_power_of_two() };
        ValueSet {
            members: scratch.vec(capacity),
            slots: scratch.arena().alloc_slice_fill_copy(slots, None),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub(super) fn of(scratch: &'a Scratch, values: &[Value<'a>]) -> ValueSet<'a> {
        let mut set = ValueSet::new(scratch, values.len());
        values.iter().for_each(|&value| _ = set.insert(value));
        set
    }

    /// Adds a value, and says whether it was new.
    pub(super) fn insert(&mut self, value: Value<'a>) -> bool {
        let Err(free) = self.find(value) else { return false };
        if let Some(slot) = self.slots.get_mut(free) {
            *slot = Some(self.members.len() as u32);
        }
        self.members.push(value);
        true
    }

    pub(super) fn position(&self, value: Value<'_>) -> Option<usize> {
        self.find(value).ok()
    }

    pub(super) fn contains(&self, value: Value<'_>) -> bool {
        self.find(value).is_ok()
    }

    pub(super) fn into_members(self) -> &'a [Value<'a>] {
        self.members.into_bump_slice()
    }

    /// The value's position among the members, or else the slot that it would take.
    fn find(&self, value: Value<'_>) -> Result<usize, usize> {
        let Some(mask) = self.slots.len().checked_sub(1) else {
            return self.members.iter().position(|&member| is_equal(member, value)).ok_or(0);
        };
        let mut state = self.hasher.build_hasher();
        value.hash_into(&mut state);
        let mut slot = state.finish() as usize & mask;
        while let Some(position) = self.slots[slot] {
            if is_equal(self.members[position as usize], value) {
                return Ok(position as usize);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }
}

/// Replaces negative zeros at any depth with zeros, as Spark does for sets and map keys.
pub(super) fn without_negative_zero<'a>(scratch: &'a Scratch, value: Value<'a>) -> Value<'a> {
    let each = |parts: &[Value<'a>]| {
        scratch.collect(parts.iter().map(|&part| without_negative_zero(scratch, part)))
    };
    match value {
        _ if !holds_negative_zero(&value) => value,
        Value::Array(items) => Value::Array(each(items)),
        Value::Struct(members) => Value::Struct(each(members)),
        _ => Value::Float(0.0),
    }
}

fn holds_negative_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Float(number) => *number == 0.0 && number.is_sign_negative(),
        Value::Array(parts) | Value::Struct(parts) => parts.iter().any(holds_negative_zero),
        _ => false,
    }
}
