//! The instructions that every row runs first. They read each typed field once, compute the index's
//! keys, and sort each into its class.
//!
//! The prologue has no jumps, so the processor predicts all of it whatever the row holds. Numbers,
//! dates and booleans stay in 64-bit registers, from which kernels compute further keys.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Address;
use super::emit::Emitter;
use crate::index::{Bounds, Classifier, KeySlot, Sorter, Subject, UntypedRead};
use crate::ir::{Domain, Expr, Hint, Kernel, Node};
use crate::pattern::TextSet;
use crate::value::{Type, Value, recurse};

#[derive(Default)]
pub(crate) struct Prologue {
    pub(crate) probes: Vec<Probe>,
    /// The registers as each row finds them: no probe writes those that hold constants.
    pub(crate) registers: Vec<Register>,
}

/// One instruction of the prologue.
pub(crate) struct Probe {
    pub(crate) op: Op,
    /// Where a number goes.
    pub(crate) register: u32,
    /// Whether the number is the bits of a float, which do not sort as integers do.
    pub(crate) is_float: bool,
    /// The key that the number is sorted for, if any.
    pub(crate) key: Option<(KeySlot, Bounds)>,
}

#[repr(u8)]
pub(crate) enum Op {
    // Each of these loads the field at a position into the register.
    Int(u32),
    Float(u32),
    Decimal {
        scale: u8,
        field: u32,
    },
    Date(u32),
    Timestamp(u32),
    Bool(u32),
    /// Computes the register from up to two others.
    Call {
        operands: [u32; 2],
        kernel: Kernel,
    },
    /// Loads any other number into the register.
    Number(Source),
    /// Looks a text field up among some texts.
    Text {
        field: u32,
        slot: KeySlot,
        texts: Arc<TextSet>,
    },
    /// Sorts any value for the keys in these slots, or with no sorter just reads it.
    Sort(Source, Option<(Sorter, Box<[KeySlot]>)>),
}

/// Where a probe gets a value.
pub(crate) enum Source {
    Field(u32),
    /// A field that is an array, a map or a struct. A host may build one each time that it is
    /// asked, so it is kept as this shared value.
    Collection {
        field: u32,
        slot: u32,
    },
    /// A member, at any depth, of the struct that is kept as this shared value.
    Member {
        slot: u32,
        path: Box<[usize]>,
    },
    /// An untyped field. A value that has to be converted is left to the routine, or if there is
    /// none to the streams that ask for it.
    Untyped(UntypedRead, Option<Address>),
    Routine(Address),
}

/// A number of the row.
#[derive(Clone, Copy)]
pub(crate) struct Register {
    /// An integer, the units of a decimal, days, microseconds, 0 or 1, or the bits of a float.
    pub(crate) bits: i64,
    pub(crate) state: State,
}

/// A call's result is in the greatest of its operands' states.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    Known,
    Null,
    /// Computing the number failed, or it needs more than 64 bits.
    Failed,
}

impl Register {
    pub(crate) const FAILED: Register = Register { bits: 0, state: State::Failed };

    pub(crate) fn of(value: Value<'_>) -> Register {
        let bits = match value {
            Value::Null => return Register { bits: 0, state: State::Null },
            Value::Float(number) => Some(number.to_bits().cast_signed()),
            _ => Domain::Typed.ordinal(value).and_then(|ordinal| ordinal.try_into().ok()),
        };
        bits.map_or(Register::FAILED, |bits| Register { bits, state: State::Known })
    }
}

fn fits_a_register(expr: &Expr) -> bool {
    [expr, expr.before_retyping()].iter().all(|it| Domain::of(it.ty()) == Some(Domain::Typed))
}

/// Whether a field is kept for the row once it has been read.
pub(crate) fn is_collection(ty: &Type) -> bool {
    matches!(ty, Type::Array(_) | Type::Map(..) | Type::Struct(_))
}

impl Prologue {
    /// The prologue that reads `fields` and sorts `subjects`. `slots` has the slot of every key.
    pub(crate) fn emit(
        emitter: &mut Emitter,
        fields: &[Expr],
        subjects: &[Subject],
        slots: &[KeySlot],
    ) -> Prologue {
        let (prologue, registers, fields_read) = Default::default();
        let mut writer = Writer { emitter, prologue, registers, fields_read };
        // Members are picked from collections that have been kept, so those come first.
        fields.iter().filter(|it| is_collection(it.ty())).for_each(|field| writer.read(field));
        subjects.iter().for_each(|subject| writer.sort(subject, &slots[subject.key as usize..]));
        fields.iter().filter(|it| *it.ty() != Type::Any).for_each(|field| writer.read(field));
        writer.prologue
    }

    /// The routines that its probes call.
    pub(super) fn routines(&self) -> impl Iterator<Item = Address> {
        self.probes.iter().filter_map(|probe| match probe.op {
            Op::Number(ref source) | Op::Sort(ref source, _) => match *source {
                Source::Routine(start) | Source::Untyped(_, Some(start)) => Some(start),
                _ => None,
            },
            _ => None,
        })
    }
}

struct Writer<'e> {
    emitter: &'e mut Emitter,
    prologue: Prologue,
    /// The register that holds each node, and the probe that fills it.
    registers: HashMap<usize, (u32, Option<usize>)>,
    /// The nodes of the fields that some probe reads.
    fields_read: HashSet<usize>,
}

impl Writer<'_> {
    /// Reads a field, unless a probe does already.
    fn read(&mut self, field: &Expr) {
        match *field.node() {
            _ if self.fields_read.contains(&field.id()) => {}
            Node::Field(position) if is_collection(field.ty()) => {
                self.fields_read.insert(field.id());
                let slot = self.emitter.slot(field);
                self.push(Op::Sort(Source::Collection { field: position, slot }, None));
            }
            _ if fits_a_register(field) => _ = self.number(field, false),
            _ => {
                let source = self.source(field, false);
                self.push(Op::Sort(source, None));
            }
        }
    }

    /// `slots` starts with those of the subject's keys.
    fn sort(&mut self, subject: &Subject, slots: &[KeySlot]) {
        let (expr, is_popular) = (subject.expr.before_retyping(), subject.is_popular());
        if let Sorter::Classifier(classifier) = &subject.sorter {
            match (&**classifier, expr.node()) {
                (Classifier::Ordered(Domain::Typed, ordinals), _)
                    if fits_a_register(&subject.expr) =>
                {
                    if let Some(bounds) = ordinals.narrow()
                        && let (_, Some(probe)) = self.number(expr, is_popular)
                    {
                        let earlier =
                            self.prologue.probes[probe].key.replace((slots[0], bounds.clone()));
                        return debug_assert!(earlier.is_none(), "a node has one ordered key");
                    }
                }
                (Classifier::Equal(texts), &Node::Field(field)) if *expr.ty() == Type::String => {
                    self.fields_read.insert(expr.id());
                    return self.push(Op::Text { field, slot: slots[0], texts: Arc::clone(texts) });
                }
                _ => {}
            }
        }
        let own_slots = slots[..subject.sorter.key_count()].into();
        let source = self.source(expr, is_popular);
        self.push(Op::Sort(source, Some((subject.sorter.clone(), own_slots))));
    }

    /// The register that holds `expr`, and the probe that fills it unless it is a constant.
    fn number(&mut self, expr: &Expr, is_popular: bool) -> (u32, Option<usize>) {
        let expr = expr.before_retyping();
        if let Some(&known) = self.registers.get(&expr.id()) {
            return known;
        }
        let op = expr.value().is_none().then(|| recurse(|| self.op(expr, is_popular)));
        let Prologue { probes, registers } = &mut self.prologue;
        let place = (registers.len() as u32, op.as_ref().map(|_| probes.len()));
        registers.push(Register::of(expr.value().unwrap_or_default()));
        let is_float = expr.ty().is_floating();
        probes.extend(op.map(|op| Probe { op, register: place.0, is_float, key: None }));
        self.registers.insert(expr.id(), place);
        place
    }

    fn op(&mut self, expr: &Expr, is_popular: bool) -> Op {
        match expr.node() {
            &Node::Field(field) => {
                self.fields_read.insert(expr.id());
                match *expr.ty() {
                    Type::Float | Type::Double => Op::Float(field),
                    Type::Decimal(_, scale) => Op::Decimal { field, scale },
                    Type::Date => Op::Date(field),
                    Type::Timestamp | Type::TimestampNtz => Op::Timestamp(field),
                    Type::Boolean => Op::Bool(field),
                    _ => Op::Int(field),
                }
            }
            Node::Call(kernel, operands)
                if kernel.is_narrow()
                    && !operands.is_empty()
                    && operands.iter().all(fits_a_register) =>
            {
                let ends = [&operands[0], &operands[operands.len() - 1]];
                let operands = ends.map(|operand| self.number(operand, is_popular).0);
                Op::Call { kernel: kernel.clone(), operands }
            }
            _ => Op::Number(self.source(expr, is_popular)),
        }
    }

    fn source(&mut self, expr: &Expr, is_popular: bool) -> Source {
        let (mut root, mut path) = (expr, Vec::new());
        while let Node::Call(kernel, operands) = root.node()
            && let Hint::Member(position) = kernel.meaning()
        {
            path.insert(0, position);
            root = operands[0].before_retyping();
        }
        match (root.node(), UntypedRead::of(expr)) {
            (Node::Field(_), _) if is_collection(root.ty()) => {
                Source::Member { slot: self.emitter.slot(root), path: path.into() }
            }
            (&Node::Field(field), _) if path.is_empty() => {
                self.fields_read.insert(expr.id());
                Source::Field(field)
            }
            (_, Some(read)) => {
                Source::Untyped(read, is_popular.then(|| self.emitter.expression(expr)))
            }
            _ => Source::Routine(self.emitter.expression(expr)),
        }
    }

    fn push(&mut self, op: Op) {
        self.prologue.probes.push(Probe { op, register: 0, is_float: false, key: None });
    }
}
