//! The row form and the batch loop that are derived from a kernel's closure.

use std::marker::PhantomData;

use super::Kernel;
use crate::value::{Fault, Scratch, Value};
use crate::vector::{Arguments, Lane};
#[cfg(feature = "arrow")]
use crate::vector::{BlockCall, Lanes, Vector};

pub(super) trait Body: Send + Sync {
    fn run<'a>(
        &self,
        kernel: &Kernel,
        slots: &mut [Value<'a>],
        count: usize,
        scratch: &'a Scratch,
    ) -> Result<(), Box<Fault>>;

    /// Whether [`Body::run_narrow`] can give a result.
    fn is_narrow(&self) -> bool {
        false
    }

    fn run_narrow(&self, _: i64, _: i64, _: &Scratch) -> Option<i64> {
        None
    }

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut BlockCall<'a, '_>,
    ) -> Vector<'a>;
}

pub(super) struct Typed<F, A, R> {
    pub(super) body: F,
    pub(super) signature: PhantomData<fn(A) -> R>,
}

impl<F, A: Arguments, R: Lane> Body for Typed<F, A, R>
where
    F: for<'a> Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault> + Send + Sync,
{
    fn run<'a>(
        &self,
        kernel: &Kernel,
        slots: &mut [Value<'a>],
        count: usize,
        scratch: &'a Scratch,
    ) -> Result<(), Box<Fault>> {
        let Some(arguments) = A::from_values(&slots[..count]) else {
            slots[0] = Value::Null;
            return Ok(());
        };
        if !A::FIXED_WIDTH {
            kernel.pay(&slots[..count], scratch)?;
        }
        kernel.store::<R>((self.body)(scratch, arguments), &mut slots[0], scratch)
    }

    fn is_narrow(&self) -> bool {
        R::FIXED_WIDTH && A::from_bits(&[0; 2]).is_some()
    }

    fn run_narrow(&self, first: i64, second: i64, scratch: &Scratch) -> Option<i64> {
        if !(A::FIXED_WIDTH && R::FIXED_WIDTH) {
            return None;
        }
        R::into_bits((self.body)(scratch, A::from_bits(&[first, second])?).ok()?)
    }

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut BlockCall<'a, '_>,
    ) -> Vector<'a> {
        block.run::<A, R>(kernel.call_rules(), arguments, &self.body)
    }
}

pub(super) struct Variadic<F, R> {
    pub(super) body: F,
    pub(super) result: PhantomData<fn() -> R>,
}

impl<F, R: Lane> Body for Variadic<F, R>
where
    F: for<'a> Fn(&'a Scratch, &[Value<'a>]) -> Result<R::Of<'a>, Fault> + Send + Sync,
{
    fn run<'a>(
        &self,
        kernel: &Kernel,
        slots: &mut [Value<'a>],
        count: usize,
        scratch: &'a Scratch,
    ) -> Result<(), Box<Fault>> {
        if (0..count).any(|at| slots[at].is_null() && !kernel.accepts_null(at)) {
            slots[0] = Value::Null;
            return Ok(());
        }
        kernel.pay(&slots[..count], scratch)?;
        kernel.store::<R>((self.body)(scratch, &slots[..count]), &mut slots[0], scratch)
    }

    #[cfg(feature = "arrow")]
    fn run_block<'a>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        block: &mut BlockCall<'a, '_>,
    ) -> Vector<'a> {
        let (scratch, results) = (block.scratch, block.start::<R>(kernel.call_rules(), arguments));
        let values = scratch.arena().alloc_slice_fill_iter(arguments.iter().map(|it| it.get(0)));
        block.compute_pending(kernel.call_rules(), results, |row| {
            for (value, vector) in values.iter_mut().zip(arguments) {
                if !matches!(vector.lanes, Lanes::Repeated(_)) {
                    *value = vector.get(row);
                }
            }
            (self.body)(scratch, values)
        })
    }
}
