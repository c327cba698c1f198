//! Keeps Java code off the stacks that deep recursion adds.
//!
//! When a thread's stack is nearly full, rowshunt goes on in a new segment of memory. The JVM knows
//! only the thread's own stack, so no Java function may be called from such a segment.

use std::cell::OnceCell;

thread_local! {
    static END_OF_OWN_STACK: OnceCell<usize> = const { OnceCell::new() };
}

/// The room that one level of a recursion may need, and so the least size of any stack.
const RED_ZONE: usize = 128 << 10;

/// Runs one level of a recursion, on a new segment if this stack is nearly full.
pub(crate) fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, 16 * RED_ZONE, level)
}

/// Notes which stack is the thread's own. A native method calls this before any Java function runs.
pub(crate) fn remember_own() {
    END_OF_OWN_STACK.with(|end| _ = end.get_or_init(end_of_stack));
}

pub(crate) fn is_own() -> bool {
    let own = END_OF_OWN_STACK.with(|end| end.get().copied());
    own.is_some_and(|own| own.abs_diff(end_of_stack()) < RED_ZONE / 2)
}

/// The lowest address of the stack in use, give or take a frame.
fn end_of_stack() -> usize {
    let marker = 0_u8;
    stacker::remaining_stack().map_or(0, |room| (&raw const marker).addr().saturating_sub(room))
}
