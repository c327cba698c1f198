//! A function's body, written once for one value, and the forms that the VMs call.
//!
//! A kernel is a closure, and what it captures is its prepared state: a compiled pattern, a zone.
//! A kernel must not panic for any value of its Rust types, even one outside its SQL type: one on
//! plain numbers may also run on the rows of a batch that are NULL or behind a guard.

use std::marker::PhantomData;
use std::sync::Arc;

use smallvec::SmallVec;

use super::body::{Body, Typed, Variadic};
use super::{Comparison, Expr, Node, PlainReading};
use crate::value::{Fault, Limits, Pace, Scratch, Type, Value};
use crate::vector::{Arguments, Lane};
#[cfg(feature = "arrow")]
use crate::vector::{BlockCall, CallRules, Vector};

/// A call of constants that takes more bytes or work than this is not folded, so that a short
/// condition compiles quickly and to a small program.
pub(super) const FOLDED_BYTES: usize = 16 << 10;

/// What the optimizer may assume about a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hint {
    None,
    /// Returns its argument: only the type changes.
    Identity,
    Compare(Comparison),
    /// Converts an untyped value. A value that already has the result's kind is returned unchanged.
    Reads,
    /// A function of one ordered argument and any constants, which never fails, never gives NULL,
    /// and never falls as that argument rises.
    Monotone,
    /// `upper` and `lower`. On ASCII text they change the case of letters, and nothing else.
    Upper,
    Lower,
    /// `initcap`. On ASCII text its result does not depend on the letter case of its argument.
    InitCap,
    /// `length(text)`, `substring(text, start, length)`, `right(text, length)` and `instr(text, part)`.
    Length,
    Substring,
    Right,
    Position,
    /// Picks the struct's member at this position.
    Member(usize),
    /// `base[key]` of an untyped value, which looks only at the members that `key` names.
    UntypedPart,
    /// Reads no more of a field among its arguments than the dotted names that the field lists.
    FieldPath,
    /// The number of an array's elements or a map's entries.
    Size,
    /// Whether an array has an element that is equal to a value of its type.
    Contains,
    /// SQL's NOT.
    Not,
    /// AND or OR of two booleans, with the value that decides it: false for AND, true for OR.
    Junction(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purity {
    /// The result depends on the arguments alone.
    Pure,
    /// The result also depends on [`Scratch::now`], so it is not known at compile time.
    ReadsClock,
    /// The result can differ between calls, so no call may be skipped, repeated or shared.
    Volatile,
}

#[derive(Clone)]
pub(crate) struct Kernel {
    name: &'static str,
    body: Arc<dyn Body>,
    /// A bit for each argument that may be NULL; the last bit also stands for all after it.
    accepted_nulls: u32,
    fallible: bool,
    null_on_fault: bool,
    purity: Purity,
    hint: Hint,
    #[cfg_attr(not(feature = "arrow"), allow(dead_code, reason = "only block loops ask"))]
    plain_reading: Option<PlainReading>,
    /// The keys that lead through nested objects from the first argument to the result, wherever each
    /// is there in that very spelling and the last has a value. Empty for most kernels.
    keys: Arc<[String]>,
    pace: Pace,
    /// Whether the body takes its two arguments the other way round from how they are written.
    swapped: bool,
    /// The scale of the result, if it is a decimal.
    scale: u8,
    /// Whether the result is an integer of 64 bits, as a bigint or an interval of time is.
    #[cfg_attr(not(feature = "arrow"), allow(dead_code, reason = "only block loops ask"))]
    is_wide: bool,
    /// Whether the body compiles to a few vector instructions.
    #[cfg_attr(not(feature = "arrow"), allow(dead_code, reason = "only block loops ask"))]
    is_cheap: bool,
}

impl Kernel {
    /// A kernel that cannot fail. `name` is what the disassembler shows.
    pub(crate) fn new<A: Arguments, R: Lane>(
        name: &'static str,
        body: impl for<'a> Fn(&'a Scratch, A::Of<'a>) -> R::Of<'a> + Send + Sync + 'static,
    ) -> Kernel {
        let kernel = Kernel::fallible::<A, R>(name, move |scratch, args| Ok(body(scratch, args)));
        Kernel { fallible: false, ..kernel }
    }

    pub(crate) fn fallible<A: Arguments, R: Lane>(
        name: &'static str,
        body: impl for<'a> Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>
        + Send
        + Sync
        + 'static,
    ) -> Kernel {
        let body = Typed { body, signature: PhantomData::<fn(A) -> R> };
        Kernel::from_body(name, Arc::new(body), A::ACCEPTED_NULLS)
    }

    /// A kernel of any number of arguments, none of them NULL unless [`Kernel::accepting_nulls`].
    pub(crate) fn variadic<R: Lane>(
        name: &'static str,
        body: impl for<'a> Fn(&'a Scratch, &[Value<'a>]) -> Result<R::Of<'a>, Fault>
        + Send
        + Sync
        + 'static,
    ) -> Kernel {
        Kernel::from_body(name, Arc::new(Variadic { body, result: PhantomData::<fn() -> R> }), 0)
    }

    fn from_body(name: &'static str, body: Arc<dyn Body>, accepted_nulls: u32) -> Kernel {
        Kernel {
            name,
            body,
            accepted_nulls,
            fallible: true,
            null_on_fault: false,
            keys: Arc::default(),
            purity: Purity::Pure,
            hint: Hint::None,
            plain_reading: None,
            pace: Pace::Linear,
            swapped: false,
            scale: 0,
            is_wide: false,
            is_cheap: false,
        }
    }

    /// Passes NULL to a variadic kernel, for the arguments from position `first` on.
    pub(crate) fn accepting_nulls(self, first: u32) -> Kernel {
        Kernel { accepted_nulls: u32::MAX << first, ..self }
    }

    /// If `lenient`, a fault gives NULL instead, as in legacy mode and the `try_` functions.
    pub(crate) fn null_on_fault(self, lenient: bool) -> Kernel {
        Kernel { null_on_fault: lenient, ..self }
    }

    /// Says that only a limit can make this kernel fail, so that it may be skipped or moved.
    pub(crate) fn failing_only_on_limits(self) -> Kernel {
        Kernel { fallible: false, ..self }
    }

    /// Says that its two arguments come right one first, so that messages can put them back.
    pub(crate) fn swapped(self) -> Kernel {
        Kernel { swapped: true, ..self }
    }

    /// Says that the body compiles to a few vector instructions, without a division or a call.
    pub(crate) fn cheap(self) -> Kernel {
        Kernel { is_cheap: true, ..self }
    }

    /// Says that its result is what `keys` lead to from its first argument, if that is not NULL.
    pub(crate) fn following<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Kernel {
        Kernel { keys: keys.into_iter().map(str::to_owned).collect(), ..self }
    }

    pub(crate) fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Says what it gives for untyped values that are written plainly.
    pub(crate) fn reading_plainly(self, plain_reading: Option<PlainReading>) -> Kernel {
        Kernel { plain_reading, ..self }
    }

    #[cfg(feature = "arrow")]
    pub(crate) fn plain_reading(&self) -> Option<PlainReading> {
        self.plain_reading
    }

    pub(crate) fn is_swapped(&self) -> bool {
        self.swapped
    }

    pub(crate) fn with_purity(self, purity: Purity) -> Kernel {
        Kernel { purity, ..self }
    }

    pub(crate) fn hint(self, hint: Hint) -> Kernel {
        let pace = match hint {
            Hint::Identity | Hint::Member(_) | Hint::Size => Pace::Constant,
            Hint::Compare(_) => Pace::Quick,
            _ => self.pace,
        };
        Kernel { hint, pace, ..self }
    }

    /// Says that the body does less than look at every byte of its arguments.
    pub(crate) fn pace(self, pace: Pace) -> Kernel {
        Kernel { pace, ..self }
    }

    #[cfg(feature = "arrow")]
    pub(crate) fn ignores_sizes(&self) -> bool {
        self.pace == Pace::Constant
    }

    /// The work that the kernel is charged for one argument.
    pub(crate) fn work_on(&self, argument: Value<'_>, scratch: &Scratch) -> usize {
        scratch.work_on(argument, self.pace)
    }

    #[inline(always)]
    pub(super) fn pay(&self, arguments: &[Value<'_>], scratch: &Scratch) -> Result<(), Box<Fault>> {
        if arguments.iter().any(|argument| scratch.is_large(argument))
            && self.pace != Pace::Constant
        {
            return self.pay_for_large(arguments, scratch);
        }
        Ok(())
    }

    #[inline(never)]
    fn pay_for_large(&self, arguments: &[Value<'_>], scratch: &Scratch) -> Result<(), Box<Fault>> {
        let pay = |&argument| scratch.spend(self.work_on(argument, scratch));
        arguments.iter().try_for_each(pay).and_then(|()| scratch.reserve::<u8>(0)).map_err(Box::new)
    }

    /// The call of this kernel, or its value if the arguments are constants and it does not fail.
    pub(crate) fn call(mut self, arguments: impl Into<Vec<Expr>>, ty: Type) -> Expr {
        let arguments = arguments.into();
        self.scale = ty.scale();
        self.is_wide = matches!(ty, Type::BigInt | Type::DayTime(..));
        if self.purity == Purity::Pure
            && let Some(values) = arguments.iter().map(Expr::value).collect::<Option<Vec<_>>>()
        {
            let value_bytes = FOLDED_BYTES + 4 * size_of_val(values.as_slice());
            let scratch =
                Scratch::new(Limits { value_bytes, work: value_bytes, ..Limits::default() }, None);
            if let Ok(value) = self.run(&values, &scratch) {
                return Expr::constant(value, ty);
            }
        }
        Expr::new(Node::Call(self, arguments), ty)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn meaning(&self) -> Hint {
        self.hint
    }

    pub(crate) fn purity(&self) -> Purity {
        self.purity
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.fallible && !self.null_on_fault
    }

    #[inline]
    pub(crate) fn accepts_null(&self, argument: usize) -> bool {
        (self.accepted_nulls >> argument.min(31)) & 1 != 0
    }

    /// Whether `fault` gives NULL rather than a failed row.
    #[inline]
    pub(super) fn forgives(&self, fault: &Fault) -> bool {
        self.null_on_fault && !fault.is_limit()
    }

    /// Computes one value from the first `count` of `slots`, and leaves it in the first slot. That
    /// spares the VM a copy of each result. A fault leaves the arguments as they are.
    #[inline]
    pub(crate) fn run_in_place<'a>(
        &self,
        slots: &mut [Value<'a>],
        count: usize,
        scratch: &'a Scratch,
    ) -> Result<(), Box<Fault>> {
        self.body.run(self, slots, count, scratch)
    }

    /// Computes one value.
    #[inline]
    pub(crate) fn run<'a>(
        &self,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
    ) -> Result<Value<'a>, Fault> {
        let mut slots = SmallVec::<[_; 4]>::from_slice(arguments);
        slots.push(Value::Null);
        self.run_in_place(&mut slots, arguments.len(), scratch)
            .map(|()| slots[0])
            .map_err(|fault| *fault)
    }

    /// Whether the kernel takes at most two plain numbers, is NULL if one is, and gives a plain number.
    pub(crate) fn is_narrow(&self) -> bool {
        self.body.is_narrow() && self.purity != Purity::Volatile
    }

    /// Computes one value of a narrow kernel in 64-bit registers. `None` stands for a fault, for
    /// NULL, and for a result that needs more bits.
    #[inline(always)]
    pub(crate) fn run_narrow(&self, [first, second]: [i64; 2], scratch: &Scratch) -> Option<i64> {
        self.body.run_narrow(first, second, scratch)
    }

    /// Computes one value with a kernel of one argument that cannot fail and has [`Pace::Constant`],
    /// whatever the row's budget.
    pub(crate) fn run_unlimited<'a>(&self, argument: Value<'a>, scratch: &'a Scratch) -> Value<'a> {
        let mut slot = [argument];
        _ = self.run_in_place(&mut slot, 1, scratch);
        slot[0]
    }

    #[inline(always)]
    pub(super) fn store<'a, R: Lane>(
        &self,
        result: Result<R::Of<'a>, Fault>,
        slot: &mut Value<'a>,
        scratch: &Scratch,
    ) -> Result<(), Box<Fault>> {
        match result {
            Ok(lane) => *slot = R::into_value(lane, self.scale),
            Err(fault) => return self.store_fault(fault, slot),
        }
        if R::FIXED_WIDTH { Ok(()) } else { scratch.reserve::<u8>(0).map_err(Box::new) }
    }

    #[cold]
    fn store_fault(&self, fault: Fault, slot: &mut Value<'_>) -> Result<(), Box<Fault>> {
        if !self.forgives(&fault) {
            return Err(Box::new(fault));
        }
        *slot = Value::Null;
        Ok(())
    }

    /// Computes the value for each active row of a block.
    #[cfg(feature = "arrow")]
    pub(crate) fn run_block<'a>(
        &self,
        arguments: &[Vector<'a>],
        block: &mut BlockCall<'a, '_>,
    ) -> Vector<'a> {
        self.body.run_block(self, arguments, block)
    }

    #[cfg(feature = "arrow")]
    pub(super) fn call_rules(&self) -> CallRules {
        let Kernel { accepted_nulls, null_on_fault, scale, is_wide, is_cheap, .. } = *self;
        CallRules {
            accepted_nulls,
            is_volatile: self.purity == Purity::Volatile,
            null_on_fault,
            scale,
            is_wide,
            is_cheap,
        }
    }
}

impl Expr {
    /// The same values under a type that stores them the same way, as from int to bigint.
    pub(crate) fn retyped(self, ty: Type) -> Expr {
        if *self.ty() == ty {
            return self;
        }
        let place = self.place();
        let identity = Kernel::new::<Value, Value>("retype", |_, value| value);
        identity.hint(Hint::Identity).call([self], ty).at(place)
    }

    /// The expression below any calls that only change its type.
    pub(crate) fn before_retyping(&self) -> &Expr {
        let mut expr = self;
        while let Node::Call(Kernel { hint: Hint::Identity, .. }, operand) = expr.node() {
            expr = &operand[0];
        }
        expr
    }
}
