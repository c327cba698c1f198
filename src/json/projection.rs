//! Which fields, and which members of nested objects, conditions read.

use std::mem::take;

use hashbrown::{HashMap, HashSet};

use crate::ir::{Expr, Hint, Node, Test};
use crate::value::{DottedName, Field, Type, folded_name, recurse};

/// The ways to spell a dotted name double with each part, so an object that has more parts below it
/// than this is read whole.
const MOST_SPELT_PARTS: usize = 4;

/// A tree of the values that are read. Each has a numbered slot: the fields come first, in the
/// schema's order, and each nested member comes after the object that holds it.
#[derive(Default)]
pub(crate) struct Projection {
    slots: Vec<Slot>,
    /// The position in the schema of each field that has a slot.
    positions: Vec<usize>,
    /// The slots of the fields, by folded name.
    fields: HashMap<String, u32>,
}

pub(crate) struct Slot {
    /// The key, as the schema or the first condition to name it spells it.
    pub(crate) name: String,
    /// The slot of the object that holds this value, unless the value is a field.
    pub(crate) parent: Option<u32>,
    /// The slots of the members that are read, by folded name.
    members: HashMap<String, u32>,
    pub(super) member_slots: Vec<u32>,
    /// Whether a condition does more with the value than pick members and test it for NULL.
    pub(super) is_whole: bool,
    /// Whether the field has no declared type, so that NaN stands for a missing value.
    pub(super) is_untyped: bool,
    /// Whether it is only one of the ways to spell a dotted name, of which a row needs one.
    pub(crate) is_optional: bool,
    /// The dotted names that start at a field, each with the number of parts that the field covers.
    paths: Vec<(DottedName, usize)>,
}

impl Projection {
    /// Reads each of `fields` in full. They come with their positions, in the schema's order.
    pub(crate) fn of_fields<'f>(fields: impl Iterator<Item = (usize, &'f Field)>) -> Projection {
        let mut projection = Projection::default();
        for (slot, (position, field)) in (0..).zip(fields) {
            let is_untyped = *field.ty() == Type::Any;
            projection.slots.push(Slot {
                is_untyped,
                is_whole: true,
                is_optional: field.is_optional(),
                paths: field.paths.clone(),
                ..Slot::new(field.name())
            });
            projection.positions.push(position);
            projection.fields.insert(folded_name(field.name()), slot);
        }
        projection
    }

    /// Reads as little of the same fields as `roots` need.
    pub(crate) fn narrowed_to(mut self, roots: &[Expr]) -> Projection {
        self.slots.iter_mut().for_each(|slot| slot.is_whole = false);
        let mut pending: Vec<_> = roots.iter().map(|root| (root, true)).collect();
        let mut seen = HashSet::new();
        while let Some((expr, is_whole)) = pending.pop() {
            if !seen.insert((expr.id(), is_whole)) {
                continue;
            }
            match self.slot_of_path(expr) {
                Some(slot) => self.slots[slot as usize].is_whole |= is_whole,
                None if let Node::Call(kernel, starts) = expr.node()
                    && kernel.meaning() == Hint::FieldPath =>
                {
                    for start in starts {
                        match start.node() {
                            Node::Field(_) if let Some(slot) = self.slot_of_path(start) => {
                                for (path, taken) in take(&mut self.slots[slot as usize].paths) {
                                    self.add_spellings(slot, &path, taken);
                                }
                            }
                            _ => pending.push((start, true)),
                        }
                    }
                }
                None => {
                    let node = expr.node();
                    let is_null_test =
                        matches!(node, Node::Test(_, test) if matches!(**test, Test::Null));
                    node.for_each_child(|child| pending.push((child, !is_null_test)));
                }
            }
        }
        self
    }

    /// The slot of a field or of a path such as `a.b.c`, which is added if it is new.
    fn slot_of_path(&mut self, expr: &Expr) -> Option<u32> {
        match expr.node() {
            Node::Field(position) => {
                self.positions.binary_search(&(*position as usize)).ok().map(|slot| slot as u32)
            }
            Node::Call(kernel, arguments)
                if matches!(kernel.meaning(), Hint::UntypedPart)
                    && *arguments[0].ty() == Type::Any =>
            {
                let name = arguments[1].text()?;
                let parent = recurse(|| self.slot_of_path(&arguments[0]))?;
                let member = self.member(parent, name);
                self.slots[member as usize].is_optional = false;
                Some(member)
            }
            _ => None,
        }
    }

    /// Adds every way to spell the rest of `path` below the slot that its first `taken` parts lead to.
    fn add_spellings(&mut self, slot: u32, path: &DottedName, taken: usize) {
        if !(1..=MOST_SPELT_PARTS).contains(&(path.parts() - taken)) {
            self.slots[slot as usize].is_whole = true;
            return;
        }
        for end in taken + 1..=path.parts() {
            let member = self.member(slot, path.key(taken..end));
            self.add_spellings(member, path, end);
        }
    }

    fn member(&mut self, parent: u32, name: &str) -> u32 {
        let fresh = self.slots.len() as u32;
        let object = &mut self.slots[parent as usize];
        let slot = *object.members.entry(folded_name(name)).or_insert(fresh);
        if slot == fresh {
            object.member_slots.push(slot);
            let is_untyped = object.is_untyped;
            self.slots.push(Slot { parent: Some(parent), is_untyped, ..Slot::new(name) });
        }
        slot
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The position in the schema of the field in each of the first slots.
    #[inline]
    pub(crate) fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// The slot for a folded key in the object in the slot `object`, or else in the row itself.
    pub(super) fn slot_of_key(&self, object: Option<u32>, key: &str) -> Option<u32> {
        object.map_or(&self.fields, |slot| &self.slots[slot as usize].members).get(key).copied()
    }
}

impl Slot {
    fn new(name: &str) -> Slot {
        Slot {
            name: name.to_owned(),
            parent: None,
            members: HashMap::new(),
            member_slots: Vec::new(),
            is_whole: false,
            is_untyped: true,
            is_optional: true,
            paths: Vec::new(),
        }
    }
}
