//! A function's body, written once for one value, and the forms that the VMs call.
//!
//! A kernel is a closure, and what it captures is its prepared state: a compiled pattern, a zone.
//! It must not panic for any value of its Rust types, even one outside its SQL type: a kernel on
//! plain numbers may also run on the rows of a batch that are NULL or behind a guard.

use std::marker::PhantomData;
use std::sync::Arc;

use super::lane::{Arguments, Lane};
#[cfg(feature = "arrow")]
use super::vector::{Block, Vector};
use super::{Comparison, Expr, Lambda, Node};
use crate::value::{Fault, Limits, Scratch, Type, Value};

/// What the optimizer may assume about a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hint {
    None,
    /// Returns its argument: only the type changes.
    Identity,
    Compare(Comparison),
    /// Reads an untyped value, and returns one that is of the result's kind as it is.
    Reads,
    /// Of one ordered argument: never fails, is never NULL, and never falls as the argument rises.
    Monotone,
    /// `upper` and `lower`. On ASCII text they change the case of letters, and nothing else.
    Upper,
    Lower,
    /// `initcap`. On ASCII text its result does not depend on the letter case of its argument.
    InitCap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purity {
    /// The result depends on the arguments alone.
    Pure,
    /// The result also depends on [`Scratch::now`], so it is not known at compile time.
    ReadsClock,
    /// Each call counts.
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
    /// That of the result's type.
    scale: u8,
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
            purity: Purity::Pure,
            hint: Hint::None,
            scale: 0,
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

    pub(crate) fn with_purity(self, purity: Purity) -> Kernel {
        Kernel { purity, ..self }
    }

    pub(crate) fn hint(self, hint: Hint) -> Kernel {
        Kernel { hint, ..self }
    }

    /// The call of this kernel, or its value if the arguments are constants and it does not fail.
    pub(crate) fn call(mut self, arguments: impl Into<Vec<Expr>>, ty: Type) -> Expr {
        /// A larger result is built for each row, so that a short condition stays a small program.
        const FOLDED_BYTES: usize = 16 << 10;

        let arguments = arguments.into();
        self.scale = ty.scale();
        if self.purity == Purity::Pure
            && let Some(values) = arguments.iter().map(Expr::value).collect::<Option<Vec<_>>>()
        {
            let value_bytes = FOLDED_BYTES + 4 * size_of_val(values.as_slice());
            let scratch = Scratch::new(Limits { value_bytes, ..Limits::default() }, None);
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

    /// Computes one value.
    #[inline]
    pub(crate) fn run<'a>(
        &self,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
    ) -> Result<Value<'a>, Fault> {
        let mut result = Value::Null;
        match self.body.run(self, arguments, scratch, &mut result) {
            Some(fault) if !self.forgives(&fault) => Err(fault),
            _ => scratch.reserve::<u8>(0).map(|()| result),
        }
    }

    /// Computes one value with a kernel that cannot fail, whatever the row's budget.
    pub(crate) fn run_unlimited<'a>(
        &self,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
    ) -> Value<'a> {
        let mut result = Value::Null;
        self.body.run(self, arguments, scratch, &mut result);
        result
    }

    /// Computes the value for each active row of a block.
    #[cfg(feature = "arrow")]
    pub(crate) fn run_block<'a>(
        &self,
        arguments: &[Vector<'a>],
        block: &mut Block<'a, '_>,
    ) -> Vector<'a> {
        self.body.run_block(self, arguments, block)
    }

    #[cfg(feature = "arrow")]
    pub(super) fn scale(&self) -> u8 {
        self.scale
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

    /// What gives this expression its values, under whatever type.
    pub(crate) fn before_retyping(&self) -> &Expr {
        let mut expr = self;
        while let Node::Call(Kernel { hint: Hint::Identity, .. }, operand) = expr.node() {
            expr = &operand[0];
        }
        expr
    }

    /// NULL wherever this fails, even in an operand.
    pub(crate) fn null_on_any_fault(self) -> Expr {
        if !self.has_effect() {
            return self;
        }
        let ty = self.ty().clone();
        let attempt = HigherOrder::new("try", |_, _, lambdas| match lambdas.call(0, &[]) {
            Err(fault) if !fault.is_limit() => Ok(Value::Null),
            result => result,
        });
        attempt.call([], [Lambda { parameters: 0..0, body: self }], ty)
    }
}

trait Body: Send + Sync {
    /// Leaves `result` alone if that is NULL. Writing it in place spares each call a copy.
    fn run<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
        result: &mut Value<'a>,
    ) -> Option<Fault>;

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut Block<'a, '_>,
    ) -> Vector<'a>;
}

struct Typed<F, A, R> {
    body: F,
    signature: PhantomData<fn(A) -> R>,
}

impl<F, A: Arguments, R: Lane> Body for Typed<F, A, R>
where
    F: for<'a> Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault> + Send + Sync,
{
    fn run<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
        result: &mut Value<'a>,
    ) -> Option<Fault> {
        let computed = (self.body)(scratch, A::from_values(arguments)?);
        computed.map(|lane| *result = R::into_value(lane, kernel.scale)).err()
    }

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut Block<'a, '_>,
    ) -> Vector<'a> {
        let (len, scratch) = (block.len, block.scratch);
        let columns = A::columns(arguments, len, scratch);
        let compute = move |row| (self.body)(scratch, A::at(columns, row));
        if A::FIXED_WIDTH
            && R::FIXED_WIDTH
            && let Some(vector) = block.map_every_row::<R>(kernel, arguments, compute)
        {
            return vector;
        }
        block.map_active_rows::<R>(kernel, arguments, compute)
    }
}

struct Variadic<F, R> {
    body: F,
    result: PhantomData<fn() -> R>,
}

impl<F, R: Lane> Body for Variadic<F, R>
where
    F: for<'a> Fn(&'a Scratch, &[Value<'a>]) -> Result<R::Of<'a>, Fault> + Send + Sync,
{
    fn run<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
        result: &mut Value<'a>,
    ) -> Option<Fault> {
        if arguments
            .iter()
            .enumerate()
            .any(|(at, value)| value.is_null() && !kernel.accepts_null(at))
        {
            return None;
        }
        let computed = (self.body)(scratch, arguments);
        computed.map(|lane| *result = R::into_value(lane, kernel.scale)).err()
    }

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut Block<'a, '_>,
    ) -> Vector<'a> {
        let scratch = block.scratch;
        let values = scratch.arena().alloc_slice_fill_copy(arguments.len(), Value::Null);
        block.map_active_rows::<R>(kernel, arguments, |row| {
            values.iter_mut().zip(arguments).for_each(|(value, vector)| *value = vector.get(row));
            (self.body)(scratch, values)
        })
    }
}

/// The lambdas that were passed to one call of a higher-order function.
pub(crate) trait Lambdas<'a> {
    /// Evaluates the lambda at position `lambda`. It ignores arguments that it has no name for.
    fn call(&mut self, lambda: usize, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault>;
}

type HigherOrderBody = dyn for<'a> Fn(&'a Scratch, &[Value<'a>], &mut dyn Lambdas<'a>) -> Result<Value<'a>, Fault>
    + Send
    + Sync;

/// The body of a function that takes lambdas. Its arguments may be NULL.
#[derive(Clone)]
pub(crate) struct HigherOrder {
    pub(crate) name: &'static str,
    pub(crate) body: Arc<HigherOrderBody>,
}

impl HigherOrder {
    pub(crate) fn new(
        name: &'static str,
        body: impl for<'a> Fn(
            &'a Scratch,
            &[Value<'a>],
            &mut dyn Lambdas<'a>,
        ) -> Result<Value<'a>, Fault>
        + Send
        + Sync
        + 'static,
    ) -> HigherOrder {
        HigherOrder { name, body: Arc::new(body) }
    }

    pub(crate) fn call(
        self,
        arguments: impl Into<Vec<Expr>>,
        lambdas: impl Into<Vec<Lambda>>,
        ty: Type,
    ) -> Expr {
        Expr::new(Node::Apply(self, arguments.into(), lambdas.into()), ty)
    }
}
