//! A kernel's arguments as a tuple of lanes.

use super::lane::Lane;
#[cfg(feature = "arrow")]
use super::nullable::{Argument, Vector};
#[cfg(feature = "arrow")]
use crate::value::Scratch;
use crate::value::Value;

/// A kernel's arguments: `()`, one lane, or a tuple of lanes.
pub(crate) trait Arguments: 'static {
    type Of<'a>;
    #[cfg(feature = "arrow")]
    type Columns<'a>: Copy;

    /// A bit for each argument that accepts NULL.
    const ACCEPTED_NULLS: u32;
    const FIXED_WIDTH: bool;

    /// `None` if an argument is NULL and does not accept that.
    fn from_values<'a>(values: &[Value<'a>]) -> Option<Self::Of<'a>>;

    /// `None` unless the arguments are at most two plain numbers, none of which accepts NULL.
    fn from_bits<'a>(bits: &[i64; 2]) -> Option<Self::Of<'a>>;

    /// The same arguments, each in its compact lane.
    #[cfg(feature = "arrow")]
    type Compact: Arguments;
    #[cfg(feature = "arrow")]
    const HAS_COMPACT: bool;

    #[cfg(feature = "arrow")]
    fn are_compact(vectors: &[Vector<'_>]) -> bool;

    #[cfg(feature = "arrow")]
    fn widen<'a>(compact: <Self::Compact as Arguments>::Of<'a>) -> Self::Of<'a>;

    #[cfg(feature = "arrow")]
    fn columns<'a>(vectors: &[Vector<'a>], len: usize, scratch: &'a Scratch) -> Self::Columns<'a>;

    #[cfg(feature = "arrow")]
    fn stretch<'a>(columns: Self::Columns<'a>, start: usize) -> Self::Columns<'a>;

    #[cfg(feature = "arrow")]
    fn at<'a>(columns: Self::Columns<'a>, row: usize) -> Self::Of<'a>;
}

macro_rules! arguments {
    ($(($($lane:ident $column:ident $index:literal),*))*) => {$(
        #[allow(unused_parens, unused_variables, clippy::unused_unit, clippy::needless_question_mark)]
        impl<$($lane: Lane),*> Arguments for ($($lane),*) {
            type Of<'a> = ($($lane::Of<'a>),*);
            #[cfg(feature = "arrow")]
            type Columns<'a> = ($(Argument<'a, $lane::Of<'a>>,)*);

            const ACCEPTED_NULLS: u32 = 0 $(| ($lane::ACCEPTS_NULL as u32) << $index)*;
            const FIXED_WIDTH: bool = true $(&& $lane::FIXED_WIDTH)*;

            #[inline]
            fn from_values<'a>(values: &[Value<'a>]) -> Option<Self::Of<'a>> {
                Some(($($lane::from_value(*values.get($index)?)?),*))
            }

            #[inline(always)]
            fn from_bits<'a>(bits: &[i64; 2]) -> Option<Self::Of<'a>> {
                Some(($($lane::from_bits(*bits.get($index)?)?),*))
            }

            #[cfg(feature = "arrow")]
            type Compact = ($($lane::Compact),*);
            #[cfg(feature = "arrow")]
            const HAS_COMPACT: bool = false $(|| $lane::HAS_COMPACT)*;

            #[cfg(feature = "arrow")]
            #[inline]
            fn are_compact(vectors: &[Vector<'_>]) -> bool {
                true $(&& vectors[$index].is_compact::<$lane>())*
            }

            #[cfg(feature = "arrow")]
            #[inline(always)]
            fn widen<'a>(($($column),*): <Self::Compact as Arguments>::Of<'a>) -> Self::Of<'a> {
                ($($lane::widen($column)),*)
            }

            #[cfg(feature = "arrow")]
            #[inline]
            fn columns<'a>(vectors: &[Vector<'a>], len: usize, scratch: &'a Scratch) -> Self::Columns<'a> {
                ($(vectors[$index].argument::<$lane>(len, scratch),)*)
            }

            #[cfg(feature = "arrow")]
            #[inline(always)]
            fn stretch<'a>(($($column,)*): Self::Columns<'a>, start: usize) -> Self::Columns<'a> {
                ($($column.stretch(start),)*)
            }

            #[cfg(feature = "arrow")]
            #[inline(always)]
            fn at<'a>(($($column,)*): Self::Columns<'a>, row: usize) -> Self::Of<'a> {
                ($($column.at(row)),*)
            }
        }
    )*};
}

arguments! {
    ()
    (A a 0)
    (A a 0, B b 1)
    (A a 0, B b 1, C c 2)
    (A a 0, B b 1, C c 2, D d 3)
    (A a 0, B b 1, C c 2, D d 3, E e 4)
    (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5)
    (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5, G g 6)
}
